"""What states at past entries, replays, modules' tables, indexes and erasures need."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

KEY = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True).with_variant(sa.Text(), "sqlite")
NUMBER = sa.BigInteger()


def upgrade() -> None:
    op.add_column("_neurons", sa.Column("appended", NUMBER, nullable=False, server_default=sa.text("0")))
    op.add_column("_entries", sa.Column("duration", NUMBER))
    op.add_column("_entries", sa.Column("context", sa.Text()))
    op.add_column("_entries", sa.Column("undo", sa.Text()))

    op.create_table("_indexed", _key("neuron"), _key("field"), _required("value"), sqlite_with_rowid=False)
    op.create_index("neurons_by_value", "_indexed", ["field", "value", "neuron"])
    op.create_table("_indexes", _key("type"), _required("digest"))
    op.create_table("_erasures", _key("neuron"), *_numbers("incoming", "outgoing", "at"))
    op.create_index("erasures_by_age", "_erasures", ["at"])
    _add_tables()

    op.create_table("_catch_ups", _key("key"), sa.Column("position", NUMBER))
    # These have been delivering, so they would repeat themselves if they were to start at the earliest.
    op.execute("INSERT INTO _catch_ups (key) SELECT 'declared ' || connection_id FROM _declared_connections")
    op.create_table(
        "_module_views",
        _key("place", sa.Integer()),
        _required("module"),
        _required("name"),
        sa.Column("sqlite", sa.Text()),
        sa.Column("postgresql", sa.Text()),
    )


def _add_tables() -> None:
    op.create_table(
        "_tables",
        _key("name"),
        _required("type"),
        _required("definition", sa.Text()),
        sa.Column("backfilled", NUMBER),
    )
    op.create_table(
        "_sources",
        sa.Column("id", SERIAL, primary_key=True),
        _required("table_name"),
        sa.Column("neuron", KEY),
        sa.Column("name", sa.Text()),
        sqlite_autoincrement=True,
    )
    op.create_index("sources_by_neuron", "_sources", ["neuron", "table_name"], unique=True)
    op.create_index("sources_by_name", "_sources", ["table_name", "name"], unique=True)
    op.create_table(
        "_segments",
        _key("table_name"),
        _key("period", NUMBER),
        _key("source", NUMBER),
        *_numbers("rows", "bytes", "first_number", "first_sequence", "last_number", "last_at"),
        _required("min_time", TIME),
        _required("max_time", TIME),
        sqlite_with_rowid=False,
    )
    op.create_index("segments_by_source", "_segments", ["source"])


def _key(name: str, kind: Any = KEY) -> sa.Column[Any]:
    return sa.Column(name, kind, primary_key=True, autoincrement=False)


def _required(name: str, kind: Any = KEY) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False)


def _numbers(*names: str) -> list[sa.Column[Any]]:
    return [_required(name, NUMBER) for name in names]
