"""The methods of `Ledger` that show what it holds."""

from collections.abc import Generator
from typing import TYPE_CHECKING, Unpack

from ledger.api.base import Opened
from ledger.evaluation import forecasts as listing
from ledger.evaluation.selection import Filters
from ledger.records import Model
from ledger.settlement.versions import Version, versions

if TYPE_CHECKING:
    import pandas as pd

    from ledger.evaluation.choices import ReportOptions
    from ledger.evaluation.figures import Metric, Versus
    from ledger.report import Report


class Reporting(Opened):
    def forecasts(
        self, *, state: str | None = None, at: int | None = None, **filters: Unpack[Filters]
    ) -> Generator[listing.Forecast, None, None]:
        """Every forecast with its state, in order of kickoff: the `list` command. Finish before you write."""
        with self._inquiry(filters, at) as inquiry:
            yield from listing.listed(inquiry, state)

    def scores(self, **filters: Unpack[Filters]) -> "pd.DataFrame":
        """One row for each scored forecast."""
        with self._inquiry(filters) as inquiry:
            return listing.scores(inquiry)

    def report(
        self, *, at: int | None = None, period: str | None = None, **options: "Unpack[ReportOptions]"
    ) -> "Report":
        """How good and how well calibrated each series is. `at` gives it as it stood after that entry.

        `period` (month, last-month, season, YYYY-MM) adds that period's figures. Such a report goes by the
        latest entry's clock, so that `at` gives it again exactly.
        """
        from ledger.evaluation import choices, evaluate
        from ledger.report import Report

        filters, chosen = choices.split(options)
        with self._inquiry(filters, at, by_the_record=period is not None) as inquiry:
            figures = (
                evaluate.evaluate(inquiry, chosen) if period is None else evaluate.with_period(inquiry, chosen, period)
            )
            return Report(figures, inquiry.asked)

    def compare(
        self, a: str, b: str, *, at: int | None = None, metric: "Metric | None" = None, **filters: Unpack[Filters]
    ) -> "Versus":
        """Two model versions on the fixtures that both forecast. A negative difference is good for `a`."""
        from ledger.evaluation import choices, versus

        models = Model.parse(a), Model.parse(b)
        with self._inquiry(filters | Filters(model=list(map(str, models))), at) as inquiry:
            return versus.compare(inquiry, choices.Choices(metric=metric), *models)

    def models(self) -> list[Version]:
        """Every model version, oldest first."""
        with self._book.database.session() as session:
            return list(versions(session).values())
