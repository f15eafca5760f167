"""Which key a request carries, and who may be sent it.

Whoever can write to the database can edit a source's settings. So a setting only picks one of `KEYS`, and
only the environment can let a key go to another machine than its provider's.
"""

import os
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from ledger import web
from ledger.errors import LedgerError

HOSTS_VARIABLE = "LEDGER_KEY_HOSTS"
_SHORTEST = 6
"""Text shorter than this turns up by chance, so it is not taken for a key."""


class Kind(NamedTuple):
    """`host` is the provider's own. It gets the key unasked if that is `automatic`."""

    variable: str
    header: str
    host: str | None
    automatic: bool = False
    prefix: str = ""


KEYS = {
    "football-data.org": Kind("FOOTBALL_DATA_API_KEY", "X-Auth-Token", "api.football-data.org", automatic=True),
    "api-football": Kind("API_FOOTBALL_KEY", "x-apisports-key", "v3.football.api-sports.io", automatic=True),
    "rapidapi": Kind("RAPIDAPI_KEY", "x-rapidapi-key", "api-football-v1.p.rapidapi.com"),
    "bearer": Kind("LEDGER_FEED_TOKEN", "Authorization", None, prefix="Bearer "),
}


@dataclass(frozen=True)
class Key:
    kind: Kind
    secret: str = field(repr=False)

    def headers(self) -> dict[str, str]:
        routing = {"x-rapidapi-host": self.kind.host or ""} if self.kind is KEYS["rapidapi"] else {}
        return {self.kind.header: self.kind.prefix + self.secret, **routing}

    def struck_from(self, body: bytes) -> bytes:
        """A server may quote the key back, and what it says is printed and stored."""
        return body.replace(self.secret.encode(), b"[key]") if len(self.secret) >= _SHORTEST else body


def kind_for(origin: web.Origin, chosen: str | None) -> Kind | None:
    """The kind of key that was chosen, else the one that belongs to this host."""
    if chosen is not None and chosen not in KEYS:
        raise LedgerError(f"That is not a kind of key. Give --key one of {', '.join(KEYS)}, and never the key itself.")
    own = next((kind for kind in KEYS.values() if kind.host == origin.host), None)
    if own and not _is_own(own, origin):
        raise LedgerError(f"A key goes to {origin.host} only over https. Start the URL with https://{origin.host}/.")
    if chosen is not None:
        return KEYS[chosen]
    return own if own and own.automatic else None


def obstacle(kind: Kind, origin: web.Origin) -> str | None:
    """What the environment lacks for this key to be sent there."""
    if not (_is_own(kind, origin) or origin.loopback or origin in _vouched_for()):
        return (
            f"{kind.variable} is not sent to {origin} on the word of a setting alone. "
            f"If you trust that host, add {origin.scheme}://{origin} to the environment variable {HOSTS_VARIABLE}."
        )
    if not (secret := _secret(kind)):
        return f"{origin} needs a key. Put it in the environment variable {kind.variable}."
    if not re.fullmatch("[!-~]+", secret):
        return f"{kind.variable} has a space or another character that no key has. Set it to the key alone."
    return None


def key_for(origin: web.Origin, chosen: str | None) -> Key | None:
    if (kind := kind_for(origin, chosen)) is None:
        return None
    if why := obstacle(kind, origin):
        raise LedgerError(why)
    return Key(kind, _secret(kind))


def any_in(text: str) -> bool:
    """Whether text quotes one of the keys in the environment."""
    return any(len(secret) >= _SHORTEST and secret in text for secret in map(_secret, KEYS.values()))


def _secret(kind: Kind) -> str:
    return os.environ.get(kind.variable, "").strip()


def _is_own(kind: Kind, origin: web.Origin) -> bool:
    return origin == ("https", kind.host, 443)


def _vouched_for() -> list[web.Origin | None]:
    hosts = os.environ.get(HOSTS_VARIABLE, "").replace(",", " ").split()
    return [web.origin(host if "://" in host else f"https://{host}") for host in hosts]
