"""What `brain status` says of trouble."""

import asyncio
from argparse import Namespace
from contextlib import nullcontext

from notes import Archive, Note, Notebook, Vault

from brain import Neuron, Synapse, handles
from brain._cli import status
from brain._gateway.http.metrics import Metrics
from brain.kernel.hub import Hub

FACTS = {"url": "", "pid": 1, "role": "leader", "database": "", "ray": {"address": "", "namespace": ""}}


def test_status_names_busy_types_waiting_neurons_an_old_reader_and_who_is_held(simulate, monkeypatch, capsys):
    simulation = simulate(Notebook, Archive, Vault, settings={"backlog_max": 3})
    brain, gateway = simulation.client(), simulation._gateway
    quiet = brain.status()
    assert quiet["waiting_for_actors"] == {"types": {}, "lack": None}
    assert not any(each["busy"] for each in quiet["types"])

    brain.get(Notebook, "a").pause()
    brain.get(Notebook, "a").send_many([Note()] * 5)
    simulation.advance(2)
    gateway.facts |= FACTS
    monkeypatch.setattr(Hub, "is_busy", lambda _, alias: alias == "notes.notebook")
    monkeypatch.setattr(Hub, "waiting_for_actors", ({"notes.vault": 1200}, "memory"))
    monkeypatch.setattr(gateway.world.database, "wal_bytes", lambda: 3 * 2**20)
    monkeypatch.setattr(gateway.world.database, "old_reader", lambda _: "A transaction is open.")
    monkeypatch.setattr(status, "Brain", lambda *_, **__: nullcontext(brain))
    status.run(Namespace(data=None, json=False))

    lines = capsys.readouterr().out.splitlines()
    assert lines[1].endswith("3.0 MiB of write-ahead log") and lines[2] == "warning   A transaction is open."
    assert "congested notes.notebook/a: scripts that send to it are being held back" in lines
    assert "waiting   notes.vault: 1,200 neurons wait for actors of their own, for lack of memory" in lines
    assert [line.split()[0] for line in lines if "busy-N" in line] == ["notes.notebook"]


class Nap(Synapse, alias="nap.nap"):
    seconds: float


class Sleeper(Neuron, alias="nap.sleeper"):
    @handles
    async def nap(self, nap: Nap) -> None:
        await asyncio.sleep(nap.seconds)


def test_status_and_metrics_tell_handler_time_from_waiting(simulate, monkeypatch, capsys):
    simulation = simulate(Sleeper, Notebook, Archive, Vault)
    brain, gateway = simulation.client(), simulation._gateway
    brain.get(Sleeper, "a").send_many([Nap(seconds=2), Nap(seconds=4)])
    for name, count in (("short", 1), ("long", 3)):
        brain.get(Notebook, name).pause()
        brain.get(Notebook, name).send_many([Note()] * count)
    simulation.advance(10)
    gateway.facts |= FACTS
    monkeypatch.setattr(status, "Brain", lambda *_, **__: nullcontext(brain))
    status.run(Namespace(data=None, json=False))
    rows = [line.split() for line in capsys.readouterr().out.splitlines()]
    first = rows.index(["longest", "backlog", "waiting", "oldest"]) + 1
    assert [row[:2] for row in rows[first:][:2]] == [
        ["notes.notebook/long", "3"],
        ["notes.notebook/short", "1"],
    ]
    slowest = brain.status()["slowest_handlers"][0]
    assert (slowest["alias"], round(slowest["mean_seconds"]), round(slowest["max_seconds"])) == (
        "nap.nap",
        3,
        4,
    )
    assert ["nap.nap", "2"] in [row[:2] for row in rows]

    lines = simulation._driver.run(Metrics(gateway).render(""))[0].decode().splitlines()
    sums = {line.partition("{")[0]: float(line.split()[1]) for line in lines if '_sum{type="nap' in line}
    assert {name: round(value) for name, value in sums.items()} == {
        "brain_delivery_seconds_sum": 8,
        "brain_handler_seconds_sum": 6,
        "brain_waiting_seconds_sum": 2,
    }
