import shutil
import socket
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime

import pytest

from ledger import DatabaseError, Ledger, LedgerError
from ledger.store import dialects, migrate
from tests.fictional import FRIDAY, MONDAY, execute, forecast, log, states


def test_a_missing_ledger_is_not_created(tmp_path):
    with pytest.raises(DatabaseError, match="init"):
        Ledger.open(tmp_path / "typo.db")
    assert not list(tmp_path.iterdir())


def test_other_files_are_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("These are my notes. " * 20)
    with closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.execute("CREATE TABLE mine (x)")
    for path in list(tmp_path.iterdir()):
        before = path.read_bytes()
        for attempt in (Ledger.open, Ledger.create, Ledger.upgrade):
            with pytest.raises(DatabaseError, match="not a ledger"):
                attempt(path)
        assert path.read_bytes() == before


def test_init_never_overwrites(book, db):
    with pytest.raises(DatabaseError, match="already a ledger"):
        Ledger.create(db)


def test_older_and_newer_formats_name_the_fix(book, db, monkeypatch):
    assert Ledger.upgrade(db) is False
    with monkeypatch.context() as patch:
        patch.setattr(migrate, "REVISIONS", (*migrate.REVISIONS, "9999"))
        with pytest.raises(DatabaseError, match="forecast-ledger upgrade"):
            Ledger.open(db)
    execute(db, "UPDATE alembic_version SET version_num = '9999'")
    for attempt in (Ledger.open, Ledger.upgrade):
        with pytest.raises(DatabaseError, match="newer than this program"):
            attempt(db)


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hunter2@127.0.0.1:{port}/x",
        "postgres://me@127.0.0.1:{port}/x?password=hunter2",
        "postgresql://me:a@hunter2@127.0.0.1:{port}/x",
        "postgresql://me:hunter2/x@127.0.0.1:{port}/x",
        "postgresql://me:hunter2%zz@127.0.0.1:{port}/x",
        "postgresql://me:hunter2/x",
        "mysql://me:hunter2@127.0.0.1:{port}/x",
        "host=127.0.0.1 password=hunter2",
    ],
)
def test_no_error_shows_a_password(url):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(DatabaseError) as refusal:
            Ledger.open(url.format(port=deaf.getsockname()[1]))
    assert "hunter2" not in str(refusal.value)
    assert refusal.value.__cause__ is None


def test_time_never_runs_backwards(book):
    log(book)
    book.set_clock(MONDAY)
    book.add_source("third")
    with pytest.raises(LedgerError, match="never runs backwards"):
        log(book, forecast((0.2, 0.3, 0.5)), at=FRIDAY)
    assert states(book) == {"pending": 1}


def test_a_real_ledger_reads_its_own_clock(db):
    with Ledger.create(db) as book:
        with pytest.raises(LedgerError, match="own clock"):
            book.set_clock(FRIDAY)
        book.backtest([forecast()], model="m")
        (found,) = book.forecasts()
        assert abs((datetime.now(UTC) - found.recorded_at).total_seconds()) < 600
    with pytest.raises(LedgerError, match="own clock"):
        Ledger.open(db, now=FRIDAY)


def test_a_jump_of_over_a_year_needs_confirming(tmp_path, monkeypatch):
    path = tmp_path / "ledger.db"
    monkeypatch.setattr(dialects.SQLite, "clock", lambda *_: 1_700_000_000)
    Ledger.create(path).close()
    monkeypatch.setattr(dialects.SQLite, "clock", lambda *_: 1_800_000_000)
    with Ledger.open(path, confirm_date="2027-01-14") as book, pytest.raises(LedgerError, match="date 2027-01-15"):
        book.add_source("official")
    with Ledger.open(path, confirm_date="2027-01-15") as book:
        assert book.add_source("official").entry == 2


def test_the_file_is_whole_after_each_write(new_book, tmp_path):
    log(new_book(tmp_path / "live.db"))
    shutil.copy(tmp_path / "live.db", tmp_path / "copy.db")
    with Ledger.open(tmp_path / "copy.db") as copy:
        assert states(copy) == {"pending": 1}


def test_writers_take_turns(book):
    with ThreadPoolExecutor(8) as pool:
        receipts = list(pool.map(lambda n: log(book, forecast(home=f"Home {n}")), range(24)))
    assert sorted(receipt.entry for receipt in receipts) == list(range(4, 28))
