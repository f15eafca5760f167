"""Commands for looking after a ledger from week to week."""

from typing import TYPE_CHECKING, Any

import click

from ledger.cli import output
from ledger.cli.root import example, json_option, main, match_arguments, model_option, with_ledger

if TYPE_CHECKING:
    from ledger.api import Ledger


@main.command(epilog=example("status", "status --acknowledge 3f9c21aa"))
@click.option(
    "--hours", type=click.FloatRange(0, 10_000), default=48, help="How soon is about to start. By default 48."
)
@click.option("--acknowledge", metavar="ID", multiple=True, help="Let this item stand, or `all` that there are now.")
@click.option("--reopen", metavar="ID", multiple=True, help="Undo that.")
@click.option("--all", "everything", is_flag=True, help="Show every item, acknowledged or not.")
@json_option
@with_ledger
def status(
    book: "Ledger", hours: float, acknowledge: tuple[str, ...], reopen: tuple[str, ...], everything: bool, as_json: bool
) -> None:
    """Show what needs attention, and the commands that mend it.

    Exits with 1 while anything overdue or disputed has not been acknowledged.
    """
    for ids, undo in ((acknowledge, False), (reopen, True)):
        if ids:
            book.acknowledge(*ids, undo=undo)
    found = book.status(hours=hours)
    if as_json:
        output.json_value(found.to_dict())
    else:
        output.text(found.text(everything=everything))
    click.get_current_context().exit(0 if found else 1)


@main.command(epilog=example("upcoming --days 3 --format csv > fixtures.csv"))
@click.option("--days", type=click.FloatRange(0, 1000), default=7, help="How far ahead. By default 7.")
@click.option("--competition", metavar="NAME", multiple=True, help="Only this competition.")
@click.option("--names", metavar="SOURCE", help="Spell teams as this source does, not as your forecasts do.")
@click.option("--format", "form", type=click.Choice(["table", "csv", "json"]), default="table")
@json_option
@with_ledger
def upcoming(book: "Ledger", form: str, as_json: bool, **choices: Any) -> None:
    """Show the next fixtures in the sources' schedules."""
    frame = book.upcoming(**choices)
    rows = [(row[0].isoformat().replace("+00:00", "Z"), *row[1:]) for row in frame.itertuples(index=False)]
    if as_json or form == "json":
        output.json_array(dict(zip(frame, row, strict=True)) for row in rows)
    elif form == "csv":
        output.csv_rows([list(frame), *rows])
    elif rows:
        output.table(("kickoff (UTC)", "competition", "match"), (_cells(*row) for row in rows))
    else:
        output.say("No source lists a match in that time. Raise --days, or record a schedule with `sync` or `results`.")
    if book.simulated:
        output.say("This ledger is simulated.")


def _cells(kickoff: str, competition: str, season: str, home: str, away: str, neutral: bool) -> tuple[str, ...]:
    return kickoff[:16].replace("T", " "), competition, f"{home} v {away}{' (neutral)' * neutral}"


@main.command(epilog=example("explain Ash Birch 2025-08-16"))
@match_arguments
@model_option
@json_option
@with_ledger
def explain(book: "Ledger", as_json: bool, **arguments: Any) -> None:
    """Tell one match's whole story, with the arithmetic of its scores."""
    output.show(book.explain(**arguments), as_json)
