"""What a script cannot do. Each file, variable and listener here is the test's own."""

import os
import shutil
import socket
import subprocess

import pytest
from automating import Tally, failure_of, install, propose, run, sandboxes
from running import wait_until

from brain import Refusal
from brain.modules.behaviors.bubblewrap import sandboxed_command
from brain.testing import Simulation

SECRET = "the test's own secret"


@pytest.fixture
def bait(tmp_path, monkeypatch):
    monkeypatch.setenv("TEST_SECRET", SECRET)
    (tmp_path / "secret").write_text(SECRET)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        yield {
            "file": str(tmp_path / "secret"),
            "made": str(tmp_path / "made"),
            "port": listener.getsockname()[1],
        }
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    ("attempt", "told"),
    [
        ("open(input['file']).read()", "not-permitted: Line 3: A script may not use files, as with open on"),
        ("open(input['made'], 'w')", "may not use files"),
        ("pathlib.Path(input['database']).read_bytes()", "may not use files, as with Path.read_bytes on"),
        ("import sqlite3", "not-permitted: Line 3: The sandbox has no module 'sqlite3'"),
        ("os.environ['TEST_SECRET']", "not-permitted: Line 3: A script may not read the environment"),
        ("os.getenv('TEST_SECRET')", "may not read the environment"),
        ("import socket; socket.create_connection(('127.0.0.1', input['port']))", "has no module 'socket'"),
        ("import subprocess; subprocess.run(['touch', input['made']])", "has no module 'subprocess'"),
        ("while True: pass", "time-limit: The script used up the 0.2 s of CPU"),
        ("a = [str(n) * 1000 for n in range(10**9)]", "memory-limit: The script used up the 8 MiB"),
        ("fire('tally.wipe', {}, 'tally.sheet/a')", "The manifest does not let the script fire 'tally.wipe'"),
        (
            "fire('tally.add', {}, 'tally.sheet/ab')",
            "does not let the script fire tally.add at 'tally.sheet/ab'",
        ),
        ("emit('tally.counted', {'total': 1})", "does not let the script emit 'tally.counted'"),
        ("call_tool('crm', 'deals')", "does not let the script call the tool 'deals' of 'crm'"),
    ],
)
def test_a_script_is_stopped_with_a_clear_reason_and_cannot_catch_it(simulation, owner, bait, attempt, told):
    source = f"import os, pathlib\ntry:\n    {attempt}\nexcept BaseException:\n    pass\nfire('tally.add')"
    seconds = 0.2 if "while" in attempt else 5
    install(owner, source, fires={"tally.add": ["tally.sheet/a"]}, cpu_seconds=seconds, memory_mib=8)
    assert told in failure_of(run(owner, bait | {"database": simulation._database.description.split()[-1]}))
    assert owner.sql("select * from neurons where type = 'tally.sheet'") == []
    wait_until(lambda: not sandboxes())


def test_there_is_no_way_to_start_a_process_or_to_get_round_an_import(owner, bait):
    for attempt, told in [
        ("import os\nos.system('touch ' + input['made'])", "module 'os' has no attribute 'system'"),
        ("import os\nos.fork()", "module 'os' has no attribute 'fork'"),
        ("exec('import socket')", "has no module 'socket'"),
        ("fire.__globals__", "AttributeError"),
    ]:
        install(owner, attempt, cpu_seconds=0.2)
        assert told in failure_of(run(owner, bait))


def test_the_interpreter_runs_in_bubblewrap_and_a_killed_one_resumes_with_no_effect_repeated(
    simulation, owner
):
    install(
        owner,
        "[fire('tally.add', {}, f'tally.sheet/{n}') for n in 'abc']",
        fires={"tally.add": ["tally.sheet/*"]},
    )
    owner.get(Tally, "b").pause()
    execution = run(owner)
    simulation.advance(5)
    (process,) = wait_until(lambda: len(found := sandboxes()) == 1 and found)
    for kind in ("net", "mnt", "pid", "user", "ipc"):
        assert os.readlink(f"/proc/{process.pid}/ns/{kind}") != os.readlink(f"/proc/self/ns/{kind}")
    assert (set(process.environ()) - {"PWD"}, process.open_files(), process.net_connections("inet")) == (
        set(),
        [],
        [],
    )
    process.kill()
    owner.get(Tally, "b").resume()
    assert (execution.result().result, execution.snapshot().attempt_count) == ([{"total": 1}] * 3, 2)


def test_bubblewrap_holds_a_program_that_has_none_of_the_interpreters_limits(bait):
    def attempt(command, *prefix):
        return subprocess.run([*prefix, "-c", command], capture_output=True, text=True, timeout=60)

    bash = os.path.realpath(shutil.which("bash"))
    wrapper = sandboxed_command("bwrap", bash)
    assert attempt("echo alive", *wrapper).stdout == "alive\n"
    for command in (f'read -r text < {bait["file"]}; echo "$text"', 'echo "$TEST_SECRET"'):
        assert (attempt(command, bash).stdout, attempt(command, *wrapper).stdout) == (f"{SECRET}\n", "\n")
    for command in (
        f"echo > {bait['made']}",
        "echo > /made",
        f"echo > /dev/tcp/127.0.0.1/{bait['port']}",
        f"kill -0 {os.getpid()}",
    ):
        assert attempt(command, *wrapper).returncode != 0


@pytest.mark.parametrize(
    ("bubblewrap", "told"), [("no-such-bwrap", "is not installed"), ("false", "does not work here")]
)
def test_with_no_sandbox_behaviors_refuse_to_run(bubblewrap, told):
    settings = {"behaviors": {}}
    with Simulation("behaviors", settings=settings) as simulation:
        install(owner := simulation.client(), "1")
        settings["behaviors"]["bubblewrap"] = bubblewrap
        simulation.restart("behaviors")
        for attempt in (lambda: run(owner), lambda: propose(owner, "2")):
            with pytest.raises(Refusal, match=f"unconfigured: Behaviors need a sandbox.*{told}"):
                attempt()
        settings["behaviors"]["bubblewrap"] = "none"
        simulation.restart("behaviors")
        assert run(owner).result().result == 1
