"""The logger whose records `brain up` prints, and what the running code works for."""

import logging
from collections.abc import Sequence
from contextvars import ContextVar

log = logging.getLogger("brain")

SUBJECT_FIELDS = ("neuron", "flow", "alias")
# Their values. Tasks inherit a turn's and may outlive it, so the turn empties it when it ends.
subject: ContextVar[Sequence[str]] = ContextVar("subject", default=())
