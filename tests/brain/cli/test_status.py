"""What `brain status` says of trouble."""

from argparse import Namespace
from contextlib import nullcontext

from notes import Archive, Note, Notebook, Vault

from brain._cli import status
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
