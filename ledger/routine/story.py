"""One match's whole story: what each source and ruling said, how names were tied, and every forecast of it."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import sqlalchemy as sa

from ledger import times
from ledger.evaluation import forecasts
from ledger.evaluation.forecasts import Forecast
from ledger.evaluation.inquiry import Inquiry
from ledger.identity.meetings import Row
from ledger.identity.names import Tie
from ledger.markets import ONE, market
from ledger.routine import arithmetic
from ledger.settlement import lookup
from ledger.settlement.context import Context
from ledger.settlement.verdicts import Finding, Verdict
from ledger.store import schema
from ledger.store.expressions import among
from ledger.text import fold

_FINDINGS = {
    Finding.OPEN: "No result yet",
    Finding.UNVERIFIED: "Too few sources have given a result",
    Finding.VERIFIED: "Verified",
    Finding.VOID: "Void",
    Finding.DISPUTED: "Disputed",
}
_DETAILS = {
    "{}-{}": "{}_goals",
    "{}-{} at half time": "ht_{}_goals",
    "{}-{} after extra time": "et_{}_goals",
    "{}-{} on penalties": "{}_penalties",
}

_r, _q, _e, _s, _v = (
    t.c for t in (schema.results, schema.prices, schema.entries, schema.standings, schema.forecast_states)
)
_SAID = (
    sa.select(schema.results, _e.recorded_at)
    .join_from(schema.results, schema.entries, _e.number == _r.entry)
    .where(among(_r.listing, "ids"))
)
_PRICED = (
    sa.select(schema.prices, _e.recorded_at)
    .join_from(schema.prices, schema.entries, _e.number == _q.entry)
    .where(among(_q.listing, "ids"), _q.closing == 1)
)


@dataclass(frozen=True, order=True)
class Event:
    """Something that an entry says of the match. `kind` is result, ruling, link, alias or price."""

    entry: int
    recorded_at: str
    kind: str
    text: str
    retracted: bool


@dataclass(frozen=True)
class Told:
    """A forecast. Once the match has an outcome for it, `scores` has each score, and `working` the sum behind it."""

    forecast: Forecast
    scores: dict[str, float]
    working: dict[str, str]

    def lines(self, match: tuple[str, str]) -> Iterator[str]:
        each = self.forecast
        made = f", made {each.made_at:%Y-%m-%d %H:%M}" if each.track == "claimed" else ""
        listed = f", listed as {each.home} v {each.away}" if (each.home, each.away) != match else ""
        when = f"{each.recorded_at:%Y-%m-%d %H:%M}{made}"
        yield f"    Entry {each.entry}, {when}{listed}: {each.in_brief()}: {each.state}"
        if each.state == "late":
            yield f"      Its deadline was {each.deadline:%Y-%m-%d %H:%M}."
        if each.state == "scored":
            yield from (f"      {self.working[name]} = {score:.4f}" for name, score in self.scores.items())


@dataclass(frozen=True)
class Story:
    """What `explain` gives. `score` is the verified one, with the sides as `home` and `away` have them."""

    competition: str
    home: str
    away: str
    kickoff: str
    finding: str
    score: str | None
    events: tuple[Event, ...]
    forecasts: tuple[Told, ...]
    simulated: bool

    def to_dict(self) -> dict[str, Any]:
        told = [each.forecast.to_dict() | {"scores": each.scores, "working": each.working} for each in self.forecasts]
        return vars(self) | {"events": list(map(asdict, self.events)), "forecasts": told}

    def __str__(self) -> str:
        where = f" ({self.competition})" if self.competition else ""
        lines = [
            f"{self.home} v {self.away}, {self.kickoff}{where}{' (simulated)' * self.simulated}",
            f"{_FINDINGS[Finding(self.finding)]}{f': {self.score}' if self.score else ''}. Times are in UTC.",
            "The record:" if self.events else "No source has this match.",
        ]
        for event in self.events:
            when = event.recorded_at[:16].replace("T", " ")
            lines.append(f"  Entry {event.entry}, {when}: {event.text}{' (retracted)' * event.retracted}")
        lines.append("Forecasts:" if self.forecasts else "There is no forecast of it.")
        by_series: dict[str, list[str]] = {}
        for told in self.forecasts:
            each = told.forecast
            name = f"  {each.model}@{each.version} {each.market} {each.track}{' (private)' * each.private}"
            by_series.setdefault(name, [name]).extend(told.lines((self.home, self.away)))
        return "\n".join(lines + [line for _, group in sorted(by_series.items()) for line in group])


def story(inquiry: Inquiry, home: str, away: str, day: int, competition: str, simulated: bool) -> Story:
    pairing, meeting, *_ = lookup.find(inquiry.context, home, away, day, competition)
    placed = {each.listing for each in pairing.placements if each.fixture == meeting.lead.id}
    rows = {row.id: row for row in pairing.rows if row.id in placed}
    lead, verdict, context = meeting.lead.listing, pairing.verdicts[meeting], inquiry.context
    events = [
        Event(entry, times.iso(time), kind, text, entry in context.retracted)
        for entry, time, kind, text in (*_reports(context, rows, meeting.lead), *_decisions(context, rows))
    ]
    return Story(
        *lead[:3],
        lead.when if verdict.kickoff is None else times.iso(verdict.kickoff),
        verdict.finding.value,
        _score(verdict),
        tuple(sorted(events)),
        tuple(sorted(_told(inquiry, meeting.lead.id), key=lambda told: (told.forecast.made_at, told.forecast.entry))),
        simulated,
    )


def _score(verdict: Verdict) -> str | None:
    return None if verdict.score is None else "{}-{}".format(*verdict.score)


def _reports(context: Context, rows: dict[int, Row], lead: Row) -> Iterator[tuple[int, int, str, str]]:
    for said in context.session.run(_SAID, ids=rows).mappings():
        row = rows[said["listing"]]
        scores = {form: [said[name.format(side)] for side in ("home", "away")] for form, name in _DETAILS.items()}
        details = [form.format(*score) for form, score in scores.items() if score[0] is not None]
        winner = [f"won by the {said['winner']} side"] if said["winner"] else []
        listed = "" if row.listing[:5] == lead.listing[:5] else f", as {row.listing}"
        words = ", ".join([said["status"].replace("_", " "), *details, *winner])
        yield said["entry"], said["recorded_at"], "result", f"{row.source} says {words}{listed}"
    for said in context.session.run(_PRICED, ids=rows).mappings():
        odds = " ".join(f"{said[name] / 1000:g}" for name in ("odds1", "odds2", "odds3") if said[name])
        text = f"{rows[said['listing']].source} has {said['bookmaker']}'s closing {said['market']} at {odds}"
        yield said["entry"], said["recorded_at"], "price", text


def _decisions(context: Context, rows: dict[int, Row]) -> Iterator[tuple[int, int, str, str]]:
    for entry, (listing, ruling) in context.every_ruling.items():
        if listing in rows:
            yield entry, ruling.recorded_at, "ruling", f"ruled {ruling}: {ruling.reason}"
    for listing, link in context.links.items():
        if listing in rows:
            yield link.entry, link.recorded_at, "link", f"{rows[listing].listing} is linked to this match"
    teams = {fold(name) for row in rows.values() for name in row.listing[1:3]}
    competitions = {fold(row.listing.competition) for row in rows.values()}
    for alias in context.names.aliases:
        if fold(alias.name) in (teams if alias.kind == Tie.TEAM else competitions):
            yield alias.entry, alias.recorded_at, "alias", f"{alias} ({'inferred' if alias.inferred else 'by hand'})"


def _told(inquiry: Inquiry, fixture: int) -> Iterator[Told]:
    series = {each.id: each for each in inquiry.selection.series}
    statement = (
        forecasts.statement(inquiry)
        .add_columns(schema.placements.c.turned.label("is_turned"), _s.outcome, _s.brier, _s.log_loss, _s.rps)
        .outerjoin(schema.standings, (_s.fixture == _v.fixture) & schema.same_forecast(_s, _v))
        .where(_v.fixture == fixture)
    )
    for *row, turned, outcome, brier, log_loss, rps in inquiry.context.session.rows(statement):
        each = forecasts.of_row(series[row[0]], row)
        stored = {"brier": brier, "log_loss": log_loss, "rps": rps}
        scores = {name: n / ONE for name, n in stored.items() if n is not None}
        p = list(each.probabilities.values())
        yield Told(each, scores, arithmetic.working(p, _happened(each, outcome, turned)) if scores else {})


def _happened(each: Forecast, outcome: int, turned: int) -> int:
    """The outcome's place among the probabilities as they were listed."""
    if (grid := each.grid) is None:
        return len(each.probabilities) - 1 - outcome if turned and market(each.market).sided else outcome
    home, away = map(int, str(each.result).split("-"))
    return min(home, len(grid) - 1) * len(grid[0]) + min(away, len(grid[0]) - 1)
