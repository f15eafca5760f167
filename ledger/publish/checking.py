"""`verify` for a folder: an export, or a site, which is built again from its record and compared."""

import filecmp
import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ledger import witnesses
from ledger.proof import scratch, verification
from ledger.proof.exports import MALFORMED, MANIFEST, Export
from ledger.proof.folders import RECORD
from ledger.proof.verification import Verification
from ledger.publish import site
from ledger.publish.site import ABOUT, Site
from ledger.readers.formats.objects import each_key_once
from ledger.report.pages import blanked
from ledger.store.database import Session
from ledger.text import clean
from ledger.witnesses import Checkpoint, Paths

_TOLERANCE = 1e-6
_NAMED = 5


def verify(folder: Path, ca: Paths, posted: Sequence[Checkpoint]) -> Verification:
    is_site = (folder / RECORD).is_dir() or (folder / "index.html").exists()
    export = Export(folder / RECORD if is_site else folder)
    with scratch.empty() as session:
        checked = verification.of_export(export, session, ca, posted)
        return _of_site(folder, export, session, ca, checked) if is_site and checked else checked


def _of_site(folder: Path, export: Export, session: Session, ca: Paths, checked: Verification) -> Verification:
    try:
        claimed = Site(**json.loads((folder / ABOUT).read_bytes()))
        counted, program = set(claimed.trusted), clean(claimed.program)
    except (OSError, *MALFORMED):
        return checked.failed([f"{ABOUT} is missing or malformed"])
    if not export.manifest.published:
        return checked.failed([f"{RECORD}/{MANIFEST} has no time of publication"])
    stamps = witnesses.stored(session, ca)
    if strangers := sorted({stamp.authority for stamp in stamps if stamp.entry in counted and not stamp.trusted}):
        fault = f"the site counts stamps from {', '.join(strangers)}, whose root is not trusted here"
        return checked.failed([fault, "If you do trust it, give it with --ca, from the authority itself."])
    stamps = [stamp._replace(trusted=stamp.entry in counted) for stamp in stamps]
    actual = Site.of(export, session, stamps, program)
    with TemporaryDirectory(prefix="forecast-ledger-") as temporary:
        site.build(session, export, actual, stamps, Path(temporary), plots=False)
        faults = verification.first(_differences(Path(temporary), folder))
        others = _other_files(folder, (Path(temporary) / "files.txt").read_text(encoding="utf-8").split())
    if faults and claimed.program != (ours := version("forecast-ledger")):
        faults.append(f"The site says that it was made by version {claimed.program}. This is {ours}: try that one.")
    if faults:
        return checked.failed(faults)
    doubts = ["the drawings: their bytes differ between library versions, so they are not compared"]
    if actual.private or actual.upcoming or actual.prices:
        doubts.append(f"what is withheld: {actual.withheld}")
    if others:
        named = ", ".join(others[:_NAMED]) + (", ..." if len(others) > _NAMED else "")
        doubts.append(f"files that are no part of the site: {named}")
    proved = "the report's figures, the pages and the CSV files are what the record gives"
    return replace(checked, proved=(*checked.proved, proved), not_proved=(*doubts, *checked.not_proved))


def _files(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def _other_files(folder: Path, own: Sequence[str]) -> list[str]:
    others = set(_files(folder)) - {*own, "files.txt"}
    return sorted(name for name in others if not any(step.startswith(".") for step in name.split("/")))


def _differences(rebuilt: Path, folder: Path) -> Iterator[str]:
    for name in _files(rebuilt):
        ours, theirs = rebuilt / name, folder / name
        if not theirs.is_file():
            yield f"{name} is missing"
        elif name == "report.json":
            yield from _figure_faults(ours, theirs)
        elif name == "index.html":
            # Latin-1 takes any bytes to text and back unchanged.
            without_plots = blanked(theirs.read_bytes().decode("latin-1")).encode("latin-1")
            if fault := _first_difference(ours.read_bytes(), without_plots):
                yield f"{name}, {fault}"
        elif not filecmp.cmp(ours, theirs, shallow=False):
            yield f"{name}, {_first_difference(ours.read_bytes(), theirs.read_bytes())}"


def _first_difference(ours: bytes, theirs: bytes) -> str:
    if ours == theirs:
        return ""
    pairs = enumerate(zip(ours.split(b"\n"), theirs.split(b"\n"), strict=False), 1)
    line = next((f"line {number}" for number, (a, b) in pairs if a != b), "its end")
    return f"{line}: it is not what the record gives"


def _figure_faults(ours: Path, theirs: Path) -> Iterator[str]:
    try:
        published = json.loads(theirs.read_bytes(), object_pairs_hook=each_key_once)
    except MALFORMED:
        yield "report.json is not JSON with each key once"
        return
    for place in _unequal(json.loads(ours.read_bytes()), published, ""):
        yield f"report.json: {place.lstrip('.') or 'it'} is not what the record gives"


def _unequal(ours: Any, theirs: Any, place: str) -> Iterator[str]:
    if isinstance(ours, dict) and isinstance(theirs, dict) and ours.keys() == theirs.keys():
        for key in ours:
            yield from _unequal(ours[key], theirs[key], f"{place}.{key}")
    elif isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        for index, pair in enumerate(zip(ours, theirs, strict=True)):
            yield from _unequal(pair[0], pair[1], f"{place}[{index}]")
    elif isinstance(ours, float) and isinstance(theirs, float):
        if not math.isclose(ours, theirs, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE):
            yield place
    elif ours != theirs:
        yield place
