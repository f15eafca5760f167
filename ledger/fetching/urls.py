"""Which URLs a source may have, and what one with a season in it stands for on a given day."""

import re
from datetime import date
from urllib.parse import unquote, urlsplit

from ledger import web
from ledger.errors import LedgerError
from ledger.fetching import keys

_PLACEHOLDER = re.compile(r"\{[^{}]*\}")
_PARAMETER = re.compile(r"[?&;#]([^?&;#=]*)=")
_SECRET_NAME = re.compile(r"(?i)((^|[^a-z]|api|app|access|auth)key|token|secret|password|signature|^(auth|sig|pwd))$")
_FIRST_MONTH = 7
_OVERLAP = 4
"""For this many months the old season may still get results, and the new one may have no file yet."""


def check(url: str) -> web.Origin:
    """Refuses a URL that cannot be fetched, or must not be stored. No refusal quotes it."""
    origin = web.origin(url)
    if origin is None or not url.isprintable() or re.search(r"[\s\\{}]", urlsplit(url).netloc):
        raise LedgerError(
            "The URL is not valid. Give an http or https address, with any @ after its host written as %40. "
            "For a file on this machine, use `forecast-ledger results FILE --source NAME`."
        )
    if "@" in url or keys.any_in(unquote(url)) or any(map(_SECRET_NAME.search, _PARAMETER.findall(unquote(url)))):
        raise LedgerError(
            "The URL holds a password or a key, which would be stored and shown. Take it out, and put the key in "
            "its environment variable: " + ", ".join(f"{v.variable} (--key {k})" for k, v in keys.KEYS.items()) + "."
        )
    if not set(_PLACEHOLDER.findall(url)) <= (known := _values(0).keys()):
        raise LedgerError(f"The URL has an unknown placeholder. Use one of {', '.join(known)}.")
    return origin


def shown(url: str) -> str:
    """A saved URL as messages give it. One that was edited in the database may hold a password."""
    try:
        check(url)
    except LedgerError:
        return "(a URL that is not allowed)"
    return url


def on(url: str, today: date) -> list[str]:
    """The addresses to fetch: the current season's, after the last one's while the two overlap."""
    months = today.year * 12 + today.month - (_FIRST_MONTH if "{season" in url else 1)
    year, month = divmod(months, 12)
    years = (year - 1, year) if month < _OVERLAP else (year,)
    return list(dict.fromkeys(_filled(url, each) for each in years))


def _filled(url: str, year: int) -> str:
    return _PLACEHOLDER.sub(lambda found: _values(year)[found[0]], url)


def _values(year: int) -> dict[str, str]:
    return {
        "{season}": f"{year}-{(year + 1) % 100:02}",
        "{season_code}": f"{year % 100:02}{(year + 1) % 100:02}",
        "{season_start}": str(year),
        "{year}": str(year),
    }
