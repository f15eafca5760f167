"""Providers' own files, each recognised by its content.

A provider is a module with `recognises`, and with `read` if it gives results or `plain` if it gives
forecasts. Add it to the list for its kind. One whose files are JSON looks at `Document.json`, and goes
before those that look at `Document.table`.
"""

from typing import Protocol

from ledger.readers.document import Document
from ledger.readers.options import ReadOptions
from ledger.readers.providers import (
    api_football,
    fivethirtyeight,
    football_data_org,
    football_data_uk,
    martj42,
    openfootball,
    own_list,
)
from ledger.readers.table import Table
from ledger.records import Results


class ResultsProvider(Protocol):
    def recognises(self, document: Document) -> bool: ...

    def read(self, document: Document, options: ReadOptions) -> Results: ...


class ForecastsProvider(Protocol):
    def recognises(self, document: Document) -> bool: ...

    def plain(self, document: Document) -> Table:
        """The forecasts under plain headers, to be checked like anyone else's."""


RESULTS: list[ResultsProvider] = [
    api_football,
    football_data_org,
    openfootball,
    football_data_uk,
    martj42,
    fivethirtyeight,
]
FORECASTS: list[ForecastsProvider] = [fivethirtyeight, own_list]


def of_results(document: Document) -> ResultsProvider | None:
    return next((provider for provider in RESULTS if provider.recognises(document)), None)


def of_forecasts(document: Document) -> ForecastsProvider | None:
    return next((provider for provider in FORECASTS if provider.recognises(document)), None)
