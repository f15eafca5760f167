"""Commands that read a file into the ledger."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from ledger import progress
from ledger.cli import output
from ledger.cli.root import TRACKS, example, json_option, main, options, with_ledger

if TYPE_CHECKING:
    from ledger.api import Ledger
    from ledger.ingest.receipts import Receipt

FILE = click.Path(allow_dash=True, readable=False)
METHODS = click.Choice(["platt", "isotonic", "temperature"])
as_option = click.option(
    "--as", "as_", metavar="NAME@VERSION", help="The recalibrated version. By default VERSION+METHOD."
)


class _SeveralInputs(click.Command):
    """Lets `--inputs` take every path that follows it, as a shell's wildcard gives them."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spread: list[str] = []
        for word in args:
            if spread[-2:-1] == ["--inputs"] and not word.startswith("-") and _has_file(self, ctx, spread):
                spread.append("--inputs")
            spread.append(word)
        return super().parse_args(ctx, spread)


def _has_file(command: click.Command, ctx: click.Context, words: list[str]) -> bool:
    given = command.make_parser(ctx).parse_args(list(words))[0].get("data")
    return isinstance(given, str)


def mapping_pairs(context: click.Context, parameter: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in pair for pair in pairs):
        raise click.BadParameter("write it as THEIRS=OURS, such as prd_W=p_home")
    return {theirs: ours for theirs, _, ours in (pair.rpartition("=") for pair in pairs)}


reading_options = options(
    click.option("--tz", metavar="ZONE", help="The zone of the file's dates and times, if not the ledger's."),
    click.option("--dayfirst/--monthfirst", default=None, help="How to read a date such as 03/10/2025."),
    click.option("--competition", metavar="NAME", help="The competition of every row."),
    click.option("--units", type=click.Choice(["probability", "percent", "odds"]), help="What the numbers are."),
    click.option(
        "--map", "mapping", metavar="THEIRS=OURS", multiple=True, callback=mapping_pairs, help="Name a column."
    ),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    click.option("--dry-run", is_flag=True, help="Say how the file reads and what would change; record nothing."),
    json_option,
)
_forecast_options = options(
    click.argument("data", metavar="FILE", type=FILE),
    click.option("--model", metavar="NAME@VERSION", help="The model, unless a column names it."),
    click.option("--inputs", metavar="PATH...", type=FILE, multiple=True, help="What the model was fed. Only hashed."),
    click.option("--inputs-hash", metavar="HEX", help="The SHA-256 of what the model was fed."),
    click.option("--no-inputs", is_flag=True, help="Record no snapshot of the inputs."),
    click.option("--fixtures", metavar="SOURCE", help="For a file without dates: take them from this schedule."),
    click.option("--markets", metavar="LIST", help="The markets that a grid yields. By default 1x2,btts,ou2.5."),
    click.option("--private", is_flag=True, help="Never publish these forecasts."),
    reading_options,
)


def record(write: "Callable[..., Receipt]", *data: str, as_json: bool, **arguments: Any) -> None:
    with progress.bar() as advance:
        receipt = write(*data, progress=advance, **arguments)
    output.show(receipt, as_json)


@main.command(cls=_SeveralInputs, epilog=example("log friday.csv --model poisson@1 --inputs train.csv"))
@_forecast_options
@click.option("--recalibrate", type=METHODS, help="Also log them recalibrated by all the results known now.")
@as_option
@with_ledger
def log(book: "Ledger", data: str, inputs: tuple[str, ...], **arguments: Any) -> None:
    """Record forecasts before kickoff.

    Matches that have started are left out. Say what the model was fed with --inputs, --inputs-hash, a
    snapshot column or --no-inputs.
    """
    record(book.log, data, inputs=inputs or None, **arguments)


@main.command(cls=_SeveralInputs, epilog=example("backtest walkforward.csv --model poisson@1"))
@_forecast_options
@with_ledger
def backtest(book: "Ledger", data: str, inputs: tuple[str, ...], no_inputs: bool, **arguments: Any) -> None:
    """Record forecasts made with the result knowable."""
    record(book.backtest, data, inputs=inputs or None, **arguments)


@main.command(cls=_SeveralInputs, epilog=example("history spreadsheet.csv --model poisson@1"))
@_forecast_options
@with_ledger
def history(book: "Ledger", data: str, inputs: tuple[str, ...], no_inputs: bool, **arguments: Any) -> None:
    """Record forecasts made earlier and kept elsewhere.

    Each row needs a made_at time. They go on the claimed track, since only their author vouches for it.
    """
    record(book.history, data, inputs=inputs or None, **arguments)


@main.command(epilog=example("recalibrate poisson@1 --market 1x2 --method temperature --as poisson@1t"))
@click.argument("model")
@click.option("--market", metavar="MARKET", required=True, help="Such as 1x2 or btts.")
@click.option("--method", type=METHODS, required=True)
@as_option
@click.option("--track", type=TRACKS, help="Use only this track of the model's forecasts.")
@click.option("--dry-run", is_flag=True, help="Say whether it helps; record nothing.")
@json_option
@with_ledger
def recalibrate(book: "Ledger", as_json: bool, **arguments: Any) -> None:
    """Recalibrate a model week by week, as a new version's backtest.

    Each week is fitted on the results known before it, after a warm-up of 200.
    """
    output.show(book.recalibrate(**arguments), as_json)


@main.command(epilog=example("results E0.csv D1.csv --source football-data"))
@click.argument("files", metavar="FILE...", type=FILE, nargs=-1, required=True)
@click.option("--source", metavar="NAME", required=True, help="An authorised source.")
@click.option("--no-extra-time", is_flag=True, help="Vouch that no score in the files includes extra time.")
@reading_options
@with_ledger
def results(book: "Ledger", files: tuple[str, ...], **arguments: Any) -> None:
    """Record fixtures, results and prices, and settle forecasts."""
    record(book.results, *files, **arguments)


@main.command(epilog=example("prices odds.csv --source my-feed --bookmaker pinnacle --closing"))
@click.argument("files", metavar="FILE...", type=FILE, nargs=-1, required=True)
@click.option("--source", metavar="NAME", required=True, help="An authorised source.")
@click.option("--bookmaker", metavar="NAME", help="Whose prices they are, unless a column says. By default the source.")
@click.option("--closing/--pre-closing", default=None, help="Which prices they are, unless a column says.")
@reading_options
@with_ledger
def prices(book: "Ledger", files: tuple[str, ...], **arguments: Any) -> None:
    """Record decimal odds from your own files."""
    record(book.prices, *files, **arguments)
