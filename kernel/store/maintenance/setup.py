"""Brings a database up to date with this release and these modules, in one transaction."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, delete, insert, inspect, select
from sqlalchemy.exc import DBAPIError

from brain import migrations
from brain.contracts.core.errors import ModuleError, Unavailable
from brain.kernel.store import schema
from brain.kernel.store.database import Database
from brain.kernel.store.engines.sqlite_arrows import without_arrows
from brain.kernel.store.schema import views
from brain.kernel.store.views import public_views

if TYPE_CHECKING:
    from brain.kernel.api import Module

_VERBATIM = {"no_parameters": True}
_GRANTS = """SELECT relname, 'GRANT SELECT ON ' || quote_ident(relname) || ' TO '
        || CASE WHEN grantee = 0 THEN 'PUBLIC' ELSE CAST(CAST(grantee AS regrole) AS text) END
    FROM pg_class, aclexplode(relacl)
    WHERE relnamespace = CAST(quote_ident(current_schema()) AS regnamespace) AND privilege_type = 'SELECT'"""


def prepare(
    database: Database,
    modules: Iterable[Module] = (),
    declared: Sequence[Any] = (),
    types: Sequence[Any] = (),
) -> None:
    """`declared` holds the rows of the modules' connections, and `types` those of their neuron types."""
    with database.altering() as db_connection:
        migrate(db_connection)
        _keep_privacy(db_connection, types)
        create_views(db_connection, modules)
        db_connection.execute(delete(schema.declared_connections))
        for row in declared:
            db_connection.execute(insert(schema.declared_connections).values(row))
        db_connection.execute(delete(schema.declared_types))
        if types:
            db_connection.execute(insert(schema.declared_types), types)


def _keep_privacy(db_connection: Connection, types: Sequence[Any]) -> None:
    """A private neuron's id holds its member's, so after a change each would start empty."""
    privacy = schema.privacy
    known = {alias: bool(flag) for alias, flag in db_connection.execute(select(privacy))}
    for alias, is_private in ((each["type"], json.loads(each["contract"])["private"]) for each in types):
        if known.get(alias) == is_private:
            continue
        if alias in known and (neuron := _any_neuron_of(db_connection, alias)):
            raise ModuleError(
                f"{alias} has neurons with private={not is_private}, such as {neuron}. With "
                f"private={is_private} their ids would differ, and each would start empty. Put it back, "
                "and give the new type another alias, to which turns send the data. "
                "Or delete those neurons first."
            )
        db_connection.execute(delete(privacy).where(privacy.c.type == alias))
        db_connection.execute(insert(privacy).values(type=alias, is_private=int(is_private)))


def _any_neuron_of(db_connection: Connection, alias: str) -> str | None:
    """One that has had a turn, or has input waiting. "0" is the character after "/"."""
    ids = [(schema.neurons.c.id, [schema.neurons.c.turns > 0])]
    ids += [(table.c.target, []) for table in (schema.deliveries, schema.delayed)]
    found = (
        db_connection.scalar(select(column).where(column > f"{alias}/", column < f"{alias}0", *more).limit(1))
        for column, more in ids
    )
    return next(filter(None, found), None)


def format_of(db_connection: Connection) -> str | None:
    """None if the database holds no brain."""
    options = {"version_table": migrations.VERSION_TABLE}
    current = MigrationContext.configure(db_connection, opts=options).get_current_revision()
    if current is not None and current not in known_formats():
        raise Unavailable(
            f"This database has format {current}, written by a newer Brain; this one knows up to "
            f"{known_formats()[0]}. Upgrade durable-brain. Nothing was changed."
        )
    return current


@cache
def known_formats() -> list[str]:
    """Newest first."""
    return [script.revision for script in ScriptDirectory.from_config(_config()).walk_revisions()]


def migrate(db_connection: Connection, until: str | None = None) -> None:
    current, until = format_of(db_connection), until or known_formats()[0]
    if current != until:
        # PostgreSQL's views stay, for the sake of their grants. No migration changes a column of theirs.
        if current and db_connection.dialect.name == "sqlite":
            _drop_views(db_connection, 0)
        elif not current:
            _require_free_names(db_connection, schema.metadata.tables)
        command.upgrade(_config(connection=db_connection), until)


def create_views(db_connection: Connection, modules: Iterable[Module]) -> None:
    """A view that has not changed is left alone, and with it the grants and views that users built on it."""
    dialect = db_connection.dialect.name
    wanted = [("the kernel", name, query) for name, query in public_views(dialect).items()]
    wanted += [
        (f"module {module.name}", name, query(dialect) if callable(query) else query)
        for module in modules
        for name, query in module.views.items()
    ]
    if dialect == "sqlite":  # On every version, so that an older tool can open the file too.
        wanted = [(owner, name, without_arrows(query)) for owner, name, query in wanted]
    found = db_connection.execute(select(views.c.name, views.c.query).order_by(views.c.place)).all()
    kept = 0
    while kept < min(len(found), len(wanted)) and tuple(found[kept]) == wanted[kept][1:]:
        kept += 1
    old, new = [name for name, _ in found[kept:]], list(enumerate(wanted))[kept:]
    _require_free_names(db_connection, {name for _, name, _ in wanted[kept:]}.difference(old))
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
    _drop_views(db_connection, kept)
    for place, view in new:
        _create_view(db_connection, "CREATE", place, *view)
        for name, grant in grants:
            if name == view[1]:
                db_connection.exec_driver_sql(grant, execution_options=_VERBATIM)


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


def _require_free_names(db_connection: Connection, names: Collection[str]) -> None:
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


def _drop_views(db_connection: Connection, from_place: int) -> None:
    doomed = views.c.place >= from_place
    for name in db_connection.scalars(
        select(views.c.name).where(doomed).order_by(views.c.place.desc())
    ).all():
        _drop_view(db_connection, name)
    db_connection.execute(delete(views).where(doomed))


def _config(**attributes: Any) -> Config:
    config = Config(attributes=attributes)
    config.set_main_option("script_location", str(Path(migrations.__file__).parent).replace("%", "%%"))
    return config
