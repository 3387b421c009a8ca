"""A handler with `blocking=True` has a thread, and is otherwise a turn like any other."""

import asyncio
import threading
from contextlib import closing
from dataclasses import replace

import pytest
from notes import Archive, Noted
from pydantic import BaseModel
from running import wait_until

from brain import DurableMap, HandlerFailed, Neuron, Refusal, Shared, Synapse, capability, handles, resource
from brain.contracts.core.errors import ModuleError
from brain.kernel.host.threads import Threads
from brain.testing import _time

shared = {}


class Meet(Synapse, alias="blocking.meet"): ...


class Linger(Synapse, alias="blocking.linger"): ...


class Count(BaseModel):
    turns: int = 0


@resource
async def greeting():
    await asyncio.sleep(0)
    yield "hello"


@resource
def opener():
    yield threading.current_thread().name


class Renderer(Neuron[Count], alias="blocking.renderer", placement=Shared()):
    pages: DurableMap[int, str]

    @handles(blocking=True)
    def meet(self, _: Meet) -> None:
        shared["barrier"].wait(20)
        self.state.turns += 1

    @capability(blocking=True)
    def render(self, error: str = "") -> list[str]:
        self.state.turns += 1
        self.pages[len(self.pages)] = self.use(greeting)
        self.send(Archive.at("x"), Noted(text=self.name))
        if error:
            raise {"refuse": Refusal("conflict", "No."), "stop": StopIteration(), "exit": SystemExit()}[error]
        return [threading.current_thread().name, *self.pages.values()]

    @capability(blocking=True)
    def open(self) -> str:
        return self.use(opener)

    @capability(blocking=True)
    def relay(self) -> None:
        asyncio.run(self.call(Renderer.at("other"), Renderer.open))

    @handles(blocking=True, timeout=1, tries=1)
    def linger(self, _: Linger) -> None:
        shared["go"].wait(20)
        self.state.turns += 1
        try:
            self.send(Archive.at("x"), Noted(text="late"))
        except RuntimeError as error:
            shared["error"] = str(error)


@pytest.fixture
def simulation(simulate):
    made = simulate(Renderer, Archive)
    made._world = replace(made._world, threads_per_type=8)
    made.restart()
    return made


def test_handlers_of_different_neurons_block_side_by_side(simulation):
    shared["barrier"] = threading.Barrier(8)
    brain = simulation.client()
    brain.send_many((Renderer.at(str(n)), Meet()) for n in range(24))
    brain.settle()
    assert [brain.get(Renderer, str(n)).state().turns for n in range(24)] == [1] * 24


def test_it_has_all_that_a_turn_has_and_commits_whole_or_not_at_all(simulation):
    brain = simulation.client()
    renderer = brain.get(Renderer, "a")
    renderer.call(Renderer.render)
    with pytest.raises(Refusal, match="No"):
        renderer.call(Renderer.render, "refuse")
    for error in ("stop", "exit"):
        with pytest.raises(HandlerFailed):
            renderer.call(Renderer.render, error)
    simulation.restart()
    thread, *pages = renderer.call(Renderer.render)
    brain.settle()
    assert (thread.startswith("brain-handler"), pages) == (True, ["hello"] * 2)
    assert (renderer.state().turns, brain.get(Archive, "x").state().texts) == (2, ["a", "a"])


def test_past_its_timeout_the_try_fails_and_the_thread_changes_nothing(simulation, monkeypatch):
    # Simulated time would stand still for the thread.
    monkeypatch.delattr(_time.VirtualLoop, "run_in_executor")
    shared.update(go=threading.Event(), error=None)
    brain = simulation.client()
    brain.get(Renderer, "a").send(Linger())
    simulation.advance(5)
    assert brain.sql("select last_error from dead_letters") == [
        ("TimeoutError: The handler took more than its 1 s.",)
    ]
    shared["go"].set()
    wait_until(lambda: simulation.advance(1) or shared["error"])
    assert "This turn has ended" in shared["error"]
    assert (brain.get(Renderer, "a").state().turns, brain.get(Archive, "x").state().texts) == (0, [])


def test_a_simulation_runs_it_in_place(simulate):
    renderer = simulate(Renderer, Archive).client().get(Renderer, "a")
    assert renderer.call(Renderer.render) == [threading.current_thread().name, "hello"]


def test_an_async_handler_cannot_be_blocking(simulate):
    class Both(Neuron, alias="blocking.both"):
        @handles(blocking=True)
        async def meet(self, _: Meet) -> None: ...

    with pytest.raises(ModuleError, match=r"is for a plain def.*asyncio.to_thread"):
        simulate(Both)


def test_its_own_thread_opens_a_resource_and_a_call_is_refused_at_once(simulation):
    renderer = simulation.client().get(Renderer, "a")
    assert renderer.call(Renderer.open).startswith("brain-handler")
    with pytest.raises(HandlerFailed, match="cannot await a call"):
        renderer.call(Renderer.relay)


@pytest.mark.parametrize(("share", "at_once"), [(0, 64), (1, 1)])
def test_threads_grow_many_while_they_wait_and_few_while_they_compute(monkeypatch, share, at_once):
    async def most_at_once_in_the_end():
        loop, counts, running, charged = asyncio.get_running_loop(), [], set(), []
        monkeypatch.setattr(Threads, "_cpu_seconds", lambda _: share * loop.time())
        threads = Threads("a.type", 64, charged.append)

        async def take(number):
            async with threads.reserved():
                running.add(number)
                counts.append(len(running))
                await asyncio.sleep(0.2)
                running.remove(number)

        await asyncio.gather(*map(take, range(300)))
        return max(counts[-100:]), sum(charged) > 0

    with closing(_time.VirtualLoop(_time.VirtualClock(0))) as loop:
        assert loop.run_until_complete(most_at_once_in_the_end()) == (at_once, bool(share))
