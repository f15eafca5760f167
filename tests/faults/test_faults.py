"""Each test prints its figures, which `pytest -s` shows."""

import pytest

from ledger import DatabaseError, Ledger
from tests import postgres
from tests.faults import disks, scenarios, workload
from tests.faults.workload import FIRST
from tests.fictional import execute, force


def test_killed_writers(db, random, effort):
    print(scenarios.kills(db, random, effort.kills))


def test_writers_beside_readers(db, effort):
    print(scenarios.crowd(db, effort.writes_each))


def test_a_crashed_server(postgres_db, cluster, random, effort):
    print(scenarios.crashes(postgres_db, cluster, random, effort.crashes))


def test_a_file_that_may_not_grow(tmp_path, random, effort):
    path = tmp_path / "ledger.db"
    print(scenarios.full_disk(path, disks.SizeLimit(path), random, effort.full_disks))


def test_a_full_disk_under_sqlite(small_disk, random, effort):
    print(scenarios.full_disk(small_disk.folder / "ledger.db", small_disk, random, effort.full_disks))


@pytest.mark.usefixtures("cluster")  # For its check that the binaries are there.
def test_a_full_tablespace(small_disk, random, effort):
    with postgres.Cluster(durable=True) as own:  # It must stop before the disk is unmounted.
        db = own.new_database(tablespace=small_disk.folder / "tablespace")
        print(scenarios.full_disk(db, small_disk, random, effort.full_disks))


def test_a_connection_lost_at_commit_leaves_the_write_in_doubt(postgres_db):
    workload.create(postgres_db)
    execute(
        postgres_db,
        """CREATE FUNCTION hang_up() RETURNS trigger LANGUAGE plpgsql
           AS 'BEGIN PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(60); RETURN NULL; END';
           CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT ON entries INITIALLY DEFERRED
           FOR EACH ROW EXECUTE FUNCTION hang_up()""",
    )
    with Ledger.open(postgres_db) as book:
        with pytest.raises(DatabaseError, match="may or may not have been recorded"):
            FIRST.apply(book)
        execute(postgres_db, "DROP FUNCTION hang_up CASCADE")
        assert FIRST.apply(book).recorded == workload.SIZE
    assert workload.present(postgres_db) == {FIRST}


def test_the_checks_notice_a_lost_write_and_a_partial_batch(tmp_path):
    db = tmp_path / "ledger.db"
    workload.create(db)
    with pytest.raises(AssertionError, match="lost"):
        workload.check(db, {FIRST})
    with Ledger.open(db) as book:
        FIRST.apply(book)
    with pytest.raises(AssertionError, match="although refused"):
        workload.check(db, set())
    force(db, "DELETE FROM forecasts WHERE listing = 1")
    with pytest.raises(AssertionError, match="partial"):
        workload.check(db, {FIRST})
