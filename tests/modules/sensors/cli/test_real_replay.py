"""`brain sensors replay` on a real brain, whose devices' neurons run in several processes."""

import subprocess
from pathlib import Path

import pytest
from running import BRAIN, PACKED, Up, wait_until

pytestmark = [pytest.mark.real_brain, pytest.mark.long]

ROOM = """
from brain import Connection, Module, Neuron, handles
from brain.contracts.sensors import Readings


class Room(Neuron, alias="room.room"):
    @handles
    def hear(self, frame: Readings) -> None: ...


module = Module("room", connections=[Connection("sensors.device/*", Readings, "room.room/hall")])
"""


def test_a_replay_that_is_killed_with_its_brain_goes_on_in_order_and_without_doubles(tmp_path):
    total = 800
    Path("room.py").write_text(ROOM)
    rows = (f"{1_900_000_000 + n},{1 + n % 7},{n}\n" for n in range(total))
    Path("log.csv").write_text("time,device,a (K)\n" + "".join(rows))
    command, stored = ["sensors", "replay", "log.csv"], "select count(*) from readings"
    with Up(tmp_path, "room.py", *PACKED) as up, up.client() as brain:
        with subprocess.Popen([BRAIN, *command, "--rate", "50"]) as replaying:
            try:
                wait_until(lambda: brain.sql(stored)[0][0] > 50)
            finally:
                replaying.kill()
        up.kill()
    with Up(tmp_path, "room.py", *PACKED) as up, up.client() as brain:
        assert brain.sql(stored)[0][0] < total
        stored_before = brain.settle() or brain.sql(stored)[0][0]
        with subprocess.Popen([BRAIN, *command, "--rate", "100"]) as replaying:
            wait_until(lambda: brain.sql(stored)[0][0] > stored_before)
            assert "stored before" in up.run(*command).stdout  # It waits for the one under way.
        assert replaying.returncode == 0
        brain.settle()
        heard = brain.sql(
            "select body -> 'readings' -> 0 ->> 'value' from incoming"
            " where neuron = 'room.room/hall' order by sequence"
        )
        assert [row[0] for row in heard] == list(range(total))
        assert brain.sql(stored)[0][0] == total
