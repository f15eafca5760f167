"""The roles of docs/postgres.md, made by the SQL on that page, and their like for a SQLite file."""

import os
import re
import tempfile
import uuid
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

from ledger import DatabaseError, Ledger
from ledger.store import schema
from tests.fictional import FRIDAY, HOME_WIN, MONDAY, brier, execute, forecast, log, settle, states

PAGE = Path(__file__).parents[2] / "docs" / "postgres.md"
ROLES = ("owner", "writer", "reader")
CHANGEABLE = {table.name for table in (*schema.DERIVED, schema.settings)}
RECORD = [table for table in schema.metadata.sorted_tables if table.name not in CHANGEABLE]
NOBODY = 65534


@pytest.fixture
def urls(server):
    """Each role's URL for a ledger that was set up as the page says."""
    import psycopg

    tag = uuid.uuid4().hex
    page = re.sub(rf"\b(football|ledger_({'|'.join(ROLES)}))\b", rf"\1_{tag}", PAGE.read_text(encoding="utf-8"))
    creation, grants = re.findall(r"```sql\n(.*?)```", page, re.DOTALL)
    parts = urlsplit(server)._replace(path=f"/football_{tag}")
    host = parts.netloc.rpartition("@")[2]
    made = {role: parts._replace(netloc=f"ledger_{role}_{tag}:{tag}@{host}").geturl() for role in ROLES}
    with psycopg.connect(server, autocommit=True) as admin, ExitStack() as undo:
        for role in ROLES:
            undo.callback(admin.execute, f"DROP ROLE IF EXISTS ledger_{role}_{tag}")
        undo.callback(admin.execute, f"DROP DATABASE IF EXISTS football_{tag} WITH (FORCE)")
        for statement in creation.splitlines():
            admin.execute(statement)
        for role in ROLES:
            admin.execute(f"ALTER ROLE ledger_{role}_{tag} PASSWORD '{tag}'")
        Ledger.create(made["owner"], simulated=True, now=FRIDAY).close()
        with psycopg.connect(made["owner"]) as owner:
            owner.execute(grants)
        yield SimpleNamespace(**made)


def fill(db):
    with Ledger.open(db) as book:
        book.add_source("official", url="https://example.org/results.csv")
        log(book)
        book.retract(log(book, forecast(home="Cedar", away="Elm")).entry, reason="the wrong teams")
        settle(book)


def read(db):
    with Ledger.open(db) as book:
        assert states(book) == {"scored": 1, "retracted": 1}
        assert brier(book) == HOME_WIN
        assert book.verify().faults == ()


def assert_writes_are_refused(db, remedy):
    with Ledger.open(db, now=MONDAY) as book:
        for write in (lambda: book.backtest([forecast()], model="m"), lambda: book.add_source("other"), book.rebuild):
            with pytest.raises(DatabaseError, match=remedy):
                write()


def test_the_writer_keeps_the_ledger_and_the_reader_reads_it(urls):
    fill(urls.writer)
    with Ledger.open(urls.writer) as book:
        book.rebuild()
    read(urls.writer)
    assert_writes_are_refused(urls.reader, r"permission denied.*Connect as a role that has that right")
    read(urls.reader)


def test_each_role_has_just_the_rights_that_it_needs(urls):
    def tables(url, rights):
        query = f"SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND has_table_privilege({rights})"
        return {name for (name,) in execute(url, query)}

    name = "format('%I.%I', schemaname, tablename)"
    assert tables(urls.writer, f"{name}, 'INSERT'") == set(schema.metadata.tables)
    assert tables(urls.writer, f"{name}, 'UPDATE, DELETE'") == CHANGEABLE
    assert tables(urls.writer, f"{name}, 'TRUNCATE, TRIGGER, REFERENCES'") == set()
    assert tables(urls.reader, f"{name}, 'INSERT, UPDATE, DELETE, TRUNCATE, TRIGGER, REFERENCES'") == set()


def test_the_writer_cannot_edit_the_record_or_its_guards(urls):
    import psycopg

    edits = [
        "UPDATE {table} SET {column} = {column}",
        "DELETE FROM {table}",
        "TRUNCATE {table}",
        "DROP TABLE {table} CASCADE",
        "DROP TRIGGER {table}_no_edit ON {table}",
        "ALTER TABLE {table} DISABLE TRIGGER {table}_no_edit",
    ]
    statements = [edit.format(table=table.name, column=table.c[0].name) for table in RECORD for edit in edits]
    statements += ["DROP FUNCTION refuse_edit CASCADE", "DROP VIEW scored_forecasts", "CREATE TABLE mine (x int)"]
    with psycopg.connect(urls.writer, autocommit=True) as writer:
        for statement in statements:
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                writer.execute(statement)


def test_verify_reports_what_a_writer_can_spoil(urls):
    fill(urls.writer)
    with Ledger.open(urls.writer) as book:
        execute(urls.writer, "UPDATE standings SET brier = 0")
        assert "standings" in book.verify().faults[0]
        book.rebuild()
        assert book.verify()
        execute(urls.writer, "INSERT INTO retractions VALUES (99, 1, 3, 'stray')")
        assert not book.verify()


def test_a_read_only_server_says_where_to_write(urls):
    fill(urls.writer)
    standby = urlsplit(urls.writer)._replace(query="options=-cdefault_transaction_read_only%3Don").geturl()
    read(standby)
    assert_writes_are_refused(standby, "not a standby")


@contextmanager
def unprivileged():
    """Root ignores a file's mode, so it steps down for a while."""
    user = os.geteuid()
    os.seteuid(user or NOBODY)
    try:
        yield
    finally:
        os.seteuid(user)


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_a_read_only_file_in_a_read_only_folder():
    with tempfile.TemporaryDirectory() as name:  # Unlike `tmp_path`, another user can reach it.
        folder, path = Path(name), Path(name, "ledger.db")
        Ledger.create(path, simulated=True, now=FRIDAY).close()
        fill(path)
        read(path)  # Imports what reading needs, which another user may be unable to.
        before = path.read_bytes()
        path.chmod(0o444)
        folder.chmod(0o555)
        with unprivileged():
            read(path)
            assert_writes_are_refused(path, "leave to write to the file and to its folder")
        assert list(folder.iterdir()) == [path]
        assert path.read_bytes() == before
