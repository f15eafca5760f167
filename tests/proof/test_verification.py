import pytest

from ledger.store import schema
from tests.fictional import execute, force, forecast, log, result, settle


@pytest.fixture
def filled(db, new_book):
    book = new_book(db)
    book.log([forecast(), forecast(home="Cedar"), forecast(home="Elm")], model="m", inputs=b"data")
    book.retract(log(book, forecast((0.2, 0.3, 0.5))).entry, reason="swapped")
    settle(book, result(), result(home="Cedar"))
    book.rule("Cedar", "Birch", "2025-08-16", score="1-1", reason="the league's report")
    return book


@pytest.mark.parametrize(
    ("edit", "place"),
    [
        ("UPDATE forecasts SET p1 = p2, p2 = p1 WHERE entry = 4", "entry 4, part 1"),
        ("DELETE FROM forecasts WHERE entry = 5", "entry 5, part 1"),
        ("UPDATE forecasts SET part = 9 WHERE entry = 5", "entry 5: table forecasts"),
        ("UPDATE listings SET kickoff = kickoff + 1 WHERE source = ''", "entry 4"),
        ("UPDATE series SET track = 'backtest'", "entry 4"),
        ("UPDATE results SET home_goals = 9", "entry 7"),
        ("UPDATE entries SET recorded_at = recorded_at - 1 WHERE number = 7", "entry 7"),
        ("DELETE FROM entries WHERE number = 6", "entry 6 is missing"),
        ("DELETE FROM entries WHERE number = 8", "entry 8"),
        ("UPDATE parts SET salt = '' WHERE entry = 4", "entry 4"),
        ("INSERT INTO digests VALUES (99, 0, 'x')", "table digests, row 99"),
        ("UPDATE standings SET brier = 0 WHERE state = 5", "table standings: 2 of entry 4's"),
        ("DELETE FROM standings WHERE entry = 5", "table standings: 1 of entry 5's"),
        ("UPDATE fixtures SET competition = 'Cup' WHERE home = 'Elm'", "the row for Elm v Birch"),
    ],
)
def test_a_forced_edit_is_found_and_named(filled, db, edit, place):
    assert filled.verify()
    force(db, edit)
    assert place in str(filled.verify())
    assert not filled.verify()


def test_every_stored_column_is_checked(new_book, filled, db):
    """Nudges each column of each table in turn, and puts it back."""
    force(db, "SELECT 1")
    checked = 0
    for table in schema.metadata.tables.values():
        for column in table.c:
            name, text = column.name, column.type.python_type is str
            in_use = execute(db, f"SELECT count({name}) FROM {table.name}") != [(0,)]
            if not in_use or (table.name, name[0]) == ("forecasts", "p") or (table.name, name) == ("entries", "number"):
                continue
            there, back = (
                (f"{name} || ' x'", f"replace({name}, ' x', '')") if text else (f"{name} + 77", f"{name} - 77")
            )
            where = " WHERE number > 1" if table.name == "entries" else ""
            execute(db, f"UPDATE {table.name} SET {name} = {there}{where}")
            assert not filled.verify(), f"{table.name}.{name}"
            execute(db, f"UPDATE {table.name} SET {name} = {back}{where}")
            checked += 1
    assert checked > 80
    assert filled.verify()


def test_rebuild_mends_the_derived_tables(filled, db):
    before = filled.report().to_dict()
    execute(db, "DELETE FROM standings")
    assert "rebuild" in str(filled.verify())
    filled.rebuild()
    assert filled.verify()
    assert filled.report().to_dict() == before
