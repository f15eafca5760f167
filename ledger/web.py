"""One HTTP exchange, bounded in time and size. httpx is imported late, as most commands do not need it."""

import gzip
import io
import zlib
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from threading import Thread
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

if TYPE_CHECKING:
    import httpx

_PORTS = {"http": 80, "https": 443}
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_SILENCE = 30
"""The most seconds without a byte."""


class ExchangeError(Exception):
    """What a server did wrong, as words that follow its name. They never quote a URL or a header."""


class NoReplyError(ExchangeError):
    """No whole reply came, so another try may succeed."""


class Origin(NamedTuple):
    """Who a request goes to. As text it is the host and any unusual port, which are safe to show."""

    scheme: str
    host: str
    port: int

    @property
    def loopback(self) -> bool:
        return self.host in _LOOPBACK

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == _PORTS[self.scheme] else f"{host}:{self.port}"


@dataclass(frozen=True)
class Reply:
    """`headers` ignore case. Unless the status is 200, `body` may be only the start of what was sent."""

    status: int
    headers: Mapping[str, str] = field(repr=False)
    body: bytes = field(repr=False)

    @property
    def location(self) -> str | None:
        """Where a redirect leads."""
        return self.headers.get("Location") if self.status in (301, 302, 303, 307, 308) else None


def origin(url: str) -> Origin | None:
    """None unless the URL is a sound http or https address."""
    try:
        parts = urlsplit(url)
        # A later @ means that a password with / ? or # in it was cut short, and its start taken for the host.
        if parts.scheme in _PORTS and parts.hostname and url.count("@") == parts.netloc.count("@"):
            return Origin(parts.scheme, parts.hostname, _PORTS[parts.scheme] if parts.port is None else parts.port)
    except ValueError:
        pass
    return None


def exchange(
    url: str, headers: Mapping[str, str], content: bytes | None = None, *, timeout: float, limit: int
) -> Reply:
    """Posts `content`, or without any gets the URL. No redirect is followed. `limit` is in bytes, once unpacked.

    httpx times each read, not the whole exchange nor the name lookup, so a thread does the waiting.
    """
    import httpx

    reply: Future[Reply] = Future()
    patience = min(timeout, _SILENCE)

    def send() -> None:
        try:
            with client.stream("GET" if content is None else "POST", url, content=content, headers=headers) as response:
                received = Reply(response.status_code, response.headers, _body(response, limit))
            reply.set_result(received)
        except Exception as error:
            reply.set_exception(error)

    try:
        with _client(url, patience) as client:
            Thread(target=send, daemon=True).start()
            return reply.result(timeout)
    except TimeoutError:
        raise NoReplyError(f"did not answer within {timeout:g} s") from None
    except httpx.TimeoutException:
        raise NoReplyError(f"did not answer within {patience:g} s") from None
    except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError, ImportError) as error:
        # The last three come from proxy and certificate settings. Any of their texts could quote a URL.
        raise NoReplyError(f"could not be reached ({type(error).__name__})") from None


def _client(url: str, timeout: float) -> "httpx.Client":
    """What is meant for this machine never goes through a proxy."""
    import httpx

    local = (to := origin(url)) is not None and to.loopback
    return httpx.Client(timeout=timeout, follow_redirects=False, transport=httpx.HTTPTransport() if local else None)


def _body(response: "httpx.Response", limit: int) -> bytes:
    raw = bytearray()
    for chunk in response.iter_raw():
        raw += chunk
        if len(raw) > limit:
            break
    packed = response.headers.get("Content-Encoding", "").lower() == "gzip"
    body = _unpacked(raw, limit + 1) if packed and len(raw) <= limit else bytes(raw)
    if len(body) > limit and response.status_code == 200:
        raise ExchangeError("sent more than " + (f"{limit >> 20} MB" if limit >> 20 else f"{limit >> 10} KB"))
    return body


def _unpacked(raw: bytearray, most: int) -> bytes:
    """httpx would unpack without a bound, and would not notice a stream that stops short."""
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(raw)) as file:
            return file.read(most)
    except (EOFError, OSError, zlib.error):
        raise NoReplyError("sent a compressed reply that is damaged or cut short") from None
