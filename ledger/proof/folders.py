"""Replacing an earlier export or site, and nothing else, with a new one."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ledger.errors import LedgerError
from ledger.proof.exports import MANIFEST, Manifest
from ledger.proof.record import holds
from ledger.store.database import Session
from ledger.store.dialects import SQLite
from ledger.witnesses import Checkpoint

RECORD = "record"
"""Where a site keeps its export."""


@contextmanager
def staged(session: Session, folder: Path, *, public: bool) -> Iterator[Path]:
    """Gives a folder to fill. Its contents then move into `folder`, whose other files stay."""
    earlier = _holds_an_earlier_one(session, folder, public)
    with TemporaryDirectory(prefix="forecast-ledger-") as temporary:
        yield Path(temporary)
        # Keeps git from changing line ends, which would change every hash.
        (Path(temporary) / ".gitattributes").write_bytes(b"* -text\n")
        made = sorted(Path(temporary).iterdir())
        taken = [path.name for path in made if (folder / path.name).exists() and not path.name.startswith(".")]
        if taken and not earlier:
            raise LedgerError(f"{folder} already has {', '.join(taken)}. Name a new folder.")
        folder.mkdir(parents=True, exist_ok=True)
        # Everything is copied in before anything is replaced, so a full disk leaves the earlier one whole.
        with TemporaryDirectory(prefix=".forecast-ledger-", dir=folder) as beside:
            for path in made:
                shutil.move(path, Path(beside) / path.name)
            for path in made:
                _swap(Path(beside) / path.name, folder / path.name)


def _swap(new: Path, place: Path) -> None:
    if place.exists():
        if place.name.startswith("."):
            return
        place.rename(new.with_name(f"{new.name}.old"))
    new.rename(place)


def _holds_an_earlier_one(session: Session, folder: Path, public: bool) -> bool:
    inside = next((path for path in (folder / RECORD, folder) if (path / MANIFEST).exists()), None)
    if not public and any((above / RECORD / MANIFEST).exists() for above in folder.resolve().parents):
        raise LedgerError(f"{folder} is inside a published site, and an export has private forecasts. Name another.")
    if public and (whole := next(filter(_is_whole, folder.glob(f"*/{MANIFEST}")), None)):
        raise LedgerError(f"{whole.parent} is an export, with any private forecasts. Move it, or publish elsewhere.")
    if public and isinstance(place := session.dialect, SQLite) and folder.resolve() in place.path.resolve().parents:
        raise LedgerError(f"{folder} holds the ledger itself, with any private forecasts. Name a folder such as site.")
    if inside is None:
        return False
    found = Manifest.read(inside)
    if bool(found.published) != public or (inside != folder) != public:
        raise LedgerError(f"{folder} holds {'an export' if public else 'a published site'}. Keep the two apart.")
    if not holds(session, Checkpoint(found.ledger, found.entries, found.head)):
        raise LedgerError(f"{folder} has entries that this ledger lacks, and they would be lost. Name a new folder.")
    return True


def _is_whole(manifest: Path) -> bool:
    """A site's own record is left to the checks on an earlier one."""
    try:
        return manifest.parent.name != RECORD and not Manifest.read(manifest.parent).published
    except LedgerError:
        return False
