"""A user's module, as it was written for format 0007. Later releases must run it unchanged."""

import asyncio
from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from brain import Neuron, Synapse, Table, handles
from brain.modules.execution import Run, worker

ZONE = ZoneInfo("Europe/Oslo")
effects: list[tuple[str, str]] = []
unanswered: set[tuple[str, str]] = set()


class Cleared(Synapse, alias="dock.cleared"):
    by: str


class Moored(Synapse, alias="dock.moored"):
    ship: str
    tons: float


class Berthing(BaseModel):
    ship: str = ""
    since: datetime | None = None


class Cargo(NamedTuple):
    at: datetime
    ship: str
    tons: float


class Berth(Neuron[Berthing], alias="dock.berth", indexes=["ship"], expires="30d"):
    cargo = Table("cargo", Cargo, time="at", labels=["ship"], latest=["ship"], hourly=["ship"])

    @handles
    def moor(self, moored: Moored) -> None:
        self.state.ship, self.state.since = moored.ship, self.now.astimezone(ZONE)
        self.cargo.append(Cargo(self.now, moored.ship, moored.tons))


async def act(name: str, what: str) -> str:
    effects.append((name, what))
    if (name, what) in unanswered:
        raise ConnectionResetError
    return what


@worker(alias="dock.unload", receives=[Cleared], concurrency=1)
async def unload(run: Run, ship: str) -> list[str]:
    """Its result shows the order in which two tasks were told of their steps."""
    seen = []

    async def lift() -> None:
        await run.sleep("1m")
        seen.append(await run.operation("lift", act, ship, "lift"))

    async def clear() -> None:
        seen.extend([(await run.receive(Cleared)).by, (await run.receive(Cleared)).by])

    try:
        await run.operation("tie", act, ship, "tie")
        await asyncio.wait_for(asyncio.gather(clear(), lift()), 86400)
    finally:
        await run.operation("untie", act, ship, "untie")
    return seen


@worker(alias="dock.convoy")
async def convoy(run: Run, ships: list[str]) -> list[list[str]]:
    children = [await unload.start(run, ship, name=ship) for ship in ships]
    return await asyncio.gather(*(child.result() for child in children))


@worker(alias="dock.patrol")
async def patrol(run: Run, lap: int) -> int:
    await run.operation("look", act, run.name, f"lap {lap}")
    await run.sleep("4m" if lap == 1 else "1h")
    if lap < 3:
        run.continue_with(lap + 1)
    return lap


@worker(alias="dock.tide", cron="0 6 * * *")
async def tide(run: Run, due: datetime) -> str:
    return f"{due:%d %H}"
