"""Creates the views, and replaces those that have changed."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import nullcontext, suppress
from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, inspect, select
from sqlalchemy.exc import DBAPIError

from brain.contracts.core.errors import ModuleError
from brain.kernel.api import Module
from brain.kernel.api.tables import Definition
from brain.kernel.store import schema
from brain.kernel.store.engines.sqlite_arrows import without_arrows
from brain.kernel.store.schema import views
from brain.kernel.store.tables.views import views_of
from brain.kernel.store.views import kernel_views

_VERBATIM = {"no_parameters": True}
_GRANTS = """SELECT relname, 'GRANT SELECT ON ' || quote_ident(relname) || ' TO '
        || CASE WHEN grantee = 0 THEN 'PUBLIC' ELSE CAST(CAST(grantee AS regrole) AS text) END
    FROM pg_class, aclexplode(relacl)
    WHERE relnamespace = CAST(quote_ident(current_schema()) AS regnamespace) AND privilege_type = 'SELECT'"""


class ModuleView(NamedTuple):
    module: str
    name: str
    # None if it has no query for that database.
    sqlite: str | None
    postgresql: str | None


def module_views(modules: Iterable[Module], dialect: str) -> list[ModuleView]:
    def in_dialect(query: str | Callable[[str], str], wanted: str) -> str | None:
        # A module need not support a database that it does not run on.
        with nullcontext() if wanted == dialect else suppress(Exception):
            return query(wanted) if callable(query) else query
        return None

    return [
        ModuleView(module.name, name, in_dialect(query, "sqlite"), in_dialect(query, "postgresql"))
        for module in modules
        for name, query in module.views.items()
    ]


def table_views(
    db_connection: Connection, tables: Iterable[tuple[str, Definition]], others: Sequence[ModuleView]
) -> list[ModuleView]:
    """The names that are made from a table's give way to the views and tables that users have made."""
    found, ours = inspect(db_connection), set(db_connection.scalars(select(views.c.name)))
    taken = {*found.get_table_names(), *found.get_view_names()} - ours | {view.name for view in others}
    return [
        ModuleView(neuron_type, name, query, query)
        for neuron_type, table in tables
        for name, query in views_of(table).items()
        if name == table.name or name not in taken
    ]


def copy_views(db_connection: Connection) -> list[str]:
    """Create the views that a copied brain had. Returns those that this database cannot have."""
    stored = select(*(schema.module_views.c[name] for name in ModuleView._fields))
    good: list[ModuleView] = []
    failed = []
    for view in map(
        ModuleView._make, db_connection.execute(stored.order_by(schema.module_views.c.place)).all()
    ):
        try:
            with db_connection.begin_nested():
                create_views(db_connection, [*good, view])
            good.append(view)
        except ModuleError:
            failed.append(view.name)
    return failed


def create_views(db_connection: Connection, declared: Iterable[ModuleView]) -> None:
    """A view that has not changed is left alone, and with it the grants and views that users built on it."""
    dialect = db_connection.dialect.name
    wanted = [("the kernel", name, query) for name, query in kernel_views(dialect).items()]
    wanted += [(f"module {view.module}", view.name, getattr(view, dialect) or "") for view in declared]
    if dialect == "sqlite":  # On every version, so that an older tool can open the file too.
        wanted = [(owner, name, _for_sqlite(query)) for owner, name, query in wanted]
    found = db_connection.execute(select(views.c.name, views.c.query).order_by(views.c.place)).all()
    kept = 0
    while kept < min(len(found), len(wanted)) and tuple(found[kept]) == wanted[kept][1:]:
        kept += 1
    old, new = [name for name, _ in found[kept:]], list(enumerate(wanted))[kept:]
    require_free_names(db_connection, {name for _, name, _ in wanted[kept:]}.difference(old))
    if dialect != "sqlite" and old:
        # Replacing keeps what users built on a view, and works unless one of its columns has changed.
        with suppress(ModuleError), db_connection.begin_nested():
            db_connection.execute(delete(views).where(views.c.place >= kept))
            for place, view in new:
                _create_view(db_connection, "CREATE OR REPLACE", place, *view)
            for name in reversed(old):
                if name not in (each for _, each, _ in wanted):
                    _drop_view(db_connection, name)
            return
    grants = db_connection.exec_driver_sql(_GRANTS).all() if dialect != "sqlite" and old else []
    drop_views(db_connection, kept)
    for place, view in new:
        _create_view(db_connection, "CREATE", place, *view)
        for name, grant in grants:
            if name == view[1]:
                db_connection.exec_driver_sql(grant, execution_options=_VERBATIM)


def _for_sqlite(query: str) -> str:
    """DuckDB's own `json_extract` would quote text. `likely` makes it leave the view to SQLite."""
    plain = without_arrows(query)
    return query if plain == query else f"SELECT * FROM ({plain.rstrip().rstrip(';')}) WHERE likely(1)"


def _create_view(db_connection: Connection, verb: str, place: int, owner: str, name: str, query: str) -> None:
    try:
        db_connection.exec_driver_sql(f'{verb} VIEW "{name}" AS {query}', execution_options=_VERBATIM)
        # SQLite checks a view's query only when it is used.
        db_connection.exec_driver_sql(f'SELECT * FROM "{name}" LIMIT 0')
    except DBAPIError as error:
        raise ModuleError(f"The view {name} of {owner} cannot be created: {error.orig}") from None
    db_connection.execute(insert(views).values(name=name, place=place, query=query))


def _drop_view(db_connection: Connection, name: str) -> None:
    try:
        db_connection.exec_driver_sql(f'DROP VIEW IF EXISTS "{name}"')
    except DBAPIError as error:
        if getattr(error.orig, "sqlstate", None) != "2BP01":
            raise
        raise ModuleError(
            f"The view {name} must be made anew, but {error.orig.diag.message_detail}. "  # type: ignore[union-attr]
            "Drop that, start the brain, and create it again."
        ) from None


def require_free_names(db_connection: Connection, names: Collection[str]) -> None:
    if not names:
        return
    found = inspect(db_connection)
    if taken := sorted({*found.get_table_names(), *found.get_view_names()}.intersection(names)):
        fix = (
            "Give the brain a file of its own."
            if db_connection.dialect.name == "sqlite"
            else 'Give the brain a schema of its own in brain.toml: [brain] schema = "brain".'
        )
        raise ModuleError(
            f"The database has its own {', '.join(taken)}, and the brain needs that name. {fix}"
        )


def drop_views(db_connection: Connection, from_place: int) -> None:
    doomed = views.c.place >= from_place
    for name in db_connection.scalars(
        select(views.c.name).where(doomed).order_by(views.c.place.desc())
    ).all():
        _drop_view(db_connection, name)
    db_connection.execute(delete(views).where(doomed))
