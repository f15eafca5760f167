import csv
import hashlib
import json
import subprocess
import sys
from pathlib import Path

import pytest

from ledger.cli import main
from ledger.ingest.snapshots import snapshot
from tests.fictional import FRIDAY, MONDAY, SATURDAY

FORECASTS = f"kickoff,home,away,p_home,p_draw,p_away\n{SATURDAY},=Ash,Birch,0.5,0.3,0.2\n"
RESULTS = f"kickoff,home,away,home_goals,away_goals\n{SATURDAY},=Ash,Birch,2,0\n"
LOG = ("log", "f.csv", "--model", "m@1")


@pytest.fixture
def started(run):
    Path("f.csv").write_text(FORECASTS)
    Path("r.csv").write_text(RESULTS)
    run("--now", FRIDAY, "init", "--simulated")
    run("source", "add", "official")


def test_a_week(run, started):
    assert "Entry 3" in run(*LOG, "--inputs", "r.csv").stdout
    assert (
        json.loads(run("--now", MONDAY, "results", "r.csv", "--source", "official", "--json").stdout)["recorded"] == 1
    )
    (listed,) = json.loads(run("list", "--format", "json").stdout)
    assert (listed["state"], listed["kickoff"], listed["recorded_at"]) == ("scored", SATURDAY, FRIDAY)
    assert listed["snapshot"] == hashlib.sha256(Path("r.csv").read_bytes()).hexdigest()
    assert "=Ash v Birch" in run("list").stdout
    assert {row["home"] for row in csv.DictReader(run("list", "--format", "csv").stdout.splitlines())} == {"'=Ash"}
    assert "0.380" in run("report", "--format", "md").stdout
    assert run("report", "--show-sql").stdout.count("SELECT") > 2
    assert run("report").stdout == ""
    assert "0.380" in next(Path("reports").glob("*.html")).read_text(encoding="utf-8")
    run("report", "--out", "mine.json")
    assert json.loads(Path("mine.json").read_text())["ledger"]["simulated"] is True
    for command in ("rebuild", "upgrade", "verify"):
        run(command)


@pytest.mark.parametrize(
    ("words", "inputs"),
    [((*LOG, "--inputs", "r.csv", "f.csv"), ["r.csv", "f.csv"]), (("log", "--inputs", "r.csv", *LOG[1:]), ["r.csv"])],
)
def test_inputs_takes_the_paths_that_follow_it(run, started, words, inputs):
    run(*words)
    assert json.loads(run("list", "--json").stdout)[0]["snapshot"] == snapshot(inputs)


def test_standard_input(run, started):
    assert "1 prospective forecast" in run("log", "-", "--model", "m", "--no-inputs", input=FORECASTS).stdout


@pytest.mark.parametrize(
    ("words", "status", "hint"),
    [
        (("log", "missing.csv", "--model", "m", "--no-inputs"), 1, "missing.csv"),
        ((*LOG, "--no-inputs", "--tz", "Mars/Base"), 1, "not a time zone"),
        (("--now", "Friday", "list"), 1, "not a time"),
        (("report", "--out", "f.csv/report.html"), 1, "f.csv"),
        (("--db", "nowhere/x.db", "init"), 1, "folder exists"),
        (("rule", "Ash", "Birch", "2025-08-16", "--reason", "x"), 2, "--score"),
        ((*LOG, "--map", "x"), 2, "THEIRS=OURS"),
    ],
)
def test_refusals_go_to_standard_error(run, started, words, status, hint):
    done = run(*words, status=status)
    assert (hint in done.stderr, done.stdout) == (True, "")


@pytest.mark.parametrize("command", main.commands)
def test_each_help_has_an_example(run, command):
    assert f"  forecast-ledger {command}" in run(command, "--help").stdout


@pytest.mark.parametrize(
    ("words", "unwanted"),
    [(["--help"], {"numpy", "sqlalchemy"}), ([*LOG, "--no-inputs"], {"pandas", "alembic", "scipy", "matplotlib"})],
)
def test_commands_import_only_what_they_use(started, words, unwanted):
    script = f"import sys, ledger.cli; ledger.cli.main({words}, standalone_mode=False); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert "Error" not in done.stderr
    assert not unwanted & set(done.stdout.split())


def test_a_report_is_never_written_over_the_ledger(started, run):
    assert "is the ledger itself" in run("report", "--format", "md", "--out", "./ledger.db", status=1).output
    run("verify")


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        (("model", "m@1", "--param", "note=caf\udce9"), "UTF-8"),
        (("explain", "Caf\udce9", "Birch", "2025-08-16"), "Remove it"),
        (("--now", "9999-12-31T23:59:59-12:00", "source", "add", "late"), "is not a time"),
    ],
)
def test_arguments_that_cannot_be_stored_are_refused(started, run, words, hint):
    assert hint in run(*words, status=1).output
