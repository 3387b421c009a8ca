"""Brings a database up to date with this release and these modules, in one transaction."""

from __future__ import annotations

import asyncio
import json
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, delete, insert, select

from brain import migrations
from brain.contracts.core.errors import ModuleError, Refusal, Unavailable
from brain.kernel.api import Module
from brain.kernel.api.tables import Definition
from brain.kernel.store import schema
from brain.kernel.store.database import Database
from brain.kernel.store.journals.catch_ups import DECLARED
from brain.kernel.store.maintenance.view_setup import (
    create_views,
    drop_views,
    module_views,
    require_free_names,
    table_views,
)
from brain.kernel.store.tables.setup import provide_tables


def prepare(
    database: Database,
    modules: Iterable[Module] = (),
    declared: Sequence[Any] = (),
    types: Sequence[Any] = (),
    tables: Sequence[tuple[str, Definition]] = (),
    *,
    is_trial: bool = False,
) -> None:
    """`declared` holds the rows of the modules' connections, and `types` those of their neuron types.

    A trial raises what would be raised, and changes nothing.
    """
    with suppress(_Undo), database.altering() as db_connection:
        migrate(db_connection)
        _keep_privacy(db_connection, types)
        provide_tables(db_connection, tables)
        views = module_views(modules, db_connection.dialect.name)
        views[:0] = table_views(db_connection, tables, views)
        create_views(db_connection, views)
        if views:
            db_connection.execute(delete(schema.module_views))
            rows = [view._asdict() | {"place": place} for place, view in enumerate(views)]
            db_connection.execute(insert(schema.module_views), rows)
        db_connection.execute(delete(schema.declared_connections))
        for row in declared:
            if not row.pop("catch_up", None):
                _note_live(db_connection, DECLARED + row["connection_id"])
            db_connection.execute(insert(schema.declared_connections).values(row))
        db_connection.execute(delete(schema.declared_types))
        if types:
            db_connection.execute(insert(schema.declared_types), types)
        if is_trial:
            raise _Undo


class _Undo(Exception):
    pass


def _note_live(db_connection: Connection, key: str) -> None:
    """A connection that has ever been live must not start at the earliest later, and so repeat itself."""
    db_connection.execute(delete(schema.catch_ups).where(schema.catch_ups.c.key == key))
    db_connection.execute(insert(schema.catch_ups).values(key=key))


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


@contextmanager
def with_no_gateway(database: Database, fix: str = "Stop it first.") -> Iterator[None]:
    """Holds the lead, or refuses since a gateway has it."""
    with database.snapshot() as reading:
        is_blank = format_of(reading) is None
    lead = database.lead()
    give_up_at = time.monotonic() + lead.lapse_seconds
    try:
        while not is_blank and not asyncio.run(lead.claim()).is_leading:
            if time.monotonic() > give_up_at:
                raise Refusal("conflict", f"A brain is running on {database.description}.", fix=fix)
            time.sleep(0.5)
        yield
    finally:
        if not is_blank:
            asyncio.run(lead.resign())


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
            drop_views(db_connection, 0)
        elif not current:
            require_free_names(db_connection, schema.metadata.tables)
        command.upgrade(_config(connection=db_connection), until)


def _config(**attributes: Any) -> Config:
    config = Config(attributes=attributes)
    config.set_main_option("script_location", str(Path(migrations.__file__).parent).replace("%", "%%"))
    return config
