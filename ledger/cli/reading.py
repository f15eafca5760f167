"""Commands that show what the ledger holds."""

import os
import re
from typing import TYPE_CHECKING, Any

import click

from ledger.cli import output
from ledger.cli.root import TRACKS, ca_option, example, json_option, main, model_option, options, with_ledger
from ledger.errors import LedgerError

if TYPE_CHECKING:
    from ledger.api import Ledger
    from ledger.evaluation.forecasts import Forecast

_STATES = click.Choice(["retracted", "late", "superseded", "void", "disputed", "scored", "overdue", "pending"])

_metric_option = click.option(
    "--metric", type=click.Choice(["rps", "brier", "log_loss"]), help="The score to compare by."
)
filter_options = options(
    click.option("--market", metavar="MARKET", multiple=True, help="Only this market, such as 1x2 or ou2.5."),
    click.option("--track", type=TRACKS, help="Only this track."),
    click.option("--competition", metavar="NAME", multiple=True, help="Only this competition."),
    click.option("--since", metavar="DATE", help="Only matches on or after this day."),
    click.option("--until", metavar="DATE", help="Only matches on or before this day."),
    click.option("--at", metavar="ENTRY", type=int, help="As things stood after this entry."),
)


@main.command("list", epilog=example("list --model poisson@1 --state overdue"))
@model_option
@filter_options
@click.option("--state", type=_STATES, help="Only forecasts in this state.")
@click.option("--format", "form", type=click.Choice(["table", "csv", "json"]), default="table")
@json_option
@with_ledger
def list_forecasts(book: "Ledger", form: str, as_json: bool, **filters: Any) -> None:
    """Show forecasts and their states."""
    from contextlib import closing

    from ledger.evaluation.forecasts import csv_rows

    with closing(book.forecasts(**filters)) as found:
        if as_json or form == "json":
            output.json_array(forecast.to_dict() for forecast in found)
        elif form == "csv":
            output.csv_rows(csv_rows(found))
        else:
            output.table(("entry", "kickoff (UTC)", "match", "series", "forecast", "state"), map(_cells, found))
    if book.simulated:
        output.say("This ledger is simulated.")


def _cells(forecast: "Forecast") -> tuple[object, ...]:
    return (
        forecast.entry,
        [f"{forecast.kickoff:%Y-%m-%d}", f"{forecast.kickoff:%H:%M}"] if forecast.timed else forecast.day,
        [f"{forecast.home} v", forecast.away],
        [f"{forecast.model}@{forecast.version}", forecast.market, forecast.track],
        re.split("(?<=%) ", forecast.in_brief()),
        forecast.state,
    )


@main.command(
    epilog=example("report", "report --period month", "report --format json --model poisson --since 2025-08-01")
)
@model_option
@filter_options
@click.option("--format", "form", type=click.Choice(["html", "md", "json"]), help="By default html, or as --out ends.")
@click.option("--out", type=click.Path(), help="The file to write, or a folder of dated ones. By default in reports/.")
@click.option("--period", metavar="PERIOD", help="A dated report, on month, last-month, season or YYYY-MM.")
@click.option("--bins", type=int, help="Bins of the reliability table. By default 10, or 5 under 100 forecasts.")
@click.option("--equal-count", is_flag=True, help="Bins of equal count, not equal width.")
@click.option("--by", type=click.Choice(["competition", "season", "month", "lead"]), help="Calibrate each such slice.")
@_metric_option
@click.option("--benchmark", metavar="BOOKMAKER", help="By default the first of pinnacle, betfair and average.")
@click.option("--devig", type=click.Choice(["shin", "proportional", "power"]), help="How to remove the margin.")
@click.option("--edge", type=float, help="The expected value above which a paper bet is made. By default 0.05.")
@click.option("--figures", metavar="DIR", type=click.Path(file_okay=False), help="Also save the plots, as PNG and SVG.")
@click.option("--show-sql", is_flag=True, help="Print the queries behind the figures, in place of the report.")
@ca_option
@json_option
@with_ledger
def report(
    book: "Ledger",
    form: str | None,
    out: str | None,
    figures: str | None,
    show_sql: bool,
    as_json: bool,
    **choices: Any,
) -> None:
    """Report how good and how well calibrated the forecasts are."""
    from pathlib import Path

    if out and all(map(os.path.exists, (out, book.name))) and Path(out).samefile(book.name):
        raise LedgerError(f"{out} is the ledger itself. Name another file with --out.")
    made, form = book.report(**choices), "json" if as_json else form
    if show_sql:
        output.document(made.sql())
    elif out is None and form in ("md", "json"):
        output.document(made.render(form))
    if out is not None or not (show_sql or form in ("md", "json")):
        dated = made.figures.period and form in (None, "html") and not (out and Path(out).suffix)
        output.say(
            f"Wrote {made.archive(out or 'reports') if dated else made.save(out or 'reports/report.html', form)}"
        )
    if figures is not None:
        saved = [path for kind in ("png", "svg") for path in made.save_figures(figures, kind)]
        output.say(f"Wrote {len(saved)} files to {figures}")


@main.command(epilog=example("compare poisson@2 poisson@1 --market 1x2"))
@click.argument("a", metavar="A")
@click.argument("b", metavar="B")
@filter_options
@_metric_option
@json_option
@with_ledger
def compare(book: "Ledger", a: str, b: str, as_json: bool, **choices: Any) -> None:
    """Compare two model versions on the fixtures that both forecast.

    The difference is A minus B, so negative is good for A. By default it is on 1x2, and on the most
    trusted track that they share.
    """
    from dataclasses import asdict

    from ledger.report.comparisons import describe

    found = book.compare(a, b, **choices)
    if as_json:
        output.json_value(asdict(found) | {"simulated": book.simulated})
    else:
        output.text(describe(found) + (" This ledger is simulated." if book.simulated else ""))
