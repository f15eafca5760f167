import subprocess
import sys

import pytest

HEADER = "kickoff,home,away,p_btts"
UNDER_A_CAP = """
import resource, sys
from ledger.errors import InputError
from ledger.readers import ReadOptions, read_results

resource.setrlimit(resource.RLIMIT_AS, (1_500_000_000,) * 2)
for path in sys.argv[1:]:
    try:
        read_results(path, ReadOptions())
    except InputError as error:
        print(error.problems[0].message)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")
def test_limits_are_refused_under_a_memory_cap(tmp_path):
    contents = {
        "2 GB": "",
        "2,000 columns": HEADER + ",x" * 100_000,
        "32 levels": "[" * 1_000_000,
        "50,000,000 cells": HEADER + ",x" * 1990 + "\na" * 1_000_000,
    }
    for limit, content in contents.items():
        (tmp_path / limit).write_text(content)
    with (tmp_path / "2 GB").open("wb") as sparse:
        sparse.truncate(2 * 10**9 + 1)
    command = [sys.executable, "-c", UNDER_A_CAP, *contents]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=30, check=True)
    assert all(limit in message for limit, message in zip(contents, done.stdout.splitlines(), strict=True))


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_ragged_rows_in_a_large_file_keep_their_lines(read, end):
    rows = [f'2025-08-16,Ash {n},Birch,0.5,"{"x" * 300}"' for n in range(6000)]
    rows[4000] = "2025-08-16,Short,Birch,0.25"
    rows[4500] = f'2025-08-16,Long,Birch,0.5,"two{end}lines"'
    content = end.join([f"{HEADER},note", *rows])
    found = read.rows(content)
    assert (len(found), found[4000][2]) == (6000, 0.25)
    assert list(read.problems(content.replace("Ash 5900,Birch,0.5", "Ash,Birch,x"))) == [5903]
