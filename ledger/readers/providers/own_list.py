"""The output of `list --format csv`, which is the long layout but for its dates and its apostrophes."""

from dataclasses import replace

from ledger.readers.coded import combine
from ledger.readers.document import Document
from ledger.readers.table import Column, Table

_SIGNATURE = {"entry", "day", "kickoff", "timed", "market", "selection", "prob"}
_NAMES = ("model", "version", "competition", "home", "away")


def recognises(document: Document) -> bool:
    return document.table.folded.keys() >= _SIGNATURE


def plain(document: Document) -> Table:
    table = document.table
    mended = {name: _unguarded(table.folded[name]) for name in _NAMES if name in table.folded}
    times = combine(*(table.folded[name].text for name in ("timed", "day", "kickoff")))
    mended["kickoff"] = Column.coded("kickoff", times.map(lambda at: at[1] if at[0].lower() == "false" else at[2]))
    columns = [mended.get(column.header.lower(), column) for column in table.columns]
    return replace(table, columns=columns, notes=(*table.notes, "a ledger's list"))


def _unguarded(column: Column) -> Column:
    """Without the apostrophe that keeps a spreadsheet from running a name as a formula."""
    names = column.text.map(lambda name: name[1:] if name.startswith(("'=", "'+", "'-", "'@")) else name)
    return Column.coded(column.header, names)
