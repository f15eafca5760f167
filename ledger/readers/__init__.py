"""Files, DataFrames and dicts, read into checked records. Nothing here touches a ledger."""

from ledger.errors import InputError
from ledger.readers import headers, providers
from ledger.readers.document import Data, Document
from ledger.readers.forecasts import forecasts_in
from ledger.readers.options import ReadOptions, Units
from ledger.readers.prices import prices_in
from ledger.readers.results import results_in
from ledger.records import Forecasts, Model, Results

__all__ = ["Data", "ReadOptions", "Units", "read_forecasts", "read_prices", "read_results"]


def read_forecasts(
    data: Data, options: ReadOptions, *, model: Model | None, after: int | None = None, made_at: bool = False
) -> Forecasts:
    """The forecasts in a file or table, or an `InputError` with every problem in it.

    `model` overrides the model and version columns. Matches that start at or before `after` are left
    out unchecked. With `made_at`, that column is required and tells revisions apart.
    """
    document = Document(data, options)
    _refuse_results(document, options)
    provider = providers.of_forecasts(document)
    table = provider.plain(document) if provider else document.table
    return forecasts_in(table, options, model=model, after=after, made_at=made_at, seasons=bool(provider))


def read_results(data: Data, options: ReadOptions) -> Results:
    """The fixtures, results and prices in a provider's file or a plain one."""
    document = Document(data, options)
    provider = providers.of_results(document)
    return provider.read(document, options) if provider else results_in(document.table, document.sha256, options)


def read_prices(
    data: Data, options: ReadOptions, *, closing: bool | None, bookmaker: str | None, otherwise: str
) -> Results:
    """The odds in a user's own file. `closing` and `bookmaker` override those columns; `otherwise` names the rest."""
    document = Document(data, options)
    if not headers.has_probabilities(options.mapping.values()) and providers.of_results(document):
        raise InputError(document.origin, "it is a provider's file. `results` records it, with any prices in it.")
    return prices_in(
        document.table, document.sha256, options, closing=closing, bookmaker=bookmaker, otherwise=otherwise
    )


def _refuse_results(document: Document, options: ReadOptions) -> None:
    """A results file to which the user has added probabilities is a forecasts file like any other."""
    names = [*document.table.named, *options.mapping.values()]
    if headers.has_probabilities(names):
        return
    if providers.of_results(document) or {"home_goals", "score"} & set(map(headers.meaning, names)):
        raise InputError(
            document.origin,
            "it holds results and no forecasts. Record it with results FILE --source NAME. "
            "If a column does hold probabilities, name it as in --map THEIRS=p_home.",
        )
