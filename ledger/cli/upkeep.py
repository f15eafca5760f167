"""Commands that create, check and repair a ledger."""

from typing import TYPE_CHECKING

import click

from ledger.cli import output
from ledger.cli.root import Place, example, main, with_ledger

if TYPE_CHECKING:
    from ledger.api import Ledger


@main.command(epilog=example("init --tz Europe/London", "--db postgresql://me@localhost/forecasts init --quorum 2"))
@click.option("--tz", metavar="ZONE", help="The zone of dates and times that name none, such as Europe/London.")
@click.option("--quorum", type=click.IntRange(1), default=1, help="How many sources must agree on a result.")
@click.option("--simulated", is_flag=True, help="Take the time from --now. Every output says so, for good.")
@click.pass_obj
def init(place: Place, tz: str | None, quorum: int, simulated: bool) -> None:
    """Create a ledger."""
    from ledger.api import Ledger

    with Ledger.create(place.db, tz=tz, quorum=quorum, simulated=simulated, now=place.now) as book:
        output.say(f"Created {'the simulated ledger ' if simulated else ''}{book.name}.")
        output.say("Next, say who may report results: forecast-ledger source add NAME")


@main.command(epilog=example("rebuild"))
@with_ledger
def rebuild(book: "Ledger") -> None:
    """Work out links, states and scores again from the record."""
    book.rebuild()
    output.say(f"Rebuilt the derived tables of {book.name}.")


@main.command(epilog=example("upgrade"))
@click.pass_obj
def upgrade(place: Place) -> None:
    """Migrate a ledger to this program's format."""
    from ledger.api import Ledger

    output.say("Upgraded the ledger." if Ledger.upgrade(place.db) else "The ledger is already up to date.")


@main.command(epilog=example("demo"))
@click.argument("folder", metavar="[DIR]", type=click.Path(file_okay=False), default="demo")
def demo(folder: str) -> None:
    """Make a fictional ledger and its report in DIR (by default, demo)."""
    from ledger import demo

    click.echo(f"The report on a fictional league is at {demo.run(folder)}")
    output.say(f"Explore its ledger with: forecast-ledger --db {folder}/{demo.LEDGER} list")


@main.command(
    epilog=example("completion bash >> ~/.bashrc", "completion fish > ~/.config/fish/completions/forecast-ledger.fish")
)
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print a script that completes commands and options in a shell."""
    from click.shell_completion import shell_complete

    shell_complete(main, {}, "forecast-ledger", "_FORECAST_LEDGER_COMPLETE", f"{shell}_source")
