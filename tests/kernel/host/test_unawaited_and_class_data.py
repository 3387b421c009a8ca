"""A turn that forgets to await, or that changes its class, does not pass as handled."""

import asyncio
import itertools
import logging
from contextlib import suppress
from dataclasses import dataclass, field
from typing import ClassVar

import pytest
from databases import brain_database  # noqa: F401
from pydantic import BaseModel

from brain import HandlerFailed, Neuron, capability

told = []


class Count(BaseModel):
    total: int = 0
    notes: list[str] = []


@dataclass
class Limits:
    by_name: dict = field(default_factory=lambda: {"a": [1]})


class Statistics:
    calls = 0


async def add_to(state):
    await asyncio.sleep(1)
    state.total += 1


async def tell(text):
    await asyncio.sleep(1)
    told.append(text)


async def awaiting(self):
    kept = self.add_one()
    await asyncio.gather(kept, asyncio.create_task(add_to(self.state)))
    asyncio.create_task(self.add_one()).cancel()
    told.append(asyncio.create_task(tell("later")))


async def note_in(notes):
    await asyncio.sleep(1)
    notes.append("late")


async def falling_back(self):
    with suppress(AttributeError):
        await asyncio.gather(self.add_one(), add_to(None), add_to(self.state), note_later(self))


async def note_later(self):
    await asyncio.sleep(1)
    await note_in(self.state.notes)


async def overlapping(self):
    self.tags.append("x")
    await asyncio.sleep(2)


ACTS = {
    "method": lambda self: [self.add_one()].clear(),
    "function": lambda self: [add_to(self.state)].clear(),
    "sleep": lambda self: [asyncio.sleep(1)].clear(),
    "kept": lambda self: setattr(self, "_later", self.add_one()),
    "task": lambda self: told.append(asyncio.create_task(self.add_one())),
    "task of state": lambda self: told.append(asyncio.create_task(add_to(self.state))),
    "task of call": lambda self: told.append(
        asyncio.create_task(self.call(Sloppy.at("b"), Sloppy.act, "log"))
    ),
    "task of a part": lambda self: told.append(asyncio.create_task(note_in(self.state.notes))),
    "wrapped task": lambda self: told.append(asyncio.create_task(asyncio.wait_for(self.add_one(), 5))),
    "fallback": falling_back,
    "counter": lambda self: next(self.numbers),
    "list": lambda self: self.tags.append("x"),
    "class variable": lambda self: self.seen.add("x"),
    "model": lambda self: setattr(self.shared, "total", 1),
    "nested": lambda self: self.limits.by_name["a"].append(2),
    "object": lambda self: setattr(self.statistics, "calls", 1),
    "number": lambda self: setattr(type(self), "step", 2),
    "cache": lambda self: self._cache.update(a=self.limits.by_name["a"][0]),
    "log": lambda self: self.logger.debug("Loggers keep caches of their own."),
    "wait": lambda self: asyncio.sleep(1),
    "awaiting": awaiting,
    "overlapping": overlapping,
}


class Sloppy(Neuron[Count], alias="oversights.sloppy"):
    tags = ["a"]  # noqa: RUF012
    seen: ClassVar[set[str]] = set()
    shared = Count()
    limits = Limits()
    statistics = Statistics()
    step = 1
    numbers = itertools.count()
    logger = logging.getLogger("oversights")
    _cache = {}  # noqa: RUF012

    async def add_one(self):
        await add_to(self.state)

    @capability
    def act(self, name: str) -> int:
        ACTS[name](self)
        return self.step

    @capability
    async def act_async(self, name: str) -> None:
        if work := ACTS[name](self):
            await work


@pytest.fixture
def simulation(simulate):
    told.clear()
    return simulate(Sloppy)


@pytest.mark.parametrize("method", [Sloppy.act, Sloppy.act_async])
@pytest.mark.parametrize(
    ("act", "named"),
    [
        ("method", "Sloppy.add_one"),
        ("function", "add_to"),
        ("sleep", "sleep"),
        ("kept", "self._later"),
        ("task", "The task of Sloppy.add_one"),
        ("task of state", "The task of add_to"),
        ("task of call", "The task of self.call"),
        ("task of a part", "The task of note_in"),
        ("wrapped task", "The task of wait_for"),
    ],
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_async_work_that_is_never_awaited_fails_the_turn(simulation, method, act, named):
    with pytest.raises(HandlerFailed, match=f"{named} was never awaited"):
        simulation.client().get(Sloppy, "a").call(method, act)


def test_work_that_is_awaited_or_needs_no_neuron_is_fine(simulation):
    sloppy = simulation.client().get(Sloppy, "a")
    sloppy.call(Sloppy.act_async, "awaiting")
    simulation.advance(5)
    assert (sloppy.state().total, told[-1]) == (2, "later")


@pytest.mark.parametrize(
    ("act", "name"),
    [
        ("list", "tags"),
        ("class variable", "seen"),
        ("model", "shared"),
        ("nested", "limits"),
        ("object", "statistics"),
        ("number", "step"),
        ("counter", "numbers"),
    ],
)
def test_a_change_to_the_class_fails_the_turn_and_is_undone(simulation, act, name):
    with pytest.raises(HandlerFailed, match=f"Sloppy.{name} was changed.*call it _{name}"):
        simulation.client().get(Sloppy, "a").call(Sloppy.act, act)
    assert (Sloppy.tags, Sloppy.seen, Sloppy.shared.total, Sloppy.step) == (["a"], set(), 0, 1)
    assert (Sloppy.limits, Sloppy.statistics.calls) == (Limits(), 0)


def test_a_cache_a_logger_and_a_change_between_turns_are_fine(simulation, monkeypatch):
    sloppy = simulation.client().get(Sloppy, "a")
    assert [sloppy.call(Sloppy.act, act) for act in ("cache", "log")] == [1, 1]
    monkeypatch.setattr(Sloppy, "step", 3)
    assert sloppy.call(Sloppy.act, "cache") == 3


def test_a_change_is_not_hidden_by_a_turn_that_overlaps_it(simulation):
    async def overlap():
        brain = simulation.async_client()
        calls = (brain.get(Sloppy, act).call(Sloppy.act_async, act) for act in ("wait", "overlapping"))
        return await asyncio.gather(*calls, return_exceptions=True)

    assert isinstance(asyncio.run(overlap())[1], HandlerFailed)


def test_what_is_left_of_a_gather_that_raised_is_part_of_the_turn(simulation):
    sloppy = simulation.client().get(Sloppy, "a")
    sloppy.call(Sloppy.act_async, "fallback")
    assert sloppy.state() == Count(total=2, notes=["late"])
