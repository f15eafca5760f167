"""Bookmakers' prices, as a part of their own, which a published site can leave out."""

from collections.abc import Mapping, Sequence

import sqlalchemy as sa

from ledger.records import Listing, Price
from ledger.settlement.context import Context
from ledger.store import schema, tabular
from ledger.store.expressions import among
from ledger.store.writer import Payload

UNDATED = 0
"""The `quoted_at` of a price whose time is not known."""

_KEY = ("listing", "market", "bookmaker", "closing", "quoted_at")
_ODDS = ("odds1", "odds2", "odds3")

_p = schema.prices.c
_EARLIER = (
    sa.select(_p.entry, *(_p[name] for name in _KEY + _ODDS)).where(among(_p.listing, "listings")).order_by(_p.entry)
)


def _key(price: Price, listing: int) -> tuple[int, str, str, int, int]:
    return listing, price.market, price.bookmaker, int(price.closing), price.quoted_at or UNDATED


def _odds(price: Price) -> tuple[int | None, ...]:
    return (*price.odds, None)[: len(_ODDS)]


def news(context: Context, prices: Sequence[Price], known: Mapping[Listing, int]) -> list[Price]:
    """The prices that differ from the source's latest."""
    if not prices or not known:
        return list(prices)
    rows = context.session.rows(_EARLIER, listings=known.values())
    latest = {row[1 : -len(_ODDS)]: row[-len(_ODDS) :] for row in rows if row[0] not in context.retracted}
    return [price for price in prices if latest.get(_key(price, known.get(price.listing, 0))) != _odds(price)]


def payload(prices: Sequence[Price], id_of: Mapping[Listing, int]) -> Payload:
    rows = sorted((*_key(price, id_of[price.listing]), *_odds(price)) for price in prices)
    return Payload(schema.prices, tabular.from_rows(_KEY + _ODDS, rows))
