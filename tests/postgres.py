"""A throwaway Postgres cluster on loopback, from the installed binaries."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path


def binaries():
    """The folder that has `initdb`, or None."""
    if found := shutil.which("initdb"):
        return Path(found).resolve().parent
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    return debian[-1].parent if debian else None


class Cluster:
    """Postgres refuses to run as root, so root runs it as the `postgres` user."""

    def __init__(self, *, durable=False):
        self.user = "postgres" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
        self.folder = Path(tempfile.mkdtemp(prefix="ledger-postgres-"))
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        self.url = f"postgresql://postgres@127.0.0.1:{port}/postgres"
        self.options = f"-p {port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync={durable}"

    def _run(self, program, *arguments):
        command = [binaries() / program, "-D", self.folder / "data", *arguments]
        subprocess.run(command, user=self.user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)

    def start(self):
        self._run("pg_ctl", "-o", self.options, "-l", self.folder / "log", "-w", "start")

    def crash(self):
        """Stops at once, without a checkpoint, so that the next start must recover."""
        self._run("pg_ctl", "-m", "immediate", "-w", "stop")

    def new_database(self, *, tablespace=None):
        """The URL of an empty database, kept in the new folder `tablespace` if that is given."""
        import psycopg

        name = f"ledger_{uuid.uuid4().hex}"
        with psycopg.connect(self.url, autocommit=True) as admin:
            if tablespace:
                tablespace.mkdir()
                self._own(tablespace)
                admin.execute(f"CREATE TABLESPACE {name} LOCATION '{tablespace}'")
            admin.execute(f"CREATE DATABASE {name} TABLESPACE {name if tablespace else 'DEFAULT'}")
        return self.url.removesuffix("postgres") + name

    def _own(self, folder):
        if self.user:
            shutil.chown(folder, self.user)

    def __enter__(self):
        self._own(self.folder)
        self._run("initdb", "-A", "trust", "-U", "postgres", "-E", "UTF8", "--no-locale", "--no-sync")
        self.start()
        return self

    def __exit__(self, *error):
        self.crash()
        shutil.rmtree(self.folder)


if __name__ == "__main__":  # Runs a command with LEDGER_TEST_POSTGRES set.
    with Cluster() as cluster:
        sys.exit(subprocess.run(sys.argv[1:], env=os.environ | {"LEDGER_TEST_POSTGRES": cluster.url}).returncode)
