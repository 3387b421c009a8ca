"""Indexes with which no read of one neuron or flow passes over the failures and alarms of all others."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    failing = sa.text("coalesce(retry_at, 0) > 0")
    op.create_index(
        "failing_pairs", "_deliveries", ["target", "sender"], sqlite_where=failing, postgresql_where=failing
    )
    op.create_index("delayed_by_flow", "_delayed", ["correlation_id"])
    op.create_index("dead_by_target", "_dead", ["target"])
