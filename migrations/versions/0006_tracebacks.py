"""A dead letter keeps its traceback."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("_dead", sa.Column("traceback", sa.Text()))
