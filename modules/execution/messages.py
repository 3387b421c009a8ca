"""What Executions say to themselves, to each other and to their workers' queues. No member may send it."""

from __future__ import annotations

from pydantic import AwareDatetime

from brain import Synapse
from brain.contracts.execution import Finished, Phase


class Alarm(Synapse, alias="db.execution.alarm", least_role="system"):
    """An Execution's own alarm, with the time that it was set for. With none, the brain has started."""

    due_at: AwareDatetime | None = None


class Progress(Synapse, alias="db.execution.progress", least_role="system"):
    """The function or its Operations have news, or are still at work."""

    operations: dict[str, Phase] = {}  # noqa: RUF012


class Watch(Synapse, alias="db.execution.watch", least_role="system"):
    """The sender is an Execution that waits for this one's end. `misses` counts those that came too soon."""

    misses: int = 0


class Withdraw(Synapse, alias="db.execution.withdraw", least_role="system"):
    """A cancel from an Execution that has joined this one. It also stops a start that is made by `until`."""

    until: AwareDatetime


class Ended(Synapse, alias="db.execution.ended", least_role="system"):
    """The answer to a watch, or a child's word to its parent."""

    finished: Finished


class Enqueue(Synapse, alias="db.execution.enqueue", least_role="system"):
    """An Execution asks its worker's queue for a place. With no priority, it leaves."""

    execution_id: str
    started_at: AwareDatetime
    priority: int | None = None


class Admit(Synapse, alias="db.execution.admit", least_role="system"):
    """The Execution that started then may run."""

    started_at: AwareDatetime


class Tick(Synapse, alias="db.execution.tick", least_role="system"):
    """A worker's queue looks at its limits, or its cron expression has fallen due."""

    is_cron: bool = False
