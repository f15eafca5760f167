"""Commands that record a person's decision."""

from typing import TYPE_CHECKING, Any

import click

from ledger.cli import output
from ledger.cli.root import example, json_option, main, match_arguments, with_ledger

if TYPE_CHECKING:
    from ledger.api import Ledger
    from ledger.settlement.versions import Version

_reason = click.option("--reason", metavar="TEXT", required=True, help="Why. Reports show it.")


@main.command(epilog=example('retract 12 --reason "home and away columns swapped"'))
@click.argument("entry", type=int)
@_reason
@json_option
@with_ledger
def retract(book: "Ledger", entry: int, reason: str, as_json: bool) -> None:
    """Withdraw a mistaken entry, in the open.

    Nothing is deleted. A prospective forecast past its deadline only gains a note, and is still scored.
    """
    output.show(book.retract(entry, reason=reason), as_json)


@main.command(epilog=example('rule Ash Birch 2025-08-16 --score 1-1 --reason "the league\'s match report"'))
@match_arguments
@click.option("--score", metavar="H-A", help="The score after 90 minutes plus stoppage.")
@click.option("--void", is_flag=True, help="No forecast of this match counts.")
@click.option("--kickoff", metavar="TIME", help="When it really kicked off, such as 2025-08-16T14:00:00Z.")
@click.option("--half-time", metavar="H-A", help="With --score: the half-time score.")
@click.option("--winner", type=click.Choice(["home", "away"]), help="With --score: who went through.")
@_reason
@json_option
@with_ledger
def rule(book: "Ledger", as_json: bool, **arguments: Any) -> None:
    """Decide a match, for every model at once."""
    if not (arguments["score"] or arguments["void"] or arguments["kickoff"]):
        raise click.UsageError("Give --score, --void or --kickoff.")
    output.show(book.rule(**arguments), as_json)


@main.command(epilog=example("alias Wolverhampton Wolves", 'alias --competition "Premier League" E0', "alias"))
@click.argument("names", metavar="[NAME KNOWN]", nargs=-1)
@click.option("--competition", is_flag=True, help="The names are a competition's, not a team's.")
@json_option
@with_ledger
def alias(book: "Ledger", names: tuple[str, ...], competition: bool, as_json: bool) -> None:
    """Say that two names are one team or competition, or list the aliases.

    Undo one, inferred or not, with `retract ENTRY`.
    """
    if len(names) == 2:
        output.show(book.alias(*names, competition=competition), as_json)
    elif names:
        raise click.UsageError("Give two names, each in quotes if it has spaces.")
    elif as_json:
        output.json_array(each.to_dict() for each in book.aliases())
    else:
        rows = [(each.entry, each, "inferred" if each.inferred else "by hand") for each in book.aliases()]
        output.table(("entry", "alias", "made"), rows)


@main.command(epilog=example("link Ash Birch 2025-08-16 --to 2025-10-01"))
@match_arguments
@click.option("--to", metavar="DATE", required=True, help="The day on which a source has the match.")
@click.option("--to-competition", metavar="NAME", help="The source's competition, if the teams meet in two that day.")
@json_option
@with_ledger
def link(book: "Ledger", as_json: bool, **arguments: Any) -> None:
    """Confirm which match the forecasts listed on DATE are for.

    The teams must be the same, by name or by alias. Undo it with `retract ENTRY`.
    """
    output.show(book.link(**arguments), as_json)


def _parameters(context: click.Context, parameter: click.Parameter, pairs: tuple[str, ...]) -> dict[str, Any] | None:
    import json
    from contextlib import suppress

    found: dict[str, Any] = {}
    for name, equals, value in (pair.partition("=") for pair in pairs):
        if not (name and equals):
            raise click.BadParameter("write it as NAME=VALUE, such as xi=0.0018")
        found[name] = value
        with suppress(ValueError):
            found[name] = json.loads(value, parse_constant=str)
    return found or None


@main.command(epilog=example("model poisson@2 --param xi=0.0018 --revision 4f2a9c1 --primary", "model"))
@click.argument("name", metavar="[NAME@VERSION]", required=False)
@click.option("--param", "parameters", metavar="NAME=VALUE", multiple=True, callback=_parameters, help="A parameter.")
@click.option("--revision", metavar="TEXT", help="The revision of its code.")
@click.option("--primary", is_flag=True, help="It is the version to be judged by, from now on.")
@json_option
@with_ledger
def model(book: "Ledger", name: str | None, as_json: bool, **facts: Any) -> None:
    """List the model versions, or record facts about one.

    Parameters and revision are published only once the version has a public forecast.
    """
    if name is not None:
        output.show(book.model(name, **facts), as_json)
    elif any(facts.values()):
        raise click.UsageError("Name the version, as NAME@VERSION.")
    elif as_json:
        output.json_array(map(vars, book.models()))
    else:
        output.table(("version", "since", "entries", "revision", "parameters"), map(_version_cells, book.models()))


def _version_cells(each: "Version") -> tuple[object, ...]:
    return (
        f"{each.model}@{each.version}{' (primary)' if each.primary else ''}",
        each.first_recorded[:10],
        ", ".join(f"{count} {track}" for track, count in each.entries.items()),
        each.revision,
        each.described,
    )
