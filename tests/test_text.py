import io

import pytest

from ledger import LedgerError
from ledger.text import clean, fold, printable, write_csv


@pytest.mark.parametrize(
    ("one", "other"), [("Köln", "KOLN"), ("Nott'm Forest", "nottm  forest"), ("Bodø/Glimt", "Bodo Glimt")]
)
def test_names_that_fold_together(one, other):
    assert fold(one) == fold(other)


@pytest.mark.parametrize(("one", "other"), [("Ash", "Ash W"), ("浦和", "鹿島"), ("?", "!"), ("Ash 2", "Ash")])
def test_names_that_stay_apart(one, other):
    assert fold(one) != fold(other)


def test_clean_text_is_one_line_without_control_codes():
    assert clean(" Ko\u0308ln\t\n FC\u200b") == "Köln FC"
    for bad in ("Ash\x1b[2J", "Ash\0", "x" * 201):
        with pytest.raises(LedgerError):
            clean(bad)


def test_text_drives_no_terminal_or_spreadsheet():
    assert printable("a\x1b[2Jb") == "a\\x1b[2Jb"
    write_csv(file := io.StringIO(), [["=1+1", "@x", "Ash", -0.5]])
    assert file.getvalue() == "'=1+1,'@x,Ash,-0.5\n"
