"""Files, DataFrames and dicts, read into checked records. Nothing here touches a ledger."""

from ledger.readers import providers
from ledger.readers.document import Data, Document
from ledger.readers.forecasts import forecasts_in
from ledger.readers.options import ReadOptions, Units
from ledger.readers.results import results_in
from ledger.records import Forecasts, Model, Results

__all__ = ["Data", "ReadOptions", "Units", "read_forecasts", "read_results"]


def read_forecasts(
    data: Data, options: ReadOptions, *, model: Model | None, after: int | None = None, made_at: bool = False
) -> Forecasts:
    """The forecasts in a file or table, or an `InputError` with every problem in it.

    `model` overrides the model and version columns. Matches that start at or before `after` are left
    out unchecked. With `made_at`, that column is required and tells revisions apart.
    """
    table = providers.plain_forecasts(Document(data, options))
    return forecasts_in(table, options, model=model, after=after, made_at=made_at)


def read_results(data: Data, options: ReadOptions) -> Results:
    """The fixtures, results and prices in a provider's file or a plain one."""
    document = Document(data, options)
    read = providers.results_reader(document) or results_in
    return read(document, options)
