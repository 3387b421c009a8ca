"""Copies a whole brain, as of one moment, from any database into any other, in one transaction."""

from __future__ import annotations

from collections.abc import Callable

from sqlalchemy import Connection, MetaData, Table, func, insert, select, text

from brain import migrations
from brain.contracts.core.errors import Refusal
from brain.kernel.api.tables import Definition
from brain.kernel.store import schema
from brain.kernel.store.database import Database
from brain.kernel.store.maintenance.numbering import last_number, number_after
from brain.kernel.store.maintenance.setup import format_of, known_formats, migrate
from brain.kernel.store.maintenance.view_setup import copy_views, create_views
from brain.kernel.store.tables.layout import layout_of
from brain.kernel.store.tables.setup import create_table, read_definitions, register

# These describe one database and the processes around it, and not the brain.
_LOCAL = {
    migrations.VERSION_TABLE,
    schema.views.name,
    schema.lead.name,
    schema.gateways.name,
    schema.held.name,
}
_NUMBERED = {
    table.name for table in (schema.entries, schema.deliveries, schema.delayed, schema.dead, schema.sources)
}
_ROWS_AT_ONCE = 200
_Definitions = dict[str, tuple[str, Definition]]


def holds_a_brain(db_connection: Connection) -> bool:
    if format_of(db_connection) is None:
        return False
    return (
        db_connection.scalar(text("SELECT 1 FROM _neurons UNION ALL SELECT 1 FROM _deliveries LIMIT 1"))
        is not None
    )


def copy_brain(
    source: Database, writing: Connection, on_rows: Callable[[int], None], *, with_paths: bool = False
) -> list[str]:
    """Replaces all that the target held. `writing` is its `altering` transaction.

    Returns the names of the modules' views that the target's kind of database cannot have.
    """
    with source.snapshot() as reading:
        found = format_of(reading)
        if found is None:
            raise Refusal("not_found", f"{source.description} holds no brain.")
        if (format_of(writing) or found) > found:
            raise Refusal(
                "conflict",
                "The target has a newer format than this brain.",
                fix="Start the brain once, to upgrade it.",
            )
        # The source's format, so that it need not be changed. The next start brings the copy up to date.
        migrate(writing, found)
        is_current = found == known_formats()[0]
        if is_current:
            tables = list(schema.metadata.sorted_tables)
            had_views = writing.scalar(select(func.count()).select_from(schema.module_views))
            theirs, ours = read_definitions(reading), read_definitions(writing)
            had_views = _match_tables(writing, ours, theirs) and had_views
            tables += [table for _, definition in theirs.values() for table in layout_of(definition).all]
        else:
            (reflected := MetaData()).reflect(writing, only=lambda name, _: name.startswith("_"))
            tables = reflected.sorted_tables
        local = _LOCAL if with_paths else {*_LOCAL, schema.paths.name}
        copied = [table for table in tables if table.name not in local]
        _empty(writing, copied)
        for table in copied:
            rows = reading.execution_options(yield_per=_ROWS_AT_ONCE).execute(select(table))
            for some in rows.mappings().partitions():
                writing.execute(insert(table), some)  # type: ignore[arg-type]
                on_rows(len(some))
            if table.name in _NUMBERED or "_id" in table.c:
                number_after(writing, table, last_number(reading, table))
    if not is_current:
        return []
    # A table that is newer than the backup is filled again from the journals.
    for name in ours.keys() - theirs.keys():
        _empty(writing, layout_of(ours[name][1]).all)
        register(writing, *ours[name])
    if not writing.scalar(select(func.count()).select_from(schema.views)):
        create_views(writing, ())
    return [] if had_views else copy_views(writing)


def _match_tables(writing: Connection, ours: _Definitions, theirs: _Definitions) -> bool:
    """Give the target the source's tables. Returns whether the modules' views could stay."""
    if changed := [name for name in theirs if name in ours and ours[name] != theirs[name]]:
        create_views(writing, ())
    for name, (_, definition) in theirs.items():
        for table in layout_of(definition).all if name in changed else ():
            table.drop(writing)
        if name in changed or name not in ours:
            create_table(writing, definition)
    return not changed


def _empty(db_connection: Connection, tables: list[Table]) -> None:
    if db_connection.dialect.name == "sqlite":
        for table in tables:
            db_connection.execute(table.delete())
    else:
        # This also waits for the commits that are under way, and holds off new ones.
        db_connection.exec_driver_sql(f"TRUNCATE {', '.join(table.name for table in tables)}")
