"""JSON, JSON Lines and Python dicts. Nested objects become headers such as `fixture.home`."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ledger.columns import Ints, ints
from ledger.errors import InputError, LedgerError, Problem
from ledger.readers import headers
from ledger.readers.table import Column, Table, check_cells, check_width

DEPTH_LIMIT = 32

_STRING = re.compile(rb'"(?:[^"\\\n]++|\\.)*+"?')
_NOT_STRUCTURE = bytes(set(range(256)) - set(b"[]{}\n"))
_TOO_DEEP = f"it is nested over {DEPTH_LIMIT} levels deep, the limit. Give one flat object for each match."
_SHARED = ("competition", "season", "model", "version", "snapshot", "made_at", "data_through")
_SHAPE = "Give a list of objects, one for each match."


class Json(NamedTuple):
    """A parsed file. `depths` and `lines` tell where each of its objects opens."""

    value: Any
    depths: Ints
    lines: Ints


def parse(origin: str, text: bytes) -> Json:
    """A file of one JSON value, or of several in turn, which make a list."""
    text = text if b"\n" in text else text.replace(b"\r", b"\n")
    depths, lines = _outline(text)
    try:
        values = list(_values(text.decode()))
    except ValueError as error:
        why = f"this is not valid JSON ({getattr(error, 'msg', error)}). Correct it, or write the file again."
        raise InputError(origin, [Problem(getattr(error, "lineno", 0), why)]) from None
    return Json(values[0] if len(values) == 1 else values, depths, lines)


def read_json(origin: str, parsed: Json) -> Table:
    """Rows go by the lines on which they open, where the objects at one depth can be told to be the rows."""
    records = _records(parsed.value)
    for depth in (1, 2, 3):
        lines = parsed.lines[parsed.depths == depth]
        on_one_line = len(lines) > 1 and lines[0] == lines[-1]
        if len(lines) == len(records) and not on_one_line:
            return _table(origin, records, lines, "JSON")
    return _table(origin, records, np.arange(1, len(records) + 1), "JSON, with rows counted from 1")


def read_lines(origin: str, pieces: Iterable[bytes]) -> Table:
    """JSON Lines that come as runs of whole lines, so that no more than one run is held as Python objects."""
    parts, before = [], 0
    for text in pieces:
        try:
            parsed = parse(origin, text)
            if records := parsed.value if isinstance(parsed.value, list) else [parsed.value]:
                lines = parsed.lines[parsed.depths == 1]
                part = _table(origin, records, np.resize(lines, len(records)), "JSON")
                parts.append(replace(part, lines=part.lines + before))
        except InputError as error:
            raise InputError(origin, [Problem(line and line + before, why) for line, why in error.problems]) from None
        before += text.count(b"\n")
    names = dict.fromkeys(column.header for part in parts for column in part.columns)
    check_width(len(names))
    return Table.stacked([replace(part, columns=[_column(part, name) for name in names]) for part in parts])


def _column(table: Table, name: str) -> Column:
    return table.named.get(name) or Column.of(name, [""] * len(table.lines))


def read_dicts(origin: str, rows: Any) -> Table:
    if isinstance(rows, bytes) or hasattr(rows, "read") or not isinstance(rows, Iterable):
        raise LedgerError(f"a {type(rows).__name__} cannot be read. Give a path, a DataFrame or dicts.")
    records = _records(rows) if isinstance(rows, Mapping) else list(rows)
    return _table(origin, records, np.arange(1, len(records) + 1), "dicts, counted from 1")


def _outline(text: bytes) -> tuple[Ints, Ints]:
    """The depth and line of each opening brace, found before a parser can be sent too deep."""
    marks = np.frombuffer(_STRING.sub(b"", text).translate(None, _NOT_STRUCTURE), np.uint8)
    braces = marks == ord("{")
    opens, ends = braces | (marks == ord("[")), marks == ord("\n")
    depths = np.cumsum(opens.astype(np.int8) - (~opens & ~ends), dtype=np.int32)
    if depths.max(initial=0) > DEPTH_LIMIT:
        raise LedgerError(_TOO_DEEP)
    return depths[braces].astype(np.int64), np.cumsum(ends, dtype=np.int32)[braces].astype(np.int64) + 1


def _values(text: str) -> Iterator[Any]:
    decoder, visible, position = json.JSONDecoder(object_pairs_hook=each_key_once), re.compile(r"\S"), 0
    while start := visible.search(text, position):
        value, position = decoder.raw_decode(text, start.start())
        yield value


def each_key_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Refuses a repeated key: a reader may believe the first of two values, where the parser keeps the last."""
    if len(found := dict(pairs)) < len(pairs):
        twice = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise ValueError(f"an object has the key {twice!r} twice")
    return found


def _records(value: Any) -> Sequence[Any]:
    """The rows in any of the usual shapes: a list, a list in a wrapper, columns, or a single row."""
    if not isinstance(value, Mapping):
        return list(value)
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return _zipped(value["columns"], value["data"])
    lists = [key for key, v in value.items() if isinstance(v, list) and v and isinstance(v[0], Mapping)]
    if len(lists) > 1:
        raise LedgerError(f"it has several lists of objects ({', '.join(map(repr, lists))}). {_SHAPE}")
    if lists:
        shared = {key: v for key, v in value.items() if headers.meaning(str(key)) in _SHARED}
        return [{**shared, **row} if isinstance(row, Mapping) else row for row in value[lists[0]]]
    return _transposed(value) or [value]


def _transposed(value: Mapping[Any, Any]) -> Sequence[Any]:
    """The rows of an object that holds columns, or that holds rows under their numbers."""
    inner = list(value.values())
    if inner and all(isinstance(cells, list | tuple | np.ndarray) for cells in inner):
        if len(set(map(len, inner))) > 1:
            raise LedgerError(f"its columns differ in length. {_SHAPE}")
        return _zipped(list(value), zip(*inner, strict=True))
    if not inner or not all(isinstance(cells, Mapping) for cells in inner):
        return []
    if all(cells.keys() == inner[0].keys() for cells in inner) and len(inner) > 1:
        by_column = headers.likeness(list(map(str, value)), {})[0] >= 3
        return [{name: value[name][row] for name in value} for row in inner[0]] if by_column else inner
    return inner if all(str(key).isdigit() for key in value) else []


def _zipped(names: list[Any], rows: Iterable[Any]) -> list[Any]:
    if twice := [name for name, count in Counter(map(str, names)).items() if count > 1]:
        raise LedgerError(f"it has the column {twice[0]!r} twice. Remove or rename one.")
    try:
        return [dict(zip(names, row, strict=True)) for row in rows]
    except (TypeError, ValueError):
        raise LedgerError(f"its rows do not match its columns. {_SHAPE}") from None


def _table(origin: str, records: Sequence[Any], lines: Ints, note: str) -> Table:
    rows = [record._asdict() if hasattr(record, "_asdict") else record for record in records]
    if strays := [n for n, row in enumerate(rows) if not isinstance(row, Mapping)]:
        why = f"the row has no named cells. {_SHAPE}"
        raise InputError(origin, [Problem(line, why) for line in lines[ints(strays)].tolist()])
    if not rows:
        raise LedgerError(f"it has no rows. {_SHAPE}")
    columns: list[Column] = []
    _flatten(rows, "", 1, columns)
    return Table(origin, columns, lines, (note,))


def _flatten(rows: Sequence[Mapping[Any, Any]], prefix: str, depth: int, columns: list[Column]) -> None:
    if depth > DEPTH_LIMIT:
        raise LedgerError(_TOO_DEEP)
    keys = dict.fromkeys(key for row in rows for key in row)
    check_width(len(columns) + len(keys))
    check_cells(len(rows), len(columns) + len(keys))
    for key, name in zip(keys, headers.trimmed(map(str, keys)), strict=True):
        cells = [row.get(key) for row in rows]
        if any(isinstance(cell, dict) for cell in cells):
            _flatten([c if isinstance(c, dict) else {} for c in cells], f"{prefix}{name}.", depth + 1, columns)
            cells = [None if isinstance(cell, dict) else cell for cell in cells]
            if all(cell is None for cell in cells):
                continue
        columns.append(Column.of_objects(prefix + name, cells))
