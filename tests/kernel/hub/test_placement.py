import asyncio
import gc

import pytest
from notes import Archive, Note, Notebook, Read, Vault, Write

from brain import Neuron, Own, Pending, capability, handles
from brain.kernel.host.activation import Activation
from brain.testing import _hosts


def actors(brain):
    return [actor["actor"] for actor in brain.status()["actors"]]


def test_a_type_is_packed_as_a_whole_and_unpacked_when_it_shrinks(simulate):
    simulation = simulate(Notebook, Vault, Archive)
    brain = simulation.client()
    brain.get(Vault, "v").ask(Read())
    brain.get(Archive, "x").call(Archive.pid)
    brain.send_many((Notebook.at(name), Note()) for name in "abc")
    simulation.advance(5)
    assert actors(brain) == ["shared-0", "notes.vault/v", *(f"notes.notebook/{name}" for name in "abc")]

    brain.send_many((Notebook.at(name), Note()) for name in "defgh")
    simulation.advance(5)
    assert actors(brain) == ["shared-0", "notes.vault/v"]
    assert [each["type"] for each in brain.status()["types"] if each["packed"]] == ["notes.notebook"]

    for _ in range(10):
        brain.get(Notebook, "a").send(Note())
        simulation.advance(60)
    assert actors(brain) == ["shared-0", "notes.notebook/a"]
    simulation.advance(600)
    assert actors(brain) == ["shared-0"]
    assert len(brain.get(Notebook, "a").ask(Read()).texts) == 11


@pytest.mark.parametrize(("placement", "count"), [("shared", 0), ("own", 12)])
def test_the_setting_overrides_auto_alone(simulate, placement, count):
    simulation = simulate(Notebook, Vault, Archive, settings={"placement": placement})
    brain = simulation.client()
    brain.send_many((Notebook.at(str(name)), Note()) for name in range(12))
    brain.get(Vault, "v").ask(Read())
    brain.get(Archive, "x").call(Archive.pid)
    simulation.advance(5)
    assert [name for name in actors(brain) if "notebook" not in name] == ["shared-0", "notes.vault/v"]
    assert len(actors(brain)) == 2 + count


def test_a_move_lets_the_running_turn_finish(simulate):
    runs = []

    class Slow(Neuron, alias="placement.slow"):
        @capability
        async def work(self) -> None:
            runs.append(self.id)
            await asyncio.sleep(20)

    simulation = simulate(Slow)
    brain = simulation.client()
    with pytest.raises(Pending):
        brain.get(Slow, "s").options(timeout=10).call(Slow.work)
    assert "placement.slow/s" in actors(brain)
    simulation.advance(1)
    assert runs == ["placement.slow/s"]
    assert brain.status()["neurons"][0]["actor"] == "placement.slow/s"


@pytest.mark.parametrize("steps", range(8))
def test_a_link_that_is_ended_just_as_its_actor_dies_stays_ended(simulate, steps):
    simulation = simulate(Notebook)
    link = simulation._gateway.hub._router.serving("")

    async def end_both():
        link.actor.crash()
        for _ in range(steps):
            await asyncio.sleep(0)
        link.task.cancel()
        return (await asyncio.wait([link.task], timeout=1))[0]

    assert simulation._driver.run(end_both())


def test_an_unloaded_neuron_is_freed_without_the_collector(simulate):
    simulation = simulate(Notebook, settings={"loaded_neurons_max": 5})
    gc.collect()
    gc.disable()
    try:
        simulation.client().send_many((Notebook.at(f"freed-{name}"), Note()) for name in range(100))
        simulation.advance(5)
        kept = [each for each in gc.get_objects() if type(each) is Activation and "freed-" in each.id]
    finally:
        gc.enable()
    assert len(kept) == 5


def test_own_neurons_wait_for_room_and_take_turns_with_it(simulate, monkeypatch, caplog):
    monkeypatch.setattr(_hosts, "_HOSTS_MAX", 4)
    simulation = simulate(Vault, Notebook)
    brain, hub = simulation.client(), simulation._gateway.hub
    for name in "abc":
        brain.get(Notebook, name).send(Note())
    simulation.advance(5)
    assert len(actors(brain)) == 4

    brain.send_many((Vault.at(str(name)), Note()) for name in range(20))
    simulation._driver.run(asyncio.sleep(1.5))
    waiting, lack = hub.waiting_for_actors
    assert (17 <= waiting["notes.vault"] <= 19, lack) == (True, "memory")
    assert "wait for actors of their own, for lack of memory" in caplog.text
    while hub.waiting_for_actors[0]:
        assert len(actors(brain)) <= 5
        assert brain.get(Notebook, "a").options(timeout=1.5).ask(Read()).texts == [""]
        simulation._driver.run(asyncio.sleep(0.5))
    brain.settle()
    assert brain.sql("select count(*), max(turns) from neurons where type = 'notes.vault'") == [(20, 1)]


def test_own_neurons_that_await_others_make_way_for_them(simulate, monkeypatch):
    class Caller(Neuron, alias="placement.caller", placement=Own()):
        @handles(sends=[Write])
        async def note(self, note: Note) -> None:
            await self.ask(Vault.at(self.name), Write(text="once"))

    monkeypatch.setattr(_hosts, "_HOSTS_MAX", 3)
    brain = simulate(Vault, Caller).client()
    brain.send_many((Caller.at(str(name)), Note()) for name in range(6))
    brain.settle(600)
    assert [brain.get(Vault, str(name)).state().texts for name in range(6)] == [["once"]] * 6
    assert brain.sql("select (select count(*) from outbox), count(*) from dead_letters") == [(0, 0)]


def test_own_neurons_that_are_never_quiet_make_way_too(simulate, monkeypatch):
    class Ticker(Neuron, alias="placement.ticker", placement=Own()):
        @handles
        def note(self, note: Note) -> None:
            self.set_alarm("next", note, after=1)

    monkeypatch.setattr(_hosts, "_HOSTS_MAX", 3)
    simulation = simulate(Ticker)
    simulation.client().send_many((Ticker.at(str(name)), Note()) for name in range(6))
    simulation._driver.run(asyncio.sleep(80))
    assert simulation.client().sql("select count(*) from neurons where turns > 5") == [(6,)]
