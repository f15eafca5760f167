"""Asks an authority for a timestamp over HTTP."""

from rfc3161_client import HashAlgorithm, TimestampRequestBuilder

from ledger import web
from ledger.stamps import tokens
from ledger.stamps.tokens import StampError

SUGGESTED = {"digicert": "http://timestamp.digicert.com", "identrust": "http://timestamp.identrust.com"}
LARGEST_REPLY = 64 * 1024
HEADERS = {"Content-Type": "application/timestamp-query", "Accept-Encoding": "identity"}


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
    except web.ExchangeError as fault:
        raise _failure(host, str(fault)) from None
    except tokens.UnsoundError as fault:
        raise _failure(host, f"sent a reply that {fault}") from None
    return reply


def _failure(host: str, cause: str) -> StampError:
    return StampError(f"The timestamp authority at {host} {cause}. Check its URL, try again later, or choose another.")


def _host(url: str) -> str:
    """The only part of a URL that is safe to show."""
    if origin := web.origin(url):
        return str(origin)
    raise StampError(
        "The timestamp authority's URL is not valid. "
        f"Give an http or https address such as {SUGGESTED['digicert']}, with any password percent-encoded."
    )


def _exchange(url: str, query: bytes, timeout: float) -> bytes:
    reply = web.exchange(url, HEADERS, query, timeout=timeout, limit=LARGEST_REPLY)
    if reply.status != 200:
        redirect = ", a redirect, which is not followed" if reply.location else ""
        raise web.ExchangeError(f"answered HTTP {reply.status}{redirect}")
    return reply.body
