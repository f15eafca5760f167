import io
import sys

import pytest
from click.shell_completion import ShellComplete

from ledger.cli import main, output
from tests.fictional import log, result, settle


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def on_a_terminal(monkeypatch):
    def show(*words, columns=80):
        monkeypatch.setenv("COLUMNS", str(columns))
        monkeypatch.setenv("TERM", "xterm")
        monkeypatch.setattr(sys, "stdout", screen := Terminal())
        main(words, standalone_mode=False)
        return screen.getvalue()

    return show


def test_lines_fold_between_words_but_commands_stay_whole():
    command = "  forecast-ledger alias 'Hazel Utd' 'Hazel United'"
    assert output.folded(f"  Ash v Birch, 2025-08-16\n{command}", 20) == f"  Ash v Birch,\n      2025-08-16\n{command}"


def test_a_narrow_table_keeps_each_outcome_with_its_number(new_book, tmp_path, on_a_terminal):
    log(new_book(db := str(tmp_path / "ledger.db")))
    narrow = on_a_terminal("--db", db, "list")
    assert all(each in narrow for each in ("home 50.0%", "draw 30.0%", "away 20.0%"))
    assert max(map(len, narrow.splitlines()[1:])) <= 80
    assert "home 50.0% draw 30.0% away 20.0%" in on_a_terminal("--db", db, "list", columns=120)
    assert (
        max(map(len, on_a_terminal("--db", db, "explain", "Ash", "Birch", "2025-08-16", columns=40).splitlines())) <= 40
    )


def test_upcoming_is_a_short_table_or_says_why_there_is_none(new_book, run):
    book = new_book("ledger.db")
    assert "No source lists a match" in run("upcoming").stderr
    settle(book, result((None, None), "2025-08-23T14:00:00Z", competition="Cup", neutral=True))
    assert run("upcoming").stdout.splitlines()[1] == "2025-08-23 14:00  Cup          Ash v Birch (neutral)"


@pytest.mark.parametrize("words", [["--db"], ["--ca"], ["verify", "--checkpoint"], ["stamp", "--ca"]])
def test_file_names_complete(words):
    assert [each.type for each in ShellComplete(main, {}, "forecast-ledger", "").get_completions(words, "")] == ["file"]


def test_only_a_dry_run_names_a_long_list_of_ignored_columns(new_book):
    book, row = new_book(), result(**{f"extra{n}": n for n in range(20)})
    book.set_clock("2025-09-01T00:00:00Z")
    assert str(book.results([row], source="official", dry_run=True)).endswith("extra18, extra19")
    assert "extra11 and 8 more" in str(book.results([row], source="official"))
