"""Brains that are stopped, killed and outgrown. Each test has real processes of its own."""

import json
import os
import re
import socket
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, suppress

import psutil
import pytest
from notes import Note, Notebook, Read, Write
from running import ROOT, SUPPORT, Up, is_running, needs, run_brain, wait_until

from brain import Brain, BrainError, ModuleError, Pending
from brain.contracts.sensors import Reading, Readings
from brain.native.codec import Encoder

pytestmark = [pytest.mark.real_brain, pytest.mark.long]

NOTES = SUPPORT / "notes.py"


def test_ctrl_c_drains_and_leaves_no_process_and_sql_still_works(tmp_path):
    with Up(tmp_path, NOTES, "--udp", "0") as up, up.client() as brain:
        with pytest.raises(Pending):
            brain.get(Notebook, "a").options(timeout=1).call(Notebook.nap, 4)
        processes, ray_folder = up.processes(), (up.data / "ray-folder").read_text().strip()
        assert len(processes) > 4
        assert up.interrupt() == 0
    assert [process for process in processes if is_running(process)] == []
    assert not os.path.exists(ray_folder)
    assert "Traceback" not in up.output
    assert up.json("sql", "select state from neurons") == [{"state": {"texts": ["napped"]}}]
    assert "Start one with `brain up" in up.run("status").stderr


def test_after_kill_9_under_load_every_acknowledged_send_counts_once_and_in_order(tmp_path):
    acknowledged = dict.fromkeys("abcd", 0)
    stop = threading.Event()

    def load(name):
        with suppress(BrainError), Brain(tmp_path / ".brain") as brain:
            book = brain.get(Notebook, name)
            while not stop.is_set():
                number = acknowledged[name]
                if name == "a":
                    book.send(Note(text=str(number)))
                    acknowledged[name] += 1
                elif name == "b":
                    book.ask(Write(text=str(number)))
                    acknowledged[name] += 1
                else:
                    acknowledged[name] += book.send_many(Note(text=str(number + step)) for step in range(3))

    def wait_for_progress():
        before = dict(acknowledged)
        wait_until(lambda: all(acknowledged[name] > before[name] + 150 for name in before))

    threads = [threading.Thread(target=load, args=[name]) for name in acknowledged]
    try:
        with Up(tmp_path, NOTES) as first, first.client() as brain:
            brain.connect("notes.notebook/*", "notes.noted", "notes.archive/{name}")
            for thread in threads:
                thread.start()
            wait_for_progress()
            orphans = first.processes()
            actors = [psutil.Process(actor["pid"]) for actor in brain.status()["actors"] if actor["up"]]
            first.kill()
        with Up(tmp_path, NOTES) as second, second.client() as brain:
            wait_for_progress()  # The same clients have reconnected, and sent again what was not answered.
            stop.set()
            for thread in threads:
                thread.join()
            brain.settle()
            for name, count in acknowledged.items():
                expected = [str(number) for number in range(count)]
                assert brain.get(Notebook, name).ask(Read()).texts == expected
                assert brain.get("notes.archive", name).state()["texts"] == expected
    finally:
        stop.set()
    assert actors and not any(map(is_running, actors))
    for helper in filter(is_running, orphans):  # Ray's agents would wait a minute for their head.
        helper.kill()


FIND_ACTORS = """
import json, pathlib, sys
from brain.kernel.cluster.start import ray_running

with ray_running(pathlib.Path(".brain/ray-token").read_text().strip(), address=sys.argv[1]):
    import ray
    found = {name: ray.get_actor(name) for name in ray.util.list_named_actors()}
    pid_of = lambda actor: ray.get(actor.__ray_call__.remote(lambda _: __import__("os").getpid()))
    print(json.dumps({name: pid_of(actor) for name, actor in found.items()}))
"""


def test_three_thermostats_get_actors_and_a_thousand_are_packed_with_nothing_lost(tmp_path):
    def named_actors():
        command = [sys.executable, "-c", FIND_ACTORS, brain.status()["ray"]["address"]]
        found = json.loads(subprocess.check_output(command, cwd=tmp_path, text=True).splitlines()[-1])
        return {name: pid for name, pid in found.items() if name.startswith("greenhouse.")}

    def warm(names, kelvin):
        frame = Readings(device="0", readings=[Reading(sensor="T", value=kelvin, unit="K")])
        brain.send_many((f"greenhouse.thermostat/{name}", frame) for name in names)

    with Up(tmp_path, ROOT / "examples/greenhouse.py") as up, up.client() as brain:
        warm(range(3), 0)
        wait_until(lambda: sum(each["actor"] == each["neuron"] for each in brain.status()["neurons"]) == 3)
        actors = named_actors()
        assert sorted(actors) == [f"greenhouse.thermostat/{name}" for name in range(3)]
        assert len({*actors.values(), up.process.pid}) == 4

        rounds = 0
        while len(brain.status()["actors"]) > 1:
            rounds += 1
            warm([0, 1, 2] * 20, rounds)
            warm(range(3, 1000) if rounds == 3 else [], rounds)
        brain.settle()
        assert "packed" in up.run("status").stdout
        wait_until(lambda: not any(os.path.exists(f"/proc/{pid}") for pid in actors.values()))
        assert named_actors() == {}
        assert brain.sql("select turns, count(*) from neurons group by 1 order by 1") == [
            (1, 997),
            (1 + 20 * rounds, 3),
        ]
        values = [
            entry.synapse.readings[0].value for entry in brain.get("greenhouse.thermostat/1").incoming()
        ]
        assert values == sorted(values)


def test_an_idle_actor_ends_and_its_neuron_answers_again(tmp_path):
    with Brain.start(NOTES, idle_after="2s", placement="own") as brain:
        book = brain.get(Notebook, "a")
        book.ask(Write(text="kept"))
        first = book.call(Notebook.pid)
        wait_until(lambda: not os.path.exists(f"/proc/{first}"))
        assert book.ask(Read()).texts == ["kept"]
    with closing(sqlite3.connect(tmp_path / ".brain/brain.db")) as plain:
        query = (
            "select state ->> '$.texts[0]', unixepoch() - unixepoch(updated_at) between 0 and 600"
            " from neurons"
        )
        assert plain.execute(query).fetchall() == [("kept", 1)]


@needs("strace")
def test_from_start_to_stop_it_binds_and_connects_on_loopback_only(tmp_path):
    calls = tmp_path / "calls"
    strace = [
        "strace",
        "-f",
        "--seccomp-bpf",
        "-qq",
        "-I3",
        "-e",
        "trace=bind,connect,sendto,sendmsg,sendmmsg",
        "-o",
        calls,
    ]
    with (
        Up(tmp_path, ROOT / "examples/greenhouse.py", "--udp", "0", wrapper=strace) as up,
        up.client() as brain,
    ):
        with socket.socket(type=socket.SOCK_DGRAM) as device:
            frame = Encoder(7).encode(1710000000000, "n", "online", [("T", "ok", "A", 1)])
            device.sendto(frame, ("127.0.0.1", int(up.ready_line.rpartition(":")[2])))
        wait_until(lambda: any(each["actor"] == each["neuron"] for each in brain.status()["neurons"]))
    traced = calls.read_text(errors="replace")
    addresses = re.findall(r'inet_addr\("([^"]+)"\)|inet_pton\(AF_INET6, "([^"]+)"', traced)
    assert len(addresses) > 20
    assert {v4 or v6 for v4, v6 in addresses} <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    assert "htons(53)" not in traced


def test_what_is_wrong_stops_the_start_with_a_plain_error(tmp_path):
    (tmp_path / "broken.py").write_text("from brain import Neuron\nclass Nameless(Neuron): ...")
    with pytest.raises(ModuleError, match=r"broken.py: Nameless: it has no alias"), Brain.start("broken.py"):
        pass
    (tmp_path / "text.db").write_text("This is not a database. " * 100)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        cases = {
            "does not exist": ["missing.py"],
            "Did you mean sensors": ["sensor"],
            "--port 0": ["--port", taken.getsockname()[1]],
            "not a database": ["--database", "text.db"],
            "sensors.udp": ["--udp", "nonsense"],
        }
        for told, arguments in cases.items():
            done = run_brain("up", *arguments)
            assert (done.returncode, told in done.stderr, "Traceback" in done.stderr) == (1, True, False), (
                done.stderr
            )
