"""Temporal's worker, and the clients of its workflows."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from temporalio.client import Client
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from benchmarks.load import COUNTERS, Ask, Asker, Starter
from benchmarks.peers.temporal_workflows import Counter, Steps, add_one

_QUEUE = "benchmarks"


def _worker(client: Client) -> Worker:
    # The sandbox would import the workflow's file anew for each run.
    runner = UnsandboxedWorkflowRunner()
    return Worker(
        client, task_queue=_QUEUE, workflows=[Counter, Steps], activities=[add_one], workflow_runner=runner
    )


@asynccontextmanager
async def asker(address: str) -> AsyncIterator[Ask]:
    client = await Client.connect(address)
    async with _worker(client):
        handles = [
            await client.start_workflow(Counter.run, 0, id=f"counter-{number}", task_queue=_QUEUE)
            for number in range(COUNTERS)
        ]

        async def increment(number: int) -> int:
            return await handles[number].execute_update(Counter.increment, 1)

        yield Asker(increment)


@asynccontextmanager
async def starter(address: str) -> AsyncIterator[Ask]:
    client = await Client.connect(address)

    async def execute(number: int) -> int:
        return await client.execute_workflow(
            Steps.run, number, id=f"steps-{number}", task_queue=_QUEUE, request_eager_start=True
        )

    async with _worker(client):
        yield Starter(execute)
