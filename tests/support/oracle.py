"""Workers and neurons that the tests of Executions share."""

import asyncio
from decimal import Decimal

import pytest
from pydantic import BaseModel

from brain import Failed, Neuron, Refusal, Request, Retry, Synapse, capability, handles
from brain.contracts.execution import Start
from brain.modules.execution import (
    ExecutionFailed,
    Finished,
    Run,
    worker,
)
from brain.modules.execution import execution as execution_file


class Answer(Synapse, alias="oracle.answer"):
    text: str


class Price(BaseModel):
    amount: Decimal


def failure_of(execution):
    with pytest.raises(ExecutionFailed) as raised:
        execution.result("2h")  # Well past the hour that some workers sleep for.
    return raised.value.snapshot.failure


def phases(execution):
    return {row.key: (row.phase, row.dispatches) for row in execution.operations()}


async def slow_model(prompt: str, run: Run) -> str:
    for word in ("forty", "two"):
        await asyncio.sleep(60)
        run.stream(word)
    return f"{prompt} forty-two"


@worker(alias="oracle.consult")
async def consult(run: Run, prompt: str) -> Answer:
    return Answer(text=await run.operation("model", slow_model, prompt, run))


class Heard(BaseModel):
    lines: list[str] = []


class Seeker(Neuron[Heard], alias="oracle.seeker"):
    @capability
    def wonder(self, prompt: str, name: str | None = None) -> str:
        return consult.start(self, prompt, name=name)

    @handles
    def hear(self, finished: Finished[Answer]) -> None:
        self.state.lines.append(f"{self.envelope.actor.username}: {finished.result.text}")

    @handles
    def miss(self, failed: Failed[Start]) -> None:
        self.state.lines.append(failed.code)


class Take(Request[Answer], alias="oracle.take"):
    count: int


class Stock(BaseModel):
    left: int = 5
    notes: list[str] = []


class Shelf(Neuron[Stock], alias="oracle.shelf"):
    @handles
    async def take(self, take: Take) -> Answer:
        if take.count > self.state.left:
            raise Refusal("limit", "Not so many.")
        await asyncio.sleep(20)  # Longer than a lease.
        self.state.left -= take.count
        return Answer(text=self.envelope.actor.username)

    @handles
    def note(self, answer: Answer) -> None:
        self.state.notes.append(answer.text)


def delay_the_next_start(monkeypatch, seconds):
    """As a backlog would, so that what another neuron sends overtakes it."""

    def hold_up(_):
        monkeypatch.setattr(execution_file, "definition_of", found)
        raise Retry(seconds)

    found = execution_file.definition_of
    monkeypatch.setattr(execution_file, "definition_of", hold_up)
