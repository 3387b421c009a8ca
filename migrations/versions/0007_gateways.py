"""Gateways tell each other what they run, so that one can hand over to the next."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    key = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
    op.create_table(
        "_gateways",
        sa.Column("id", key, primary_key=True),
        sa.Column("role", key, nullable=False),
        sa.Column("release", key, nullable=False),
        sa.Column("understood", sa.Text(), nullable=False),
        sa.Column("kept", sa.Text(), nullable=False),
        sa.Column("hosts", sa.Text(), nullable=False),
        sa.Column("beat", sa.BigInteger(), nullable=False),
    )
