"""A ledger of each released format opens whole in this release. The files are fictional, and are never made again."""

import json
import shutil
from pathlib import Path

import pytest

from ledger import Ledger
from ledger.store import chain, schema
from tests.fictional import execute, forecast, log

FOLDERS = sorted(Path(__file__).parent.glob("format-*"))


@pytest.fixture(params=FOLDERS, ids=lambda folder: folder.name)
def folder(request, monkeypatch):
    monkeypatch.setenv("LEDGER_CA", str(request.param / "root.pem"))
    return request.param


def within(frozen, found):
    """What is found, cut to the frozen keys, since a release may add figures."""
    if isinstance(frozen, dict):
        return {key: within(value, found[key]) for key, value in frozen.items()}
    if isinstance(frozen, list):
        return [within(*pair) for pair in zip(frozen, found, strict=True)]
    return pytest.approx(found, rel=1e-6, abs=1e-8) if isinstance(frozen, float) else found


def assert_whole(book, folder):
    frozen = json.loads((folder / "report.json").read_bytes())
    assert book.verify().faults == ()
    assert frozen == within(frozen, book.report().to_dict())
    assert any(series["witnessed"] for series in frozen["series"])
    assert log(book, forecast(kickoff="2060-01-01")).entry == frozen["ledger"]["entries"] + 1
    assert book.verify().faults == ()


def test_the_file_opens(folder, tmp_path):
    Ledger.upgrade(copy := shutil.copy(folder / "ledger.db", tmp_path))
    with Ledger.open(copy) as book:
        book.export(tmp_path / "export")
        assert_whole(book, folder)
    assert (tmp_path / "export/chain.jsonl").read_bytes() == (folder / "export/chain.jsonl").read_bytes()


def test_the_export_restores(folder, db):
    assert Ledger.verify_folder(folder / "export").faults == ()
    with Ledger.restore(folder / "export", db) as book:
        assert_whole(book, folder)


def test_the_present_format_is_frozen_with_every_table_in_use(tmp_path):
    copy = shutil.copy(Path(__file__).with_name(f"format-{chain.FORMAT}") / "ledger.db", tmp_path)
    tables = (*schema.SHARED, *schema.PAYLOADS)
    assert [table.name for table in tables if not execute(copy, f"SELECT 1 FROM {table.name}")] == []
