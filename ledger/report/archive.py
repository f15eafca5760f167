"""A folder of dated reports, and its index."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ledger.errors import LedgerError
from ledger.evaluation.figures import Figures, Period
from ledger.report import pages
from ledger.report.periodic import options, title

INDEX, LISTED = "index.html", "index.json"


def file(figures: Figures, period: Period, folder: Path) -> Path:
    """Writes the page under a name of its own, and the index again. Earlier reports stay."""
    listed, about = _listed(folder, figures), figures.ledger
    mark = f"-{hashlib.sha256(options(figures).encode()).hexdigest()[:6]}" if options(figures) else ""
    path = folder / f"{period.name}-at-{about.entries}{mark}.html"
    listed[path.name] = asdict(about) | {"title": title(period), "since": period.since, "options": options(figures)}
    folder.mkdir(parents=True, exist_ok=True)
    path.write_text(pages.html(figures), encoding="utf-8", newline="\n")
    kept = sorted(
        (pair for pair in listed.items() if (folder / pair[0]).is_file()),
        key=lambda pair: (pair[1]["entries"], pair[1]["since"], pair[0]),
        reverse=True,
    )
    (folder / LISTED).write_text(json.dumps(dict(kept), indent=2) + "\n", encoding="utf-8", newline="\n")
    (folder / INDEX).write_text(pages.render("index.html", ledger=about, reports=kept), encoding="utf-8", newline="\n")
    return path


def _listed(folder: Path, figures: Figures) -> dict[str, dict[str, Any]]:
    if not (folder / INDEX).exists() and not (folder / LISTED).exists():
        return {}
    try:
        listed: dict[str, dict[str, Any]] = json.loads((folder / LISTED).read_bytes())
        if all(each["id"] == figures.ledger.id for each in listed.values()):
            return listed
    except (OSError, ValueError, TypeError, KeyError, AttributeError):
        pass
    raise LedgerError(f"{folder} has an index that is not of this ledger's reports. Name another folder with --out.")
