"""A column of score grids, checked, and the other markets that they yield."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa

from ledger import grids, markets
from ledger.columns import Flags, Floats, Ints, factorise, to_arrow
from ledger.errors import LedgerError
from ledger.markets import SCORE, Market, in_three_columns, to_billionths
from ledger.readers import arrays
from ledger.readers.fields import IGNORE, Fields
from ledger.readers.options import ReadOptions
from ledger.readers.probabilities import NOISE, TOLERANCE, Checked
from ledger.readers.table import floats

_SHAPE = (
    "the grid is not a table of numbers. Give a list for each count of home goals, all of one length, "
    f"as in [[0.1, 0.2], [0.3, 0.4]], or use --map grid={IGNORE}."
)


def read(fields: Fields, options: ReadOptions, stated: Mapping[str, Flags]) -> Iterator[Checked]:
    """The grids and their markets. A market is not derived for the rows that have `stated` it themselves."""
    chosen = yielded(options.markets)
    too_small = dict.fromkeys(chosen, 0)
    for rows, stack, rescaled in _valid(fields, options):
        yield Checked(SCORE, rows, np.zeros((len(rows), 3), np.int64), rescaled, grids.to_text(stack))
        for market in chosen:
            weights, unsure = grids.derive(market, stack)
            wanted = ~stated[market.name][rows] if market.name in stated else np.ones(len(rows), bool)
            vague = wanted & (unsure >= TOLERANCE * weights.sum(axis=1))
            too_small[market] += int(vague.sum())
            for row in rows[vague].tolist() if options.markets is not None else ():
                fields.refuse_row(row, f"the grid is too small to yield {market.name}. {_open_ended(market)}")
            kept = wanted & ~vague
            yield Checked(market, rows[kept], in_three_columns(weights[kept]), np.zeros(int(kept.sum()), bool))
    for market, count in too_small.items():
        if count:
            fields.notes.append(f"grids too small to yield {market.name}: {count:,}")


def _open_ended(market: Market) -> str:
    return f"Its last row and column mean that many goals or more, and could settle {market.name} either way."


def yielded(names: Sequence[str] | None) -> list[Market]:
    given = grids.USUAL_MARKETS if names is None else [names] if isinstance(names, str) else names
    chosen = dict.fromkeys(markets.market(name) for listed in given for name in listed.split(",") if name.strip())
    if other := [market.name for market in chosen if market.settles_on != "full_time"]:
        raise LedgerError(f"A grid of full-time scores cannot yield {other[0]}. Give that market its own columns.")
    return [market for market in chosen if market is not SCORE]


def _valid(fields: Fields, options: ReadOptions) -> Iterator[tuple[Ints, Ints, Flags]]:
    """Rows, their grids in billionths, and which were rescaled. The first grids decide on percentages."""
    scale = None
    for rows, numbers in _stacks(fields, options):
        sums = np.nan_to_num(numbers, posinf=0, neginf=0).clip(0, 1e9).sum(axis=(1, 2))
        if scale is None:
            percent = options.units == "percent" or (options.units != "probability" and np.median(sums) > 50)
            scale = 100 if percent else 1
            fields.notes.append(f"grids of {'percentages' if scale > 1 else 'probabilities'}, a row for home goals")
        inside, error = (numbers.min(axis=(1, 2)) >= 0) & (numbers.max(axis=(1, 2)) <= scale), np.abs(sums / scale - 1)
        valid = inside & (error <= TOLERANCE + 1e-9)
        for n in np.flatnonzero(~valid).tolist():
            fields.refuse_row(rows[n], _fault(sums[n] / scale) if inside[n] else _outside(scale))
        if valid.any():
            exact = to_billionths(numbers[valid].reshape(int(valid.sum()), -1))
            yield rows[valid], exact.reshape(-1, *numbers.shape[1:]), error[valid] > NOISE


def _fault(total: float) -> str:
    return (
        f"the grid sums to {total:.1%}, more than {TOLERANCE:.0%} from 100%. "
        "Give more goals, or add the rest to its last row and column."
    )


def _outside(scale: int) -> str:
    return f"the grid has a cell that is not a number from 0 to {scale}. Correct it."


def _stacks(fields: Fields, options: ReadOptions) -> Iterator[tuple[Ints, Floats]]:
    """The rows that have a grid, a stack of one shape at a time."""
    cells = fields.columns["grid"].arrays
    for start in range(0, len(cells), grids.STACK):
        options.report("Checking grids", start, len(cells))
        block = cells[start : start + grids.STACK]
        rows, columns = _shapes(block)
        first, number = factorise(rows, columns)
        for n, shape in enumerate(zip(rows[first].tolist(), columns[first].tolist(), strict=True)):
            these = np.flatnonzero(number == n)
            if min(shape) > 1 and shape[0] * shape[1] <= grids.MOST_CELLS:
                yield start + these, floats(block.take(to_arrow(these)).flatten().flatten()).reshape(-1, *shape)
            elif shape[0]:
                why = f"the grid is {shape[0]} by {shape[1]}. Give from 2 by 2 up to {grids.MOST_CELLS:,} cells."
                for row in these.tolist():
                    fields.refuse_row(start + row, why if shape[1] else _SHAPE)


def _shapes(block: pa.Array) -> tuple[Ints, Ints]:
    """A grid whose rows differ in length has no columns."""
    rows, widths = arrays.sizes(block), arrays.sizes(block.flatten())
    columns, given = np.zeros(len(rows), np.int64), rows > 0
    if given.any():
        least, most = (each.reduceat(widths, (np.cumsum(rows) - rows)[given]) for each in (np.minimum, np.maximum))
        columns[given] = np.where(least == most, most, 0)
    return rows, columns
