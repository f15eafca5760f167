"""Commands that say who may report results."""

from typing import TYPE_CHECKING

import click

from ledger.cli import output
from ledger.cli.root import example, json_option, main, with_ledger

if TYPE_CHECKING:
    from ledger.api import Ledger


@main.group(epilog=example("source add football-data", "source list"))
def source() -> None:
    """Say who may report results."""


@source.command(epilog=example("source add football-data"))
@click.argument("name")
@click.option("--url", metavar="URL", help="Where its file is. This stays out of the record.")
@json_option
@with_ledger
def add(book: "Ledger", name: str, url: str | None, as_json: bool) -> None:
    """Authorise a source."""
    output.show(book.add_source(name, url=url), as_json)


@source.command(epilog=example("source revoke old-feed"))
@click.argument("name")
@json_option
@with_ledger
def revoke(book: "Ledger", name: str, as_json: bool) -> None:
    """Stop a source's further reports, and keep its past ones."""
    output.show(book.revoke_source(name), as_json)


@source.command("list", epilog=example("source list --json"))
@json_option
@with_ledger
def list_sources(book: "Ledger", as_json: bool) -> None:
    """Show the sources."""
    if as_json:
        output.json_array(map(vars, book.sources()))
    else:
        rows = [(each.name, "yes" if each.authorised else "revoked", each.url or "") for each in book.sources()]
        output.table(("source", "authorised", "url"), rows)
