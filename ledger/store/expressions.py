"""The few pieces of SQL that SQLite and Postgres spell differently."""

import json
from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement


class _Untyped(sa.types.UserDefinedType[str]):
    """Text that SQLAlchemy puts no cast on, so that Postgres reads it as a constant of the type that it needs."""

    cache_ok = True

    def literal_processor(self, dialect: sa.Dialect) -> Any:
        return lambda text: f"'{text}'"


class _Numbers(sa.TypeDecorator[Iterable[int]]):
    """Whole numbers bound as one value: a JSON array, or a Postgres array."""

    impl = _Untyped
    cache_ok = True

    def process_bind_param(self, value: Iterable[int] | None, dialect: sa.Dialect) -> str:
        listed = json.dumps(sorted(value or ()), separators=(",", ":"))
        return listed if dialect.name == "sqlite" else f"{{{listed[1:-1]}}}"


class _Among(FunctionElement[bool]):
    inherit_cache = True


@compiles(_Among)
def _among(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    column, numbers = (compiler.process(clause, **options) for clause in element.clauses)
    if compiler.dialect.name == "sqlite":
        return f"{column} IN (SELECT value FROM json_each({numbers}))"
    # Not a join with unnest(): on a table with no statistics yet, that can be planned as a loop over both.
    return f"{column} = ANY({numbers})"


def among(column: sa.ColumnElement[Any], parameter: str, numbers: Iterable[int] = ()) -> sa.ColumnElement[bool]:
    """`column IN (...)` for any number of whole numbers, bound under the given name now or when it is run."""
    return _Among(column, sa.bindparam(parameter, numbers, type_=_Numbers()))


class _ByteOrder(FunctionElement[str]):
    inherit_cache = True


@compiles(_ByteOrder)
def _byte_order(element: _ByteOrder, compiler: SQLCompiler, **options: Any) -> str:
    text = compiler.process(element.clauses, **options)
    return text if compiler.dialect.name == "sqlite" else f'{text} COLLATE "C"'


def in_byte_order(*columns: sa.ColumnElement[Any]) -> list[sa.ColumnElement[str]]:
    """Text columns to sort by, in the same order on both databases."""
    return [_ByteOrder(column) for column in columns]


class _Listed(FunctionElement[str]):
    inherit_cache = True


@compiles(_Listed)
def _listed(element: _Listed, compiler: SQLCompiler, **options: Any) -> str:
    column = compiler.process(element.clauses, **options)
    return f"group_concat({column})" if compiler.dialect.name == "sqlite" else f"string_agg({column}::text, ',')"


def listed(column: sa.ColumnElement[Any]) -> sa.ColumnElement[str]:
    """The aggregate of whole numbers as text, with commas between them, in the order in which they come."""
    return _Listed(column)
