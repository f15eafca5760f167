import hashlib
from datetime import UTC, datetime, timedelta

import pytest

from ledger import Ledger, LedgerError
from ledger.witnesses import Checkpoint
from tests.authority import Authority
from tests.fictional import forecast, log, result, series, settle

SOON = datetime.now(UTC).replace(microsecond=0) + timedelta(days=3)


@pytest.fixture
def tsa(tmp_path, monkeypatch):
    with Authority(tmp_path / "authority") as authority:
        monkeypatch.setenv("LEDGER_CA", str(authority.root))
        yield authority


def test_nothing_leaves_until_an_authority_is_chosen_and_then_only_a_hash(tsa, db, monkeypatch):
    with Ledger.create(db) as book:
        log(book, forecast(kickoff=SOON))
        with pytest.raises(LedgerError, match="--tsa"):
            book.stamp()
        assert (tsa.requests, series(book)["witnessed"]) == ([], 0)
        message = book.checkpoint().message
        book.stamp(tsa.url, remember=True)
        assert hashlib.sha256(message).digest() in tsa.requests[0]
        assert len(tsa.requests[0]) < 100
        assert "Stamped" in str(log(book, forecast(kickoff=SOON, home="Cedar")))
        assert book.stamp().entry is None
        book.forget_authority()
        log(book, forecast(kickoff=SOON, home="Elm"))
        assert (len(tsa.requests), series(book)["witnessed"]) == (2, 2)
        assert "existed by" in str(book.verify())
    monkeypatch.delenv("LEDGER_CA")
    with Ledger.open(db) as stranger, Ledger.open(db, ca=[tsa.root]) as believer:
        assert (series(stranger)["witnessed"], series(believer)["witnessed"]) == (0, 2)
        assert "not trusted" in str(stranger.verify())


@pytest.mark.parametrize("mode", ["error", "garbage", "replay", "hangup"])
def test_a_failing_authority_loses_no_forecast(tsa, tmp_path, mode):
    with Ledger.create(tmp_path / "ledger.db") as book:
        book.stamp(tsa.url, remember=True)
        tsa.mode = mode
        assert "NOT stamped" in str(log(book, forecast(kickoff=SOON)))
        assert (series(book)["counts"]["pending"], series(book)["witnessed"]) == (1, 0)
        tsa.mode = "honest"
        log(book, forecast(kickoff=SOON))
        assert series(book)["witnessed"] == 1


def test_the_forecast_is_committed_before_the_authority_is_asked(tsa, tmp_path, monkeypatch):
    def look(*_):
        with Ledger.open(tmp_path / "ledger.db") as other:
            raise LedgerError(f"{len(list(other.forecasts()))} seen; entry {other.add_source('meanwhile').entry}.")

    with Ledger.create(tmp_path / "ledger.db") as book:
        book.stamp(tsa.url, remember=True)
        monkeypatch.setattr("ledger.stamps.request", look)
        assert "1 seen; entry 4" in str(log(book, forecast(kickoff=SOON)))


def test_a_clock_set_back_is_not_witnessed(tsa, new_book):
    book = new_book()
    log(book)
    book.stamp(tsa.url)
    assert series(book)["witnessed"] == 0


def test_a_forecast_in_time_only_by_its_own_word_is_not_witnessed(tsa, new_book):
    book, today = new_book(), datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    log(book, forecast(kickoff=today + timedelta(hours=35)), at=today)
    book.stamp(tsa.url)
    assert series(book)["witnessed"] == 1
    settle(book, result(kickoff=today.date()), at=SOON)
    assert (series(book)["counts"]["scored"], series(book)["witnessed"]) == (1, 0)


def test_a_site_with_stamps_verifies_only_for_a_reader_who_trusts_their_root(tsa, new_book, tmp_path, monkeypatch):
    book = new_book()
    log(book, forecast(kickoff=SOON))
    book.stamp(tsa.url)
    book.publish(tmp_path / "site", upcoming=True)
    monkeypatch.delenv("LEDGER_CA")
    assert "--ca" in str(Ledger.verify_folder(tmp_path / "site").faults)
    assert Ledger.verify_folder(tmp_path / "site", ca=[tsa.root])
    assert (tmp_path / "site/stamps/5.txt").read_text().startswith("forecast-ledger v1")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_checkpoints_are_found_in_whatever_was_posted(tmp_path, encoding):
    posted = Checkpoint("a" * 32, 7, "b" * 64)
    (tmp_path / "post.txt").write_text(f"Week 1 picks are in! {posted}\r\n#football", encoding=encoding)
    assert Checkpoint.read(tmp_path / "post.txt") == [posted]
    (tmp_path / "post.txt").write_text(f"{posted}\n{str(posted)[:-9]}...", encoding=encoding)
    with pytest.raises(LedgerError, match="whole checkpoint"):
        Checkpoint.read(tmp_path / "post.txt")
