"""How SQLite and Postgres are each opened, locked and written to. `expressions` has their differences in SQL."""

import os
import re
import sqlite3
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Protocol

import sqlalchemy as sa

from ledger.columns import MISSING
from ledger.errors import DatabaseError
from ledger.store import tabular
from ledger.store.tabular import Column, Columns

_BUSY_SECONDS = 600
_ROWS_PER_INSERT = 100
_LONG_INSERT = 20_000
_WRITE_LOCK = 0x6C6564676572  # "ledger"
# One statement looks up one key or a million, in a table that its own transaction may have filled. So no plan is kept.
# The keys are mostly of recent rows, which are in memory, so a probe is priced as little dearer than a scan.
_PLANNING = (
    "SET LOCAL plan_cache_mode = force_custom_plan; SET LOCAL random_page_cost = 1.1; "
    "SET LOCAL jit = off; SET LOCAL work_mem = '64MB'"
)
_POSTGRES = re.compile(r"postgres(?:ql)?(?:\+\w+)?://")
_WELL_FORMED = re.compile(r"(?:[^@/?]*@)?(?P<place>(?:(?:\[[^]@]*]|[^@/?:,]*)(?::\d*)?,?)(?:/[^@?]*)?)(?:\?[^@]*)?")


class Dialect(Protocol):
    """A place that can hold a ledger. `name` is safe to show: it never has a password."""

    name: str
    error: type[Exception]

    def engine(self, *, create: bool) -> sa.Engine: ...
    def begin(self, connection: sa.Connection, *, write: bool) -> None: ...
    def clock(self, connection: sa.Connection) -> int: ...
    def insert(self, connection: sa.Connection, table: sa.Table, blocks: Sequence[Columns]) -> None: ...
    def survey(self, connection: sa.Connection, tables: Iterable[sa.Table]) -> None: ...
    def explain(self, error: BaseException, *, connected: bool) -> str: ...


def locate(location: str | os.PathLike[str]) -> Dialect:
    """The database at a path or a postgresql:// URL."""
    text = os.fspath(location).removeprefix("sqlite:///")
    if scheme := _POSTGRES.match(text):
        return Postgres(text[scheme.end() :])
    if "://" in text or "password=" in text:
        raise DatabaseError("A ledger is the path of a file, or a URL that starts with postgresql://.")
    return SQLite(Path(text).expanduser())


class SQLite:
    """One file, whole after every acknowledged write, so that it can be copied, synced and committed."""

    error: type[Exception] = sqlite3.Error

    def __init__(self, path: Path) -> None:
        self.path = path
        self.name = str(path)

    def engine(self, *, create: bool) -> sa.Engine:
        if not create and not self.path.exists():
            raise DatabaseError(
                f"There is no ledger at {self.name}. Create one with `forecast-ledger init`, "
                "or name another with --db or LEDGER_DB."
            )
        uri = f"{self.path.resolve().as_uri()}?mode={'rwc' if create else 'rw'}"

        def connect() -> sqlite3.Connection:
            driver = sqlite3.connect(
                uri, uri=True, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
            try:
                driver.execute("PRAGMA synchronous = EXTRA")
            except sqlite3.Error:
                driver.close()
                raise
            return driver

        return sa.create_engine("sqlite://", creator=connect, poolclass=sa.QueuePool, max_overflow=-1)

    def begin(self, connection: sa.Connection, *, write: bool) -> None:
        # A reader's sort takes as much memory again as the cache.
        _driver(connection).execute(f"PRAGMA cache_size = -{(64 if write else 16) * 1024}")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")

    def clock(self, connection: sa.Connection) -> int:
        return int(time.time())

    def insert(self, connection: sa.Connection, table: sa.Table, blocks: Sequence[Columns]) -> None:
        """The trigger against REPLACE doubles the cost of a row, and a plain INSERT cannot replace one.

        So a long insert sets it aside. No other connection sees that, and a rollback brings it back.
        """
        driver, name = _driver(connection), f"{table.name}_no_replace"
        long = tabular.length(blocks[0]) >= _LONG_INSERT
        triggers = driver.execute("SELECT sql FROM sqlite_master WHERE name = ?", [name]).fetchall() if long else []
        for _ in triggers:
            driver.execute(f"DROP TRIGGER {name}")
        for block in blocks:
            _insert_values(driver, table, block)
        for (definition,) in triggers:
            driver.execute(definition)

    def survey(self, connection: sa.Connection, tables: Iterable[sa.Table]) -> None:
        """SQLite plans these queries well without statistics."""

    def explain(self, error: BaseException, *, connected: bool) -> str:
        remedy = {
            "SQLITE_NOTADB": "It is not a ledger: name another file with --db, or create one with `init`.",
            "SQLITE_CANTOPEN": "Check that its folder exists, and that you may read and write there.",
            "SQLITE_READONLY": "You need leave to write to the file and to its folder.",
            "SQLITE_BUSY": "Another program holds it. Close that program and try again.",
            "SQLITE_FULL": "Nothing was recorded. Free some space and try again.",
            "SQLITE_IOERR": "Nothing was recorded. Check the disk's free space and health, and try again.",
            "SQLITE_CORRUPT": "Go back to a copy of the file, or `restore` an export.",
        }.get("_".join(getattr(error, "sqlite_errorname", "").split("_")[:2]), "Run `forecast-ledger verify`.")
        return f"{self.name}: {error}. {remedy}"


class Postgres:
    """A database on a server, through psycopg 3. Writers take turns under an advisory lock."""

    def __init__(self, address: str) -> None:
        try:
            import psycopg
        except ImportError:
            raise DatabaseError("Postgres needs its driver. Install the package with the `postgres` extra.") from None
        self.error: type[Exception] = psycopg.Error
        malformed = DatabaseError(
            "The URL is not of the form postgresql://USER:PASSWORD@HOST:PORT/NAME. In a password, write "
            "@ as %40, / as %2F, ? as %3F and % as %25, or leave it out and set PGPASSWORD."
        )
        if not (found := _WELL_FORMED.fullmatch(address)):
            raise malformed
        self.name = f"postgresql://{found['place']}"
        try:
            given = psycopg.conninfo.conninfo_to_dict(f"postgresql://{address}")
        except psycopg.Error:
            raise malformed from None
        self._options = {"connect_timeout": 10, **given, "client_encoding": "utf8"}

    def engine(self, *, create: bool) -> sa.Engine:
        return sa.create_engine(
            "postgresql+psycopg://",
            connect_args=self._options,
            max_overflow=-1,
            pool_pre_ping=True,
            use_native_hstore=False,
        )

    def begin(self, connection: sa.Connection, *, write: bool) -> None:
        # A writer must see what the writer before it committed, so its snapshot starts after the lock.
        connection.exec_driver_sql(
            "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL synchronous_commit = on; "
            f"{_PLANNING}; SELECT pg_advisory_xact_lock({_WRITE_LOCK})"
            if write
            else f"SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY; {_PLANNING}"
        )

    def clock(self, connection: sa.Connection) -> int:
        return int(connection.exec_driver_sql("SELECT extract(epoch FROM clock_timestamp())").scalar_one())

    def insert(self, connection: sa.Connection, table: sa.Table, blocks: Sequence[Columns]) -> None:
        # Stored text has no control characters, so \x01 as the quote turns quoting off.
        columns, options = blocks[0], r"FORMAT csv, DELIMITER E'\t', QUOTE E'\x01'"
        if text := [name for name in columns if isinstance(table.c[name].type, sa.Text)]:
            options += f", FORCE_NOT_NULL ({','.join(text)})"
        statement = f"COPY {table.name} ({','.join(columns)}) FROM STDIN ({options})"
        with _driver(connection).cursor() as cursor, cursor.copy(statement) as copy:
            for block in blocks:
                lines = tabular.joined([tabular.as_text(column) for column in block.values()])
                copy.write(memoryview(tabular.as_bytes(lines)))

    def survey(self, connection: sa.Connection, tables: Iterable[sa.Table]) -> None:
        """The server would get round to it, but the next report may come first. Only a table's owner can."""
        names = ", ".join(table.name for table in tables)
        connection.exec_driver_sql(f"SET LOCAL default_statistics_target = 20; ANALYZE (SKIP_LOCKED) {names}")

    def explain(self, error: BaseException, *, connected: bool) -> str:
        state = getattr(error, "sqlstate", None) or "08"
        cause = str(error).strip().splitlines()[0].rstrip(".")
        if password := self._options.get("password"):
            cause = cause.replace(str(password), "***")
        if state == "42501":
            remedy = "Connect as a role that has that right, or grant it."
        elif state == "25006":
            remedy = "Connect to a server that takes writes, not a standby, as a role that may write."
        elif state.startswith("53"):
            remedy = "Nothing was recorded. Free some space or connections on the server, and try again."
        elif state.startswith(("08", "57")) and connected:
            remedy = "The connection was lost, so a write may or may not have been recorded. It is safe to repeat."
        elif state.startswith(("08", "57")):
            remedy = (
                "Check that the server is running, that the URL and password are right, and that the "
                "database exists (`createdb NAME`, then `forecast-ledger init`). A write is safe to repeat."
            )
        else:
            remedy = "Run `forecast-ledger verify`."
        return f"{self.name}: {cause}. {remedy}"


def _insert_values(driver: sqlite3.Connection, table: sa.Table, columns: Columns) -> None:
    """A value that every row shares is written into the statement, since binding costs more than storing."""
    slots = {name: _constant(column) for name, column in columns.items()}
    if "?" not in slots.values():
        slots[next(iter(slots))] = "?"
    bound = [column for name, column in columns.items() if slots[name] == "?"]
    width, values = len(bound), tabular.interleaved(bound)

    def statement(rows: int) -> str:
        # A failure undoes the whole transaction anyway, so the statement need keep no journal of its own.
        row = f"({','.join(slots.values())})"
        return f"INSERT OR FAIL INTO {table.name} ({','.join(columns)}) VALUES {','.join([row] * rows)}"

    step = width * _ROWS_PER_INSERT
    rest = len(values) % step
    if full := len(values) - rest:
        runs = (tabular.as_list(values[n : n + step]) for n in range(0, full, step))
        driver.executemany(statement(_ROWS_PER_INSERT), runs)
    if rest:
        driver.execute(statement(rest // width), tabular.as_list(values[full:]))


def _constant(column: Column) -> str:
    """The SQL for the number or NULL that fills a long column, or else a placeholder."""
    if len(column) < _ROWS_PER_INSERT or isinstance(column[0], str) or not tabular.is_constant(column):
        return "?"
    return "NULL" if column[0] in (None, MISSING) else str(int(column[0]))


def _driver(connection: sa.Connection) -> Any:
    return connection.connection.driver_connection
