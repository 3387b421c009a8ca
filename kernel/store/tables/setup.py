"""Creates the SQL tables of modules' tables, and follows changes to their definitions."""

from __future__ import annotations

from collections.abc import Iterable

from sqlalchemy import Connection, func, insert, select, update
from sqlalchemy.schema import CreateColumn

from brain.contracts.core.errors import ModuleError
from brain.kernel.api.tables import INDEXED_CHARACTERS_MAX, Definition
from brain.kernel.store.schema import tables
from brain.kernel.store.tables.layout import dump_definition, layout_of, load_definition

_FIX = "Put it back, and add a new field or a new table instead."


def read_definitions(db_connection: Connection) -> dict[str, tuple[str, Definition]]:
    """By name, each table's neuron type and its definition, with the columns that it has ever had."""
    found = db_connection.execute(select(tables.c.name, tables.c.type, tables.c.definition))
    return {name: (neuron_type, load_definition(text)) for name, neuron_type, text in found}


def create_table(db_connection: Connection, definition: Definition) -> None:
    for table in layout_of(definition).all:
        table.create(db_connection)


def register(db_connection: Connection, neuron_type: str, definition: Definition) -> None:
    row = {"name": definition.name, "type": neuron_type, "definition": dump_definition(definition)}
    db_connection.execute(insert(tables).values(**row, backfilled=0))


def provide_tables(db_connection: Connection, declared: Iterable[tuple[str, Definition]]) -> None:
    stored = read_definitions(db_connection)
    for neuron_type, wanted in declared:
        if wanted.name not in stored:
            create_table(db_connection, wanted)
            register(db_connection, neuron_type, wanted)
            continue
        owner, old = stored[wanted.name]
        if owner != neuron_type:
            raise ModuleError(
                f"The table {old.name} has the rows of {owner}. Give {neuron_type}'s another name."
            )
        if (new := _merged(old, wanted)) != old:
            _require_indexable(db_connection, old, new)
            _alter(db_connection, old, new)
            db_connection.execute(
                update(tables).where(tables.c.name == new.name).values(definition=dump_definition(new))
            )


def _merged(old: Definition, wanted: Definition) -> Definition:
    """A removed field keeps its column, so that going back to earlier code loses nothing."""
    columns = {each.name: each for each in old.columns}
    for each in wanted.columns:
        if (had := columns.setdefault(each.name, each))[:3] != each[:3]:
            was = f"a {had.kind} {'label' if had.is_label else 'value'}"
            raise ModuleError(
                f"The table {old.name} stores {had.name} as {was}, and that has changed. {_FIX}"
            )
    if old.time != wanted.time:
        raise ModuleError(f"The table {old.name} is ordered by {old.time}, and that has changed. {_FIX}")
    if layout_of(wanted).has_hours and not layout_of(old).has_hours:
        raise ModuleError(
            f"The table {old.name} has rows that no hour counts, so it cannot gain latest or hourly. "
            "Declare a new table, with a backfill."
        )
    return wanted._replace(columns=tuple(columns.values()))


def _require_indexable(db_connection: Connection, old: Definition, new: Definition) -> None:
    rows = layout_of(old).rows
    newly = {name for index in new.indexes if index not in old.indexes for name in index}
    for name in (each.name for each in old.columns if each.kind == "text" and each.name in newly):
        if (db_connection.scalar(select(func.max(func.length(rows.c[name])))) or 0) > INDEXED_CHARACTERS_MAX:
            raise ModuleError(
                f"The table {old.name} has texts of over {INDEXED_CHARACTERS_MAX} characters in {name}, "
                "so that cannot be indexed. Index a new, shorter field."
            )


def _alter(db_connection: Connection, old: Definition, new: Definition) -> None:
    for before, after in zip(layout_of(old).all, layout_of(new).all, strict=True):
        for column in after.c:
            if column.name not in before.c:
                added = CreateColumn(column).compile(db_connection)
                db_connection.exec_driver_sql(f'ALTER TABLE "{after.name}" ADD COLUMN {added}')
        had, has = ({index.name: index for index in table.indexes} for table in (before, after))
        for name in had.keys() - has.keys():
            had[name].drop(db_connection)
        for name in has.keys() - had.keys():
            has[name].create(db_connection)
