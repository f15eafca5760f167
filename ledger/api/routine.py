"""The methods of `Ledger` for looking after it from week to week."""

import math
from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING

from ledger import times
from ledger.api.base import Opened
from ledger.errors import LedgerError
from ledger.evaluation.selection import Filters
from ledger.ingest import sources
from ledger.settlement.coming import coming, spellings

if TYPE_CHECKING:
    import pandas as pd

    from ledger.routine.status import Status
    from ledger.routine.story import Story

_MOST_HOURS = 10_000


class Tending(Opened):
    def status(self, *, hours: float = 48) -> "Status":
        """What needs attention, with the commands that mend it. A match within `hours` is about to start."""
        from ledger.routine import checks, status

        with self._inquiry({}) as inquiry:
            items = checks.items(inquiry, _seconds("hours", hours * times.HOUR))
            return status.Status.of(inquiry.context.session, items, self.simulated)

    def acknowledge(self, *ids: str, undo: bool = False) -> None:
        """Lets items of `status` stand, or `all` that there are now. No report changes."""
        from ledger.routine import status

        found = self.status()
        if not {"all", *(item.id for item in found.items)}.issuperset(ids):
            found = self.status(hours=_MOST_HOURS)  # The id may come from a status that looked further ahead.
        with self._book.database.session(write=True) as session:
            status.acknowledge(session, found, ids, undo=undo)
            session.commit()

    def upcoming(
        self, *, days: float = 7, competition: str | Sequence[str] | None = None, names: str | None = None
    ) -> "pd.DataFrame":
        """The sources' fixtures in the next days, with the columns that `log` and `walk_forward` use.

        Teams are spelt as in your forecasts, or as by the source `names`. Where a source has given no time
        yet, `kickoff` is a date.
        """
        import pandas as pd

        with self._inquiry(Filters(competition=competition)) as inquiry:
            context, chosen = inquiry.context, inquiry.selection.competitions
            team = spellings(context, inquiry.now, sources.authorised(context.session, names) if names else "")
            found = coming(context, inquiry.now, inquiry.now + _seconds("days", days * times.DAY))
            rows = [
                (
                    times.to_datetime(each.kickoff) if each.timed else times.to_date(each.day),
                    context.names.competitions.title(each.competition),
                    each.season,
                    team(each.home),
                    team(each.away),
                    bool(each.neutral),
                )
                for each, _ in found
            ]
        frame = pd.DataFrame(rows, columns=["kickoff", "competition", "season", "home", "away", "neutral"])
        return frame if chosen is None else frame[frame["competition"].isin(chosen)].reset_index(drop=True)

    def explain(
        self,
        home: str,
        away: str,
        day: date | str,
        *,
        competition: str | None = None,
        model: str | Sequence[str] | None = None,
    ) -> "Story":
        """One match's whole story, with the arithmetic of its scores."""
        from ledger.routine.story import story

        with self._inquiry(Filters(model=model)) as inquiry:
            return story(inquiry, home, away, times.to_day(day), competition or "", self.simulated)


def _seconds(option: str, span: float) -> int:
    if not math.isfinite(span):
        raise LedgerError(f"--{option} takes a number, such as 3.")
    return int(span)
