"""A clean stop of a real brain leaves no Operation in doubt."""

import signal

import pytest
from running import PACKED, Up, wait_until

from brain.contracts.execution import EXECUTION, Start

pytestmark = pytest.mark.real_brain

SLOW = """
import time
from pathlib import Path

from brain.modules.execution import Run, worker


def charge(folder: str, name: str) -> None:
    with Path(folder, "charges").open("a") as charges:
        charges.write(f"{name}\\n")
    while not Path(folder, "gate").exists():
        time.sleep(0.05)


@worker(alias="slow.collect")
async def collect(run: Run, folder: str) -> None:
    await run.operation("first", charge, folder, f"{run.name}.1")
    await run.operation("second", charge, folder, f"{run.name}.2")
"""


@pytest.mark.long
def test_a_stop_lets_running_operations_end_and_begins_none(tmp_path):
    (tmp_path / "slow.py").write_text(SLOW)
    (charges := tmp_path / "charges").touch()
    names, settings = "abcde", {"BRAIN_EXECUTION__THREADS": "2"}
    with Up(tmp_path, "slow.py", *PACKED, env=settings) as up:
        with up.client() as brain:
            for name in names:
                brain.get(EXECUTION, name).ask(Start(worker="slow.collect", goal=str(tmp_path)))
        wait_until(lambda: len(charges.read_text().split()) == 2)
        up.process.send_signal(signal.SIGTERM)
        wait_until(lambda: "2 running Operations get 25 s" in up.output)
        (tmp_path / "gate").touch()
        assert up.process.wait(90) == 0
    assert len(charges.read_text().split()) == 2
    with Up(tmp_path, "slow.py", *PACKED, env=settings) as up, up.client() as brain:
        wait_until(lambda: brain.sql("select distinct state from executions") == [("succeeded",)])
    assert sorted(charges.read_text().split()) == [f"{name}.{n}" for name in names for n in (1, 2)]
