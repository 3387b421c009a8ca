"""The private tables. Times are microseconds since 1970, UTC; JSON is stored as text."""

from __future__ import annotations

from datetime import datetime
from typing import Any

from sqlalchemy import (
    BigInteger,
    CheckConstraint,
    Column,
    DateTime,
    Dialect,
    Index,
    Integer,
    MetaData,
    SmallInteger,
    Table,
    Text,
    TypeDecorator,
    text,
)

from brain.contracts.core.entries import stored_time

MEMBERSHIP = "membership"  # The name of the counter that each change to the members raises.
INCOMING, OUTGOING = 0, 1

metadata = MetaData()

# SQLite numbers rows by itself only for a column of exactly this type.
Serial = BigInteger().with_variant(Integer(), "sqlite")
# Byte order on both databases: the same sorting, and cheaper indexes.
Key = Text().with_variant(Text(collation="C"), "postgresql")


class _SqliteTime(TypeDecorator[datetime]):
    """Text as the views show it, so that a filter on a view can use an index."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> str | None:
        return None if value is None else stored_time(value)

    def process_result_value(self, value: str | None, dialect: Dialect) -> datetime | None:
        return None if value is None else datetime.fromisoformat(value)


# For modules' tables. A `Statement` is given the text on both databases.
Time = DateTime(timezone=True).with_variant(_SqliteTime(), "sqlite")


def _required(name: str, kind: Any = Key) -> Column[Any]:
    return Column(name, kind, nullable=False)


def _key(name: str, kind: Any = Key) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=False)


def _partial(name: str, *columns: str, where: str) -> Index:
    return Index(name, *columns, sqlite_where=text(where), postgresql_where=text(where))


neurons = Table(
    "_neurons",
    metadata,
    _key("id"),
    _required("type"),
    # The fence: a commit names the revision that it started from.
    _required("revision", BigInteger),
    Column("state", Text),
    _required("version", Integer),
    # Per durable collection, its first key and its size.
    Column("extents", Text),
    _required("turns", BigInteger),
    _required("updated_at", BigInteger),
    # Lifetime totals. What is retained is these less what `_trimmed` holds.
    _required("incoming", BigInteger),
    _required("outgoing", BigInteger),
    _required("incoming_bytes", BigInteger),
    _required("outgoing_bytes", BigInteger),
    # Set while it takes no turns: paused by a person, or parked because its data does not fit its code.
    Column("halted", Key),
    Column("reason", Text),
    # The time zones of the state's datetimes, which its JSON does not hold.
    Column("zones", Text),
    # How many rows it has ever appended to tables.
    Column("appended", BigInteger, nullable=False, server_default=text("0")),
    _partial("halted_neurons", "id", where="halted IS NOT NULL"),
)

# Both journals of every neuron, in append order.
entries = Table(
    "_entries",
    metadata,
    Column("position", Serial, primary_key=True),
    _required("neuron"),
    _required("direction", SmallInteger),
    _required("sequence", BigInteger),
    _required("at", BigInteger),
    _required("alias"),
    _required("version", Integer),
    # The source of an incoming entry, or the target of an outgoing one.
    Column("peer", Key),
    _required("synapse_id"),
    _required("correlation_id"),
    Column("causation_id", Key),
    Column("actor", Key),
    Column("outcome", Key),
    Column("error", Text),
    _required("body", Text),
    # The rest is for incoming entries, from format 0005 on. The duration is null if no handler ran.
    Column("duration", BigInteger),
    # What a replay needs beside the synapse, and how to get the state before it. See `history/`.
    Column("context", Text),
    Column("undo", Text),
    Index("one_entry_per_place", "neuron", "direction", "sequence", unique=True),
    Index("entries_by_flow", "correlation_id"),
    sqlite_autoincrement=True,
)

trimmed = Table(
    "_trimmed",
    metadata,
    _key("neuron"),
    _key("direction", SmallInteger),
    _key("alias"),
    _required("entries", BigInteger),
    _required("bytes", BigInteger),
    sqlite_with_rowid=False,
)

# Trimmed incoming entries, counted by what they were and by the hour since 1970.
traffic = Table(
    "_traffic",
    metadata,
    *map(_key, ("neuron", "peer", "alias", "method", "outcome")),
    _key("hour", BigInteger),
    *(_required(column, BigInteger) for column in ("entries", "first_at", "last_at")),
    sqlite_with_rowid=False,
)

items = Table(
    "_items",
    metadata,
    _key("neuron"),
    _key("collection"),
    _key("key"),
    _required("value", Text),
    _required("version", Integer),
    Column("zones", Text),
)


# The indexed fields of states. `field` is the type's alias, a space and the field's name.
indexed = Table(
    "_indexed",
    metadata,
    _key("neuron"),
    _key("field"),
    _required("value"),
    Index("neurons_by_value", "field", "value", "neuron"),
    sqlite_with_rowid=False,
)

# The types whose rows in `_indexed` are complete, each with a digest of what they were made from.
indexes = Table("_indexes", metadata, _key("type"), _required("digest"))

# Erased neurons whose journals are yet to be deleted, up to these sequences.
erasures = Table(
    "_erasures",
    metadata,
    _key("neuron"),
    *(_required(column, BigInteger) for column in ("incoming", "outgoing", "at")),
    Index("erasures_by_age", "at"),
)

# Modules' tables. Each has SQL tables of its own, which `tables/layout.py` makes from the definition.
tables = Table(
    "_tables",
    metadata,
    _key("name"),
    _required("type"),
    _required("definition", Text),
    # The position of the last entry that its backfill has read, or null once that has ended.
    Column("backfilled", BigInteger),
)

# A short id for each neuron of each table. An erased one has no neuron or name, until its rows are gone.
sources = Table(
    "_sources",
    metadata,
    Column("id", Serial, primary_key=True),
    _required("table_name"),
    Column("neuron", Key),
    Column("name", Text),
    Index("sources_by_neuron", "neuron", "table_name", unique=True),
    Index("sources_by_name", "table_name", "name", unique=True),
    sqlite_autoincrement=True,
)

# The rows that one source has appended in one period, which are trimmed together.
segments = Table(
    "_segments",
    metadata,
    _key("table_name"),
    _key("period", BigInteger),
    _key("source", BigInteger),
    *(_required(column, BigInteger) for column in ("rows", "bytes", "first_number", "first_sequence")),
    *(_required(column, BigInteger) for column in ("last_number", "last_at")),
    _required("min_time", Time),
    _required("max_time", Time),
    Index("segments_by_source", "source"),
    sqlite_with_rowid=False,
)

# How far each connection that starts at the earliest has read the journals, or null once it is live.
catch_ups = Table("_catch_ups", metadata, _key("key"), Column("position", BigInteger))


def _delivery_table(name: str, *extra: Any) -> Table:
    return Table(
        name,
        metadata,
        Column("serial", Serial, primary_key=True),
        *(_required(column) for column in ("id", "target", "sender", "kind", "alias")),
        _required("version", Integer),
        _required("body", Text),
        _required("synapse_id"),
        _required("source"),
        *(_required(column, BigInteger) for column in ("sequence", "at", "ready_at")),
        _required("correlation_id"),
        Column("causation_id", Key),
        Column("actor", Key),
        _required("depth", Integer),
        Column("key", Key),
        Column("original", Text),
        _required("tries", Integer),
        _required("crashes", Integer),
        Column("last_error", Text),
        Column("retry_at", BigInteger),
        Column("told_neuron", Key),
        Column("replay_us", BigInteger),
        Column("is_monotonic", SmallInteger),
        *extra,
        # A number that came back could make a stale host settle another delivery.
        sqlite_autoincrement=True,
    )


# What is due. The turn that settles a row deletes it, so it cannot take effect twice.
deliveries = _delivery_table(
    "_deliveries",
    Index("deliveries_in_order", "target", "serial"),
    _partial("deliveries_held", "retry_at", where="retry_at IS NOT NULL"),
    # Its condition is spelt apart from the last one's, so that no planner can mistake that index for this.
    _partial("failing_pairs", "target", "sender", where="coalesce(retry_at, 0) > 0"),
    _partial("due_alarms", "target", "sender", where="kind = 'alarm'"),
)
# Delayed sends and alarms, until `ready_at`.
delayed = _delivery_table(
    "_delayed",
    Index("delayed_by_time", "ready_at"),
    Index("delayed_by_flow", "correlation_id"),
    _partial("set_alarms", "target", "sender", where="kind = 'alarm'"),
)
# Dead letters. Here `retry_at` is when the delivery was given up.
dead = _delivery_table(
    "_dead",
    Column("traceback", Text),
    Index("dead_by_id", "id"),
    Index("dead_by_age", "retry_at"),
    Index("dead_by_target", "target"),
)

# Back pressure. A neuron that is named here takes input only from the senders beside it.
held = Table("_held", metadata, _key("neuron"), _key("sender"))

# How far each client object's input to each neuron has been taken in.
marks = Table(
    "_marks",
    metadata,
    _key("sender"),
    _key("target"),
    _required("number", BigInteger),
    # A move lands only if the mark stands no higher than this, which is just below the input that moves it.
    _required("previous", BigInteger),
    _required("at", BigInteger),
    sqlite_with_rowid=False,
)

receipts = Table(
    "_receipts",
    metadata,
    _key("target"),
    _key("actor"),
    _key("key"),
    _required("digest"),
    _required("request_id"),
    Column("outcome", Text),
    _required("at", BigInteger),
    Index("receipts_by_age", "at"),
)

# The awaited requests of turns that are not yet settled.
calls = Table(
    "_calls",
    metadata,
    _key("neuron"),
    _key("turn"),
    _key("place", Integer),
    _required("request", Text),
    _required("request_id"),
    _required("target"),
    Column("outcome", Text),
    _required("at", BigInteger),
    # 1 if the turn had seen an earlier call abandoned, so that this one may make up for that.
    Column("follows_failure", SmallInteger),
    Index("calls_by_request", "request_id"),
)

declared_connections = Table(
    "_declared_connections",
    metadata,
    _key("connection_id"),
    _required("source"),
    _required("alias"),
    _required("target"),
    Column("transform", Text),
    _required("module"),
)

# What the neuron types of the last start declare, for readers that have only the database.
declared_types = Table(
    "_declared_types", metadata, _key("type"), _required("owner"), _required("contract", Text)
)

# Whether each type that has ever run was private. Its neurons' ids depend on that.
privacy = Table("_privacy", metadata, _key("type"), _required("is_private", SmallInteger))

principals = Table(
    "_principals",
    metadata,
    _key("id"),
    _required("username", Text),
    _required("folded_username"),
    _required("role"),
    Index("one_principal_per_username", "folded_username", unique=True),
    CheckConstraint("role IN ('viewer', 'builder', 'admin', 'owner')", name="known_role"),
)

# Access tokens, cookies and one-time links.
tokens = Table(
    "_tokens",
    metadata,
    _key("digest"),
    _required("principal"),
    _required("at", BigInteger),
    _required("id"),
    _required("kind"),
    _required("name", Text),
    _required("may_decide", SmallInteger),
    Column("expires_at", BigInteger),
)

passwords = Table("_passwords", metadata, _key("principal"), _required("hash", Text))

# Tries since the last success, by the digest of a username, whether or not anybody has it.
sign_ins = Table(
    "_sign_ins", metadata, _key("name"), _required("tries", Integer), _required("at", BigInteger)
)

protected = Table(
    "_protected",
    metadata,
    _key("id"),
    Column("principal", Key),
    _required("text", Text),
    Column("expires_at", BigInteger),
    _required("size", BigInteger),
    Index("protected_by_expiry", "expires_at"),
    Index("protected_by_principal", "principal", "size"),
)

counters = Table("_counters", metadata, _key("name"), _required("value", BigInteger))

restores = Table(
    "_restores",
    metadata,
    _key("at", BigInteger),
    _required("backup_at", BigInteger),
    # The last entry that the backup held.
    _required("position", BigInteger),
    _required("is_announced", SmallInteger),
)

# One row: which gateway leads, and until when, by the database's clock. SQLite uses a file lock instead.
lead = Table(
    "_lead",
    metadata,
    _key("id", Integer),
    _required("holder"),
    _required("until", BigInteger),
    _required("rival_until", BigInteger),
)

# The gateways that serve this database now. See `store.gateways.GatewayRow`.
gateways = Table(
    "_gateways",
    metadata,
    _key("id"),
    _required("role"),
    _required("release"),
    _required("understood", Text),
    _required("kept", Text),
    _required("hosts", Text),
    _required("beat", BigInteger),
)

# Where the key file and the modules' folders are, from the data folder, so that a backup can take them along.
paths = Table("_paths", metadata, _key("name"), _required("path", Text))

# The views as the last start created them, so that the next replaces only those that changed.
views = Table("_views", metadata, _key("name"), _required("place", Integer), _required("query", Text))

# The modules' views of the last start in both dialects, so that a copy has them without the modules.
module_views = Table(
    "_module_views",
    metadata,
    _key("place", Integer),
    _required("module"),
    _required("name"),
    Column("sqlite", Text),
    Column("postgresql", Text),
)
