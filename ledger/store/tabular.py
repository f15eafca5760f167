"""Rows held as columns, and their form as tab-separated lines."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ledger.columns import MISSING, Ints, texts, to_arrow

Column: TypeAlias = Ints | Sequence[Any]
"""Whole numbers with `MISSING` for NULL, or a sequence of text, numbers and None."""

Columns: TypeAlias = Mapping[str, Column]

_TAB, _NEWLINE, _EMPTY = texts(["\t", "\n", ""])


def from_rows(names: Iterable[str], rows: Sequence[Sequence[Any]]) -> dict[str, Column]:
    return dict(zip(names, zip(*rows, strict=True), strict=True)) if rows else dict.fromkeys(names, ())


def length(columns: Columns) -> int:
    return len(next(iter(columns.values())))


def sliced(columns: Columns, start: int, stop: int) -> dict[str, Column]:
    return {name: column[start:stop] for name, column in columns.items()}


def in_blocks(columns: Columns, size: int) -> list[Columns]:
    if length(columns) <= size:
        return [columns]
    return [sliced(columns, n, n + size) for n in range(0, length(columns), size)]


def stacked(upper: Columns, lower: Columns) -> dict[str, Column]:
    return {
        name: np.concatenate([column, lower[name]]) if isinstance(column, np.ndarray) else [*column, *lower[name]]
        for name, column in upper.items()
    }


def as_list(column: Column) -> Sequence[Any]:
    if not isinstance(column, np.ndarray):
        return column
    missing = column == MISSING
    values: list[Any] = (np.where(missing, None, column) if missing.any() else column).tolist()  # type: ignore[call-overload]
    return values


def is_constant(column: Column) -> bool:
    if column[0] != column[-1]:
        return False
    if isinstance(column, np.ndarray):
        return bool((column == column[0]).all())
    return column.count(column[0]) == len(column)


def interleaved(columns: Sequence[Column]) -> Column:
    """Every value, row after row."""
    if all(isinstance(column, np.ndarray) for column in columns):
        return np.column_stack(columns).ravel()
    values: list[Any] = [None] * (len(columns) * len(columns[0]))
    for position, column in enumerate(columns):
        values[position :: len(columns)] = as_list(column)
    return values


def as_ints(column: Column) -> Ints:
    if isinstance(column, np.ndarray):
        return column
    return np.array([MISSING if value is None else value for value in column] if None in column else column, np.int64)


def as_text(column: Column) -> pa.Array:
    """Each value as text: numbers in decimal, and NULL as nothing."""
    if isinstance(column[0], str):
        return texts(as_list(column))
    numbers = as_ints(column)
    text, missing = to_arrow(numbers).cast(pa.large_string()), numbers == MISSING
    return pc.if_else(to_arrow(missing), _EMPTY, text) if missing.any() else text


def joined(fields: Sequence[pa.Array]) -> pa.Array:
    return pc.binary_join_element_wise(*fields, _TAB)


def as_bytes(lines: pa.Array) -> pa.Buffer:
    """The lines in UTF-8, each ended by a line feed."""
    ended = pa.concat_arrays([lines, texts([""])])
    whole = pa.LargeListArray.from_arrays(to_arrow(np.array([0, len(ended)], np.int64)), ended)
    return pc.binary_join(whole, _NEWLINE)[0].as_buffer()
