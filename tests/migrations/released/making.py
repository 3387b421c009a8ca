"""Writes the databases of a new format, once, at its release: see docs/contributing.md.

Each is a dump of a brain that was stopped with work of every kind unfinished. Those that exist are never
written again, since they stand for what users have stored.
"""

import re
import sqlite3
import subprocess
import tempfile
from contextlib import closing, contextmanager, nullcontext
from datetime import UTC, datetime
from pathlib import Path
from unittest.mock import patch

import depot
import dock
import psycopg
from chatting import Chat
from depot import Clerk, Fragile, Note, Reorder, Shelf, Store
from providers import Provider

from benchmarks.servers import Postgres
from brain.contracts.sensors import Frames, Reading, Readings
from brain.contracts.time import ScheduleTick, TimerElapsed
from brain.kernel.store.engines.postgres import Postgres as PostgresDatabase
from brain.kernel.store.engines.sqlite import Sqlite
from brain.kernel.store.maintenance.setup import known_formats
from brain.modules.execution import ExecutionHandle
from brain.native.codec import Encoder
from brain.testing import Simulation

FOLDER = Path(__file__).parent
AGENTS = ("ai", "behaviors", "conversation", "memory")


def frames():
    """The FULL frames that a device opens with, and a DIFF that means nothing without them."""
    encoder = Encoder(42)
    *opening, diff = (
        encoder.encode_values(step, "north", "online", [("air", "ok", "A", 277), ("door", "ok", "A", door)])
        for step, door in enumerate([280, 280, 280, 281], 1_767_225_600_000)
    )
    return Frames(frames=opening), Frames(frames=[diff])


def settings_for(modules, provider):
    of_agents = {
        "memory": {"model": "words", "url": f"{provider.url}/v1"},
        "ai": {"models": {"test": {"provider": "scripted", "script": [{"text": "Noted."}]}}},
    }
    return {"retention": {"depot.shelf": {"entries": 8}}} | (of_agents if "ai" in modules else {})


@contextmanager
def simulation_on(url, *modules, settings=None, **options):
    """On a database that outlasts it."""
    path = url.removeprefix("sqlite:///")
    database = PostgresDatabase(url, is_threaded=False) if path == url else Sqlite(path, is_synced=False)
    with (
        closing(database),
        patch("brain.testing._simulation.scratch_database", lambda _: nullcontext(database)),
        Provider() as provider,
        Simulation(
            depot, *modules, settings=settings or settings_for(modules, provider), **options
        ) as simulation,
    ):
        yield simulation


def fill(url):
    with simulation_on(url, *AGENTS) as simulation:
        fill_clerks(simulation)
        fill_built_ins(brain := simulation.client())
        brain.get(Shelf, "busy").send_many([Note(text="old")] * 10)
        shelf, paused = brain.get(Shelf, "a"), brain.get(Shelf, "paused")
        shelf.options(idempotency_key="first").ask(Store(item="tea"))
        simulation.client("ada", role="admin").get(Shelf, "a").ask(Store(item="tea"))
        shelf.send(Note(text=brain.protect("a secret").model_dump_json()))
        shelf.call(Shelf.plan)
        shelf.send(Fragile())
        paused.pause()
        paused.send_many(Note(text=text) for text in ("one", "two", "three"))

        brain.connect("time.timer/*", TimerElapsed, Shelf.at("a"))
        brain.get("time.timer/tea").ask("time.start-timer", {"duration_seconds": 5400, "note": "timer"})
        brain.connect("time.schedule/*", ScheduleTick, Shelf.at("a"))
        brain.get("time.schedule/daily").ask("time.arm-schedule", {"period_seconds": 86400, "note": "tick"})

        brain.connect("sensors.device/42", Readings, Shelf.at("sensed"))
        brain.get("sensors.device/42").send(frames()[0])
        assert depot.ship.start(brain, "tea", name="order").wait().blocker
        brain.settle()


def fill_clerks(simulation):
    """One has outcomes waiting, and one a turn to run again whose awaited call was answered."""
    ada = simulation.client("ada", role="admin")
    ada.get(Clerk, "told").call(Clerk.delegate, "rice")
    ada.get(Clerk, "told").pause()
    with patch.object(depot, "is_open", False):
        ada.get(Clerk, "retrying").send(Reorder(shelf="salt"))
        simulation.advance(11)


def fill_built_ins(brain):
    brain.get("ui.chart/sales").send("ui.chart-point", {"label": "May", "value": 3})
    offer = {"offer_id": "go", "buttons": [{"button_id": "yes", "label": "Yes", "action": "agreed"}]}
    brain.get("ui.button/choice").ask("ui.offer-buttons", offer | {"target": "chat/main"})
    for key, text in (("tea", "green tea is on the top shelf"), ("van", "the van needs new tyres")):
        brain.get("memory/main").ask("memory.store-vector", {"key": key, "text": text})
    Chat(brain).say("Hello")
    manifest = {"description": "Does nothing."}
    brain.get("behavior/idle").ask("behavior.propose", {"source": "1 + 1", "manifest": manifest})


def text_readings():
    at = datetime(2026, 1, 1, tzinfo=UTC)
    return Readings(device="pier", sensed_at=at, readings=[Reading(sensor="air", value=4, token="Cel")])


def fill_dock(url):
    """What format 0001 could not hold: signals, children, queues, rounds, history, tables and text ids."""
    with simulation_on(url, dock) as simulation, patch.object(dock, "unanswered", {("doubt", "lap 3")}):
        brain = simulation.client()
        for ship, tons in (("ida", 5), ("ida", 7), ("ola", 1)):
            brain.get(dock.Berth, "east").send(dock.Moored(ship=ship, tons=tons))
        brain.get("sensors.device/pier").send(text_readings())
        dock.convoy.start(brain, ["ida", "ola"], name="convoy")
        dock.patrol.start(brain, 1, name="patrol")
        dock.patrol.start(brain, 3, name="doubt")
        simulation.advance(minutes=5)
        for ship in ("ida", "ola"):
            ExecutionHandle(brain, ship).send(dock.Cleared(by="customs"))
        brain.settle()


def load_sqlite(version, path):
    """The views are put in as text, since SQLite 3.37 must open them though it could not create them."""
    dump, view = (FOLDER / f"{version}.sqlite.sql").read_text(), r"""(?ms)^(CREATE VIEW "(\w+)".*?);$"""
    with closing(sqlite3.connect(path, isolation_level=None)) as db_connection:
        db_connection.executescript(re.sub(view, "", dump) + "PRAGMA writable_schema=ON;")
        adding = "INSERT INTO sqlite_master VALUES ('view', ?, ?, 0, ?)"
        db_connection.executemany(adding, [(name, name, text) for text, name in re.findall(view, dump)])


def load(name, url):
    if (path := url.removeprefix("sqlite:///")) != url:
        load_sqlite(name, path)
    else:
        with psycopg.connect(url) as db_connection:
            db_connection.execute((FOLDER / f"{name}.postgresql.sql").read_text())


def dump_sqlite(fill):
    with tempfile.TemporaryDirectory() as folder:
        fill(f"sqlite:///{folder}/brain.db")
        with closing(sqlite3.connect(f"{folder}/brain.db")) as db_connection:
            return "\n".join(db_connection.iterdump()) + "\n"


def dump_postgresql(fill):
    with Postgres() as server:
        fill(url := server.new_database())
        command = ["pg_dump", "--inserts", "--no-owner", "--no-privileges", url]
        dumped = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    # Comments, blank lines and psql's own commands.
    return re.sub(r"^(--.*|\\.*|)\n", "", dumped, flags=re.MULTILINE)


if __name__ == "__main__":
    for dialect, dump in (("sqlite", dump_sqlite), ("postgresql", dump_postgresql)):
        for name, filling in (("", fill), ("-dock", fill_dock)):
            if not (file := FOLDER / f"{known_formats()[0]}{name}.{dialect}.sql").exists():
                file.write_text(dump(filling).replace(f"{FOLDER}/", ""))  # Tracebacks name files.
