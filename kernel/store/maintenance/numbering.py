"""The counters from which a database numbers a table's new rows."""

from __future__ import annotations

from sqlalchemy import Connection, Table, TextClause, func, select, text


def number_after(db_connection: Connection, table: Table, last: int) -> None:
    """Make the table's next row get a higher number than this."""
    if db_connection.dialect.name == "sqlite":
        db_connection.execute(text("DELETE FROM sqlite_sequence WHERE name = :name"), {"name": table.name})
        db_connection.execute(
            text("INSERT INTO sqlite_sequence VALUES (:name, :last)"), {"name": table.name, "last": last}
        )
    else:
        db_connection.execute(select(func.setval(_sequence_of(table), max(last, 1))))


def last_number(db_connection: Connection, table: Table) -> int:
    """The last number that the table gave out, even if that row is gone."""
    if db_connection.dialect.name == "sqlite":
        last = db_connection.scalar(
            text("SELECT seq FROM sqlite_sequence WHERE name = :name"), {"name": table.name}
        )
    else:
        last = db_connection.scalar(select(func.pg_sequence_last_value(_sequence_of(table))))
    return last or 0


def _sequence_of(table: Table) -> TextClause:
    (column,) = table.primary_key
    return text(f"CAST(pg_get_serial_sequence('{table.name}', '{column.name}') AS regclass)")
