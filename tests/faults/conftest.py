"""The fault run is short unless LEDGER_FAULTS=full. LEDGER_FAULTS_SEED chooses other moments."""

import os
from random import Random
from typing import NamedTuple

import pytest

from tests import postgres
from tests.faults import disks, workers


class Effort(NamedTuple):
    kills: int
    crashes: int
    full_disks: int
    writes_each: int


@pytest.fixture(autouse=True)
def _needs_fork():
    if not workers.CAN_FORK:
        pytest.skip("the fault run needs fork")


@pytest.fixture
def effort():
    return Effort(200, 20, 20, 24) if os.environ.get("LEDGER_FAULTS") == "full" else Effort(6, 2, 2, 2)


@pytest.fixture
def random():
    return Random(int(os.environ.get("LEDGER_FAULTS_SEED", "1")))


@pytest.fixture(scope="module")
def cluster(without):
    """A server of the run's own that really syncs. The one in LEDGER_TEST_POSTGRES is never harmed."""
    if not postgres.binaries():
        without("the fault run needs the Postgres server's binaries")
    with postgres.Cluster(durable=True) as started:
        yield started


@pytest.fixture
def postgres_db(cluster):
    return cluster.new_database()


@pytest.fixture(scope="module")
def small_disk():
    try:
        with disks.SmallDisk() as disk:
            yield disk
    except disks.CannotMountError as error:
        pytest.skip(str(error))
