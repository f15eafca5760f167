"""The command group: which ledger is meant, and how refusals are shown."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from ledger.cli import output
from ledger.errors import LedgerError

if TYPE_CHECKING:
    from ledger.api import Ledger

Command = Callable[..., None]

PATH = click.Path(readable=False)
"""Checks nothing, since `Ledger` does, but lets a shell complete file names."""

_CA_HELP = "A root certificate to trust for timestamps, beside the packaged ones and LEDGER_CA."


class Place(NamedTuple):
    """The options that come before the command."""

    db: str
    now: str | None
    confirm_date: str | None
    ca: list[str]

    def open(self) -> "Ledger":
        from ledger.api import Ledger

        return Ledger.open(self.db, now=self.now, confirm_date=self.confirm_date, ca=self.ca)


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except LedgerError as error:
            output.say(f"Error: {error}")
        except OSError as error:
            output.say(f"Error: {error.filename or 'a file'}: {error.strerror}. Check the path and your rights there.")
        raise click.exceptions.Exit(1)


@click.group(cls=_Group, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.option(
    "--db",
    metavar="PATH|URL",
    type=PATH,
    envvar="LEDGER_DB",
    default="ledger.db",
    help="A SQLite file or a postgresql:// URL. By default LEDGER_DB, else ledger.db.",
)
@click.option("--now", metavar="TIME", help="The time in a simulated ledger, such as 2025-08-15T09:00:00Z.")
@click.option("--confirm-date", metavar="DATE", help="Today's date, to write after a year without an entry.")
@click.option("--ca", metavar="FILE", type=PATH, multiple=True, help=_CA_HELP)
@click.version_option(package_name="forecast-ledger")
@click.pass_context
def main(context: click.Context, db: str, now: str | None, confirm_date: str | None, ca: tuple[str, ...]) -> None:
    """Keep a track record of football forecasts that a sceptic can check.

    \b
    A first week:
      forecast-ledger init --tz Europe/London
      forecast-ledger source add football-data
      forecast-ledger log friday.csv --model poisson@1 --inputs train.csv
      forecast-ledger results E0.csv --source football-data
      forecast-ledger report
    """
    context.obj = Place(db, now, confirm_date, list(ca))


def with_ledger(command: Command) -> Command:
    """Passes the open ledger as the command's first argument."""

    @click.pass_obj
    @wraps(command)
    def opened(place: Place, /, **arguments: Any) -> None:
        with place.open() as book:
            command(book, **arguments)

    return opened


def options(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Several options as one decorator."""

    def apply(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def example(*lines: str) -> str:
    """The end of a command's help."""
    return "\b\nExample:\n" + "\n".join(f"  forecast-ledger {line}" for line in lines)


TRACKS = click.Choice(["prospective", "claimed", "backtest"])
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
ca_option = click.option(
    "--ca",
    metavar="FILE",
    type=PATH,
    multiple=True,
    expose_value=False,
    callback=lambda context, _, paths: context.obj and context.obj.ca.extend(paths),
    help=_CA_HELP,
)
match_arguments = options(
    click.argument("home"),
    click.argument("away"),
    click.argument("day", metavar="DATE"),
    click.option("--competition", metavar="NAME", help="Needed only if the teams meet in two that day."),
)
model_option = click.option(
    "--model", metavar="NAME[@VERSION]", multiple=True, help="Only this model. May be repeated."
)
