"""The wide and long layouts, each gathered into the numbers given for each market."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ledger import markets
from ledger.columns import Flags, Floats, Ints
from ledger.errors import LedgerError
from ledger.markets import SCORE, Market
from ledger.readers import headers
from ledger.readers.coded import Coded, combine, first_alike, group
from ledger.readers.fields import IGNORE, Fields, quoted
from ledger.readers.table import NOT_GIVEN
from ledger.text import NAME_LIMIT, fold

LONG_COLUMNS = ("market", "line", "selection", "prob")

_MARKETS = {
    "1x2": "matchodds matchresult matchwinner result fulltimeresult ftr h2h hda ft1x2",
    "ht_1x2": "ht1x2 halftime halftimeresult",
    "btts": "bothteamstoscore bothteamsscore",
    "ou": "ou overunder total totals totalgoals goals",
    "ah": "ah asianhandicap",
    "ah0": "dnb drawnobet",
    "score": "correctscore exactscore",
    "advance": "toqualify qualify",
}
_SELECTIONS = {
    "home": "h 1 homewin",
    "draw": "d x tie",
    "away": "a 2 awaywin",
    "yes": "y true",
    "no": "n false",
    "over": "o",
    "under": "u",
}
_MARKET = {word: name for name, words in _MARKETS.items() for word in words.split()}
_SELECTION = {word: name for name, words in _SELECTIONS.items() for word in words.split()}
_TRAILING_LINE = re.compile(r"(\D+?)[\s_]*([+-]?\d{1,3}(?:[.,]\d{1,3})?)")


class Quotes(NamedTuple):
    """One market's numbers as written: a row for each forecast and a column for each outcome.

    `rows` are the table's rows where the forecasts begin. The others are as in `table.Numbers`.
    """

    market: Market
    rows: Ints
    values: Floats
    percent: Flags


def choose_layout(fields: Fields) -> None:
    """Keeps the columns of one layout, or refuses a file that has neither."""
    wide = [meant for meant in fields.columns if headers.is_probability(meant)]
    if all(meant in fields for meant in ("market", "selection", "prob")):
        fields.ignore(wide)
        fields.notes.append("long layout")
    elif wide:
        fields.ignore(LONG_COLUMNS)
        fields.notes.append("wide layout")
        _check_wide(fields)
    elif "grid" in fields:
        fields.ignore(LONG_COLUMNS)
    else:
        fields.lacks("a probability", "p_home", ". The long layout needs market, selection and prob")


def read_quotes(fields: Fields, keys: list[Ints]) -> list[Quotes]:
    """In the long layout, the rows of one market that share `keys` make one forecast."""
    return [q for q in (_long(fields, keys) if "prob" in fields else _wide(fields)) if len(q.rows)]


def count_forecasts(fields: Fields, rows: Flags, keys: list[Ints], from_grids: Iterable[str]) -> int:
    """How many forecasts those rows hold, whether valid or not."""
    if "prob" in fields:
        names = _selections(fields).map(lambda cells: _market_and_outcome(*cells)[0])
        return len(group(key[rows] for key in (*keys, names.codes))[0])
    given = {
        name: np.any([~np.isnan(fields.columns[meant].numbers.values[rows]) for meant in meanings], axis=0)
        for name, meanings in _wide_columns(fields).items()
    }
    gridded = fields.text("grid").where(lambda cell: cell.lower() not in NOT_GIVEN)[rows]
    given |= {name: given.get(name, False) | gridded for name in from_grids}
    return sum(len(group(key[rows][filled] for key in keys)[0]) for filled in given.values())


def _wide_columns(fields: Fields) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for meant in filter(headers.is_probability, fields.columns):
        found.setdefault(meant.split()[0], []).append(meant)
    return found


def _check_wide(fields: Fields) -> None:
    for name, meanings in _wide_columns(fields).items():
        header = fields.columns[meanings[0]].header
        try:
            outcomes = markets.market(name).outcomes
        except LedgerError as error:
            fields.refuse_file(f"column {quoted(header)}: {error} Or use --map {quoted(f'{header}={IGNORE}')}.")
            continue
        _refuse_away_line(fields, name, meanings)
        for outcome in outcomes if len(outcomes) > 2 else ():
            if f"{name} {outcome}" not in fields:
                fields.lacks(f"{name} {outcome}", f"p_{name.removesuffix('1x2')}{outcome}")


def _refuse_away_line(fields: Fields, name: str, meanings: list[str]) -> None:
    """A lone header such as `AH +0.5 away` may carry the away side's line, and so mean the opposite market."""
    header = fields.columns[meanings[0]].header
    plain = header == f"p_{name}_away" or header in fields.mapped
    if name.startswith("ah") and name != "ah0" and meanings == [f"{name} away"] and not plain:
        fields.refuse_file(
            f"{quoted(header)} could carry either side's line. "
            f"Name it by the home side's, as in --map {quoted(f'{header}=p_ah-0.5_away')}."
        )


def _wide(fields: Fields) -> Iterator[Quotes]:
    for name, meanings in _wide_columns(fields).items():
        market = markets.market(name)
        values = np.full((len(fields), len(market.outcomes)), np.nan, order="F")
        percent = np.zeros(values.shape, bool, order="F")
        for meant in meanings:
            outcome = market.outcomes.index(meant.split()[1])
            values[:, outcome], percent[:, outcome] = fields.numbers(meant)
        _refuse_outcomes(fields, meanings, values)
        yield _given(fields, Quotes(market, np.arange(len(fields)), values, percent))


def _refuse_outcomes(fields: Fields, meanings: list[str], values: Floats) -> None:
    """A backtest often has a column such as `btts` that holds what happened."""
    header = fields.columns[meanings[0]].header
    if headers.says_chance(header) or header in fields.mapped:
        return
    if len(given := values[~np.isnan(values)]) and ((given == 0) | (given == 1)).all():
        fields.refuse_file(
            f"{quoted(header)} holds only 0 and 1, so it may be results and not forecasts. "
            f"Map it to a plain column such as p_btts, or use --map {quoted(f'{header}={IGNORE}')}."
        )


def _given(fields: Fields, quotes: Quotes) -> Quotes:
    """Without the rows that are empty for this market."""
    empty = np.isnan(quotes.values).all(axis=1)
    if not empty.any():
        return quotes
    fields.notes.append(f"no {quotes.market.name} forecast where its cells are empty: {empty.sum():,}")
    return Quotes(quotes.market, quotes.rows[~empty], quotes.values[~empty], quotes.percent[~empty])


def _selections(fields: Fields) -> Coded[tuple[str, ...]]:
    return combine(*map(fields.text, ("market", "line", "selection")))


def _long(fields: Fields, keys: list[Ints]) -> Iterator[Quotes]:
    chosen = fields.parse(_selections(fields), _selection, None)
    outcomes = chosen.numbers(lambda choice: choice[1] if choice else 0)
    by_market = chosen.map(lambda choice: choice[0] if choice else None)
    numbers = fields.numbers("prob")
    for code, market in enumerate(by_market.values):
        if market:
            rows = np.flatnonzero(by_market.codes == code)
            first, forecast = group(key[rows] for key in keys)
            _refuse_clashes(fields, rows, rows[first_alike([forecast, outcomes[rows]])], numbers.values)
            values = np.full((len(first), len(market.outcomes)), np.nan, order="F")
            percent = np.zeros(values.shape, bool, order="F")
            values[forecast, outcomes[rows]] = numbers.values[rows]
            percent[forecast, outcomes[rows]] = numbers.percent[rows]
            yield _handicaps_checked(fields, _given(fields, Quotes(market, rows[first], values, percent)))


def _refuse_clashes(fields: Fields, rows: Ints, earlier: Ints, values: Floats) -> None:
    differs = (values[rows] != values[earlier]) & ~(np.isnan(values[rows]) & np.isnan(values[earlier]))
    for row, other in zip(rows[differs].tolist(), earlier[differs].tolist(), strict=True):
        fields.refuse_repeat(row, other, "selection")


def _handicaps_checked(fields: Fields, quotes: Quotes) -> Quotes:
    """An away row alone may carry the away side's line, and so mean the opposite market."""
    if quotes.market.name.startswith("ah"):
        for row in quotes.rows[np.isnan(quotes.values[:, 0])].tolist():
            fields.refuse_row(row, "this handicap has no home row. Give both rows the home side's line.")
    return quotes


def _selection(cells: tuple[str, ...]) -> tuple[Market, int] | None:
    name, outcome = _market_and_outcome(*cells)
    if name == SCORE.name:
        if outcome != "grid":
            raise LedgerError("the correct score is given whole, in a grid column, and not by selection.")
        return None
    if len({line for line in _lines(*cells) if line}) > 1:
        raise LedgerError("the market, line and selection give different lines. Give the line once.")
    if name in ("ou", "ah"):
        raise LedgerError(f"{quoted(cells[0])} needs a line. Give it in a line column, or as in {name}2.5.")
    if abs(float(_without_line(name)[1] or 0)) > headers.HIGHEST_LINE:
        raise LedgerError(f"{quoted(name)} has a line too large for goals. Write it with its point, as in 2.5.")
    market = markets.market(name[:NAME_LIMIT])
    if outcome not in market.outcomes:
        raise LedgerError(f"{quoted(cells[2])} is not a selection of {name}. Use {', '.join(market.outcomes)}.")
    return market, market.outcomes.index(outcome)


def _market_and_outcome(market: str, line: str, selection: str) -> tuple[str, str]:
    kind, side = _without_line(market)[0], _without_line(selection)[0]
    name = _MARKET.get(fold(kind), kind.lower())
    if name in ("ou", "ah"):
        name += next(filter(None, _lines(market, line, selection)), "")
    return name, _SELECTION.get(fold(side), fold(side))


def _lines(market: str, line: str, selection: str) -> tuple[str, str, str]:
    given = "" if line.lower() in NOT_GIVEN else _without_line(f"line {line}")[1] or line
    return _without_line(market)[1], given, _without_line(selection)[1]


def _without_line(text: str) -> tuple[str, str]:
    found = _TRAILING_LINE.fullmatch(text[:NAME_LIMIT])
    return (found[1], f"{float(found[2].replace(',', '.')):g}") if found else (text, "")
