import hashlib
from contextlib import closing

import pytest

from ledger.proof import transfer
from ledger.store import chain, database, encoding, writer
from ledger.store.database import Database
from tests.fictional import LATER, forecast, log, result, settle


def parts_of(db):
    with closing(Database(db)) as opened, opened.session() as session:
        entries = {entry.number: entry for entry, _ in chain.read(session)}
        return entries, dict(transfer.texts(session, entries))


def test_a_part_is_salted_text_that_spells_out_names(book, db):
    entry = log(book, forecast(home="Köln", competition="North")).entry
    entries, texts = parts_of(db)
    (part,) = entries[entry].parts
    salt, _, row, end = texts[entry, 1].decode().split("\n")
    assert (salt, end) == (part.salt, "")
    assert row.split("\t") == [
        *("", "North", "Köln", "Birch", "1755352800", "1755352800", "20316", "0", ""),
        *("m", "1", "1x2", "prospective", "0", "1755248400", "500000000", "300000000", "200000000", "", "", ""),
    ]
    assert hashlib.sha256(texts[entry, 1]).hexdigest() == part.sha256
    assert part.salt not in entries[entry].header


def test_each_match_day_to_come_has_its_own_part(book, db):
    days = ["2025-08-16T12:00:00Z", "2025-08-17T12:00:00Z", "2025-08-16T20:00:00Z"]
    entry = log(book, *(forecast(kickoff=day, home=f"Home {n}") for n, day in enumerate(days))).entry
    assert [(part.size, part.due) for part in parts_of(db)[0][entry].parts] == [(2, 1755388800), (1, 1755475200)]


@pytest.mark.parametrize("name", ['"Ash"', "\\.", "\\N", "A'sh; DROP TABLE forecasts", "100%s", "浦和"])
def test_awkward_names_stay_text(book, name):
    log(book, forecast(home=name), model=f"{name}@1")
    entry = settle(book, result(home=name)).entry
    book.add_source("third")
    assert [(each.model, each.home, each.state) for each in book.forecasts(at=entry)] == [(name, name, "scored")]


@pytest.mark.parametrize("block", [1, 3, 4])
def test_blocks_of_any_size_give_a_ledger_that_verifies(book, db, monkeypatch, block):
    for module in (database, writer):
        monkeypatch.setattr(module, "BLOCK", block)
    for module in (database, encoding):
        monkeypatch.setattr(module, "READ_AT_ONCE", block)
    rows = [forecast(kickoff=f"2025-09-{1 + n % 3:02}", home=f"Home {n}") for n in range(10)]
    log(book, *rows)
    book.set_clock(LATER)
    entry = book.backtest(rows, model="m").entry
    assert max(part.size for part in parts_of(db)[0][entry].parts) == block
    assert book.verify()
