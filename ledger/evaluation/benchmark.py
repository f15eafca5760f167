"""The market's prices for each fixture: whose they are, and what they imply."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa

from ledger import odds
from ledger.columns import Flags, Floats, Ints, starts
from ledger.errors import LedgerError
from ledger.evaluation.choices import Choices
from ledger.evaluation.inquiry import Inquiry, number
from ledger.evaluation.samples import key
from ledger.markets import Market
from ledger.store import schema

PREFERRED = ("pinnacle", "betfair", "average")

_THOUSANDTHS = 1000

_q, _p, _l = schema.prices.c, schema.placements.c, schema.listings.c
_IN_FORCE = _q.entry.not_in(sa.select(schema.retractions.c.target))


class Quotes(NamedTuple):
    """Usable price sets, in order of fixture. `supplier` indexes `Benchmark.suppliers`."""

    fixture: Ints
    supplier: Ints
    bookmaker: Ints
    quoted_at: Ints
    odds: Floats

    def take(self, rows: Flags | Ints) -> "Quotes":
        return Quotes._make(column[rows] for column in self)


@dataclass(frozen=True)
class Benchmark:
    """For one market: each fixture's closing set and its margin-free `p`, and one bookmaker's earlier quotes.

    `suppliers` are the bookmakers, each with a source that gave its prices.
    """

    suppliers: list[tuple[str, str]]
    closing: Quotes
    p: Floats
    earlier: Quotes

    def credits(self, supplier: Ints) -> tuple[dict[str, int], tuple[str, ...]]:
        """How many of those rows each bookmaker priced, and the sources."""
        bookmakers: dict[str, int] = {}
        used = [(*self.suppliers[n], count) for n, count in enumerate(np.bincount(supplier).tolist()) if count]
        for bookmaker, _, count in used:
            bookmakers[bookmaker] = bookmakers.get(bookmaker, 0) + count
        return bookmakers, tuple(sorted({source for _, source, _ in used}))


class Benchmarks:
    """Loads each market's benchmark when it is first asked for."""

    def __init__(self, inquiry: Inquiry, choices: Choices) -> None:
        self._inquiry, self._choices = inquiry, choices
        self._loaded: dict[str, Benchmark | None] = {}
        statement = sa.select(_q.market, _q.bookmaker, _l.source).join(schema.listings, _l.id == _q.listing)
        self._suppliers = inquiry.rows("Whose prices there are", statement.where(_IN_FORCE).distinct())
        self._fixed = choices.benchmark and choices.benchmark.lower()
        known = sorted({*PREFERRED, *(bookmaker for _, bookmaker, _ in self._suppliers)})
        if self._fixed and self._fixed not in known:
            raise LedgerError(f"The ledger has no prices from {choices.benchmark!r}. Use one of {', '.join(known)}.")

    def of(self, market: Market) -> Benchmark | None:
        if market.name not in self._loaded:
            wanted = [row[1:] for row in self._suppliers if row[0] == market.name and self._fixed in (None, row[1])]
            suppliers = sorted(wanted, key=lambda each: ((*PREFERRED, each[0]).index(each[0]), each))
            self._loaded[market.name] = self._load(market, suppliers) if suppliers else None
        return self._loaded[market.name]

    def _load(self, market: Market, suppliers: list[tuple[str, str]]) -> Benchmark | None:
        quotes, is_closing = _quotes(self._inquiry, market, suppliers)
        closing = quotes.take(is_closing)
        preferred = np.array([bookmaker in PREFERRED for bookmaker, _ in suppliers])[closing.supplier]
        closing = closing.take(preferred) if preferred.any() else closing
        closing = closing.take(np.lexsort((closing.supplier, -closing.quoted_at, closing.bookmaker, closing.fixture)))
        closing = closing.take(starts(closing.fixture))
        if not len(closing.fixture):
            return None
        p = odds.METHODS[self._choices.devig](closing.odds)
        return Benchmark(suppliers, closing, p, _earlier(quotes.take(~is_closing), closing))


def _quotes(inquiry: Inquiry, market: Market, suppliers: list[tuple[str, str]]) -> tuple[Quotes, Flags]:
    """Each supplier's latest usable word on each price, with the fixture's sides; and which are closing prices."""
    supplier = sa.case(*(((_q.bookmaker == b) & (_l.source == s), number(n)) for n, (b, s) in enumerate(suppliers)))
    columns = [_q.odds1, _q.odds2, _q.odds3][: len(market.outcomes)]
    statement = (
        sa.select(key(market, _p.fixture), _p.turned, supplier.label("supplier"))
        .add_columns(_q.closing, _q.quoted_at, _q.entry, *columns)
        .select_from(schema.prices)
        .join(schema.listings, _l.id == _q.listing)
        .join(schema.placements, _p.listing == _q.listing)
        .where(_q.market == market.name, _q.bookmaker.in_(sorted({each[0] for each in suppliers})), _IN_FORCE)
    )
    found = inquiry.numbers(f"Prices on {market.name}", inquiry.selection.narrow(statement, _p.fixture))
    prices = np.column_stack([found[column.name] for column in columns]) / _THOUSANDTHS
    turned = (found["turned"] == 1) & market.sided
    prices[turned] = prices[turned, ::-1]
    which = [found[name] for name in ("quoted_at", "closing", "supplier", "fixture")]
    order = np.lexsort((*prices.T, -found["entry"], *which))
    order = order[starts(*(column[order] for column in which))]
    order = order[odds.usable(prices[order])]
    names = [bookmaker for bookmaker, _ in suppliers]
    bookmaker = np.array([names.index(name) for name in names])[found["supplier"]]
    quotes = Quotes(found["fixture"], found["supplier"], bookmaker, found["quoted_at"], prices)
    return quotes.take(order), found["closing"][order] == 1


def _earlier(quotes: Quotes, closing: Quotes) -> Quotes:
    """By time, the quotes of each fixture's benchmark bookmaker, or else of the first other that has any."""
    quotes = quotes.take(np.isin(quotes.fixture, closing.fixture))
    other = quotes.bookmaker != closing.bookmaker[np.searchsorted(closing.fixture, quotes.fixture)]
    quotes = quotes.take(np.lexsort((quotes.supplier, quotes.quoted_at, quotes.bookmaker, other, quotes.fixture)))
    first = starts(quotes.fixture)
    return quotes.take(quotes.bookmaker == quotes.bookmaker[first][np.cumsum(first) - 1])
