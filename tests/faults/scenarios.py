"""The faults. Each takes an empty database, asserts that the ledger survives, and counts what happened."""

import signal
from collections import Counter
from contextlib import ExitStack

from ledger import DatabaseError, Ledger
from tests.faults import workers, workload
from tests.faults.workers import Worker
from tests.faults.workload import FIRST, Write

WRITERS, READERS = 8, 2


def kills(db, random, times):
    """SIGKILL for the writer."""

    def kill(writer):
        writer.kill()
        assert writer.finish() == -signal.SIGKILL, writer.told("error")

    return _interruptions(db, random, times, kill)


def crashes(db, cluster, random, times):
    """The server stops without a checkpoint, under a live writer, and recovers."""

    def crash(writer):
        cluster.crash()
        assert writer.finish() == 0
        (message,) = writer.told("error")
        assert "safe to repeat" in message, message
        cluster.start()

    return _interruptions(db, random, times, crash)


def _interruptions(db, random, times, interrupt):
    """Each writer begins by repeating the last write that was tried, as a user would, which must not double it."""
    workload.create(db)
    figures, acknowledged, latest = Counter(), set(), FIRST
    for _ in range(times):
        with Worker(workers.write, db, latest) as writer:
            writer.wait_for_a_random_moment(random)
            interrupt(writer)
        acknowledged.update(writer.told("receipt"))
        latest = writer.told("preparation")[-1]
        figures[f"hit in {writer.phase}"] += 1
        figures["recorded without a receipt"] += len(workload.check(db, acknowledged, in_doubt=[latest]))
    return _verified(db, figures, acknowledged)


def crowd(db, writes_each):
    """Writers at once, beside readers that check every snapshot they get."""
    workload.create(db)
    total = WRITERS * writes_each
    with ExitStack() as stack:
        readers = [stack.enter_context(Worker(workers.read, db, total)) for _ in range(READERS)]
        for reader in readers:
            reader.wait_for("snapshot")
        writers = [
            stack.enter_context(Worker(workers.write, db, Write(n, "forecasts"), writes_each, WRITERS))
            for n in range(WRITERS)
        ]
        for worker in writers + readers:
            assert (worker.finish(), worker.told("error")) == (0, [])
    acknowledged = {write for writer in writers for write in writer.told("receipt")}
    assert len(acknowledged) == total
    workload.check(db, acknowledged)
    partway = sum(0 < size < total for reader in readers for size in reader.told("snapshot"))
    return _verified(db, Counter({"snapshots checked between writes": partway}), acknowledged)


def full_disk(db, disk, random, times):
    """Writes until there is no room, and then, with room, repeats the write on the same open ledger."""
    workload.create(db)
    acknowledged, write = set(), FIRST
    with Ledger.open(db) as book:
        for _ in range(times):
            with disk.full(spare=random.randrange(100_000)):
                while not (message := _refusal(write, book)):
                    acknowledged.add(write)
                    write = write.following()
                workload.check(db, acknowledged)
            assert "Nothing was recorded" in message, message
            assert "space" in message, message
            assert write.apply(book).recorded == workload.SIZE
            acknowledged.add(write)
            write = write.following()
    workload.check(db, acknowledged)
    return _verified(db, Counter(refusals=times), acknowledged)


def _refusal(write, book):
    try:
        write.apply(book)
    except DatabaseError as error:
        return str(error)
    return None


def _verified(db, figures, acknowledged):
    with Ledger.open(db) as book:
        workload.verify(book)
    return dict(sorted(figures.items())) | {"acknowledged writes": len(acknowledged)}
