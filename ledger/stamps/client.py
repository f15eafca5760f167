"""Asks an authority for a timestamp over HTTP. httpx is imported late, as checking stamps does not need it."""

from concurrent.futures import Future
from threading import Thread
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from rfc3161_client import HashAlgorithm, TimestampRequestBuilder

from ledger.stamps import tokens
from ledger.stamps.tokens import StampError

if TYPE_CHECKING:
    import httpx

SUGGESTED = {"digicert": "http://timestamp.digicert.com", "identrust": "http://timestamp.identrust.com"}
LARGEST_REPLY = 64 * 1024
HEADERS = {"Content-Type": "application/timestamp-query", "Accept-Encoding": "identity"}


class ExchangeError(Exception):
    """What an authority did wrong, as words that follow its name."""


def request(url: str, message: bytes, *, timeout: float = 10) -> bytes:
    """Sends the SHA-256 of `message` and a nonce, and returns the reply as it came, within `timeout` seconds.

    The reply is sound and answers this very request. Whether its signer is trusted is for `attest` to say.
    """
    host = _host(url)
    query = TimestampRequestBuilder().data(message).hash_algorithm(HashAlgorithm.SHA256).build()
    try:
        reply = _exchange(url, query.as_bytes(), timeout)
        if tokens.read(reply, message).nonce != query.nonce:
            raise tokens.UnsoundError("answers a different request")
    except ExchangeError as fault:
        raise _failure(host, str(fault)) from None
    except tokens.UnsoundError as fault:
        raise _failure(host, f"sent a reply that {fault}") from None
    return reply


def _failure(host: str, cause: str) -> StampError:
    return StampError(f"The timestamp authority at {host} {cause}. Check its URL, try again later, or choose another.")


def _host(url: str) -> str:
    """The only part of a URL that is safe to show."""
    try:
        parts = urlsplit(url)
        # A later @ means that a password with / ? or # in it was cut short, and its start taken for the host.
        if parts.scheme in ("http", "https") and parts.hostname and url.count("@") == parts.netloc.count("@"):
            return parts.hostname if parts.port is None else f"{parts.hostname}:{parts.port}"
    except ValueError:
        pass
    raise StampError(
        "The timestamp authority's URL is not valid. "
        f"Give an http or https address such as {SUGGESTED['digicert']}, with any password percent-encoded."
    )


def _exchange(url: str, query: bytes, timeout: float) -> bytes:
    """httpx times each read, not the whole exchange nor the name lookup, so a thread does the waiting."""
    import httpx

    reply: Future[bytes] = Future()

    def fetch() -> None:
        try:
            reply.set_result(_post(client, url, query))
        except Exception as error:
            reply.set_exception(error)

    try:
        with httpx.Client(timeout=timeout, follow_redirects=False) as client:
            Thread(target=fetch, daemon=True).start()
            return reply.result(timeout)
    except (TimeoutError, httpx.TimeoutException):
        raise ExchangeError(f"did not answer within {timeout:g} s") from None
    except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError, ImportError) as error:
        # The last three come from proxy and certificate settings. Any of their texts could quote a URL.
        raise ExchangeError(f"could not be reached ({type(error).__name__})") from None


def _post(client: "httpx.Client", url: str, query: bytes) -> bytes:
    with client.stream("POST", url, content=query, headers=HEADERS) as response:
        if response.status_code != 200:
            redirect = ", a redirect, which is not followed" if response.is_redirect else ""
            raise ExchangeError(f"answered HTTP {response.status_code}{redirect}")
        body = b""
        for chunk in response.iter_raw():
            body += chunk
            if len(body) > LARGEST_REPLY:
                raise ExchangeError(f"sent more than {LARGEST_REPLY // 1024} KB")
        return body
