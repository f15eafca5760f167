from dataclasses import replace

import pytest

from ledger import Ledger, demo
from ledger.report.outline import outline


@pytest.fixture(scope="session")
def figures(tmp_path_factory):
    """The demo's: two models and two markets, each with prices and both tracks."""
    path = tmp_path_factory.mktemp("report") / "demo.db"
    with Ledger.create(path, tz="UTC", simulated=True, now=f"{demo.LIVE_YEAR}-08-01T09:00:00Z") as book:
        demo.fill(book)
        return book.report(by="season").figures


@pytest.fixture(scope="session")
def subject(figures):
    return next(each for each in outline(figures).subjects if (each.lead.model, each.lead.market) == ("steady", "1x2"))


@pytest.fixture(scope="session")
def small(figures):
    """One model and one market of two outcomes, which is quick to draw."""

    def kept(items):
        return tuple(each for each in items if (each.model, each.market) == ("steady", "ou2.5"))

    return replace(figures, series=kept(figures.series), gaps=kept(figures.gaps))


@pytest.fixture(scope="session")
def crowded(figures):
    """Twenty versions with long names."""

    def copied(items):
        return tuple(replace(each, version=f"{n}-{'x' * 60}") for n in range(10) for each in items)

    return replace(figures, series=copied(figures.series), gaps=copied(figures.gaps))
