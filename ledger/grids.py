"""Score grids: billionths by home goals and away goals. The last row and column mean that many goals or more.

Functions take a stack of grids of one shape, as an array of three dimensions.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ledger.columns import Flags, Floats, Ints, ints, texts, to_arrow, to_numpy
from ledger.markets import ONE, Market

MOST_CELLS = 1024
USUAL_MARKETS = ("1x2", "btts", "ou2.5")
STACK = 2000
"""How many grids are worked on at once."""

_BEYOND = 200
_COMMA, _SEMICOLON = texts([",", ";"])


def to_text(stack: Ints) -> list[str]:
    """As the record holds them: commas between cells, and semicolons between rows."""
    text = to_arrow(stack.ravel()).cast(pa.large_string())
    for size, mark in ((stack.shape[2], _COMMA), (stack.shape[1], _SEMICOLON)):
        offsets = to_arrow(np.arange(0, len(text) + 1, size))
        text = pc.binary_join(pa.LargeListArray.from_arrays(offsets, text), mark)
    return list(text.to_pylist())


def shape_of(text: str) -> tuple[int, int]:
    return text.count(";") + 1, text.count(",", 0, text.index(";")) + 1


def from_text(written: Sequence[str]) -> Iterator[tuple[Ints, Ints]]:
    """A stack for each shape, with the positions that it came from. Raises ValueError unless each sums to one."""
    by_shape = defaultdict(list)
    for position, text in enumerate(written):
        by_shape[shape_of(text)].append(position)
    for shape, positions in by_shape.items():
        cells = pc.split_pattern(texts([written[n].replace(";", ",") for n in positions]), ",").flatten()
        stack = to_numpy(cells.cast(pa.int32())).astype(np.int64).reshape(len(positions), *shape)
        if (stack < 0).any() or (stack.sum(axis=(1, 2)) != ONE).any():
            raise ValueError("a grid does not sum to one")
        yield ints(positions), stack


def labelled(text: str) -> dict[str, float]:
    """One grid by score, as in `2-1` and `10+-0`."""
    rows = [row.split(",") for row in text.split(";")]
    home, away = ([*map(str, range(size - 1)), f"{size - 1}+"] for size in shape_of(text))
    return {
        f"{h}-{a}": int(cell) / ONE
        for h, row in zip(home, rows, strict=True)
        for a, cell in zip(away, row, strict=True)
    }


def likeliest(chances: Mapping[str, float]) -> list[tuple[str, float]]:
    return sorted(chances.items(), key=lambda pair: -pair[1])[:3]


def cut(stack: Ints, shape: tuple[int, ...]) -> Ints:
    """The grids in a shape no larger, with what lies beyond it added to the last row and column."""
    for axis, size in enumerate(shape, 1):
        stack = np.add.reduceat(stack, np.arange(size), axis)
    return stack


def as_outcomes(stack: Ints, home: Ints, away: Ints) -> tuple[Floats, Ints]:
    """The grids as rows of probabilities, and the cell in which each score falls."""
    size, rows, columns = stack.shape
    return stack.reshape(size, -1) / ONE, np.minimum(home, rows - 1) * columns + np.minimum(away, columns - 1)


def derive(market: Market, stack: Ints) -> tuple[Floats, Floats]:
    """The weight on each of a market's outcomes, and the share that lies in cells which could settle either way.

    Each cell settles as its own score would. Those that push count for no outcome.
    """
    outcome, unsure = _settled(market, *stack.shape[1:])
    cells = stack.reshape(len(stack), -1)
    weights = np.column_stack([cells[:, outcome == k].sum(axis=1) for k in range(len(market.outcomes))])
    return weights / ONE, cells[:, unsure].sum(axis=1) / ONE


@lru_cache(maxsize=256)
def _settled(market: Market, rows: int, columns: int) -> tuple[Ints, Flags]:
    home, away = np.indices((rows, columns)).reshape(2, -1)
    outcome = market.outcome(home, away)
    more_home, more_away = home + _BEYOND * (home == rows - 1), away + _BEYOND * (away == columns - 1)
    return outcome, (market.outcome(more_home, away) != outcome) | (market.outcome(home, more_away) != outcome)
