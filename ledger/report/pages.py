"""The report as HTML and as Markdown.

The sections are written once, as calls of the macros in `ui`, which is `blocks.html` or `blocks.md`.
"""

import base64
import re
from collections.abc import Sequence
from functools import cache
from typing import Any

import jinja2

from ledger.evaluation.figures import Figures
from ledger.report import charts, comparisons, notes, outline, periodic, scrutiny, tables, verdicts
from ledger.text import counted

BLANK = "data:,"
"""The source of a plot that was not drawn."""

# Inline markup, addresses that would become links, and what would start a list.
_MARKUP = re.compile(r"[\\`*_\[\]<>|&$~#!]|(?<=:)/(?=/)|(?<=www)\.|^[-+](?= )|(?<=^\d)[.)](?= )")


def html(figures: Figures, *, plots: bool = True, nav: Sequence[tuple[str, str]] = (), notice: str = "") -> str:
    """One file, under the links (label, href) in `nav` and a `notice`.

    Without `plots`, it differs only as `blanked` does.
    """

    def source(chart: charts.Chart) -> str:
        return _data_uri(chart, figures.ledger.simulated) if plots else BLANK

    return render("report.html", ledger=figures.ledger, nav=nav, notice=notice, source=source, **_contents(figures))


def blanked(page: str) -> str:
    """A page without its drawings, whose bytes depend on the version of matplotlib."""
    return re.sub(r'(?<=<img src=")data:image/svg\+xml;base64,[A-Za-z0-9+/=]*(?=")', BLANK, page)


def markdown(figures: Figures) -> str:
    return re.sub(r"\n{3,}", "\n\n", render("report.md", ledger=figures.ledger, source=None, **_contents(figures)))


def render(template: str, **values: Any) -> str:
    """Any template. One that extends `base.html` takes `ledger`, and optionally `nav`."""
    text = _environment(template.rpartition(".")[2]).get_template(template).render(values)
    return re.sub(r"(?m)^ +", "", text).strip() + "\n"


def _contents(figures: Figures) -> dict[str, Any]:
    return {"figures": figures, "outline": outline.outline(figures)}


def _data_uri(chart: charts.Chart, simulated: bool) -> str:
    from ledger.report.plots import draw

    return "data:image/svg+xml;base64," + base64.b64encode(draw(chart, "svg", simulated=simulated)).decode()


def _markdown_text(text: object) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(str(text).split()))


@cache
def _environment(form: str) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("ledger.report"),
        autoescape=form == "html",
        extensions=["jinja2.ext.do"],
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["text"] = _markdown_text
    environment.globals.update(
        ui=environment.get_template(f"blocks.{form}").module,
        notes=notes,
        periodic=periodic,
        scrutiny=scrutiny,
        tables=tables,
        charts=charts.charts,
        answers=verdicts.answers,
        questions=verdicts.QUESTIONS,
        describe=comparisons.describe,
        counted=counted,
    )
    return environment
