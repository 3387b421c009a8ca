"""Statements are built with SQLAlchemy, compiled once per dialect, and run on the driver's cursor.

Going through `Connection.execute` each time would cost more than SQLite takes to run them.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

from pydantic_core import to_json
from sqlalchemy import (
    Boolean,
    ColumnElement,
    DateTime,
    Dialect,
    Double,
    Integer,
    Table,
    bindparam,
    literal_column,
    select,
    text,
)
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql import ClauseElement
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

PAGE_BYTES_MAX = 8 * 2**20
ALL_ROWS = "all_rows"

_JSON_BYTES_MAX = 32 * 2**20
_CASTS = ((Integer, "bigint"), (Double, "float8"), (Boolean, "boolean"), (DateTime, "timestamptz"))


class StoreUnavailable(Exception):
    """The database failed. If it was committing, nobody knows yet whether the commit landed."""


class Violation(StoreUnavailable):
    """The database works, and will not take these rows: a constraint, a trigger or a limit forbids them."""


class Unreachable(StoreUnavailable):
    """No connection to the database could be made or kept."""


class Stale(Exception):
    """A guard found that another writer came first. Nothing was written."""


class Statement:
    """For `Sql.run_many`, `order` names the values of each row."""

    def __init__(self, clause: Any, order: Sequence[str] = ()) -> None:
        self._clause = clause
        self.order = tuple(order)
        self._compiled: dict[tuple[str, str | None], tuple[str, tuple[str, ...], dict[str, Any]]] = {}

    def compiled(
        self, dialect: Dialect, schema: str | None = None
    ) -> tuple[str, tuple[str, ...], dict[str, Any]]:
        """The text, the names of its parameters by position, and the values of the constant ones."""
        if (key := (dialect.name, schema)) not in self._compiled:
            clause = self._clause if isinstance(self._clause, ClauseElement) else self._clause(dialect.name)
            placing: Any = {"schema_translate_map": {None: schema}, "render_schema_translate": True}
            result = clause.compile(dialect=dialect, **placing if schema else {})
            assert isinstance(result, SQLCompiler)
            constants = {name: bind.value for bind, name in result.bind_names.items() if not bind.required}
            self._compiled[key] = (result.string, tuple(result.positiontup or ()), constants)
        return self._compiled[key]


class Sql(ABC):
    """One database connection. Every failure surfaces as `StoreUnavailable`."""

    def __init__(self, dialect: Dialect, schema: str | None = None) -> None:
        self.dialect = dialect
        self._schema = schema
        self._errors: type[Exception] = dialect.loaded_dbapi.Error

    def rows(self, statement: Statement, /, **values: Any) -> list[Any]:
        try:
            return self._execute(*self._bound(statement, values)).fetchall()  # type: ignore[no-any-return]
        except self._errors as error:
            raise self._failure(error) from error

    def page(self, statement: Statement, sized: int, /, **values: Any) -> tuple[list[Any], bool]:
        """Rows until their bodies, in column `sized`, add up to a full page, and whether those were all."""
        try:
            rows, size = [], 0
            for row in self._stream(*self._bound(statement, values)):
                rows.append(row)
                if (size := size + self._size(row[sized])) > PAGE_BYTES_MAX:
                    return rows, False
            return rows, True
        except self._errors as error:
            raise self._failure(error) from error

    def value(self, statement: Statement, /, **values: Any) -> Any:
        rows = self.rows(statement, **values)
        return rows[0][0] if rows else None

    def run(self, statement: Statement, /, **values: Any) -> int:
        """Returns how many rows of the table changed, as `run_many` does."""
        try:
            return self._execute(*self._bound(statement, values)).rowcount  # type: ignore[no-any-return]
        except self._errors as error:
            raise self._failure(error) from error

    def run_many(self, statement: Statement, rows: Sequence[Sequence[Any]]) -> int:
        if not rows:
            return 0
        text, names, _ = statement.compiled(self.dialect, self._schema)
        try:
            if names == (ALL_ROWS,):
                return self._execute_as_json(text, rows)
            if names != statement.order:
                places = [statement.order.index(name) for name in names]
                rows = [[row[place] for place in places] for row in rows]
            return self._execute_many(text, rows)
        except self._errors as error:
            raise self._failure(error) from error

    def run_text(self, text: str) -> Any:
        try:
            return self._execute(text, [])
        except self._errors as error:
            raise self._failure(error) from error

    def lock_rules(self, *, to_change: bool) -> None:  # noqa: B027
        """Until this transaction ends, nobody else changes the membership or the graph."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _failure(self, error: Exception) -> StoreUnavailable: ...

    def _bound(self, statement: Statement, values: dict[str, Any]) -> tuple[str, list[Any]]:
        text, names, constants = statement.compiled(self.dialect, self._schema)
        return text, [values[name] if name in values else constants[name] for name in names]

    def _execute_as_json(self, text: str, rows: Sequence[Sequence[Any]]) -> int:
        packed = to_json(rows)
        if len(packed) > _JSON_BYTES_MAX and (half := len(rows) // 2):
            return self._execute_as_json(text, rows[:half]) + self._execute_as_json(text, rows[half:])
        return self._execute(text, [packed.decode()]).rowcount  # type: ignore[no-any-return]

    _size = staticmethod(len)

    @abstractmethod
    def _execute(self, text: str, values: list[Any]) -> Any: ...

    @abstractmethod
    def _execute_many(self, text: str, rows: Sequence[Sequence[Any]]) -> int: ...

    @abstractmethod
    def _stream(self, text: str, values: list[Any]) -> Iterable[Any]:
        """Rows, of which no more than a page and one are ever in memory."""


def outage(error: BaseException | None) -> StoreUnavailable:
    return StoreUnavailable(" ".join(str(error).split()))


class _OneOf(FunctionElement[bool]):
    type = Boolean()
    inherit_cache = True
    _is_implicitly_boolean = True


@compiles(_OneOf)
def _compile_one_of(element: _OneOf, compiler: SQLCompiler, **options: Any) -> str:
    column, values = (compiler.process(clause, **options) for clause in element.clauses)
    if compiler.dialect.name == "sqlite":
        return f"({column} IN (SELECT value FROM json_each({values})))"
    return f"({column} = ANY({values}))"


def one_of(column: ColumnElement[Any], name: str) -> ColumnElement[bool]:
    """`column IN list`, with the list as one parameter, so that the statement's text never changes."""
    return _OneOf(column, bindparam(name))


def constant(value: str | int) -> ColumnElement[Any]:
    """Written into the statement's text, as it must be for a partial index to be used."""
    return literal_column(repr(value))


def unindexed(column: ColumnElement[str]) -> ColumnElement[Any]:
    """A text column as an expression, so that another condition picks the index."""
    return literal_column(f"({column.name} || '')")


def _insert(table: Table, names: Sequence[str], dialect: str) -> Any:
    if dialect == "sqlite":
        from sqlalchemy.dialects import sqlite

        return sqlite.insert(table).inline().values({name: bindparam(name) for name in names})
    from sqlalchemy.dialects import postgresql

    # All rows travel as one JSON array, since a statement for each would cost a message and a plan.
    kinds = [
        next((cast for kind, cast in _CASTS if isinstance(table.c[n].type, kind)), "text") for n in names
    ]
    cells: Any = [literal_column(f"CAST(value ->> {place} AS {kind})") for place, kind in enumerate(kinds)]
    rows = select(*cells).select_from(text(f"jsonb_array_elements(CAST(:{ALL_ROWS} AS jsonb))"))
    return postgresql.insert(table).inline().from_select(names, rows)


def inserting(table: Table, names: Sequence[str] = (), *, if_new: bool = False) -> Statement:
    names = names or table.c.keys()

    def build(dialect: str) -> Any:
        insert = _insert(table, names, dialect)
        return insert.on_conflict_do_nothing() if if_new else insert

    return Statement(build, names)


def upserting(table: Table, changed: Any, *, provided: Any = None) -> Statement:
    """Insert a whole row. If its key is taken, set `changed(new row)`, if `provided(new row)` holds."""
    names = table.c.keys()

    def build(dialect: str) -> Any:
        insert = _insert(table, names, dialect)
        new = insert.excluded
        return insert.on_conflict_do_update(
            index_elements=list(table.primary_key),
            set_=changed(new),
            where=provided(new) if provided else None,
        )

    return Statement(build, names)
