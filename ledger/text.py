"""Users' text: how it is stored, how names are compared, and how it is shown safely."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TextIO

from ledger.errors import LedgerError

NAME_LIMIT = 200

_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA = frozenset("=+-@\t\r＝＋－＠")
_NOT_ALPHANUMERIC = re.compile("[^a-z0-9]+")
_ACCENT = re.compile("[\u0300-\u036f]")
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "æ": "ae", "œ": "oe", "ı": "i", "ħ": "h"}
)


def clean(text: str, what: str = "a name", limit: int = NAME_LIMIT) -> str:
    """Text as the record holds it: composed, on one line, single-spaced, without control codes."""
    tidy = unicodedata.normalize("NFC", " ".join(_INVISIBLE.sub("", text).split()))
    if len(tidy) > limit:
        raise LedgerError(f"{what} has {len(tidy):,} characters, over the limit of {limit}. Shorten it.")
    if _CONTROL.search(tidy):
        raise LedgerError(f"{what}, {tidy!r}, has a control character. Remove it.")
    return tidy


@lru_cache(maxsize=1 << 16)
def fold(name: str) -> str:
    """A name without its case, accents, spacing and punctuation."""
    if name.isascii():
        return _NOT_ALPHANUMERIC.sub("", name.lower()) or name
    letters = _ACCENT.sub("", unicodedata.normalize("NFKD", name).casefold()).translate(_PLAIN_LETTERS)
    return "".join(c for c in letters if unicodedata.category(c)[0] in "LNM") or name


def printable(text: str) -> str:
    """Text that cannot drive a terminal."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def write_csv(file: TextIO, rows: Iterable[Sequence[object]]) -> None:
    """CSV for people: text that a spreadsheet would run as a formula gets a leading apostrophe."""
    csv.writer(file, lineterminator="\n").writerows(
        [f"'{cell}" if isinstance(cell, str) and cell[:1] in _FORMULA else cell for cell in row] for row in rows
    )


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """'1 forecast', '1,200 forecasts'."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
