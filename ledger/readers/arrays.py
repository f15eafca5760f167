"""Cells that hold a table of numbers, as one Arrow array of lists of lists."""

import json
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ledger.columns import Floats, Ints, to_arrow, to_numpy

KIND = pa.large_list(pa.large_list(pa.float64()))

_SEQUENCES = (list, tuple, np.ndarray)
_UNREADABLE, _ABSENT = np.empty((1, 0)), np.empty((0, 0))


def is_array(cell: Any) -> bool:
    """Whether it is a list of lists, an array of two dimensions, or something with one as its `.grid`."""
    if isinstance(cell, _SEQUENCES):
        return bool(getattr(cell, "ndim", 1) and len(cell)) and isinstance(cell[0], _SEQUENCES)
    return hasattr(cell, "grid") or getattr(cell, "ndim", 0) == 2


def has_arrays(cells: Collection[Any]) -> bool:
    """One cell speaks for all of its type, unless that is a sequence, which may or may not be a table."""
    samples = {type(cell): cell for cell in cells}.values()
    return any(map(is_array, cells if any(isinstance(cell, _SEQUENCES) for cell in samples) else samples))


def of_cell(cell: Any) -> Floats:
    """A copy of the cell's numbers. It has no rows if the cell is empty, and one empty row if it is no table."""
    try:
        cell = json.loads(cell or "null") if isinstance(cell, str) else getattr(cell, "grid", cell)
        if cell is None or (isinstance(cell, float) and np.isnan(cell)):
            return _ABSENT
        numbers = np.array(cell.tolist() if getattr(cell, "dtype", None) == np.dtype(object) else cell, float)
    except (ValueError, TypeError, OverflowError, RecursionError):
        return _UNREADABLE
    return numbers if numbers.ndim == 2 else _UNREADABLE


def packed(cells: Iterable[Any]) -> pa.Array:
    tables = [cell if _ready(cell) else of_cell(cell) for cell in cells]
    rows, columns = np.array([table.shape for table in tables], np.int64).reshape(-1, 2).T
    lists = to_arrow(np.concatenate([_ABSENT, *tables], axis=None))
    for sizes in (np.repeat(columns, rows), rows):
        lists = pa.LargeListArray.from_arrays(to_arrow(np.concatenate([[0], np.cumsum(sizes)])), lists)
    return lists


def _ready(cell: Any) -> bool:
    return type(cell) is np.ndarray and cell.ndim == 2 and cell.dtype == np.float64


def sizes(lists: pa.Array) -> Ints:
    """The length of each list, and 0 for a null."""
    return to_numpy(pc.coalesce(pc.list_value_length(lists), to_arrow(np.zeros(1, np.int64))[0]))


def as_kind(cells: pa.Array) -> pa.Array | None:
    """An Arrow column as `KIND`, if it is lists of lists of numbers."""
    inner = getattr(getattr(cells.type, "value_type", None), "value_type", None)
    numeric = inner is not None and (pa.types.is_floating(inner) or pa.types.is_integer(inner))
    return cells.cast(KIND) if numeric else None
