import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from ledger import DatabaseError, Ledger
from ledger.store import migrate, schema
from ledger.store.database import Database
from tests import manual
from tests.fictional import HOME_WIN, execute, forecast, log, settle


def test_the_migrations_make_the_tables_that_queries_expect(book, db):
    with closing(Database(db)) as database, database.session() as session:
        assert compare_metadata(MigrationContext.configure(session.connection), schema.metadata) == []


def test_the_listed_revisions_are_those_of_the_scripts():
    found = [script.revision for script in ScriptDirectory(migrate.scripts()).walk_revisions()]
    assert tuple(reversed(found)) == migrate.REVISIONS


def test_alembic_works_in_the_checkout_and_init_adopts_its_tables(db):
    checkout = Path(__file__).parents[2]
    command = [sys.executable, "-m", "alembic", "upgrade", "head"]
    subprocess.run(command, cwd=checkout, env=os.environ | {"LEDGER_DB": db}, check=True)
    with pytest.raises(DatabaseError, match="init"):
        Ledger.open(db)
    with Ledger.create(db) as book:
        assert book.verify()


@pytest.mark.parametrize("table", ["entries", "parts", "listings", "series", "forecasts", "results", "sources"])
def test_the_database_refuses_edits(book, db, table):
    log(book)
    settle(book)
    column = schema.metadata.tables[table].c[0].name
    own = f"TRUNCATE {table}" if db.startswith("postgres") else f"REPLACE INTO {table} SELECT * FROM {table}"
    for statement in (f"DELETE FROM {table}", f"UPDATE {table} SET {column} = {column}", own):
        with pytest.raises(DatabaseError, match="append-only"):
            execute(db, statement)


def test_the_view_serves_users_own_queries(book, db):
    log(book)
    settle(book)
    query = "SELECT model, market, track, home, away, home_goals, p1, outcome, brier FROM scored_forecasts"
    assert execute(db, query) == [("m", "1x2", "prospective", "Ash", "Birch", 2, 0.5, 1, HOME_WIN)]


def test_the_documented_recipes_run_and_every_table_is_described(book, db):
    for model in ("a", "b"):
        log(book, forecast((0.7, 0.2, 0.1)), model=model)
    settle(book)
    assert all(execute(db, recipe) for recipe in manual.blocks("docs/schema.md", "sql"))
    names = [*schema.metadata.tables, *execute(db, "SELECT * FROM scored_forecasts")[0]._fields]
    assert [name for name in names if f"`{name}`" not in manual.text("docs/schema.md")] == []


@pytest.mark.parametrize("dry_run", [False, True])
def test_a_long_insert_leaves_every_guard_in_place(new_book, tmp_path, monkeypatch, dry_run):
    book, guards = new_book(db := tmp_path / "ledger.db"), "SELECT sql FROM sqlite_master WHERE type = 'trigger'"
    before = set(execute(db, guards))
    monkeypatch.setattr("ledger.store.dialects._LONG_INSERT", 1)
    log(book, dry_run=dry_run)
    assert set(execute(db, guards)) == before
