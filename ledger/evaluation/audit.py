"""What a sceptic asks of a record: what was witnessed, what went unscored, and what was decided afterwards."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cache, cached_property

import numpy as np
import sqlalchemy as sa

from ledger import stats, times
from ledger.columns import Ints
from ledger.evaluation import calls
from ledger.evaluation.figures import Audit, Call, Coverage, Decided, Scores, SeriesAudit
from ledger.evaluation.inquiry import Inquiry, number, scored, total
from ledger.evaluation.selection import Series
from ledger.evaluation.tallies import Sums, Tally
from ledger.markets import ONE
from ledger.records import State, Track
from ledger.settlement import hindsight
from ledger.settlement.verdicts import Finding
from ledger.settlement.versions import versions
from ledger.stats.scores import SCORES
from ledger.store import schema, shared

UNSCORED = (State.RETRACTED, State.LATE, State.VOID, State.DISPUTED, State.OVERDUE)

_LATE_SHOWN = 20
_KINDS = ("alias", "link", "ruling", "correction", "retraction")

_v, _s, _x = schema.forecast_states.c, schema.standings.c, schema.fixtures.c
_p, _f = schema.placements.c, schema.forecasts.c
_WITHHELD = sa.select(total(schema.parts.c.size)).where(schema.parts.c.salt == "", schema.parts.c.name == "forecasts")


class Auditor:
    def __init__(self, inquiry: Inquiry) -> None:
        self.inquiry = inquiry
        self.versions = versions(inquiry.context.session)
        self._decisions = hindsight.decisions(inquiry.context)
        self._stamps = [stamp for stamp in inquiry.stamps() if stamp.trusted]
        self._played = cache(self._played_between)

    def of_ledger(self) -> Audit:
        late = Counter(each.kind for each in self._decisions if each.after_kickoff)
        return Audit(
            stamps=len(self._stamps),
            authorities=tuple(sorted({stamp.authority for stamp in self._stamps})),
            after_kickoff={kind: late[kind] for kind in _KINDS},
            decisions=tuple(
                Decided(each.entry, each.kind, times.iso(each.recorded_at), each.text, each.reason, each.after_kickoff)
                for each in self._decisions
            ),
            versions=tuple(self.versions.values()),
            withheld=self.inquiry.context.session.value(_WITHHELD),
        )

    def of_series(self, series: Series, tally: Tally) -> SeriesAudit:
        live, sums = series.track is not Track.BACKTEST, tally.sums
        unscored = self._unscored(series) if live and any(tally.states[state] for state in UNSCORED) else Sums()
        noted = self._noted(series) if self.inquiry.context.retracted else Sums()
        without = self._without_hindsight.get(series.id, Sums()) if live else Sums()

        def adjusted(by: Sums, sign: int = 1) -> Scores | None:
            together = Sums._make(a + sign * b for a, b in zip(sums, by, strict=True))
            return together.scores(series.market) if any(by) else None

        return SeriesAudit(
            unscored=unscored.n,
            worst_case=adjusted(unscored),
            late=self._late(series) if tally.states[State.LATE] else (),
            noted=noted.n,
            without_noted=adjusted(noted, -1),
            without_hindsight=adjusted(without),
            coverage=self._coverage(tally),
        )

    def witnessed(self, series: Series) -> int:
        """The forecasts that count, and that a trusted stamp shows to have existed before their deadline."""
        if not self._stamps or series.track is Track.BACKTEST:
            return 0
        statement = (
            sa.select(_v.entry, _p.witness_by, sa.func.count().label("n"))
            .join_from(schema.forecast_states, schema.placements, schema.placed(_v))
            .where(_v.series == series.id, _v.state > number(State.SUPERSEDED))
            .group_by(_v.entry, _p.witness_by)
        )
        due = self.inquiry.numbers(
            f"{series}: when stamps were due", self.inquiry.selection.narrow(statement, _v.fixture)
        )
        covers, time = np.array([*sorted((s.checkpoint.entries, s.time) for s in self._stamps), (2**62, 2**62)]).T
        earliest = np.minimum.accumulate(time[::-1])[::-1]
        return int(due["n"][earliest[np.searchsorted(covers, due["entry"])] < due["witness_by"]].sum())

    def _late(self, series: Series) -> tuple[Call, ...]:
        """The worst of the late forecasts that have a result. Saying "not scored" lets the partial index serve."""
        late = (_s.state != number(State.SCORED)) & (_s.state == number(State.LATE))
        which = (_s.series == series.id) & late & _s.outcome.is_not(None)
        return calls.calls(self.inquiry, series, "late", which, _s.chance, _LATE_SHOWN)

    def _unscored(self, series: Series) -> Sums:
        """The most that they could have scored. A push is no one's doing, and is left out."""
        state = self.inquiry.state(_v.state, _v.deadline)
        pushed = (_v.state == number(State.VOID)) & (_x.verdict == Finding.VERIFIED.value)
        statement = (
            sa.select(*(_f.p1, _f.p2, _f.p3)[: len(series.market.outcomes)] or [_f.grid])
            .select_from(schema.forecast_states)
            .join(schema.forecasts, schema.same_forecast(_f, _v))
            .join(schema.fixtures, _x.id == _v.fixture)
            .where(_v.series == series.id, _v.state != number(State.SCORED), ~pushed)
            .where(state.in_(list(map(number, UNSCORED))), *self.inquiry.selection.conditions())
        )
        found = self.inquiry.numbers(f"{series}: forecasts that went unscored", statement)
        if series.market.ordered:
            return _at_worst(np.column_stack(list(found.values())), SCORES)
        stacks = shared.stacks(self.inquiry.context.session, found["grid"])
        parts = [_at_worst(stack.reshape(len(stack), -1), ("brier", "log_loss")) for _, stack in stacks]
        return Sums(*map(sum, zip(*parts, strict=True)))

    def _noted(self, series: Series) -> Sums:
        """Retracted too late to take effect."""
        statement = sa.select(sa.func.count(), *(total(_s[name]) for name in SCORES))
        statement = statement.where(scored(series), _s.entry.in_(sa.select(schema.retractions.c.target)))
        ((n, *scores),) = self.inquiry.rows(
            f"{series}: retracted too late", self.inquiry.selection.narrow(statement, _s.fixture)
        )
        return _sums(n, scores)

    @cached_property
    def _without_hindsight(self) -> Mapping[int, Sums]:
        """By series, what undoing the decisions taken after kickoff would add to its sums."""
        changes: dict[int, Ints] = defaultdict(lambda: np.zeros(1 + len(SCORES), np.int64))
        late = [each for each in self._decisions if each.after_kickoff]
        for sign, fixtures, judged in hindsight.standings(self.inquiry.context, late) if late else ():
            selected = [id_ for id_, fixture in fixtures.items() if self.inquiry.selection.admits(fixture)]
            counts = (judged["state"] == State.SCORED) & np.isin(judged["fixture"], selected)
            for series in np.unique(judged["series"][counts]).tolist():
                rows = counts & (judged["series"] == series)
                changes[series] += sign * np.array([rows.sum(), *(judged[name][rows].clip(0).sum() for name in SCORES)])
        return {series: _sums(n, scores) for series, (n, *scores) in changes.items()}

    def _coverage(self, tally: Tally) -> tuple[Coverage, ...]:
        played = self._played(min(tally.kickoffs), max(tally.kickoffs)) if tally.sums.n else {}
        return tuple(Coverage(name, sums.n, played[name]) for name, sums in tally.slices["competition"].items())

    def _played_between(self, first: int, last: int) -> dict[str, int]:
        statement = (
            sa.select(_x.competition, sa.func.count())
            .where(
                _x.verdict == Finding.VERIFIED.value,
                _x.kickoff.between(first, last),
                *self.inquiry.selection.conditions(),
            )
            .group_by(_x.competition)
        )
        return dict(self.inquiry.rows("Matches played in each competition", statement))


def _sums(n: int, scores: Iterable[int]) -> Sums:
    return Sums(int(n), **dict(zip(SCORES, map(int, scores), strict=True)))


def _at_worst(p: Ints, names: Iterable[str]) -> Sums:
    worst = {name: int(np.rint(stats.by_outcome(name, p / ONE).max(axis=1) * ONE).sum()) for name in names}
    return Sums(len(p), **worst)
