"""What an Execution stores."""

from __future__ import annotations

from datetime import datetime

from pydantic import BaseModel

from brain.contracts.execution import Blocker, Notice, Snapshot
from brain.contracts.synapse import Restored
from brain.modules.execution.attempts import Cursor
from brain.modules.execution.moves import Situation


class Record(BaseModel):
    snapshot: Snapshot | None = None
    situation: Situation = "none"
    goal_version: int = 1
    notices: tuple[Notice, ...] = ()
    cursor: Cursor | None = None  # Reports count only if they carry it.
    is_probing: bool = False  # The lease has run out, and the worker has been asked why.
    attempts_counted: int = 0
    # The worker's latest wait. It keeps its times if it is reported again, as after a review.
    wait: tuple[str, Blocker] | None = None
    # The keys of the Operations in these phases, so that no move has to read every row.
    dispatched: list[str] = []
    uncertain: list[str] = []
    resolved_failed: str | None = None
    restored: Restored | None = None  # Heard before it was started.
    is_enlisted: bool = False
    watchers: list[str] = []
    # The Executions that it cancels if it ends first, each with the time by which it should have started.
    cancels: dict[str, datetime] = {}
    # Cancels that came before its start: whose starts they stop, or with "" anyone's, and until when.
    withdrawn: dict[str, datetime] = {}
