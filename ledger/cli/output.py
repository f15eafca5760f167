"""Printing. Data goes to standard output and messages to standard error; neither can drive a terminal."""

import shutil
import sys
from collections.abc import Iterable, Sequence
from typing import Any, Protocol

import click


class Printable(Protocol):
    def to_dict(self) -> dict[str, Any]: ...


def _echo(message: object, *, err: bool) -> None:
    from ledger.text import printable

    stream, shown = sys.stderr if err else sys.stdout, printable(str(message))
    if stream.isatty():
        shown = folded(shown, shutil.get_terminal_size().columns)
    encoding = stream.encoding or "utf-8"
    click.echo(shown.encode(encoding, "backslashreplace").decode(encoding), err=err)


def folded(message: str, width: int) -> str:
    """Long lines broken between words. A command or a checkpoint stays whole, so that it can be copied."""
    from textwrap import fill

    def fold(line: str) -> str:
        if len(line) <= width or "forecast-ledger " in line:
            return line
        hanging = " " * (len(line) - len(line.lstrip()) + 4)
        return fill(line, width, subsequent_indent=hanging, break_long_words=False, break_on_hyphens=False)

    return "\n".join(map(fold, message.split("\n")))


def say(message: object) -> None:
    _echo(message, err=True)


def text(data: object) -> None:
    _echo(data, err=False)


def document(content: str) -> None:
    """Output that is meant for a file, in UTF-8 whatever the console's encoding."""
    click.echo(content.encode(), nl=False)


def show(result: Printable, as_json: bool) -> None:
    if as_json:
        json_value(result.to_dict())
    else:
        text(result)


def json_value(value: object) -> None:
    import json

    click.echo(json.dumps(value, indent=2, allow_nan=False))


def json_array(items: Iterable[object]) -> None:
    """One item a line, written as they come."""
    import json

    separator = "["
    for item in items:
        sys.stdout.write(f"{separator}\n{json.dumps(item)}")
        separator = ","
    sys.stdout.write("[]\n" if separator == "[" else "\n]\n")


def csv_rows(rows: Iterable[Sequence[object]]) -> None:
    import io

    from ledger.text import write_csv

    stream = io.TextIOWrapper(sys.stdout.buffer, "utf-8", newline="")
    try:
        write_csv(stream, rows)
    finally:
        stream.detach()


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Columns that fold to fit a terminal, and keep their full width in a pipe. A list folds between its items."""
    from ledger.text import printable

    parts = [
        [[printable(str(part)) for part in (cell if isinstance(cell, list) else [cell])] for cell in row]
        for row in (header, *rows)
    ]
    cells = [list(map(" ".join, row)) for row in parts]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    if not sys.stdout.isatty():
        _echo("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells), err=False)
        return
    from rich.console import Console
    from rich.table import Column, Table

    drawn = Table(*(Column(name, overflow="fold") for name in header), box=None, pad_edge=False)
    console = Console(markup=False, emoji=False, highlight=False)
    between = " " if sum(widths) + 2 * (len(widths) - 1) <= console.width else "\n"
    for row in parts[1:]:
        drawn.add_row(*map(between.join, row))
    console.print(drawn)
