"""Whole-number columns, and the bridge between NumPy and Arrow.

`pyarrow.array`, `pyarrow.scalar` and `Array.to_numpy` import pandas, which nearly doubles the
command's start-up time. The conversions here share buffers instead.
"""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]

MISSING = -(2**62)
"""Stands for SQL's NULL in a column of whole numbers."""


def ints(values: Iterable[int]) -> Ints:
    return np.fromiter(values, np.int64)


def to_arrow(values: NDArray[Any]) -> pa.Array:
    """An Arrow array of numbers or booleans, without nulls."""
    data = np.packbits(values, bitorder="little") if values.dtype == bool else np.ascontiguousarray(values)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, pa.py_buffer(data)])


def to_numpy(values: pa.Array) -> NDArray[Any]:
    """A read-only view of an Arrow array of numbers or booleans that has no nulls."""
    if pa.types.is_boolean(values.type):
        return to_numpy(values.cast(pa.uint8())).view(bool)
    return np.from_dlpack(values)


def texts(values: Sequence[str]) -> pa.Array:
    """An Arrow array of text. Its items serve as Arrow scalars."""
    encoded = [value.encode() for value in values]
    offsets = ints(accumulate(map(len, encoded), initial=0))
    return pa.LargeStringArray.from_buffers(len(values), pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded)))


def starts(*keys: NDArray[Any]) -> Flags:
    """Which rows begin a run of equal keys."""
    first = np.zeros(len(keys[0]), bool)
    first[:1] = True
    for key in keys:
        first[1:] |= key[1:] != key[:-1]
    return first


def factorise(*keys: Ints) -> tuple[Ints, Ints]:
    """Numbers the distinct combinations of keys: the first row of each, and each row's number."""
    order = np.lexsort(keys[::-1])
    first = starts(*(key[order] for key in keys))
    numbers = np.empty(len(order), np.int64)
    numbers[order] = np.cumsum(first) - 1
    return order[first], numbers


def summed(key: Ints, *columns: Ints) -> tuple[Ints, Ints]:
    """Groups rows by key, in its order: a row of each group, and a row of the columns' exact sums for each."""
    order = np.argsort(key)
    first = np.flatnonzero(starts(key[order]))
    return order[first], np.column_stack([np.add.reduceat(column[order], first, dtype=np.int64) for column in columns])
