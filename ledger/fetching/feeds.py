"""A source's URL with what it takes to fetch and read it, and how those are saved as text."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, TypedDict

from ledger import times
from ledger.errors import LedgerError
from ledger.fetching import keys, urls


class FeedOptions(TypedDict, total=False):
    """What a URL's file does not say itself. docs/inputs.md explains each."""

    tz: str | None
    dayfirst: bool | None
    competition: str | None
    mapping: Mapping[str, str]
    sheet: str | None
    no_extra_time: bool


_TYPES = {"tz": str, "dayfirst": bool, "competition": str, "mapping": dict, "sheet": str, "no_extra_time": bool}


@dataclass(frozen=True)
class Feed:
    """`key` names a kind of key, and is never the key itself. `options` are the `FeedOptions` that were given."""

    url: str
    key: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)

    def check(self) -> None:
        """Done on saving, and again before fetching, since settings can be edited."""
        keys.kind_for(urls.check(self.url), self.key)
        for name, value in self.options.items():
            parts = value.values() if isinstance(value, dict) else ()
            if type(value) is not _TYPES.get(name) or not all(isinstance(part, str) for part in parts):
                raise LedgerError(f"{name!r} is not a valid option. Add the URL with any of {', '.join(_TYPES)}.")
        times.zone(self.options.get("tz"))

    def needs(self) -> str | None:
        """What the environment lacks before this can be fetched."""
        origin = urls.check(self.url)
        kind = keys.kind_for(origin, self.key)
        return keys.obstacle(kind, origin) if kind else None

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"url": urls.shown(self.url)}

    def __str__(self) -> str:
        given = {"key": self.key, **self.options} if self.key else self.options
        said = ", ".join(f"{name}={value}" for name, value in given.items())
        return urls.shown(self.url) + (f" ({said})" if said else "")


def given(options: Mapping[str, Any]) -> dict[str, Any]:
    """Without the options that say nothing. Only `dayfirst` says something by being false."""
    said = {name: value for name, value in options.items() if value or (name, value) == ("dayfirst", False)}
    return {name: dict(value) if isinstance(value, Mapping) else value for name, value in said.items()}


def dump(feeds: Iterable[Feed]) -> str:
    saved = [asdict(feed) for feed in feeds]
    return json.dumps(saved) if saved else ""


def load(text: str) -> tuple[Feed, ...]:
    """Text that `dump` did not write is taken for one URL, so that damage fails its own source and no other."""
    try:
        saved = json.loads(text or "[]")
    except (ValueError, RecursionError):
        saved = None
    return tuple(map(_feed, saved)) if isinstance(saved, list) else (Feed(text),)


def _feed(saved: object) -> Feed:
    match saved:
        case {"url": str(url), "key": str() | None as key, "options": dict(options)}:
            return Feed(url, key, options)
    return Feed(json.dumps(saved))
