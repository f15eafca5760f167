"""What a sceptic should know of a record, as sentences and tables."""

from collections.abc import Iterator

from ledger.evaluation.figures import Audit, Figures, SeriesFigures
from ledger.report.phrases import MISSING, TRACKS, fixed, listed, percent, sentences, series_name
from ledger.report.tables import CALL_HEAD, Table, call_cells
from ledger.text import counted

LOST = ("late", "void", "disputed", "overdue", "retracted")
"""The states of forecasts that should have been scored by now, and were not."""

_PLURALS = {"alias": "aliases"}
_MOST_DECISIONS = 200


def _standing(series: SeriesFigures) -> int:
    """The forecasts that a stamp could have witnessed."""
    return series.counts["recorded"] - sum(series.counts[state] for state in ("retracted", "late", "superseded"))


def witnessing(figures: Figures) -> str:
    """Whose word the times of the live forecasts rest on."""
    live = [series for series in figures.series if series.track == "prospective"]
    if not (standing := sum(map(_standing, live))):
        return ""
    if not figures.audit.stamps:
        return "This record is self-timed: no outside timestamp shows that its forecasts came before kickoff."
    witnessed = sum(series.witnessed for series in live)
    return (
        f"Timestamps from {listed(figures.audit.authorities)} show that {witnessed:,} of its "
        f"{counted(standing, 'live forecast')} came before kickoff."
    )


def hindsight(audit: Audit) -> str:
    late = [counted(n, kind, _PLURALS.get(kind)) for kind, n in audit.after_kickoff.items() if n]
    return f"Decided after kickoff: {listed(late)}." if late else ""


def withheld(audit: Audit) -> str:
    left_out = f"This page leaves out {counted(audit.withheld, 'forecast')}, private or of days not yet played."
    return left_out if audit.withheld else ""


def headline(figures: Figures) -> str:
    return sentences(witnessing(figures), hindsight(figures.audit), withheld(figures.audit))


def alternatives(series: SeriesFigures) -> Iterator[str]:
    """The Brier scores that the headline could have had."""
    audit, track = series.audit, TRACKS[series.track]
    if audit.without_noted:
        noted = counted(audit.noted, f"{track} forecast")
        brier = fixed(audit.without_noted.brier)
        yield f"Retracted after kickoff, and still scored: {noted}. Without, the Brier score is {brier}."
    if audit.without_hindsight:
        brier = fixed(audit.without_hindsight.brier)
        yield f"Without what was decided after kickoff, the {track} Brier score is {brier}."


def at_worst(series: SeriesFigures) -> str:
    worst = series.audit.worst_case
    return f"Had they gone as badly as they could, its Brier score would be {fixed(worst.brier)}." if worst else ""


def unscored(figures: Figures) -> Table:
    rows = [
        (
            series_name(series),
            f"{series.counts['scored']:,}",
            percent(series.witnessed / _standing(series)) if _standing(series) else MISSING,
            *(f"{series.counts[state]:,}" for state in LOST),
            fixed(series.brier),
            fixed((series.audit.worst_case or series).brier),
        )
        for series in figures.series
        if series.track != "backtest"
    ]
    head = ("Series", "Scored", "Witnessed", *map(str.capitalize, LOST), "Brier", "Brier at worst")
    return Table("At worst, each unscored forecast gets the outcome that it thought least likely.", head, rows)


def late(figures: Figures) -> Table:
    rows = [(series_name(series), *call_cells(call)) for series in figures.series for call in series.audit.late]
    caption = "Late forecasts whose result is known, with the scores that they escaped. Each series’ worst 20."
    return Table(caption, ("Series", *CALL_HEAD), rows, 5)


def coverage(figures: Figures) -> Table:
    rows = [
        (series_name(series), each.competition or MISSING, f"{each.scored:,}", f"{each.played:,}", share)
        for series in figures.series
        for each in series.audit.coverage
        for share in [percent(each.scored / each.played)]
    ]
    caption = "Of the matches played between a series’ first and last, how many it scored. Skipping hard ones flatters."
    return Table(caption, ("Series", "Competition", "Scored", "Played", "Coverage"), rows, 2)


def decisions(audit: Audit) -> Table:
    """Every ruling, and the latest of the rest."""
    recent = audit.decisions[-_MOST_DECISIONS:]
    rows = [
        (str(each.entry), each.recorded_at[:10], "yes" if each.after_kickoff else "no", each.text, each.reason)
        for each in (*(old for old in audit.decisions[:-_MOST_DECISIONS] if old.kind == "ruling"), *recent)
    ]
    rest = "The JSON has the earlier ones." if len(rows) < len(audit.decisions) else ""
    caption = sentences("Rulings, corrections, retractions, and aliases and links made by hand.", rest)
    return Table(caption, ("Entry", "Recorded", "After kickoff", "Decision", "Reason"), rows, 5)


def versions(audit: Audit) -> Table:
    rows = [
        (
            f"{each.model}@{each.version}{'' if each.public or not each.entries else ' (private)'}",
            each.first_recorded[:10],
            ", ".join(f"{count:,} {TRACKS[track]}" for track, count in each.entries.items()) or MISSING,
            f"{'since' if each.primary else 'once, from'} {each.primary_since[:10]}" if each.primary_since else MISSING,
            each.revision or MISSING,
            each.described or MISSING,
        )
        for each in audit.versions
    ]
    named = any(each.primary for each in audit.versions) or len(rows) < 2
    caption = sentences(
        "Every version that the ledger has held, whatever the filters.",
        "" if named else "No primary one was named, so the best may have been picked afterwards.",
    )
    return Table(caption, ("Version", "First recorded", "Entries", "Primary", "Revision", "Parameters"), rows, 6)
