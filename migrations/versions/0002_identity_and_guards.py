"""A brain's identity, and what keeps values, redrives and waits right."""

import secrets
import time

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _identify()


def _identify() -> None:
    found = {"identity": secrets.randbits(48)}
    # Every brain that has run has an Owner, and when such a one was created is not known.
    if op.get_bind().scalar(sa.text("SELECT count(*) FROM _principals")) == 0:
        found["created_at"] = time.time_ns() // 1000
    for name, value in found.items():
        op.execute(f"INSERT INTO _counters (name, value) VALUES ('{name}', {value})")
