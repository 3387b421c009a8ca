"""Temporal's workflows and their activity. A counter is a long-lived workflow that takes updates."""

from datetime import timedelta

from temporalio import activity, workflow

from benchmarks.load import STEPS

_STEP_TIMEOUT = timedelta(seconds=60)


@activity.defn
async def add_one(number: int) -> int:
    return number + 1


@workflow.defn
class Steps:
    @workflow.run
    async def run(self, number: int) -> int:
        for _ in range(STEPS):
            number = await workflow.execute_local_activity(
                add_one, number, start_to_close_timeout=_STEP_TIMEOUT
            )
        return number


@workflow.defn
class Counter:
    @workflow.init
    def __init__(self, total: int) -> None:
        self._total = total

    @workflow.run
    async def run(self, total: int) -> None:
        await workflow.wait_condition(
            lambda: workflow.info().is_continue_as_new_suggested() and workflow.all_handlers_finished()
        )
        workflow.continue_as_new(self._total)

    @workflow.update
    def increment(self, amount: int) -> int:
        self._total += amount
        return self._total
