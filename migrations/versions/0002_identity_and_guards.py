"""A brain's identity, and what keeps values, redrives and waits right."""

import json
import re
import secrets
import time

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

KEY = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    _add_counters()
    for table in ("_neurons", "_items"):
        op.add_column(table, sa.Column("zones", sa.Text()))
    for table in ("_deliveries", "_delayed", "_dead"):
        op.add_column(table, sa.Column("told_neuron", KEY))
        op.add_column(table, sa.Column("replay_us", sa.BigInteger()))
        op.add_column(table, sa.Column("is_monotonic", sa.SmallInteger()))
        # The version of a call's arguments was not recorded.
        op.execute(f"UPDATE {table} SET version = 0 WHERE alias = 'db.capability-requested'")
    op.execute("UPDATE _delayed SET is_monotonic = 1 WHERE kind != 'alarm'")
    # Whether a sender had a handler for the failure was not recorded, so each neuron may have had one.
    is_from_neuron = "kind IN ('send', 'alarm') AND source NOT LIKE 'db.client/%'"
    op.execute(f"UPDATE _dead SET told_neuron = source WHERE {is_from_neuron}")
    op.create_table(
        "_paths", sa.Column("name", KEY, primary_key=True), sa.Column("path", sa.Text(), nullable=False)
    )
    _upgrade_calls()
    _record_privacy()


def _add_counters() -> None:
    found = {"identity": secrets.randbits(48), "clock_step": 0, "clock_behind": 0}
    # Every brain that has run has an Owner, and when such a one was created is not known.
    if op.get_bind().scalar(sa.text("SELECT count(*) FROM _principals")) == 0:
        found["created_at"] = time.time_ns() // 1000
    for name, value in found.items():
        op.execute(f"INSERT INTO _counters (name, value) VALUES ('{name}', {value})")


def _upgrade_calls() -> None:
    """An answer's version moves into its outcome. Whether it had effects is unknown, so it may have."""
    op.add_column("_calls", sa.Column("follows_failure", sa.SmallInteger()))
    op.execute("UPDATE _calls SET follows_failure = 1")
    db_connection = op.get_bind()
    answered = sa.text("SELECT request_id, outcome FROM _calls WHERE outcome IS NOT NULL")
    for request_id, stored in db_connection.execute(answered).all():
        outcome, synapse_id, version = json.loads(stored)
        answer = [[*outcome, None if outcome[1].startswith("db.capability-") else version], synapse_id, True]
        db_connection.execute(
            sa.text("UPDATE _calls SET outcome = :answer WHERE request_id = :id"),
            {"answer": json.dumps(answer), "id": request_id},
        )


def _record_privacy() -> None:
    privacy = op.create_table(
        "_privacy",
        sa.Column("type", KEY, primary_key=True),
        sa.Column("is_private", sa.SmallInteger(), nullable=False),
    )
    db_connection = op.get_bind()
    # A type whose module did not run last has only its ids to go by.
    ids = db_connection.execute(sa.text("SELECT type, min(id), max(id) FROM _neurons GROUP BY type"))
    found = {
        alias: all(re.match(r"[^/]+/([0-9a-f]{32}|workspace)\.", end) for end in ends) for alias, *ends in ids
    }
    for alias, contract in db_connection.execute(sa.text("SELECT type, contract FROM _declared_types")):
        found[alias] = json.loads(contract)["private"]
    op.bulk_insert(privacy, [{"type": alias, "is_private": int(value)} for alias, value in found.items()])
