"""Columns held as their distinct values, so that Python runs once for each value and not for each row."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from ledger.columns import Flags, Ints, ints, to_arrow, to_numpy

T = TypeVar("T")
U = TypeVar("U")


@dataclass(frozen=True)
class Coded(Generic[T]):
    """A column in which row `i` holds `values[codes[i]]`."""

    values: list[T]
    codes: Ints

    @staticmethod
    def constant(value: U, rows: int) -> "Coded[U]":
        return Coded([value], np.zeros(rows, np.int64))

    def __getitem__(self, row: int) -> T:
        return self.values[int(self.codes[row])]

    def rows(self) -> list[T]:
        return [self.values[code] for code in self.codes.tolist()]

    def map(self, convert: Callable[[T], U]) -> "Coded[U]":
        """The converted column. Values that become equal are merged."""
        seen: dict[U, int] = {}
        codes = [seen.setdefault(value, len(seen)) for value in map(convert, self.values)]
        return Coded(list(seen), self.codes if len(seen) == len(codes) else ints(codes)[self.codes])

    def where(self, test: Callable[[T], bool]) -> Flags:
        return np.fromiter(map(test, self.values), bool)[self.codes]

    def numbers(self, convert: Callable[[T], int]) -> Ints:
        return ints(map(convert, self.values))[self.codes]

    def take(self, rows: Flags | Ints) -> "Coded[T]":
        """Those rows, and only the values that they use."""
        codes = self.codes[rows]
        used = np.zeros(len(self.values), bool)
        used[codes] = True
        if used.all():
            return Coded(self.values, codes)
        return Coded(self.at(np.flatnonzero(used)), (np.cumsum(used) - 1)[codes])

    def at(self, codes: Ints) -> list[T]:
        return list(map(self.values.__getitem__, codes.tolist()))


def combine(*columns: Coded[Any]) -> Coded[tuple[Any, ...]]:
    """The columns side by side, as one column of tuples."""
    first, codes = group(column.codes for column in columns)
    return Coded(list(zip(*(column.at(column.codes[first]) for column in columns), strict=True)), codes)


def group(keys: Iterable[Ints]) -> tuple[Ints, Ints]:
    """Numbers the combinations of codes as they first appear: the first row of each, and each row's number.

    It hashes where `columns.factorise` sorts, which is several times quicker on shuffled rows.
    """
    numbers = _renumber(_pack(keys))
    highest = np.maximum.accumulate(numbers)
    is_first = np.ones(len(numbers), bool)
    is_first[1:] = highest[1:] > highest[:-1]
    return np.flatnonzero(is_first), numbers


def first_alike(keys: Iterable[Ints]) -> Ints:
    """For each row, the first row with the same codes."""
    packed = _pack(keys)
    ordered = np.sort(packed)
    if (ordered[1:] != ordered[:-1]).all():
        return np.arange(len(packed))
    first, numbers = group([packed])
    return first[numbers]


def _pack(keys: Iterable[Ints]) -> Ints:
    packed, *others = keys
    if len(packed) < 2:
        return packed
    for key in others:
        if (size := int(key.max()) + 1) > 1:
            fits = (int(packed.max()) + 1) * size < 2**63
            packed = (packed if fits else _renumber(packed)) * size + key
    return packed


def _renumber(key: Ints) -> Ints:
    if len(key) < 2:
        return np.zeros(len(key), np.int64)
    return to_numpy(to_arrow(key).dictionary_encode().indices).astype(np.int64)
