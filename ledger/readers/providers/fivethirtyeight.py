"""FiveThirtyEight's match forecasts: the club files, the tournament files and "Checking Our Work"."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ledger.columns import Flags, to_arrow
from ledger.errors import InputError
from ledger.readers import knockouts
from ledger.readers.coded import group
from ledger.readers.document import Document
from ledger.readers.options import ReadOptions
from ledger.readers.results import HOLDS_FORECASTS, results_in
from ledger.readers.scores import require_no_extra_time
from ledger.readers.table import Column, Table
from ledger.records import Results

_NAME = "FiveThirtyEight"
_SIGNATURE = {"team1", "team2", "prob1", "prob2", "probtie"}
_PLAIN = {"score1": "home_goals", "score2": "away_goals", "timestamp": "made_at"}
_LEAGUES = {"1908": "FIFA World Cup"}
"""Tournament files give only a `league_id`."""


def recognises(document: Document) -> bool:
    return document.table.folded.keys() >= _SIGNATURE


def plain(document: Document) -> Table:
    """A match that cannot be drawn has the chances of going through in `prob1` and `prob2`."""
    table = _listed(_without_stale(document.table))
    home, draw, away = (table.folded[name] for name in ("prob1", "probtie", "prob2"))
    knockout = draw.numbers.values == 0
    if not knockout.any():
        return replace(table, notes=(*table.notes, _NAME))
    columns = [_only(c, ~knockout) if any(c is p for p in (home, draw, away)) else c for c in table.columns]
    columns += [_only(replace(c, header=f"p_advance_{side}"), knockout) for side, c in (("home", home), ("away", away))]
    return replace(table, columns=columns, notes=(*table.notes, f"{_NAME}, where a probtie of 0 forecasts advance"))


def read(document: Document, options: ReadOptions) -> Results:
    if not document.table.folded.keys() >= {"score1", "score2"}:
        raise InputError(document.origin, HOLDS_FORECASTS)
    require_no_extra_time(document.origin, _NAME, options, " To record its forecasts, use log, backtest or history.")
    table = _listed(_without_stale(document.table))
    columns = [column for column in table.columns if column is not table.folded.get("status")]
    return results_in(replace(table, columns=columns), document.sha256, options, _NAME)


def _without_stale(table: Table) -> Table:
    """A match that was brought forward can be listed twice on its day, and only one row gets the score."""
    given = table.folded
    if not given.keys() >= {"date", "score1"}:
        return table
    _, match = group(given[name].text.codes for name in ("date", "team1", "team2"))
    played = ~np.isnan(given["score1"].numbers.values)
    stale = ~played & np.isin(match, match[played])
    if not stale.any():
        return table
    note = f"rows left out, as their match is also listed as played: {stale.sum():,}"
    return replace(table.take(np.flatnonzero(~stale)), notes=(*table.notes, note))


def _listed(table: Table) -> Table:
    """The table under plain headers, with the competition, season and venue that a tournament implies."""
    given = table.folded
    columns = [replace(c, header=_PLAIN[c.header.lower()]) if c.header.lower() in _PLAIN else c for c in table.columns]
    league = given.get("league")
    if not league and "leagueid" in given:
        league = Column.coded("league", given["leagueid"].text.map(lambda id_: _LEAGUES.get(id_, "")))
        columns.append(league)
    if league and "neutral" not in given and (hosted := league.text.where(knockouts.is_tournament)).any():
        columns.append(Column("neutral", to_arrow(hosted)))
    if "season" not in given and "date" in given:
        columns.append(Column.coded("season", given["date"].text.map(_year)))
    return replace(table, columns=columns)


def _year(date: str) -> str:
    return date[:4] if date[:4].isdigit() else ""


def _only(column: Column, rows: Flags) -> Column:
    return replace(column, cells=pc.if_else(to_arrow(rows), column.cells, pa.nulls(len(rows), column.cells.type)))
