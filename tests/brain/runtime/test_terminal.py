"""`brain up` in a terminal: saving a file, and stopping at a breakpoint."""

import os
import pty
import select
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from running import BRAIN, PACKED, Up, wait_until

from brain import Brain

pytestmark = pytest.mark.real_brain

COUNTER = """
from pydantic import BaseModel
from brain import Neuron, Request, Synapse, handles

class Count(BaseModel):
    total: int = 0

class Total(Synapse, alias="desk.total"):
    total: int

class Add(Request[Total], alias="desk.add"): ...

class Counter(Neuron[Count], alias="desk.counter"):
    @handles(timeout=1)
    {kind} add(self, add: Add) -> Total:
        self.state.total += {step}
        {pause}
        return Total(total=self.state.total)
"""


class Terminal:
    def __init__(self, folder, *arguments):
        self._keys, theirs = pty.openpty()
        self._unread = ""
        command = ["setsid", "--ctty", BRAIN, "up", "--port", "0", *PACKED, *arguments]
        self.process = subprocess.Popen(command, cwd=folder, stdin=theirs, stdout=theirs, stderr=theirs)
        os.close(theirs)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        family = psutil.Process(self.process.pid).children(recursive=True)
        self.type("\x03")
        try:
            assert self.process.wait(60) == 0
            assert psutil.wait_procs(family, 20)[1] == []
        finally:
            self.process.kill()
            os.close(self._keys)

    def type(self, text):
        os.write(self._keys, text.encode())

    def expect(self, text):
        """Returns what was shown before it."""
        while text not in self._unread:
            assert select.select([self._keys], [], [], 90)[0], self._unread
            self._unread += os.read(self._keys, 65536).decode(errors="replace")
        before, _, self._unread = self._unread.partition(text)
        return before


@pytest.mark.long
def test_save_a_file_stop_at_its_breakpoint_print_state_and_go_on(tmp_path):
    (file := tmp_path / "desk.py").write_text(COUNTER.format(kind="def", step=1, pause=""))
    with Terminal(tmp_path, file, "--reload") as terminal, ThreadPoolExecutor() as thread:
        terminal.expect("ready http")
        with Brain(tmp_path / ".brain") as brain:
            counter, ray = brain.get("desk.counter/a"), brain.status()["ray"]["address"]
            assert counter.ask("desk.add", {}) == {"total": 1}

            file.write_text(COUNTER.format(kind="def", step="(", pause=""))
            assert "SyntaxError" in terminal.expect("goes on as it was")
            os.kill(brain.status()["actors"][0]["pid"], signal.SIGKILL)
            assert counter.ask("desk.add", {}) == {"total": 2}

            (settings := tmp_path / "brain.toml").write_text("modules = [")
            terminal.expect("goes on as it was")
            file.write_text(COUNTER.format(kind="def", step=2, pause=""))
            terminal.expect("goes on as it was")
            settings.write_text("")
            assert "as it was" not in terminal.expect("ready http")

            file.write_text(COUNTER.format(kind="async def", step=10, pause="breakpoint()"))
            terminal.expect("ready http")
            answer = thread.submit(counter.ask, "desk.add", {})
            assert "Breakpoint in desk.counter/a" in terminal.expect("(Pdb) ")
            # It stays for longer than the handler's limit and the watchdog's grace.
            terminal.type("import time; time.sleep(6)\n")
            terminal.expect("(Pdb) ")
            terminal.type("p self.state\n")
            terminal.expect("Count(total=12)")
            terminal.type("continue\n")
            assert answer.result(60) == {"total": 12}
            assert brain.status()["ray"]["address"] == ray
            assert brain.sql("select max(duration_ms) from incoming")[0][0] < 1000


WORKER = """
import asyncio
from brain.modules.execution import Run, worker

def double(number: int) -> int:
    breakpoint()
    return 2 * number

@worker(alias="desk.doubler")
async def doubler(run: Run, goal: int) -> int:
    once = await run.operation("once", double, goal)
    breakpoint()
    await run.operation("nap", asyncio.sleep, 0)
    return once + 1
"""


@pytest.mark.long
def test_steps_stay_in_the_users_code_and_end_with_it(tmp_path):
    code = COUNTER.format(kind="def", step=1, pause="breakpoint()") + WORKER
    (file := tmp_path / "desk.py").write_text(code)
    with ThreadPoolExecutor() as thread, Terminal(tmp_path, file) as terminal:
        terminal.expect("ready http")

        def step(command, shown):
            assert shown in terminal.expect("(Pdb) ")
            terminal.type(f"{command}\n")

        def pass_the_call():
            if sys.version_info >= (3, 13):  # Earlier ones stop at the next line.
                step("next", "breakpoint()")

        with Brain(tmp_path / ".brain") as brain:
            answer = thread.submit(brain.get("desk.counter/a").ask, "desk.add", {})
            pass_the_call()
            step("step", "return Total")
            step("step", "--Return--")
            assert answer.result(60) == {"total": 1}

            brain.get("db.execution/7").send("db.execution.start", {"worker": "desk.doubler", "goal": 2})
            pass_the_call()
            step("next", "return 2 * number")
            step("next", "--Return--")
            pass_the_call()
            step("next", '"nap"')
            step("next", "return once + 1")
            done = "select state, result, attempts from executions where state != 'running'"
            assert wait_until(lambda: brain.sql(done)) == [("succeeded", "5", 1)]


@pytest.mark.long
def test_ctrl_c_at_a_prompt_stops_the_brain(tmp_path):
    (file := tmp_path / "desk.py").write_text(COUNTER.format(kind="def", step=1, pause="breakpoint()"))
    with ThreadPoolExecutor() as thread, Terminal(tmp_path, file) as terminal:
        terminal.expect("ready http")
        thread.submit(Brain(tmp_path / ".brain", timeout=3).get("desk.counter/a").ask, "desk.add", {})
        terminal.expect("(Pdb) ")


def test_with_no_terminal_a_breakpoint_is_passed_over(tmp_path):
    (file := tmp_path / "desk.py").write_text(COUNTER.format(kind="def", step=1, pause="breakpoint()"))
    with Up(tmp_path, file, *PACKED) as up, up.client() as brain:
        assert brain.get("desk.counter/a").ask("desk.add", {}) == {"total": 1}
        wait_until(lambda: "desk.py:17 is passed over" in up.output)
