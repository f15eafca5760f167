"""Commands that say who may report results, and fetch what they report."""

from typing import TYPE_CHECKING, Any

import click

from ledger import progress
from ledger.cli import output
from ledger.cli.files import mapping_pairs
from ledger.cli.root import example, json_option, main, with_ledger

if TYPE_CHECKING:
    from ledger.api import Ledger


@main.group(epilog=example("source add football-data", "source list"))
def source() -> None:
    """Say who may report results."""


@source.command(
    epilog=example(
        "source add official",
        'source add football-data --url "https://www.football-data.co.uk/mmz4281/{season_code}/E0.csv"',
        "source add club --url https://example.org/results.csv --tz Europe/Oslo --dayfirst",
    )
)
@click.argument("name")
@click.option("--url", metavar="URL", multiple=True, help="A file for `sync` to fetch. Repeat it for several.")
@click.option("--replace", is_flag=True, help="Forget the source's other URLs.")
@click.option("--key", metavar="KIND", help="The key to send: football-data.org, api-football, rapidapi or bearer.")
@click.option("--tz", metavar="ZONE", help="The zone of the files' dates and times, if not the ledger's.")
@click.option("--dayfirst/--monthfirst", default=None, help="How to read a date such as 03/10/2025.")
@click.option("--competition", metavar="NAME", help="The competition of every row.")
@click.option("--map", "mapping", metavar="THEIRS=OURS", multiple=True, callback=mapping_pairs, help="Name a column.")
@click.option("--sheet", metavar="NAME", help="The sheet of a workbook.")
@click.option("--no-extra-time", is_flag=True, help="Vouch that no score in the files will include extra time.")
@json_option
@with_ledger
def add(book: "Ledger", name: str, as_json: bool, **arguments: Any) -> None:
    """Authorise a source, or give it more URLs.

    URLs stay out of the record. The options are saved with the URLs beside them; give a URL again to change
    its options. In a URL, {season} stands for 2025-26, {season_code} for 2526, {season_start} for 2025 and
    {year} for the calendar year, and each moves on by itself.
    """
    output.show(book.add_source(name, **arguments), as_json)


@source.command("remove-url", epilog=example("source remove-url club https://example.org/results.csv"))
@click.argument("name")
@click.argument("urls", metavar="[URL]...", nargs=-1)
@click.option("--all", "every", is_flag=True, help="Remove all its URLs.")
@json_option
@with_ledger
def remove_url(book: "Ledger", name: str, urls: tuple[str, ...], every: bool, as_json: bool) -> None:
    """Stop fetching a URL. The source stays authorised."""
    output.show(book.remove_urls(name, *urls, every=every), as_json)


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
    """Show the sources and their URLs."""
    if as_json:
        output.json_array(each.to_dict() for each in book.sources())
    else:
        rows = [
            (each.name, "yes" if each.authorised else "revoked", feed)
            for each in book.sources()
            for feed in each.feeds or ("",)
        ]
        output.table(("source", "authorised", "url"), rows)


@main.command(epilog=example("sync", "sync football-data --dry-run"))
@click.argument("names", metavar="[SOURCE]...", nargs=-1)
@click.option("--dry-run", is_flag=True, help="Fetch, and say what would change; record nothing.")
@click.option("--again", is_flag=True, help="Read even the files that have not changed since the last sync.")
@json_option
@with_ledger
def sync(book: "Ledger", names: tuple[str, ...], dry_run: bool, again: bool, as_json: bool) -> None:
    """Fetch the sources' URLs and record what is new.

    A URL that fails stops no other, and makes the exit status 1. Keys come from the environment:
    FOOTBALL_DATA_API_KEY for football-data.org, and API_FOOTBALL_KEY for API-Football.
    """
    with progress.bar() as advance:
        synced = book.sync(*names, dry_run=dry_run, again=again, progress=advance)
    output.show(synced, as_json)
    for failure in synced.failures:
        output.say(f"Error: {failure.source}: {failure.url}: {failure.message}")
    click.get_current_context().exit(0 if synced else 1)
