"""docs/format.md is the format's specification."""

import re
import subprocess
import sys

import pytest

from ledger import Ledger
from ledger.store import encoding, schema
from tests import manual
from tests.fictional import FRIDAY, SATURDAY
from tests.proof.forgery import replace_in

PAGE = "docs/format.md"


@pytest.fixture
def vector(db, tmp_path, monkeypatch):
    monkeypatch.setattr("secrets.token_hex", lambda size: "0f" * size)
    with Ledger.create(db, simulated=True, now=FRIDAY) as book:
        row = {"kickoff": SATURDAY, "home": "Köln Ash", "away": "Birch", "p_btts": 0.55}
        book.log([row], model="m@1", no_inputs=True)
        book.export(tmp_path / "export")
    return tmp_path / "export"


def check(folder):
    (script,) = manual.blocks(PAGE, "python")
    return subprocess.run([sys.executable, "-I", "-S", "-c", script, folder], capture_output=True, text=True)


def test_the_vector_is_what_a_ledger_writes(vector):
    part, checkpoint = manual.blocks(PAGE, "text")
    assert (vector / "chain.jsonl").read_bytes() == manual.blocks(PAGE, "json")[0].encode()
    assert (vector / "parts/000002-1.tsv").read_bytes() == part.replace("→", "\t").encode()
    assert check(vector).stdout == f"{checkpoint}parts withheld: 0\n"


@pytest.mark.parametrize(
    ("name", "old", "new", "said"),
    [
        ("parts/000002-1.tsv", "550000000", "650000000", "000002-1.tsv"),
        ("chain.jsonl", '"tz":null', '"tz":0', "entry 2"),
    ],
)
def test_the_standard_library_notices_an_edit(vector, name, old, new, said):
    replace_in(vector / name, old, new)
    assert said in check(vector).stderr


@pytest.mark.parametrize("table", schema.PAYLOADS, ids=str)
def test_every_table_is_described(table):
    (columns,) = re.findall(rf"(?m)^\| `{table.name}` \| ([^|]*) \|", manual.text(PAGE).partition("## Parts")[2])
    assert columns.replace("`", "").split(", ") == [column.name for column in encoding.encoded_columns(table)]
