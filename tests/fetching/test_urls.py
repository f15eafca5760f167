from datetime import date

import pytest

from ledger import LedgerError
from ledger.fetching import urls
from tests.fetching.server import SECRET


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        *((url, "not valid") for url in ("", "E0.csv", "file:///E0.csv", "ftp://a.example/", "http://a.example:x/")),
        ("https://me:hunter2/x@a.example/", "not valid"),
        ("https://a.example/\nb", "not valid"),
        ("https://{season}.example/", "not valid"),
        ("https://me:hunter2@a.example/", "password or a key"),
        (f"https://a.example/{SECRET}/E0.csv", "password or a key"),
        *(
            (f"https://a.example/?league=1&{name}=hunter2", "password or a key")
            for name in ("key", "apiKey", "api%5Fkey", "X-Auth-Token", "access_token", "sig", "X-Amz-Signature")
        ),
        ("https://a.example/{saison}.csv", "season_code"),
    ],
)
def test_a_bad_url_is_refused_unquoted(monkeypatch, url, cause):
    monkeypatch.setenv("API_FOOTBALL_KEY", SECRET)
    with pytest.raises(LedgerError, match=cause) as caught:
        urls.check(url)
    assert "hunter2" not in f"{caught.value} {urls.shown(url)}"


def test_ordinary_parameters_are_no_keys():
    urls.check("https://a.example/turkey.csv?turkey=1&season={season_start}&output=csv&author=me")


@pytest.mark.parametrize(
    ("url", "day", "expected"),
    [
        ("E0.csv", "2025-08-01", ["E0.csv"]),
        ("{season_code}", "2025-06-30", ["2425"]),
        ("{season_code}", "2025-07-01", ["2425", "2526"]),
        ("{season}", "2025-10-31", ["2024-25", "2025-26"]),
        ("{season}/{season_start}", "2099-11-01", ["2099-00/2099"]),
        ("{year}", "2026-01-01", ["2025", "2026"]),
        ("{year}", "2026-05-01", ["2026"]),
    ],
)
def test_a_season_moves_on_by_itself(url, day, expected):
    assert urls.on(url, date.fromisoformat(day)) == expected
