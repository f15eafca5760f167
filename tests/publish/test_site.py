import json
import re
from pathlib import Path

import pytest

from ledger import Ledger, LedgerError
from tests.fictional import SATURDAY, forecast, log, result, settle
from tests.proof.forgery import rehash, replace_in

NEXT_WEEK = "2025-08-23T14:00:00Z"
SECRETS = ("Hidden Rovers", "Future Town", "secret-key", "secret reason", "secret-knob", "my-laptop", "1234567")


@pytest.fixture
def filled(new_book, tmp_path):
    book = new_book()
    book.add_source("official", url="http://127.0.0.1/secret-key/feed")
    (tmp_path / "my-laptop.csv").write_text("training data")
    rows = [forecast(), forecast(home="=<b>Cedar"), forecast(kickoff=NEXT_WEEK, home="Future Town")]
    book.log(rows, model="m", inputs=tmp_path / "my-laptop.csv")
    book.model("quiet", parameters={"secret-knob": 1})
    book.retract(log(book, forecast(home="Hidden Rovers"), model="quiet", private=True).entry, reason="a secret reason")
    settle(book, result(), result((0, 0), home="=<b>Cedar"))
    odds = {"kickoff": SATURDAY, "home": "Ash", "away": "Birch", "1": 1.5, "X": 2.5, "2": 1234.567}
    book.prices([odds], source="official", closing=True)
    return book


@pytest.fixture
def site(filled, tmp_path):
    filled.publish(tmp_path / "site")
    return tmp_path / "site"


def everything(site):
    return "".join(path.read_text(encoding="utf-8") for path in site.rglob("*") if path.is_file())


def test_the_site_gives_away_nothing_and_hides_nothing(site):
    assert [secret for secret in SECRETS if secret in everything(site)] == []
    report = json.loads((site / "report.json").read_text())
    assert [(each["model"], each["counts"]["scored"]) for each in report["series"]] == [("m", 2)]
    assert ([each["model"] for each in report["audit"]["versions"]], report["audit"]["withheld"]) == (["m", "quiet"], 2)
    assert ",'=<b>Cedar," in (site / "forecasts.csv").read_text()
    assert "&lt;b&gt;Cedar" in (site / "forecasts/2025-08.html").read_text(encoding="utf-8")
    assert "1 private forecast, 1 forecast of days not yet played" in str(Ledger.verify_folder(site))


def test_upcoming_days_and_prices_are_published_on_request(filled, site):
    (site / "CNAME").write_text("mine")
    filled.publish(site, upcoming=True, prices=True)
    assert [secret for secret in SECRETS if secret in everything(site)] == ["Future Town", "1234567"]
    assert "no part of the site: CNAME" in str(Ledger.verify_folder(site))
    filled.publish(site)
    assert "Future Town" not in everything(site)


def test_every_link_leads_somewhere(site):
    links = [
        (page, href)
        for page in site.rglob("*.html")
        for href in re.findall(r'<a href="([^"#]+)', page.read_text("utf-8"))
    ]
    assert len(links) > 20
    assert [href for page, href in links if not (page.parent / href).is_file()] == []


@pytest.mark.parametrize(
    ("name", "old", "new", "hint"),
    [
        ("index.html", "0.5800", "0.1800", "index.html, line"),
        ("report.json", '"brier": 0.58', '"brier": 0.18', "report.json: series[0].brier"),
        ("report.json", '"brier": 0.58', '"brier": 0.18, "brier": 0.58', "each key once"),
        ("site.json", '"program": "', '"program": "\\udcff', "site.json is missing or malformed"),
        ("forecasts.csv", "0.5", "0.9", "forecasts.csv, line 2"),
        ("results/2025-08.html", "0-0", "1-0", "results/2025-08.html"),
        ("site.json", '"private": 1', '"private": 0', "site.json"),
        ("record/manifest.json", "2025-08-18", "2025-08-15", "before the last entry"),
    ],
)
def test_an_edited_site_names_the_file(site, name, old, new, hint):
    replace_in(site / name, old, new)
    assert hint in str(Ledger.verify_folder(site).faults)


def test_a_day_that_has_been_played_cannot_be_left_out(site):
    (site / "record/parts/000004-1.tsv").unlink()
    assert "000004-1.tsv is missing" in str(Ledger.verify_folder(site).faults)


def test_eligibility_cannot_be_changed_afterwards(site):
    def hide(header):
        if header["number"] == 4:
            header["parts"][0]["private"] = 1

    (site / "record/parts/000004-1.tsv").unlink()
    rehash(site / "record", hide)
    assert "entry 4: its parts' eligibility is not its own" in Ledger.verify_folder(site / "record").faults


def test_the_commands(run):
    run("--now", SATURDAY, "init", "--simulated")
    run("model", "m@2", "--param", "xi=0.5", "--param", "link=log", "--primary")
    assert "m@2 (primary)" in run("model").stdout
    assert json.loads(run("model", "--json").stdout)[0]["parameters"] == {"link": "log", "xi": 0.5}
    Path("posted.txt").write_text(run("checkpoint").stdout)
    assert "index.html" in run("publish", "site").stdout
    run("export", "backup")
    run("--db", "copy.db", "restore", "backup")
    for place in (["verify", "site"], ["verify", "backup"], ["--db", "copy.db", "verify"]):
        assert "posted checkpoints" in run(*place, "--checkpoint", "posted.txt").stdout
    assert "manifest.json" in run("verify", ".", status=1).stderr


def test_the_front_page_says_when_prices_are_withheld(filled, site):
    assert "prices that this site withholds" in (site / "index.html").read_text(encoding="utf-8")
    filled.publish(site, prices=True)
    assert "prices that this site withholds" not in (site / "index.html").read_text(encoding="utf-8")


def test_a_site_is_not_made_around_an_export(filled, tmp_path):
    filled.export(tmp_path / "www/backup")
    with pytest.raises(LedgerError, match="private forecasts"):
        filled.publish(tmp_path / "www")
    (tmp_path / "www/backup/manifest.json").write_text('{"name": "some web app"}')
    filled.publish(tmp_path / "www")


def test_a_site_is_kept_apart_from_its_ledger(filled, site, tmp_path):
    with pytest.raises(LedgerError, match="holds the ledger itself"):
        filled.publish(tmp_path)
    with pytest.raises(LedgerError, match="public part"):
        Ledger.restore(site, tmp_path / "restored.db")
