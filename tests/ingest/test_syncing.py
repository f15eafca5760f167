import json
import shlex
from pathlib import Path

import pytest

from ledger import Ledger, LedgerError
from ledger.ingest import reading
from tests import manual
from tests.fetching.server import (
    HEADER,
    SEASON,
    SECRET,
    Says,
    api_football,
    football_data_org,
    openfootball,
    site,
    waits,
)
from tests.fictional import LATER, MONDAY, SATURDAY, execute, log, states

__all__ = ["site", "waits"]

PLAIN = f"kickoff,home,away,home_goals,away_goals\n{SATURDAY},Ash,Birch,2,0\n"


@pytest.fixture
def monday(new_book):
    """A ledger with one forecast, whose match has been played."""
    book = new_book()
    log(book)
    book.set_clock(MONDAY)
    return book


def outcomes(synced):
    return [file.outcome for file in synced.files]


def failures(db):
    rows = execute(db, "SELECT name, value FROM settings")
    return {name.partition(":")[2]: value for name, value in rows if name.startswith("sync-failure:")}


@pytest.mark.parametrize("body", [SEASON, PLAIN, openfootball(), football_data_org(), api_football(("Ash", "Birch"))])
def test_each_kind_of_file_settles_a_forecast_once(monday, site, body):
    monday.add_source("official", url=site.serve("/a", body))
    assert (monday.sync().recorded, states(monday)) == (1, {"scored": 1})
    entries = monday.checkpoint().entries
    assert outcomes(monday.sync()) == outcomes(monday.sync(again=True)) == ["unchanged"]
    assert monday.checkpoint().entries == entries


def test_a_broken_url_stops_no_other_and_is_remembered_until_it_works(book, db, site):
    book.set_clock(MONDAY)
    book.add_source("official", url=[f"{site.base}/a", site.serve("/b", SEASON)])
    book.add_source("second", url=site.serve("/c", PLAIN))
    synced = book.sync()
    assert (bool(synced), outcomes(synced)) == (False, ["failed", "recorded", "recorded"])
    assert failures(db) == {"official": f"{site.base}/a: {synced.failures[0].message}"}
    site.serve("/a", HEADER)
    assert (bool(book.sync()), failures(db)) == (True, {})


@pytest.mark.parametrize(
    ("body", "outcome", "said"),
    [
        (HEADER, "empty", "no matches yet"),
        (f"{HEADER},,,,,,,,\n", "empty", "no matches yet"),
        (PLAIN.splitlines()[0], "empty", "no matches yet"),
        (api_football(), "empty", "no matches yet"),
        ("<!DOCTYPE html><title>Busy</title>", "failed", "web page"),
        ("Service unavailable", "failed", "the file"),
        ('{"matches": [', "failed", "not valid JSON"),
        (api_football(errors={"token": "Error/Missing application key."}), "failed", "Missing application key"),
        (f"{PLAIN}x,A,B,1,0\ny,C,D,1,0\n", "failed", "1 more problem"),
    ],
)
def test_a_reply_without_results_records_nothing(monday, site, body, outcome, said):
    monday.add_source("official", url=site.serve("/a", body))
    for _ in range(2):
        (file,) = monday.sync().files
        assert (file.outcome, said in file.message, "\n" in file.message) == (outcome, True, False), file
    assert states(monday) == {"pending": 1}


def test_a_fault_in_a_reader_fails_only_its_url(monday, site, monkeypatch):
    monday.add_source("official", url=[site.serve("/a", SEASON), site.serve("/b", PLAIN)])
    monkeypatch.setattr(reading, "results", lambda *arguments: 1 / 0)
    assert outcomes(monday.sync()) == ["failed", "failed"]


def test_pages_are_recorded_together_or_not_at_all(monday, site):
    monday.add_source("official", url=site.serve("/f", api_football(("Ash", "Birch"), pages=2)))
    site.serve("/f?page=2", api_football(errors={"requests": "Limit"}), api_football(("Elm", "Fir"), page=2, pages=2))
    assert (outcomes(monday.sync()), states(monday)) == (["failed"], {"pending": 1})
    assert monday.sync().recorded == 2


def test_a_new_season_may_be_absent_for_a_while(monday, site):
    monday.add_source("official", url=site.base + "/{season_code}/X0.csv")
    assert outcomes(monday.sync()) == ["failed", "failed"]
    site.serve("/2425/X0.csv", SEASON.replace("16/08", "17/05"))
    assert outcomes(monday.sync()) == ["recorded", "absent"]
    monday.set_clock(LATER)
    assert outcomes(monday.sync()) == ["failed"]
    site.serve("/2526/X0.csv", SEASON)
    assert (bool(monday.sync()), states(monday)) == (True, {"scored": 1})


def test_two_files_that_disagree_do_not_take_turns(monday, site):
    monday.add_source("official", url=[site.serve("/a", SEASON), site.serve("/b", SEASON.replace(",2,0", ",3,0"))])
    monday.sync()
    assert monday.sync().entry is None


def test_a_retracted_file_stays_out_until_it_or_its_options_change(monday, site):
    url = site.serve("/a", PLAIN)
    monday.add_source("official", url=url)
    monday.retract(monday.sync().entry, reason="no competition")
    assert outcomes(monday.sync()) == ["unchanged"]
    monday.add_source("official", url=url, competition="Forest League")
    assert outcomes(monday.sync()) == ["recorded"]


def test_no_lock_is_held_while_fetching_and_a_source_revoked_meanwhile_is_skipped(book, db, site):
    def revoke(handler):
        with Ledger.open(db, now=MONDAY) as other:
            other.revoke_source("official")
        return SEASON

    book.set_clock(MONDAY)
    book.add_source("official", url=[f"{site.base}/gone", site.serve("/a", revoke), site.serve("/b", PLAIN)])
    assert outcomes(book.sync()) == ["failed", "skipped", "skipped"]
    assert (len(site.heard), failures(db), book.sync().files) == (2, {}, ())


def test_a_dry_run_leaves_no_trace(monday, site):
    monday.add_source("official", url=[site.serve("/a", SEASON), f"{site.base}/gone"])
    synced = monday.sync(dry_run=True)
    assert (synced.recorded, synced.entry, failures(monday.name), states(monday)) == (1, None, {}, {"pending": 1})
    assert monday.sync().recorded == 1


def test_only_the_named_sources_are_fetched(monday, site):
    monday.add_source("official", url=site.serve("/a", SEASON))
    for name, cause in (("second", "has no URL"), ("stranger", "not an authorised source")):
        with pytest.raises(LedgerError, match=cause):
            monday.sync("official", name)
    monday.add_source("second", url=site.serve("/b", PLAIN))
    monday.sync("Second", "second")
    assert [path for path, _ in site.heard] == ["/b"]


@pytest.mark.parametrize(
    "saved",
    [
        '[{"url": "URL", "key": "PGPASSWORD", "options": {}}]',
        '[{"url": "URL", "key": null, "options": {"progress": 1}}]',
        '[{"url": "URL", "key": null, "options": {"mapping": {"a": 1}}}]',
        '[{"url": 1}]',
        "[",
        "URL?token=hunter2",
    ],
)
def test_an_edited_setting_fails_its_own_source_unsent(monday, site, saved):
    monday.add_source("second", url=site.serve("/b", PLAIN))
    value = saved.replace("URL", site.serve("/a", SEASON)).replace(":", r"\:")
    execute(monday.name, f"INSERT INTO settings VALUES ('url:official', '{value}')")
    synced = monday.sync()
    assert (outcomes(synced), len(site.heard)) == (["failed", "recorded"], 1)
    assert "hunter2" not in str([synced.to_dict(), [source.to_dict() for source in monday.sources()]])


def test_urls_are_added_replaced_and_removed(run, site):
    def saved():
        (source,) = json.loads(run("source", "list", "--json").stdout)
        return {feed["url"].removeprefix(site.base): feed["options"] for feed in source["feeds"]}

    a, b, c = (f"{site.base}/{name}" for name in "abc")
    run("init")
    assert "no source has a URL" in run("sync").stdout
    run("source", "add", "club", "--url", a, "--url", b, "--monthfirst")
    run("source", "add", "Club", "--url", b, "--url", c, "--map", "H=home")
    assert saved() == {"/a": {"dayfirst": False}, "/b": {"mapping": {"H": "home"}}, "/c": {"mapping": {"H": "home"}}}
    for words in (("--tz", "UTC"), ("--replace",), ("--url", a, "--tz", "Mars"), ("--url", a, "--key", SECRET)):
        assert SECRET not in run("source", "add", "club", *words, status=1).stderr
    run("source", "remove-url", "club", a)
    run("source", "remove-url", "club", a, status=1)
    run("source", "remove-url", "club", status=1)
    assert list(saved()) == ["/b", "/c"]
    run("source", "add", "club", "--url", a, "--replace")
    assert saved() == {"/a": {}}
    run("sync", status=1)
    run("source", "remove-url", "club", "--all")
    assert (saved(), failures("ledger.db")) == ({}, {})


def test_the_command_uses_saved_options_and_keeps_keys_and_urls_to_itself(run, site, monkeypatch):
    local = site.serve("/local", "Date,Time,Hosts,Away,Score\n08/09/2025,15:00,Ash,Birch,2-0\n")
    keyed = site.serve("/keyed", Says({"message": f"Token {SECRET} is invalid.", "errorCode": 400}, 400))
    run("--now", MONDAY, "init", "--simulated")
    run("source", "add", "club", "--url", local, "--tz", "Europe/Oslo", "--monthfirst", "--map", "Hosts=home")
    assert "FOOTBALL_DATA_API_KEY" in run("source", "add", "org", "--url", keyed, "--key", "football-data.org").stdout
    monkeypatch.setenv("FOOTBALL_DATA_API_KEY", SECRET)
    done = run("sync", "--json", status=1)
    assert [headers["X-Auth-Token"] for _, headers in site.heard] == [None, SECRET]
    assert done.stderr.startswith("Error: org: ")
    assert (json.loads(done.stdout)["ok"], json.loads(done.stdout)["recorded"]) == (False, 1)
    run("export", "out")
    assert SECRET not in done.output + run("source", "list").output
    assert not any(SECRET.encode() in path.read_bytes() for path in Path().glob("ledger.db*"))
    assert not any(b"127.0.0.1" in path.read_bytes() for path in Path("out").rglob("*") if path.is_file())


def test_the_manual_sets_up_its_sources(run):
    run("init")
    lines = "".join(manual.blocks("docs/sync.md", "sh")).replace("\\\n", "").splitlines()
    for line in lines:
        if line.startswith("forecast-ledger source"):
            run(*shlex.split(line, comments=True)[1:])
    assert len(json.loads(run("source", "list", "--json").stdout)) > 3
