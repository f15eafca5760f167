"""Two ways to run out of room. In each, `full(spare)` leaves that many bytes for the length of a `with` block."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path


class CannotMountError(Exception):
    """A small filesystem takes Linux and the right to mount."""


class SmallDisk:
    """A real filesystem, in memory."""

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="ledger-disk-"))
        try:
            command = ["mount", "-t", "tmpfs", "-o", "size=48m", "tmpfs", self.folder]
            subprocess.run(command, check=True, capture_output=True)
        except (OSError, subprocess.CalledProcessError) as error:
            self.folder.rmdir()
            raise CannotMountError("a small tmpfs cannot be mounted here") from error
        return self

    def __exit__(self, *error):
        subprocess.run(["umount", self.folder], check=True)
        self.folder.rmdir()

    @contextmanager
    def full(self, spare):
        ballast = self.folder / "ballast"
        with ballast.open("wb") as file:
            os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(self.folder).free - spare)
        try:
            yield
        finally:
            ballast.unlink()


class SizeLimit:
    """A limit on the size of this process's files, which anyone may set."""

    def __init__(self, path):
        self.path = path

    @contextmanager
    def full(self, spare):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (self.path.stat().st_size + spare, hard))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, (soft, hard))
