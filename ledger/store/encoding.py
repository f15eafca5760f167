"""Rows as the text that is hashed and exported.

A part is its salt on one line, a line of column names, then one line a row, in byte order. Fields
are separated by tabs. A reference to a shared value is spelt out, so the text holds no row ids.
"""

import hashlib
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as sa

from ledger.columns import MISSING, Ints, starts, texts, to_arrow, to_numpy
from ledger.store import shared, tabular
from ledger.store.database import READ_AT_ONCE, Session
from ledger.store.tabular import Column, Columns


@cache
def encoded_columns(table: sa.Table) -> list[sa.Column[Any]]:
    """The columns that a part's lines hold. Its place in the chain gives the other two."""
    return [column for column in table.c if column.name not in ("entry", "part")]


def _spelt_out(column: sa.Column[Any]) -> list[str]:
    refers = column.info["refers"]
    if refers is None or len(shared.fields(refers)) == 1:
        return [column.name]
    return [f"{column.name}.{field.name}" for field in shared.fields(refers)]


@cache
def _names(table: sa.Table) -> str:
    return "\t".join(name for column in encoded_columns(table) for name in _spelt_out(column))


def preamble(table: sa.Table, salt: str) -> bytes:
    return f"{salt}\n{_names(table)}\n".encode()


def sha256(table: sa.Table, salt: str, body: pa.Buffer) -> str:
    """The hash of a part, given its lines."""
    digest = hashlib.sha256(preamble(table, salt))
    digest.update(body)
    return digest.hexdigest()


Spellings: TypeAlias = dict[str, tuple[Ints, pa.Array]]
"""For each column that refers to shared values, the ids that it holds, in order, and the text of each."""


def spellings(session: Session, table: sa.Table, columns: Columns) -> Spellings:
    return {
        column.name: _spellings(session, column.info["refers"], tabular.as_ints(columns[column.name]))
        for column in encoded_columns(table)
        if column.info["refers"] is not None
    }


def _spellings(session: Session, refers: sa.Table, values: Ints) -> tuple[Ints, pa.Array]:
    distinct = np.sort(to_numpy(to_arrow(values).unique())) if len(values) > 1 else values
    template, spelt = "\t".join(["%s"] * len(shared.fields(refers))), []
    for start in range(0, len(distinct), READ_AT_ONCE):
        ids = distinct[start : start + READ_AT_ONCE].tolist()
        found = shared.by_id(session, refers, ids[1:] if ids[0] == MISSING else ids)
        # An id that leads nowhere is spelt "?", so that the part no longer matches its hash.
        spelt += [template % found[id_] if id_ in found else "" if id_ == MISSING else "?" for id_ in ids]
    return distinct, texts(spelt)


def bodies(table: sa.Table, columns: Columns, spelt: Spellings) -> Iterator[tuple[int, int, int, pa.Buffer]]:
    """The entry, part number, row count and lines of each part. A part's rows must be together."""
    lines = tabular.joined([_field(columns[each.name], spelt.get(each.name)) for each in encoded_columns(table)])
    entry, part = tabular.as_ints(columns["entry"]), tabular.as_ints(columns["part"])
    edges = [*np.flatnonzero(starts(entry, part)).tolist(), len(lines)]
    for start, stop in pairwise(edges):
        own = lines[start:stop]
        yield int(entry[start]), int(part[start]), stop - start, tabular.as_bytes(own.sort() if len(own) > 1 else own)


def _field(values: Column, spelt: tuple[Ints, pa.Array] | None) -> pa.Array:
    if spelt is None:
        return tabular.as_text(values)
    ids, text = spelt
    return text if len(values) == len(ids) == 1 else text.take(to_arrow(np.searchsorted(ids, tabular.as_ints(values))))


def decode(session: Session, table: sa.Table, text: bytes) -> tuple[str, dict[str, Column]]:
    """A part's salt and rows. Stores the shared values that it names. Raises ValueError if malformed."""
    from pyarrow import csv

    salt, names, body = text.split(b"\n", 2)
    if names.decode() != _names(table):
        raise ValueError(f"its columns are not those of {table.name}")
    header = _names(table).split("\t")
    cells = csv.read_csv(
        pa.BufferReader(body),
        csv.ReadOptions(column_names=header, block_size=max(len(body), 1 << 16), use_threads=False),
        csv.ParseOptions(delimiter="\t", quote_char=False),
        csv.ConvertOptions(column_types=dict.fromkeys(header, pa.large_string())),
    )
    columns = {
        column.name: _parsed(session, column, tabular.joined([cells[n].combine_chunks() for n in _spelt_out(column)]))
        for column in encoded_columns(table)
    }
    return salt.decode(), columns


def _parsed(session: Session, column: sa.Column[Any], cells: pa.Array) -> Column:
    if column.info["refers"] is not None:
        return _interned(session, column.info["refers"], cells)
    if isinstance(column.type, sa.Text):
        return list(cells.to_pylist())
    empty, missing = texts(["", str(MISSING)])
    return to_numpy(pc.if_else(pc.equal(cells, empty), missing, cells).cast(pa.int64()))


def _interned(session: Session, table: sa.Table, cells: pa.Array) -> Ints:
    coded = cells.dictionary_encode()
    spelt = coded.dictionary.to_pylist()
    kinds = [field.type.python_type for field in shared.fields(table)]
    values = [tuple(kind(cell) for kind, cell in zip(kinds, line.split("\t"), strict=True)) for line in spelt if line]
    ids = np.full(len(spelt), MISSING, np.int64)
    ids[[bool(line) for line in spelt]] = shared.intern(session, table, values)
    return ids.take(to_numpy(coded.indices))
