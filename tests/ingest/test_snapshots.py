import hashlib
import struct

import pandas as pd
import pytest

from ledger import LedgerError
from ledger.ingest.snapshots import given, snapshot


def sha256(data):
    return hashlib.sha256(data if isinstance(data, bytes) else data.encode()).hexdigest()


def test_files_and_folders(tmp_path):
    (tmp_path / "sub").mkdir()
    a, b = tmp_path / "a.csv", tmp_path / "sub" / "b.csv"
    a.write_bytes(b"a")
    b.write_bytes(b"b")
    assert snapshot(a) == snapshot([str(a)]) == sha256("a")
    assert snapshot([a, b]) == snapshot([b, a]) == sha256("".join(f"{d}\n" for d in sorted(map(sha256, "ab"))))
    assert snapshot(tmp_path) == sha256(f"{sha256('a')}  a.csv\n{sha256('b')}  sub/b.csv\n")


def test_a_frame_follows_the_documented_definition():
    frame = pd.DataFrame({"goals": [1, 2], "team": ["Ash", None], "day": pd.to_datetime([0, 1], unit="s", utc=True)})
    team = sha256('["Ash",null]')
    goals, day = sha256(struct.pack("<2d", 1, 2)), sha256(struct.pack("<2q", 0, 10**6))
    assert snapshot(frame) == sha256(f'{goals} number "goals"\n{team} text "team"\n{day} time "day"\n')
    assert snapshot(frame.astype({"goals": "Int8", "team": "category"})) == snapshot(frame)
    assert snapshot(frame.set_index("team")) != snapshot(frame.drop(columns="team"))


@pytest.mark.parametrize(("inputs", "digest"), [("missing.csv", None), (None, "abc"), (b"x", "a" * 64), ([], None)])
def test_refusals(inputs, digest):
    with pytest.raises(LedgerError):
        given(inputs, digest)
