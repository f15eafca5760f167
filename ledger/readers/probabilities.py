"""From numbers as written to exact probabilities. The units are decided once for a file."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ledger.columns import Flags, Floats, Ints
from ledger.errors import LedgerError
from ledger.markets import Market, in_three_columns
from ledger.readers import headers
from ledger.readers.fields import Fields
from ledger.readers.layouts import Quotes
from ledger.readers.options import Units

TOLERANCE = 0.02
"""How far from 1 a row may sum and be rescaled."""

NOISE = 1e-6
"""A row this close to 1 is not counted as rescaled."""

_NEARLY = 0.15
_SAMPLE = 5000
_NAMES: dict[Units, str] = {"probability": "probabilities", "percent": "percentages", "odds": "fair odds"}
_RANGES = {"probability": "from 0 to 1", "percent": "from 0 to 100", "odds": "1 or more"}
_ASK = "Give --units percent, --units odds or --units probability."


class Checked(NamedTuple):
    """A market's valid forecasts: their rows, three columns of billionths, and which were rescaled.

    Those of the correct score have their `grids` as text in place of the billionths.
    """

    market: Market
    rows: Ints
    p: Ints
    rescaled: Flags
    grids: Sequence[str] = ()


def decide_units(fields: Fields, quotes: list[Quotes], given: Units | None) -> Units:
    """The option; else the units in which most full rows add up; else what lone numbers can only be."""
    if given and given not in _NAMES:
        raise LedgerError(f"{given!r} is not a unit. {_ASK}")
    samples = [_sample(each) for each in quotes if len(each.rows)]
    units = given or _by_sums(samples) or _by_size(fields, samples)
    for sample in () if given else samples:
        _refuse_other_units(fields, sample, units)
    fields.notes.append(f"numbers are {_NAMES[units]}")
    return units


def check(fields: Fields, quotes: Quotes, units: Units) -> Checked:
    """Refuses the rows that are not a forecast, and makes the rest exact."""
    p = _converted(quotes.values, units)
    if quotes.percent.any():
        p = np.where(quotes.percent, quotes.values / 100, p)
    if p.shape[1] == 2:
        p = np.where(np.isnan(p), 1 - p[:, ::-1].clip(0, 1), p)
    inside = ((p >= 0) & (p <= 1)).all(axis=1) & ~np.isinf(quotes.values).any(axis=1)
    error = np.abs(p.clip(0, 1).sum(axis=1) - 1)
    valid = inside & (error <= TOLERANCE + 1e-9)
    for index in (~valid).nonzero()[0].tolist():
        if not np.isinf(quotes.values[index]).any():  # An unreadable cell is already reported.
            fields.refuse_row(quotes.rows[index], _fault(quotes, index, p[index], units))
    kept = slice(None) if valid.all() else valid
    return Checked(quotes.market, quotes.rows[kept], in_three_columns(p[kept]), error[kept] > NOISE)


def _converted(values: Floats, units: Units) -> Floats:
    if units == "odds":
        return np.where(values < 1, -1, 1 / np.maximum(values, 1))
    return values / 100 if units == "percent" else values


def _fault(quotes: Quotes, index: int, p: Floats, units: Units) -> str:
    name, values = quotes.market.name, quotes.values[index]
    if np.isnan(p).any():
        missing = " or ".join(o for o, value in zip(quotes.market.outcomes, p, strict=True) if np.isnan(value))
        return f"{name} has no number for {missing}. Give every outcome, or none."
    written = ", ".join(f"{value:g}" for value in values[~np.isnan(values)])
    if ((p < 0) | (p > 1)).any():
        return f"{name} has {written}, but {_NAMES[units]} are {_RANGES[units]}. Correct it, or give --units."
    remedy = "Remove the bookmaker's margin." if units == "odds" and p.sum() > 1 else "Correct the row."
    return (
        f"{name} has {written}, which as {_NAMES[units]} sum to {p.sum():.1%}, "
        f"more than {TOLERANCE:.0%} from 100%. {remedy}"
    )


def _sample(quotes: Quotes) -> Quotes:
    every = slice(None, None, len(quotes.rows) // _SAMPLE + 1)
    values = quotes.values[every]
    readable = np.where(np.abs(values) < 1e12, values, np.nan)
    return Quotes(quotes.market, quotes.rows[every], readable, quotes.percent[every])


def _by_sums(samples: list[Quotes]) -> Units | None:
    votes = dict.fromkeys(_NAMES, 0)
    for sample in samples:
        for units in votes:
            votes[units] += int((abs(_converted(sample.values, units).sum(axis=1) - 1) < _NEARLY).sum())
    best, second, _ = sorted(votes, key=votes.__getitem__, reverse=True)
    return best if votes[best] > votes[second] else None


def _by_size(fields: Fields, samples: list[Quotes]) -> Units:
    numeric = (c for meant, c in fields.columns.items() if meant == "prob" or headers.is_probability(meant))
    if any(s.percent.any() for s in samples) or any(headers.says_percent(c.header) for c in numeric):
        return "percent"
    if sum(int((s.values > 1).sum()) - int((s.values <= 1).sum()) for s in samples) <= 0:
        return "probability"
    sample = next(s for s in samples if (s.values > 1).any())
    row, outcome = np.argwhere(sample.values > 1)[0]
    value = sample.values[row, outcome]
    fields.refuse_row(sample.rows[row], f"{sample.market.name} has {value:g}: a percentage or odds? {_ASK}")
    raise fields.refusal()


def _refuse_other_units(fields: Fields, sample: Quotes, units: Units) -> None:
    """A lone number has no sum to expose it when its column is not in the units of the others."""
    if units == "probability":
        return
    given = ~np.isnan(sample.values)
    lone = sample.values[given & ~sample.percent & (given.sum(axis=1, keepdims=True) == 1)]
    if len(lone) and (_converted(lone, units) <= 0.05).all():
        fields.refuse_file(
            f"the file reads as {_NAMES[units]}, but {sample.market.name}, with {lone[0]:g}, seems not to. "
            "Use the same units throughout, or say which they are with --units."
        )
