"""Users' text: how it is stored, how names are compared, and how it is shown safely."""

import re
import unicodedata
from functools import lru_cache

from ledger.errors import LedgerError

NAME_LIMIT = 200

_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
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
    letters = _ACCENT.sub("", unicodedata.normalize("NFKD", name).casefold()).translate(_PLAIN_LETTERS)
    return "".join(c for c in letters if unicodedata.category(c)[0] in "LNM") or name


def printable(text: str) -> str:
    """Text that cannot drive a terminal."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def spreadsheet_safe(text: str) -> str:
    """Text that a spreadsheet will not run as a formula."""
    return "'" + text if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """'1 forecast', '1,200 forecasts'."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
