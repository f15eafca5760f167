"""Figures as JSON, Markdown and HTML. Nothing here computes a statistic."""

import html
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from ledger.errors import LedgerError
from ledger.evaluation.figures import Figures
from ledger.evaluation.inquiry import Query

FORMATS = {".html": "html", ".htm": "html", ".md": "md", ".json": "json"}


def _fields(value: Any) -> dict[str, Any]:
    return {each.name: getattr(value, each.name) for each in fields(value) if each.metadata.get("json", True)}


@dataclass(frozen=True)
class Report:
    """A ledger's figures, in any of three forms. A notebook shows the page."""

    figures: Figures = field(repr=False)
    queries: Sequence[Query] = field(default=(), repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        found: dict[str, Any] = json.loads(self.to_json())
        return found

    def to_json(self) -> str:
        return json.dumps(self.figures, indent=2, allow_nan=False, default=_fields) + "\n"

    def to_markdown(self) -> str:
        from ledger.report import pages

        return pages.markdown(self.figures)

    def to_html(self) -> str:
        from ledger.report import pages

        return pages.html(self.figures)

    def _repr_html_(self) -> str:
        """In a frame, so that the page's styles and the notebook's stay apart."""
        # Without a base of its own, a link within the page would load the notebook into the frame.
        page = self.to_html().replace("<head>", '<head><base href="about:srcdoc">', 1)
        style = "width:100%;height:48rem;border:0"
        return f'<iframe title="Forecast track record" style="{style}" srcdoc="{html.escape(page)}"></iframe>'

    def save_figures(self, folder: str | os.PathLike[str], format: str = "png") -> list[Path]:
        """Writes every plot as `png` or `svg`, including those that a long page leaves out."""
        from ledger.report import images

        return images.save(self.figures, Path(folder), format)

    def archive(self, folder: str | os.PathLike[str] = "reports") -> Path:
        """Adds a periodic report to a folder of them, under a dated name, and brings its index up to date."""
        from ledger.report import archive

        if self.figures.period is None:
            raise LedgerError("Only a report with a `period` can be archived. Use `save` for this one.")
        return archive.file(self.figures, self.figures.period, Path(folder))

    def sql(self) -> str:
        """The queries behind the figures, ready to run."""
        return "\n\n".join(map(str, self.queries)) + "\n"

    def render(self, format: str) -> str:
        return {"html": self.to_html, "md": self.to_markdown, "json": self.to_json}[format]()

    def save(self, path: str | os.PathLike[str], format: str | None = None) -> Path:
        """Writes the report, by default in the format that the file's suffix names."""
        path = Path(path)
        if (format := format or FORMATS.get(path.suffix.lower())) is None:
            raise LedgerError(f"Cannot tell a format from {path.name}. End it in .html, .md or .json.")
        text = self.render(format)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="\n")
        return path
