from pathlib import Path

from ledger import Ledger


def test_the_demo_shows_a_backtest_that_flattered(run):
    page = Path(run("demo").stdout.split()[-1]).read_text(encoding="utf-8")
    assert "Simulated" in page
    with Ledger.open("demo/demo.db") as book:
        assert book.verify()
        found = {(each.model, each.track): each for each in book.report(market="1x2").figures.series}
    assert [each.counts["scored"] for each in found.values()] == [380, 760, 380, 760]
    assert found["bold", "backtest"].rps < found["steady", "backtest"].rps
    assert found["bold", "prospective"].rps > found["steady", "prospective"].rps
    assert "another folder" in run("demo", status=1).stderr
