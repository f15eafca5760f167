"""Commands that let a stranger check the ledger, and that move it."""

from typing import TYPE_CHECKING

import click

from ledger.cli import output
from ledger.cli.root import PATH, Place, ca_option, example, json_option, main, with_ledger

if TYPE_CHECKING:
    from ledger.api import Ledger

_folder = click.argument("folder", metavar="DIR", type=click.Path(file_okay=False))


@main.command(epilog=example("checkpoint >> posted.txt"))
@json_option
@with_ledger
def checkpoint(book: "Ledger", as_json: bool) -> None:
    """Print a line to post in public before kickoff.

    It gives nothing away, and exposes any later rewrite or fork of the entries so far.
    """
    output.show(book.checkpoint(), as_json)


@main.command(epilog=example("stamp --tsa digicert --remember"))
@click.option("--tsa", metavar="URL", help="An RFC 3161 authority: a URL, digicert or identrust.")
@click.option("--remember", is_flag=True, help="Choose this authority, so that `log` stamps by itself.")
@click.option("--forget", is_flag=True, help="Stop `log` from stamping, and stamp nothing now.")
@ca_option
@json_option
@with_ledger
def stamp(book: "Ledger", tsa: str | None, remember: bool, forget: bool, as_json: bool) -> None:
    """Get an outside timestamp over the checkpoint.

    Only a hash is sent.
    """
    output.show(book.forget_authority() if forget else book.stamp(tsa, remember=remember), as_json)


@main.command(epilog=example("verify", "verify site --checkpoint posted.txt"))
@click.argument("folder", metavar="[DIR]", type=click.Path(file_okay=False), required=False)
@click.option(
    "--checkpoint", "checkpoints", metavar="FILE", type=PATH, multiple=True, help="Lines that were posted earlier."
)
@ca_option
@json_option
@click.pass_obj
def verify(place: Place, folder: str | None, checkpoints: tuple[str, ...], as_json: bool) -> None:
    """Check the ledger, or an export or a site in DIR."""
    from ledger.api import Ledger

    if folder is not None:
        verification = Ledger.verify_folder(folder, checkpoints=checkpoints, ca=place.ca)
    else:
        with place.open() as book:
            verification = book.verify(checkpoints=checkpoints)
    output.show(verification, as_json)
    click.get_current_context().exit(0 if verification else 1)


@main.command(epilog=example("export backup"))
@_folder
@json_option
@with_ledger
def export(book: "Ledger", folder: str, as_json: bool) -> None:
    """Write the whole ledger as text, private forecasts included."""
    made = book.export(folder)
    if as_json:
        output.json_value(vars(made))
    output.say(f"Exported entries 1 to {made.entries} to {folder}, with head {made.head}.")


@main.command(epilog=example("restore backup"))
@_folder
@click.pass_obj
def restore(place: Place, folder: str) -> None:
    """Make a ledger from an export, on either database."""
    from ledger.api import Ledger

    with Ledger.restore(folder, place.db) as book:
        output.say(f"Restored {book.name}: {book.checkpoint()}")
        output.say("Sources' URLs and the stamping authority are not in an export. Set them again if you had any.")


@main.command(epilog=example("publish site"))
@_folder
@click.option("--upcoming", is_flag=True, help="Also publish forecasts of days not yet played.")
@click.option("--prices", is_flag=True, help="Also publish prices, if their licence allows, and what rests on them.")
@ca_option
@json_option
@with_ledger
def publish(book: "Ledger", folder: str, upcoming: bool, prices: bool, as_json: bool) -> None:
    """Write a static site that anyone can verify.

    It never has private forecasts, sources' URLs or local paths.
    """
    output.show(book.publish(folder, upcoming=upcoming, prices=prices), as_json)
