"""The report as HTML and as Markdown."""

import re
from itertools import groupby

import jinja2

from ledger.evaluation.figures import Figures, SeriesFigures


def _figure(value: float | None, places: int = 4) -> str:
    return "–" if value is None else f"{value:.{places}f}"


def _markdown_text(text: object) -> str:
    return re.sub(r"([\\`*_\[\]<>|&$~#!])", r"\\\1", str(text))


def _render(template: str, figures: Figures, **extras: object) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("ledger.report"),
        autoescape=jinja2.select_autoescape(["html"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"figure": _figure, "text": _markdown_text}
    groups: list[list[SeriesFigures]] = [
        list(group) for _, group in groupby(figures.series, lambda each: (each.model, each.version, each.market))
    ]
    return environment.get_template(template).render(ledger=figures.ledger, groups=groups, **extras)


def html(figures: Figures) -> str:
    from ledger.report import plots

    return _render("report.html", figures, diagram=plots.reliability)


def markdown(figures: Figures) -> str:
    return _render("report.md", figures)
