"""Executions that release 0.1.0 left unfinished in every way. `0001-executions.*.sql` hold what `fill`
left at that release, 7 s before a crash, and are never written again.
"""

import asyncio

from pydantic import BaseModel

from brain import Neuron, Request, Retry, Synapse, handles
from brain.modules.execution import ExecutionHandle, Run, worker

effects = []
troubles = {}  # For a name and a step, how its call goes wrong.


class Counted(Synapse, alias="yard.counted"):
    total: int


class Count(Request[Counted], alias="yard.count"): ...


class Total(BaseModel):
    total: int = 0


class Gate(Neuron[Total], alias="yard.gate"):
    @handles
    def count(self, _: Count) -> Counted:
        self.state.total += 1
        return Counted(total=self.state.total)


async def act(name: str, step: str) -> str:
    if (trouble := troubles.get((name, step))) == "busy":
        raise Retry(900)
    effects.append((name, step))
    if trouble == "lost":
        raise ConnectionResetError
    await asyncio.sleep(trouble or 0)
    return step


@worker(alias="yard.haul")
async def haul(run: Run, name: str) -> list:
    first = await asyncio.gather(
        run.operation("weigh", act, name, "weigh", safe_to_repeat=True),
        run.operation("load", act, name, "load"),
    )
    await run.sleep(10)
    counted = await run.ask("gate", Gate.at(name), Count())
    await run.sleep("1h")
    colour = await run.wait_for("input-required", "Which colour?", expires_in="30d")
    await run.wait_for_approval("Leave?", key="leave")
    return [*first, counted.total, colour.input, await run.operation("drive", act, name, "drive")]


@worker(alias="yard.follow")
async def follow(run: Run, name: str) -> str:
    finished = await run.join(f"db.execution/{name}", cancels=True)
    await run.sleep("2h")
    return finished.state


def fill(simulation):
    brain = simulation.client()

    def start(name):
        return haul.start(brain, name, name=name)

    for name in ("asked", "answered", "granted", "cancelling", "done"):
        start(name)
    follow.start(brain, "asked", name="joining"), follow.start(brain, "done", name="joined")
    simulation.advance(hours=1.1)
    for name in ("answered", "granted", "done"):
        ExecutionHandle(brain, name).unblock(input="red")
    simulation.advance(1)
    ExecutionHandle(brain, "done").unblock()
    for name in ("granted", "cancelling", "pending"):
        brain.get(f"yard.haul/{name}").pause()

    troubles.update({("uncertain", "load"): "lost", ("retrying", "load"): "busy", ("reported", "load"): 18})
    troubles.update({("running", "load"): 900, ("running safely", "weigh"): 900})
    for name in ("relayed", "unanswered"):
        brain.get(Gate, name).pause()
    for name in (
        "sleeping",
        "uncertain",
        "retrying",
        "running",
        "running safely",
        "reported",
        "relayed",
        "unanswered",
    ):
        start(name)
    simulation._driver.run(asyncio.sleep(13))  # `advance` would wait for the answers of the gates.
    for name in ("reported", "relayed"):
        brain.get(f"db.execution/{name}").pause()
    brain.get(Gate, "relayed").resume()
    (
        ExecutionHandle(brain, "granted").unblock(),
        ExecutionHandle(brain, "cancelling").cancel(),
        start("pending"),
    )
