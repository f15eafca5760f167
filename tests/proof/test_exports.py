import json
from random import Random

import pytest

from ledger import Ledger, LedgerError
from tests.fictional import FRIDAY, MONDAY, SATURDAY, force, forecast, log, result, settle
from tests.proof.forgery import rehash, replace_in


def fill(book):
    """With an entry of every kind but a stamp."""
    log(book, forecast(), forecast(home="Cedars", kickoff="2025-08-25"), forecast(home="Köln", p_btts=0.5))
    book.retract(log(book, private=True).entry, reason="a secret reason")
    book.history([forecast(made_at=FRIDAY)], model="old", inputs=b"x")
    book.model("m@1", parameters={"xi": 0.0018}, revision="abc", primary=True)
    settle(book, result(), result(home="Cedar"))
    book.prices(
        [{"kickoff": SATURDAY, "home": "Ash", "away": "Birch", "1": 2, "X": 3, "2": 4}], source="second", closing=True
    )
    book.alias("Cedars", "Cedar")
    book.link("Cedars", "Birch", "2025-08-25", to="2025-08-16")
    book.rule("Köln", "Birch", "2025-08-16", score="1-1", reason="the club's report")
    return book


@pytest.fixture
def folder(new_book, tmp_path):
    fill(new_book()).export(tmp_path / "export")
    return tmp_path / "export"


def test_a_ledger_moves_to_postgres_and_back_unchanged(new_book, postgres_db, tmp_path):
    original = fill(new_book())
    original.export(tmp_path / "one")
    with Ledger.restore(tmp_path / "one", postgres_db) as moved:
        moved.export(tmp_path / "two")
        with Ledger.restore(tmp_path / "two", tmp_path / "back.db") as back:
            for book in (moved, back):
                assert book.verify()
                assert book.report().to_dict() == original.report().to_dict()
                assert list(book.forecasts()) == list(original.forecasts())
            assert back.add_source("third").entry == original.checkpoint().entries + 1
    one, two = ({p.name: p.read_bytes() for p in (tmp_path / n).rglob("*.*")} for n in ("one", "two"))
    assert one == two


def test_an_edited_export_names_the_file_and_restores_nothing(folder, tmp_path):
    replace_in(folder / "parts/000004-1.tsv", "500000000\t300000000", "700000000\t100000000")
    assert "parts/000004-1.tsv does not match" in str(Ledger.verify_folder(folder))
    with pytest.raises(LedgerError, match="Nothing was restored"):
        Ledger.restore(folder, tmp_path / "new.db")
    assert not (tmp_path / "new.db").exists()


@pytest.mark.parametrize("cut", [False, True])
def test_a_posted_checkpoint_exposes_a_rewritten_or_shortened_record(folder, tmp_path, cut):
    manifest = json.loads((folder / "manifest.json").read_text())
    (posted := tmp_path / "posted.txt").write_text("forecast-ledger v1 {ledger} {entries} {head}".format(**manifest))
    assert Ledger.verify_folder(folder, checkpoints=[posted])
    if cut:
        (folder / "chain.jsonl").write_text("".join((folder / "chain.jsonl").read_text().splitlines(True)[:-1]))
    else:
        replace_in(folder / "parts/000004-1.tsv", "500000000\t300000000", "700000000\t100000000")
    rehash(folder)
    with Ledger.restore(folder, tmp_path / "forged.db") as forged:
        assert forged.verify()
        assert "rewritten or cut short" in str(forged.verify(checkpoints=[posted]).faults)


@pytest.mark.parametrize(
    ("part", "old", "new", "hint"),
    [
        ("000007-1", "claimed", "prospective", "series that its header does not name"),
        ("000004-2", "1755248400", "1755000000", "do not bear its time"),
        ("000009-1", "official", "stranger", "not authorised"),
        ("000004-2", "500000000", "900000000", "not rows that a ledger could hold"),
        ("000004-2", "500000000", "0500000000", "do not match their hash"),
        ("000004-2", "1x2", "corners", "not rows that a ledger could hold"),
    ],
)
def test_a_rehashed_record_must_still_obey_the_rules(folder, part, old, new, hint):
    replace_in(folder / f"parts/{part}.tsv", old, new)
    rehash(folder)
    assert hint in str(Ledger.verify_folder(folder).faults)


def test_any_damaged_byte_is_a_fault_and_never_a_crash(folder):
    random, files = Random(1), [folder / "chain.jsonl"] * 20 + sorted(folder.glob("parts/*"))
    for _ in range(300):
        before = (path := random.choice(files)).read_bytes()
        at = random.randrange(len(before))
        path.write_bytes(before[:at] + bytes([before[at] ^ 1 << random.randrange(8)]) + before[at + 1 :])
        assert not Ledger.verify_folder(folder)
        path.write_bytes(before)


def test_an_export_replaces_only_an_earlier_one_of_the_same_record(new_book, tmp_path):
    book, folder = new_book(), tmp_path / "export"
    book.export(folder)
    (folder / "notes.txt").write_text("mine")
    log(book)
    assert book.export(folder).entries == 4
    assert (folder / "notes.txt").read_text() == "mine"
    (tmp_path / "busy/parts").mkdir(parents=True)
    book.publish(tmp_path / "site")
    for attempt, hint in (
        (lambda: new_book().export(folder), "would be lost"),
        (lambda: book.export(tmp_path / "busy"), "already has parts"),
        (lambda: book.publish(folder), "holds an export"),
        (lambda: book.export(tmp_path / "site"), "published site"),
        (lambda: book.export(tmp_path / "site/backup"), "published site"),
        (lambda: Ledger.restore(tmp_path / "site/record", tmp_path / "new.db"), "public part"),
    ):
        with pytest.raises(LedgerError, match=hint):
            attempt()


def test_a_damaged_ledger_does_not_replace_a_good_export(new_book, tmp_path):
    book = new_book(db := tmp_path / "ledger.db")
    log(book, at=FRIDAY)
    book.export(tmp_path / "export")
    book.set_clock(MONDAY)
    force(db, "DELETE FROM forecasts")
    with pytest.raises(LedgerError, match="entry 4, part 1"):
        book.export(tmp_path / "export")
    assert Ledger.verify_folder(tmp_path / "export")
