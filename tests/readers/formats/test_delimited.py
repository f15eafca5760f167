import csv
import io
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ledger.errors import InputError
from ledger.readers import ReadOptions, read_results
from ledger.text import clean

HEADER = "kickoff,home,away,p_home,p_draw,p_away\n"
ROW = "2025-08-16T14:00:00Z,Köln,Alavés,0.5,0.3,0.2\n"
CLEAN = HEADER + ROW
READ = [("Köln v Alavés, 2025-08-16T14:00:00Z", "1x2", 0.5, 0.3, 0.2)]
BAD = "2025-08-17,Ash,Birch,0.5,0.5,0.5\n"

FORMS = {
    "windows-1252": CLEAN.encode("cp1252"),
    "utf-16": CLEAN.encode("utf-16"),
    "bom": CLEAN.encode("utf-8-sig"),
    "cr": CLEAN.replace("\n", "\r"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "no last line end": CLEAN.strip(),
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": CLEAN.replace(",", ";").replace("0.", "0,"),
    "spaces": CLEAN.replace(",", ", "),
    "spaces and quotes": CLEAN.replace("Köln", ' "Köln"'),
    "title and blanks": "Week 1, picks\n\n" + CLEAN + ",,,,,\n\n  \n",
    "empty cells past the header": CLEAN.replace("0.2\n", "0.2,,,\n"),
    "short row": HEADER.replace("\n", ",p_btts\n") + ROW,
    "index column": f",{HEADER}0,{ROW}",
    "capitals": HEADER.upper() + ROW,
}


@pytest.mark.parametrize("form", FORMS)
def test_ordinary_forms_read_as_the_clean_file(read, form):
    assert read.rows(FORMS[form]) == READ


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("text", "line"),
    [
        (CLEAN + BAD, 3),
        ("Picks\n\n" + CLEAN + "\n\n" + BAD, 7),
        (CLEAN.replace("Köln", '"1. FC\nKöln"') + BAD, 4),
        (CLEAN + ",\n" + BAD, 4),
    ],
)
def test_lines_are_the_files_own(read, text, line, end):
    assert list(read.problems(text.replace("\n", end))) == [line]


def test_cells_past_the_header_are_refused(read):
    assert "more cells" in read.problems("kickoff,home,away,p_btts\n2025-08-16,Ash,Birch,0,55\n")[2]


def test_an_open_quote_swallows_no_rows(read):
    text = HEADER.replace("\n", ",note\n") + ROW.replace("\n", ',"sure\n') + "2025-08-17,Ash,Elm,1,0,0,\n"
    assert "quotes" in read.problems(text)[2]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no header"),
        (HEADER, "no forecasts"),
        ("<!DOCTYPE html><p>Not found</p>", "web page"),
        (b"\x1f\x8b\x08\x00", "compressed"),
        (b"PK\x03\x04junk", "workbook"),
        (b"PAR1junk", "Parquet"),
        ("c," * 2000 + CLEAN, "2,000 columns"),
    ],
    ids=range(7),
)
def test_what_is_not_a_table_says_so(read, content, cause):
    assert cause in read.problems(content)[0]


def test_a_file_over_the_limit_is_refused_unread(read, monkeypatch):
    monkeypatch.setattr("ledger.readers.table.SIZE_LIMIT", 10)
    assert "2 GB" in read.problems(CLEAN)[0]


def test_a_missing_file_and_a_folder(read, tmp_path):
    for path in (tmp_path / "absent.csv", tmp_path):
        assert "cannot be opened" in read.problems(path)[0]


def test_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"date,home,away,score\n2025-08-16,A,B,x\n")))
    with pytest.raises(InputError, match="standard input, line 2"):
        read_results("-", ReadOptions())


def test_reading_text_loads_no_heavy_library(read):
    text = HEADER + ROW.replace("0.5", "50%") + "\n2020-01-01,Ash,Birch,,,\n" + ROW
    script = (
        "import sys; from ledger.readers import *; from ledger.records import Model\n"
        "read_forecasts(sys.argv[1], ReadOptions(), model=Model('m', '1'), after=1_700_000_000)\n"
        "read_results([{'date': '2025-08-16', 'home': 'A', 'away': 'B', 'score': '1-0'}], ReadOptions())\n"
        "print({'pandas', 'python_calamine', 'pyarrow.parquet'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, read.source(text)], text=True) == "set()\n"


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(
    st.lists(st.text("abé ,;\"'\n|", max_size=6), min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_a_csv_writer_writes_is_read_back(read, names, separator, quoting):
    homes = [f"Home{name}{n}" for n, name in enumerate(names)]
    text = io.StringIO()
    rows = [["date", "home", "away", "p_btts"], *(["2025-08-16", home, "Elm", 0.5] for home in homes)]
    csv.writer(text, delimiter=separator, quoting=quoting).writerows(rows)
    assert [listing.home for listing in read.forecasts(text.getvalue()).listings] == list(map(clean, homes))


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(st.integers(0, len(CLEAN)), st.integers(0, 8), st.binary(max_size=4) | st.text().map(str.encode))
def test_a_damaged_file_is_read_or_refused(read, start, length, noise):
    content = CLEAN.encode()
    try:
        assert (read.forecasts(content[:start] + noise + content[start + length :]).p.sum(1) == 10**9).all()
    except InputError:
        return
