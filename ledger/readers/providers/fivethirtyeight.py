"""FiveThirtyEight's match forecasts: the club files, the tournament files and "Checking Our Work"."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from ledger.columns import Flags, to_arrow
from ledger.errors import InputError
from ledger.readers import knockouts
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
    table = _listed(document.table)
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
    table = _listed(document.table)
    columns = [column for column in table.columns if column is not table.folded.get("status")]
    return results_in(replace(table, columns=columns), document.sha256, options, _NAME)


def _listed(table: Table) -> Table:
    """The table under plain headers, with the competition, season and venue that a tournament implies."""
    given = table.folded
    columns = [replace(c, header=_PLAIN[c.header.lower()]) if c.header.lower() in _PLAIN else c for c in table.columns]
    league = given.get("league")
    if not league and "leagueid" in given:
        league = Column.of("league", given["leagueid"].text.map(lambda id_: _LEAGUES.get(id_, "")).rows())
        columns.append(league)
    if league and "neutral" not in given and (hosted := league.text.where(knockouts.is_tournament)).any():
        columns.append(Column("neutral", to_arrow(hosted)))
    if "season" not in given and "date" in given:
        columns.append(Column.of("season", given["date"].text.map(_year).rows()))
    return replace(table, columns=columns)


def _year(date: str) -> str:
    return date[:4] if date[:4].isdigit() else ""


def _only(column: Column, rows: Flags) -> Column:
    return replace(column, cells=pc.if_else(to_arrow(rows), column.cells, pa.nulls(len(rows), column.cells.type)))
