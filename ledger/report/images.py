"""Plots as files."""

import re
from pathlib import Path

from ledger.errors import LedgerError
from ledger.evaluation.figures import Figures
from ledger.report.charts import Chart, charts
from ledger.report.outline import outline
from ledger.report.plots import draw

_LONGEST_NAME = 60


def save(figures: Figures, folder: Path, format: str) -> list[Path]:
    if format not in ("png", "svg"):
        raise LedgerError(f"Figures are saved as png or svg, not {format!r}.")
    folder.mkdir(parents=True, exist_ok=True)
    saved = []
    for number, subject in enumerate(outline(figures).subjects, 1):
        for chart in charts(subject):
            saved.append(folder / f"{number:02}-{_name(chart)}.{format}")
            saved[-1].write_bytes(draw(chart, format, simulated=figures.ledger.simulated))
    return saved


def _name(chart: Chart) -> str:
    """Safe on every file system. Two versions may share it, so the subject's number goes before it."""
    subject = chart.subject
    parts = subject.version[:_LONGEST_NAME], subject.lead.market, "private" * subject.private, chart.kind, chart.outcome
    return "-".join(re.findall("[a-z0-9]+", " ".join(parts).lower()))
