"""Fetching a URL whole: its redirects, retries and pages, at the pace that its server asks for."""

from dataclasses import replace
from itertools import count
from time import monotonic, sleep
from urllib.parse import parse_qsl, unquote, urlencode, urljoin, urlsplit

from ledger import web
from ledger.errors import LedgerError
from ledger.fetching import keys, replies, urls
from ledger.fetching.keys import Key
from ledger.web import Origin, Reply

TIMEOUT = 120.0
SIZE_LIMIT = 64 << 20
BACKOFF = (2, 8)
"""The least seconds before each try after the first."""
LONGEST_WAIT = 120
MOST_REDIRECTS = 5
MOST_PAGES = 50

_HEADERS = {"User-Agent": "forecast-ledger", "Accept-Encoding": "gzip"}
_ABSENT = (300, 404, 410)
"""300 is how Apache answers for a missing file that has neighbours with similar names."""


class AbsentError(LedgerError):
    """The server has no such file."""


class Fetcher:
    """Fetches one URL after another, and remembers what each server has said about its limits."""

    def __init__(self) -> None:
        self._ready_at: dict[Origin, float] = {}
        self._struggling: set[Origin] = set()
        """Servers that have used up one URL's tries. Their other URLs get one each, until one succeeds."""

    def fetch(self, url: str, key_kind: str | None = None) -> list[bytes]:
        """Every page at a URL, which is nearly always one."""
        origin = urls.check(url)
        key = keys.key_for(origin, key_kind)
        first = self._page(url, origin, key)
        if (more := replies.pages(first))[MOST_PAGES - 1 :]:
            raise LedgerError(f"{origin} has over {MOST_PAGES} pages for it. Ask for one league and season in a URL.")
        bodies = [first.body]
        for number in more:
            bodies.append(self._page(_with_page(url, number), origin, key).body)
            if sum(map(len, bodies)) > SIZE_LIMIT:
                raise LedgerError(f"Its pages hold over {SIZE_LIMIT >> 20} MB. Ask for one league and season in a URL.")
        return bodies

    def _page(self, url: str, origin: Origin, key: Key | None) -> Reply:
        for _ in range(MOST_REDIRECTS + 1):
            reply = self._persist(url, origin, key)
            if reply.location is None:
                return _accepted(reply, origin, key)
            url, target = _redirected(url, origin, reply.location)
            origin, key = target, key if target == origin else None
        raise LedgerError(f"It is redirected more than {MOST_REDIRECTS} times. Give the URL of the file itself.")

    def _persist(self, url: str, origin: Origin, key: Key | None) -> Reply:
        """The first reply that another try would not better, or else the last."""
        backoff = () if origin in self._struggling else BACKOFF
        self._struggling.add(origin)
        for tries in count():
            last = tries == len(backoff)
            try:
                reply = self._ask(url, origin, key)
            except web.ExchangeError as fault:
                if last or not isinstance(fault, web.NoReplyError):
                    raise LedgerError(f"{origin} {fault}. Check the URL and the network, or sync later.") from None
            else:
                if not replies.may_pass(reply):
                    self._struggling.remove(origin)
                    break
                if last or replies.pause(reply) > LONGEST_WAIT:
                    break
            self._hold(origin, backoff[tries])
        return reply

    def _ask(self, url: str, origin: Origin, key: Key | None) -> Reply:
        self._wait(origin)
        reply = web.exchange(url, _HEADERS | (key.headers() if key else {}), timeout=TIMEOUT, limit=SIZE_LIMIT)
        # A key's quota covers all its URLs. Without one, a long refusal may be of this file alone.
        if (pause := replies.pause(reply)) <= LONGEST_WAIT or key:
            self._hold(origin, pause)
        return replace(reply, body=key.struck_from(reply.body)) if key else reply

    def _hold(self, origin: Origin, seconds: float) -> None:
        self._ready_at[origin] = max(self._ready_at.get(origin, 0), monotonic() + seconds)

    def _wait(self, origin: Origin) -> None:
        wait = self._ready_at.get(origin, 0) - monotonic()
        if wait > LONGEST_WAIT:
            raise LedgerError(f"{origin} takes no more requests for now, as its quota is used up. Sync later.")
        if wait > 0:
            sleep(wait)


def _redirected(url: str, origin: Origin, location: str) -> tuple[str, Origin]:
    try:
        url = urljoin(url, location)
    except ValueError:
        url = ""
    # An @ in a path is harmless here, as the address is neither stored nor shown.
    target = web.origin(url.replace("@", "%40")) if url and "@" not in urlsplit(url).netloc else None
    if target is None or (origin.scheme, target.scheme) == ("https", "http"):
        raise LedgerError(f"{origin} redirects to an address that is not valid or not secure. Check the URL.")
    if target != origin and keys.any_in(unquote(url)):
        raise LedgerError(f"{origin} redirects to another host with your key in the address. Check the URL.")
    return url, target


def _accepted(reply: Reply, origin: Origin, key: Key | None) -> Reply:
    if reply.status == 200 and not replies.may_pass(reply):
        if not reply.body.strip():
            raise LedgerError(f"{origin} sent an empty file. Check the URL, or sync later.")
        return reply
    said = f" ({words!r})" if (words := replies.complaint(reply)) else ""
    error = AbsentError if reply.status in _ABSENT else LedgerError
    raise error(f"{origin} answered HTTP {reply.status}{said}. {_remedy(reply, key)}")


def _remedy(reply: Reply, key: Key | None) -> str:
    if replies.may_pass(reply):
        pause = replies.pause(reply)
        return (
            f"It asks for a wait of {pause / 60:,.0f} minutes. Sync later." if pause > LONGEST_WAIT else "Sync later."
        )
    if key and reply.status in (400, 401, 403):
        return f"Check the URL, the key in {key.kind.variable}, and what your plan covers."
    if reply.status in (401, 403):
        return "Check the URL. If it needs a key, add it again with --key; none follows a redirect to another host."
    return "Check the URL."


def _with_page(url: str, number: int) -> str:
    """Only later pages are asked for by number, since API-Football refuses `page` where it has just one."""
    parts = urlsplit(url)
    query = [pair for pair in parse_qsl(parts.query) if pair[0] != "page"]
    return parts._replace(query=urlencode([*query, ("page", str(number))])).geturl()
