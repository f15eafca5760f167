"""Freezes a format as a fictional ledger that uses every table: python -m tests.frozen.make"""

import shutil
import tempfile
from pathlib import Path

from ledger import Ledger
from ledger.store.chain import FORMAT
from tests.authority import Authority
from tests.evaluation.simulated import Season
from tests.fictional import forecast, grid, log, result

PAST, LIVE = Season("2059-03-01", 8, seed=1), Season("2059-08-16", 8, seed=2)
"""Far enough ahead for a real timestamp to come before kickoff."""

DAY = "2059-08-16"


def fill(book, authority):
    for source in ("official", "second"):
        book.add_source(source)
    book.model("steady@1", parameters={"xi": 0.002}, revision="4f2a9c1", primary=True)
    book.backtest(PAST.forecasts(), model="steady@1", inputs=b"fictional")
    book.history(PAST.forecasts(made_at="2059-02-01T09:00:00Z"), model="older@1")
    book.results(PAST.results(), source="official")
    log(book, *LIVE.forecasts(data_through="2059-08-01"), model="steady@1")
    log(book, forecast((), DAY, "Köln Ash", grid=grid(size=7)), model="secret@1", private=True)
    moved = [forecast(kickoff=day, home="Elm") for day in (DAY, "2059-08-30")]
    log(book, *moved, model="steady@1")
    log(book, moved[0], moved[1] | {"p_home": 0.2, "p_away": 0.5}, model="steady@1")
    book.retract(log(book, forecast(kickoff=DAY, home="Yew")).entry, reason="the wrong file")
    book.stamp(authority.url)
    book.set_clock("2059-09-05T09:00:00Z")
    book.prices([*PAST.prices(), *LIVE.prices()], source="second", closing=True, bookmaker="pinnacle")
    others = [result((2, 1), DAY, "Cologne Ash"), result((0, 0), "2059-08-22", "Elm")]
    book.results([*LIVE.results(), *others], source="official")
    book.results([LIVE.results()[0] | {"away_goals": 9}], source="second")
    book.alias("Köln Ash", "Cologne Ash")
    book.link("Elm", "Birch", DAY, to="2059-08-22")
    book.rule("H001", "A001", DAY, void=True, reason="floodlights failed")


if __name__ == "__main__":
    (folder := Path(__file__).with_name(f"format-{FORMAT}")).mkdir()
    with tempfile.TemporaryDirectory() as scratch, Authority(scratch) as authority:
        Ledger.create(folder / "ledger.db", tz="Europe/London", simulated=True, now="2059-08-15T09:00:00Z").close()
        with Ledger.open(folder / "ledger.db", ca=[shutil.copy(authority.root, folder)]) as book:
            fill(book, authority)
            book.export(folder / "export")
            book.report().save(folder / "report.json")
