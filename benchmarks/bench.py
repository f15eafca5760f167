"""What the benchmarks share: scratch databases, and timing in and out of process."""

import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import click

from ledger import Ledger

SOURCE = "fictional"

postgres_option = click.option("--postgres", metavar="URL", help="A server for scratch databases. By default, SQLite.")


class Bench(ExitStack):
    """A scratch folder, and databases in it or on a server. All are removed at the end."""

    def __init__(self, server: str | None) -> None:
        super().__init__()
        self.server = server
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))

    def database(self) -> str:
        name = f"bench_{uuid.uuid4().hex}"
        if self.server is None:
            return str(self.folder / f"{name}.db")
        import psycopg

        admin = self.enter_context(psycopg.connect(self.server, autocommit=True))
        admin.execute(f"CREATE DATABASE {name}")
        self.callback(admin.execute, f"DROP DATABASE {name} WITH (FORCE)")
        return urlsplit(self.server)._replace(path=f"/{name}").geturl()

    def ledger(self, **choices) -> tuple[Ledger, str]:
        book = self.enter_context(Ledger.create(db := self.database(), **choices))
        book.add_source(SOURCE)
        return book, db


def timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def best(*works: Callable[[], object], rounds: int) -> list[float]:
    """Each one's quickest time. They take turns, so that a busy spell on the machine falls on all alike."""
    return [min(times) for times in zip(*([timed(work) for work in works] for _ in range(rounds)), strict=True)]


class Process(NamedTuple):
    seconds: float
    megabytes: float


# A child's peak memory starts at its parent's, so a small process in between does the measuring.
_MEASURE = """
import resource, subprocess, sys
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)
"""


def python(*words: object) -> None:
    subprocess.run([sys.executable, *map(str, words)], check=True, capture_output=True)


def command(db: str, *words: object) -> None:
    python("-m", "ledger", "--db", db, *words)


def measured(db: str, *words: object) -> Process:
    """The command's time, and its peak memory as Linux counts it."""
    line = [sys.executable, "-S", "-c", _MEASURE, sys.executable, "-m", "ledger", "--db", db, *map(str, words)]
    began = time.perf_counter()
    done = subprocess.run(line, check=True, capture_output=True)
    return Process(time.perf_counter() - began, int(done.stdout) / 1024)
