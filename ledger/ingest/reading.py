"""The keyword arguments of every method that reads a file."""

from collections.abc import Callable, Mapping
from typing import TypedDict

from ledger.readers import ReadOptions, Units
from ledger.store.book import Book


class HowToRead(TypedDict, total=False):
    """What a file does not say itself. docs/inputs.md explains each."""

    tz: str | None
    dayfirst: bool | None
    competition: str | None
    units: Units | None
    mapping: Mapping[str, str]
    sheet: str | None
    no_extra_time: bool
    progress: Callable[[str, int, int], None] | None


def options(book: Book, how: HowToRead) -> ReadOptions:
    return ReadOptions(ledger_tz=book.charter.tz, **how)
