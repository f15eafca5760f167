import gzip
import time
import traceback

import pytest

from ledger import LedgerError, web
from ledger.fetching import client
from ledger.fetching.client import AbsentError, Fetcher
from tests.fetching.server import SECRET, Says, Server, api_football

GZIP = {"Content-Encoding": "gzip"}
NOON = "Mon, 18 Aug 2025 12:00:{:02} GMT".format
TOO_FAST = api_football(errors={"rateLimit": "Too many requests. Your rate limit is 10 requests per minute."})


@pytest.fixture(autouse=True)
def _key(monkeypatch, waits):
    monkeypatch.setenv("API_FOOTBALL_KEY", f"{SECRET}\n")


def fetch(url, key=None):
    return Fetcher().fetch(url, key)


def moved(to):
    return Says(status=302, headers={"Location": to})


@pytest.mark.parametrize(
    ("first", "wait"),
    [
        (Says(status=503), 2),
        (Says(status=499), 2),
        (lambda handler: None, 2),
        (Says("cut", headers={"Content-Length": 99}), 2),
        (Says(gzip.compress(b"rows" * 99)[:-9], headers=GZIP), 2),
        (Says(status=429), 60),
        (Says(status=429, headers={"Retry-After": 17}), 17),
        (Says(status=429, headers={"Retry-After": "-1"}), 60),
        (Says(status=503, headers={"Retry-After": NOON(30), "Date": NOON(5)}), 25),
        (Says({"message": "Wait 37 seconds.", "errorCode": 429}, 429, {"X-RequestCounter-Reset": 37}), 38),
        (TOO_FAST, 60),
    ],
)
def test_a_passing_failure_is_tried_again_after_the_wait_asked_for(site, waits, first, wait):
    assert fetch(site.serve("/a", first, Says(gzip.compress(b"rows"), headers=GZIP))) == [b"rows"]
    assert waits == [wait]


def test_tries_are_bounded_and_a_struggling_server_gets_fewer(site, waits):
    fetcher = Fetcher()
    for path in ("/a", "/b"):
        with pytest.raises(LedgerError, match="HTTP 500"):
            fetcher.fetch(site.serve(path, Says(status=500)))
    assert (waits, [path for path, _ in site.heard]) == ([2, 8], ["/a", "/a", "/a", "/b"])
    assert fetcher.fetch(site.serve("/c", "rows")) == fetcher.fetch(site.serve("/d", Says(status=500), "rows"))


def test_a_long_wait_is_not_made_and_stops_no_other_file(site, waits):
    fetcher = Fetcher()
    with pytest.raises(LedgerError, match="wait of 60 minutes"):
        fetcher.fetch(site.serve("/a", Says(status=429, headers={"Retry-After": 3600})))
    assert (fetcher.fetch(site.serve("/b", "rows")), waits, len(site.heard)) == ([b"rows"], [], 2)


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ({"X-Requests-Available-Minute": 0, "X-RequestCounter-Reset": 20}, [21]),
        ({"X-RequestsAvailable": 0, "X-RequestCounter-Reset": 20}, [21]),
        ({"X-RequestsAvailable": 1, "X-RequestCounter-Reset": 20}, []),
        ({"X-RateLimit-Remaining": 0, "x-ratelimit-requests-remaining": 90}, [60]),
    ],
)
def test_a_used_up_minute_delays_only_the_next_request(site, waits, headers, expected):
    fetcher, url = Fetcher(), site.serve("/a", Says("rows", headers=headers))
    fetcher.fetch(url)
    assert waits == []
    fetcher.fetch(url)
    assert waits == expected


def test_a_used_up_day_ends_the_requests(site):
    fetcher, url = Fetcher(), site.serve("/a", Says("rows", headers={"x-ratelimit-requests-remaining": 0}))
    fetcher.fetch(url, "api-football")
    with pytest.raises(LedgerError, match="quota"):
        fetcher.fetch(url, "api-football")
    assert len(site.heard) == 1


@pytest.mark.parametrize(
    ("reply", "error", "cause"),
    [
        (Says(status=404), AbsentError, "HTTP 404"),
        (Says(status=300), AbsentError, "HTTP 300"),
        (Says(status=204), LedgerError, "HTTP 204"),
        (Says(status=403), LedgerError, "--key"),
        ("", LedgerError, "empty file"),
        ("x" * 5000, LedgerError, "more than 4 KB"),
        (Says(gzip.compress(bytes(1 << 20)), headers=GZIP), LedgerError, "more than 4 KB"),
        (moved("file:///results.csv"), LedgerError, "not valid"),
        (api_football(pages=10**30), LedgerError, "over 50 pages"),
    ],
    ids=lambda value: value[:16] if isinstance(value, str) else "",
)
def test_a_lasting_failure_is_tried_once(site, monkeypatch, reply, error, cause):
    monkeypatch.setattr(client, "SIZE_LIMIT", 4096)
    with pytest.raises(error, match=cause):
        fetch(site.serve("/a", reply))
    assert len(site.heard) == 1


def test_the_timeout_bounds_a_slow_drip(site, monkeypatch):
    def drip(handler):
        handler.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
        while not site.stopped.wait(0.01):
            handler.wfile.write(b"x")

    monkeypatch.setattr(client, "TIMEOUT", 0.1)
    start = time.monotonic()
    with pytest.raises(LedgerError, match=r"within 0\.1 s"):
        fetch(site.serve("/a", drip))
    assert time.monotonic() - start < 5


def test_only_later_pages_are_asked_for_by_number(site):
    url = site.serve("/fixtures?league=1", api_football(pages=2))
    site.serve("/fixtures?league=1&page=2", api_football(page=2, pages=2))
    assert len(fetch(url)) == 2


def test_a_key_follows_a_redirect_only_until_it_leaves_the_host(site):
    with Server() as other:
        away = other.serve("/c@1", moved(site.serve("/d", "rows")))
        site.serve("/b", moved(away))
        assert fetch(site.serve("/a", moved("/b")), "api-football") == [b"rows"]
    assert [headers["x-apisports-key"] for _, headers in site.heard + other.heard] == [SECRET, SECRET, None, None]


def test_a_key_is_not_passed_on_in_an_address(site):
    with Server() as other, pytest.raises(LedgerError, match="your key in the address"):
        fetch(site.serve("/a", moved(f"{other.base}/?k={SECRET}")), "api-football")
    assert other.heard == []


def test_redirects_end_and_never_drop_https(site):
    with pytest.raises(LedgerError, match="more than 5 times"):
        fetch(site.serve("/a", moved("/a")))
    secure = site.base.replace("http", "https")
    with pytest.raises(LedgerError, match="not secure"):
        client._redirected(secure, web.origin(secure), site.base)


def test_a_key_for_this_machine_goes_through_no_proxy(site, monkeypatch):
    with Server() as proxy:
        monkeypatch.setenv("http_proxy", proxy.base)
        monkeypatch.setenv("no_proxy", "")
        assert (fetch(site.serve("/a", "rows"), "api-football"), proxy.heard) == ([b"rows"], [])


def test_a_key_that_is_quoted_back_is_struck_out(site):
    with pytest.raises(LedgerError, match=r"\[key\] is invalid.*API_FOOTBALL_KEY") as caught:
        fetch(site.serve("/a", Says({"message": f"{SECRET} is invalid"}, 400)), "api-football")
    assert SECRET not in "".join(traceback.format_exception(caught.value))
