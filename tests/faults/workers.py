"""Writers and readers in processes of their own, which tell their parent what they are doing."""

import multiprocessing
import time
from contextlib import suppress
from itertools import count, pairwise
from typing import NamedTuple
from unittest.mock import patch

from ledger import DatabaseError, Ledger
from ledger.store.database import Session
from ledger.store.writer import Writer
from tests.faults import workload

CAN_FORK = "forkserver" in multiprocessing.get_all_start_methods()
PHASES = ("preparation", "transaction", "commit", "acknowledgement")
"""A write reads its input, works under the write lock, commits, and returns its receipt."""

_PRELOADED = ["ledger.api", "ledger.proof.verification", "pandas", "psycopg", "sqlalchemy.dialects.postgresql"]
_PATIENCE = 120


class Event(NamedTuple):
    kind: str
    detail: object
    time: float


class Worker:
    """Runs `job(tell, *arguments)`. It is forked from a server, so that it inherits no connection or thread."""

    def __init__(self, job, *arguments):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload([*_PRELOADED, __name__])
        self.events = []
        self._pipe, theirs = context.Pipe(duplex=False)
        self._process = context.Process(target=_run, args=(theirs, job, arguments))
        with theirs:
            self._process.start()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.kill()
        self._process.join()
        self._pipe.close()

    def kill(self):
        self._process.kill()

    def wait_for(self, kind):
        while True:
            assert self._pipe.poll(_PATIENCE), f"a worker hangs after {self.events[-1:]}"
            self.events.append(self._pipe.recv())
            if self.events[-1].kind == kind:
                return

    def finish(self):
        """Hears the worker out, and gives its exit code."""
        with suppress(EOFError):
            self.wait_for(None)
        self._process.join()
        return self._process.exitcode

    def told(self, kind):
        return [event.detail for event in self.events if event.kind == kind]

    @property
    def phase(self):
        """Where the latest write had got to."""
        return [event.kind for event in self.events if event.kind in PHASES][-1]

    def wait_for_a_random_moment(self, random):
        """Lets one write through to time its phases, then aims at the next one's, each as often as the others."""
        self.wait_for("receipt")
        seconds = {event.kind: after.time - event.time for event, after in pairwise(self.events)}
        phase = random.choice(PHASES[:3])
        self.wait_for(phase)
        time.sleep(random.random() * seconds[phase])


def _run(pipe, job, arguments):
    job(lambda kind, detail=None: pipe.send(Event(kind, detail, time.monotonic())), *arguments)


def write(tell, db, first, times=None, stride=1):
    """Writes batch after batch, until it has done so many `times` or the database fails."""
    start, commit = Writer.__init__, Session.commit

    def telling_start(*arguments):
        tell("transaction")
        start(*arguments)

    def telling_commit(session):
        tell("commit")
        commit(session)
        tell("acknowledgement")

    with patch.object(Writer, "__init__", telling_start), patch.object(Session, "commit", telling_commit):
        try:
            with Ledger.open(db) as book:
                current = first
                for _ in range(times) if times else count():
                    tell("preparation", current)
                    current.apply(book)
                    tell("receipt", current)
                    current = current.following(stride)
        except DatabaseError as error:
            tell("error", str(error))


def read(tell, db, until):
    """Checks snapshot after snapshot, until one holds that many writes."""
    seen = set()
    with Ledger.open(db) as book:
        while len(seen) < until:
            before, seen = seen, workload.present(db)
            assert before <= seen, f"vanished: {before - seen}"
            workload.verify(book)
            tell("snapshot", len(seen))
