"""The checks behind `status`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from ledger import times
from ledger.evaluation.drift import drift
from ledger.evaluation.inquiry import OVERDUE_AFTER, Inquiry, number
from ledger.evaluation.samples import sample
from ledger.ingest import sources, stamping
from ledger.records import Listing, State, Track
from ledger.routine.status import Item, Kind
from ledger.settlement.coming import Coming, coming
from ledger.settlement.context import Context
from ledger.settlement.suggestions import Unsettled, alias_commands, command, suggest
from ledger.settlement.verdicts import Finding
from ledger.store import schema, settings, shared
from ledger.store.database import Session
from ledger.text import counted
from ledger.times import DAY

_AHEAD, _BEHIND = 14 * DAY, 60 * DAY
_NAMED = 3

_v, _x, _l, _e = schema.forecast_states.c, schema.fixtures.c, schema.listings.c, schema.entries.c
_LISTING = shared.fields(schema.listings)[1:]
_OPEN = (
    sa.select(_v.fixture, _v.state, sa.func.min(_v.deadline).label("deadline"))
    .add_columns(sa.func.count().filter(schema.series.c.track == Track.PROSPECTIVE.value).label("live"))
    .join_from(schema.forecast_states, schema.series, schema.series.c.id == _v.series)
    .where(_v.state.in_([number(State.DISPUTED), number(State.PENDING)]))
    .group_by(_v.fixture, _v.state)
    .subquery()
)
_UNSCORED = (
    sa.select(*_OPEN.c, _x.verdict, _x.home_goals, _x.away_goals, _l.source, *_LISTING)
    .join_from(_OPEN, schema.fixtures, _x.id == _OPEN.c.fixture)
    .join(schema.listings, _l.id == _x.id)
)
_RECENT = (
    sa.select(_l.source, *_LISTING)
    .join(schema.fixtures, _x.id == _l.id)
    .where(_l.source != "", _l.day.between(sa.bindparam("first"), sa.bindparam("last")))
)
_WITH_RESULTS = sa.select(_x.competition).where(_x.verdict != Finding.OPEN.value).distinct()
_COVERED = sa.select(sa.func.coalesce(sa.func.max(schema.stamps.c.covers), 0)).scalar_subquery()
_UNSTAMPED = sa.select(sa.func.count(), sa.func.min(_e.number)).where(_e.kind == "log", _e.number > _COVERED)


class _Unscored(NamedTuple):
    """A match with forecasts in one state. `live` counts the prospective ones."""

    fixture: int
    state: int
    deadline: int
    live: int
    verdict: str
    home_goals: int | None
    away_goals: int | None
    source: str
    listing: Listing


def items(inquiry: Inquiry, within: int) -> Iterator[Item]:
    """`within` is how many seconds ahead a match counts as about to start."""
    context, now = inquiry.context, inquiry.now
    unscored = [_Unscored._make([*row[:8], Listing._make(row[8:])]) for row in context.session.rows(_UNSCORED)]
    unscored.sort(key=lambda each: (-each.deadline, each.listing))
    ahead = coming(context, now, now + max(within, _AHEAD))
    waiting = [each for each in unscored if each.state == State.PENDING]
    undecided = [each for each in waiting if each.verdict == Finding.OPEN and not (each.source and each.deadline > now)]
    likely = suggest(context, [each.listing for each in undecided], [each.listing for each in ahead])
    overdue = [each for each in waiting if each.deadline <= now - OVERDUE_AFTER]
    yield from (_disputed(each) for each in unscored if each.state == State.DISPUTED)
    yield from _overdue(context, overdue, likely)
    yield from _unforecast([each for each in ahead if each.listing.kickoff <= now + within], waiting)
    for each in undecided:
        if each.deadline > now - OVERDUE_AFTER and likely[each.listing].likely:
            yield _linkable("unlinked", each.listing, likely[each.listing])
    yield from _duplicates(context, now)
    yield from _unstamped(context.session)
    yield from _drifts(inquiry)
    for source, message in sorted(settings.read(context.session, sources.FAILURES).items()):
        yield Item.about("sync", (source, message), f"{source}: {message}", command("sync", source))


def _about(listing: Listing, verb: str, *more: object) -> str:
    where = ("--competition", listing.competition) if listing.competition else ()
    return command(verb, listing.home, listing.away, times.to_date(listing.day), *where, *more)


def _ruling(match: _Unscored) -> str:
    if match.verdict == Finding.VERIFIED:
        score = f"{match.home_goals}-{match.away_goals}"
        return _about(match.listing, "rule", "--score", score, "--reason", "WHY") + "  # with --half-time or --winner"
    return _about(match.listing, "rule", "--score", "H-A", "--reason", "WHY") + "  # or --void"


def _disputed(match: _Unscored) -> Item:
    text = f"{match.listing}: its sources disagree, or its only result looks awarded."
    return Item.about("disputed", match.listing, text, _about(match.listing, "explain"), _ruling(match))


def _linkable(kind: Kind, listing: Listing, found: Unsettled) -> Item:
    text = f"{listing}: is it {found.likely}?"
    return Item.about(kind, listing, text, *found.commands)


def _overdue(context: Context, matches: Sequence[_Unscored], likely: dict[Listing, Unsettled]) -> Iterator[Item]:
    """A competition that no source reports is one item, so that acknowledging it also covers its later matches."""
    key, unsourced = context.names.competitions.key, defaultdict(list)
    reported = {key(name) for (name,) in context.session.rows(_WITH_RESULTS)} if matches else set()
    results = command("results", "FILE", "--source", "NAME")
    for match in matches:
        listing = match.listing
        if listing in likely and likely[listing].likely:
            yield _linkable("overdue", listing, likely[listing])
        elif listing.competition and not match.source and key(listing.competition) not in reported:
            unsourced[key(listing.competition)].append(listing)
        else:
            lacks = {
                Finding.OPEN.value: "has no result",
                Finding.UNVERIFIED.value: "has a result from too few sources",
            }.get(match.verdict, "has no half-time score or no winner, which a forecast needs")
            yield Item.about("overdue", listing, f"{listing} {lacks}.", results, _ruling(match))
    for competition, listings in unsourced.items():
        text = f"No source reports {listings[0].competition}. Forecasts wait on {_some(listings)}."
        yield Item.about("overdue", competition, text, results)


def _some(listings: Sequence[Listing]) -> str:
    named = "; ".join(f"{each.home} v {each.away}, {each.when}" for each in listings[:_NAMED])
    more = f"; and {len(listings) - _NAMED:,} more" if len(listings) > _NAMED else ""
    return f"{counted(len(listings), 'match', 'matches')}: {named}{more}"


def _unforecast(soon: Sequence[Coming], waiting: Sequence[_Unscored]) -> Iterator[Item]:
    forecast, missed = {each.fixture for each in waiting if each.live}, defaultdict(list)
    for listing, fixture in soon:
        if fixture not in forecast:
            missed[listing.competition].append(listing)
    for competition, listings in missed.items():
        mend = command("log", "FILE", "--model", "NAME", "--inputs", "PATH")
        yield Item.about("unforecast", competition, f"{competition or 'A schedule'} has {_some(listings)}.", mend)


def _duplicates(context: Context, now: int) -> Iterator[Item]:
    """Two sources' recent matches on one day that have one side in common."""
    names = context.names
    seen: dict[tuple[int, int, str], tuple[str, Listing]] = {}
    recent = context.session.rows(_RECENT, first=(now - _BEHIND) // DAY, last=(now + _AHEAD) // DAY)
    for source, *fields in sorted(recent):
        listing = Listing._make(fields)
        for side, team in enumerate(listing[1:3]):
            other, known = seen.setdefault((listing.day, side, names.teams.key(team)), (source, listing))
            apart = names.apart(*map(names.competitions.key, (listing.competition, known.competition)))
            if other != source and not apart and (commands := alias_commands(listing, known, names)):
                yield Item.about("unlinked", commands, f"{source} has {listing}, and {other} has {known}.", *commands)


def _unstamped(session: Session) -> Iterator[Item]:
    ((count, first),) = session.rows(_UNSTAMPED)
    if count:
        mend = command("stamp") if stamping.chosen(session) else command("stamp", "--tsa", "digicert", "--remember")
        text = f"No timestamp covers {counted(count, 'entry', 'entries')} of forecasts, from entry {first}."
        yield Item.about("unstamped", first, text, mend)


def _drifts(inquiry: Inquiry) -> Iterator[Item]:
    for series in inquiry.selection.series:
        if series.track is Track.BACKTEST or not series.market.ordered:
            continue
        if (found := drift(series.market, sample(inquiry, series))).alarm:
            method = "temperature" if found.fault in ("overconfident", "underconfident") else "platt"
            mend = command("recalibrate", series.model, "--market", series.market.name, "--method", method)
            yield Item.about("drift", series, f"{series}, since {found.day}: {found.fault}.", mend)
