"""For `brain replay`: whether today's function still fits the history of an Execution that is under way."""

from __future__ import annotations

import asyncio

from brain.modules.execution.errors import failure_in
from brain.modules.execution.job import Job
from brain.modules.execution.lifecycle import Lifecycle

_PATIENCE_SECONDS = 60.0


async def check_history(execution: Lifecycle) -> list[str] | None:
    """The function runs as after a restart, and is given up before its first new step."""
    if (snapshot := execution.state.snapshot) is None or snapshot.is_finished:
        return None
    if execution._definition is None:
        return [f"It needs the worker {snapshot.worker}, which this code does not have."]
    new_key = None
    while True:
        job = execution._new_job(execution.outside(), lambda: None, new_key)
        try:
            if not await _catches_up(job):
                return ["The function waits for something that is no step, before the end of its history."]
            if job.mismatch:
                return [f"The code of {snapshot.worker} no longer matches its history. {job.mismatch}"]
            if job.has_new_steps:
                new_key = job.guesses[0].key
            elif job.error and job.fails_in_history:
                return [f"The function fails before the end of its history. {failure_in(job.error).reason}"]
            else:
                return []
        finally:
            job.close()
            await asyncio.sleep(0.001)


async def _catches_up(job: Job) -> bool:
    loop = asyncio.get_running_loop()
    give_up_at = loop.time() + _PATIENCE_SECONDS
    while loop.time() < give_up_at:
        job.scheduler.run()
        if job.scheduler.is_settled and (
            job.is_caught_up or job.mismatch or job.error or not job.is_elsewhere()
        ):
            return True
        await asyncio.sleep(0.01)
    return False
