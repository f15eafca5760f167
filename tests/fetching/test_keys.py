"""Nothing here makes a request."""

import pytest

from ledger import LedgerError, web
from ledger.fetching import keys
from tests.fetching.server import SECRET

RAPID = "api-football-v1.p.rapidapi.com"


@pytest.fixture(autouse=True)
def _every_key(monkeypatch, waits):
    for kind in keys.KEYS.values():
        monkeypatch.setenv(kind.variable, SECRET)


def sent(url, chosen=None):
    key = keys.key_for(web.origin(url), chosen)
    assert SECRET not in repr(key)
    return key.headers() if key else {}


@pytest.mark.parametrize(
    ("url", "chosen", "headers"),
    [
        ("https://api.football-data.org/v4/matches", None, {"X-Auth-Token": SECRET}),
        ("https://V3.football.api-sports.io:443/fixtures", None, {"x-apisports-key": SECRET}),
        ("https://api.football-data.org.example/v4/matches", None, {}),
        ("https://feed.example/api.football-data.org", None, {}),
        ("http://127.0.0.1:8000/v4/matches", None, {}),
        ("http://127.0.0.1:8000/feed", "bearer", {"Authorization": f"Bearer {SECRET}"}),
        (f"https://{RAPID}/v3/fixtures", None, {}),
        (f"https://{RAPID}/v3/fixtures", "rapidapi", {"x-rapidapi-key": SECRET, "x-rapidapi-host": RAPID}),
    ],
)
def test_who_is_sent_which_key(url, chosen, headers):
    assert sent(url, chosen) == headers


@pytest.mark.parametrize(
    ("url", "chosen", "remedy"),
    [
        ("http://api.football-data.org/v4/matches", None, "only over https"),
        ("https://api.football-data.org/v4/matches", "api-football", "LEDGER_KEY_HOSTS"),
        ("https://proxy.example/", "football-data.org", "LEDGER_KEY_HOSTS"),
        ("http://127.0.0.1/", "PGPASSWORD", "not a kind of key"),
    ],
)
def test_a_setting_alone_cannot_send_a_key_elsewhere(url, chosen, remedy):
    with pytest.raises(LedgerError, match=remedy):
        sent(url, chosen)


def test_the_environment_vouches_for_a_host_with_its_scheme(monkeypatch):
    monkeypatch.setenv("LEDGER_KEY_HOSTS", "proxy.example, http://inside.example:8080")
    assert sent("https://proxy.example/a", "api-football") == sent("http://inside.example:8080/a", "api-football")
    with pytest.raises(LedgerError, match="LEDGER_KEY_HOSTS"):
        sent("http://proxy.example/a", "api-football")


@pytest.mark.parametrize("value", ["", f"{SECRET}\nmore", f"{SECRET}é"])
def test_a_missing_or_mangled_key_is_named_and_not_quoted(monkeypatch, value):
    monkeypatch.setenv("FOOTBALL_DATA_API_KEY", value)
    with pytest.raises(LedgerError, match="FOOTBALL_DATA_API_KEY") as caught:
        sent("https://api.football-data.org/v4/matches")
    assert SECRET not in str(caught.value)
