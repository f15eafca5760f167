import os
import uuid
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from ledger import Ledger
from ledger.cli import main
from tests import postgres
from tests.fictional import FRIDAY

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _no_outside_settings(monkeypatch):
    for name in ("LEDGER_DB", "LEDGER_CA"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def without():
    """Skips a test for want of a program, except in CI, where that is a failure."""
    return pytest.fail if os.environ.get("CI") else pytest.skip


@pytest.fixture(scope="session")
def server(without):
    if url := os.environ.get("LEDGER_TEST_POSTGRES"):
        yield url
    elif postgres.binaries():
        with postgres.Cluster() as cluster:
            yield cluster.url
    else:
        without("the Postgres half needs the server's binaries installed, or LEDGER_TEST_POSTGRES")


@pytest.fixture
def postgres_db(server):
    """The URL of an empty database."""
    import psycopg

    name = f"ledger_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        yield urlsplit(server)._replace(path=f"/{name}").geturl()
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(params=["sqlite", "postgres"])
def db(request, tmp_path):
    """A place for a ledger, on each database."""
    return str(tmp_path / "ledger.db") if request.param == "sqlite" else request.getfixturevalue("postgres_db")


@pytest.fixture
def new_book(tmp_path):
    """Makes simulated ledgers whose clock says Friday, with the sources `official` and `second`."""
    with ExitStack() as stack:

        def make(db=None, **choices):
            place = db or tmp_path / f"{uuid.uuid4().hex}.db"
            book = stack.enter_context(Ledger.create(place, simulated=True, now=FRIDAY, **choices))
            book.add_source("official")
            book.add_source("second")
            return book

        yield make


@pytest.fixture
def book(db, new_book):
    """Such a ledger on each database. Whatever a test does to it, it must still verify."""
    made = new_book(db)
    yield made
    assert made.verify().faults == ()


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs the command in a folder of its own, and checks its exit status."""
    monkeypatch.chdir(tmp_path)

    def invoke(*words, status=0, **options):
        done = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False, **options)
        assert done.exit_code == status, done.output
        return done

    return invoke
