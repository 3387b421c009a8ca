"""Executions that the released version left unfinished come to their end, and repeat nothing."""

from collections import Counter
from datetime import UTC, datetime

import pytest
import yard
from making import load, simulation_on

from brain.modules.execution import ExecutionHandle

DONE = ["weigh", "load", 1, "red", "drive"]
# What is left for each to do.
LEFT = {
    **dict.fromkeys(["asked", "answered", "granted", "sleeping", "running"], ("drive",)),
    **dict.fromkeys(["reported", "relayed", "unanswered"], ("drive",)),
    **dict.fromkeys(["uncertain", "running safely"], ("weigh", "drive")),
    **dict.fromkeys(["retrying", "pending"], ("weigh", "load", "drive")),
}


@pytest.mark.parametrize("faults", [False, ["crash_after_commit", "lost_batch"]], ids=["calm", "faults"])
def test_each_goes_on_from_where_it_was(database_url, faults):
    load("0001-executions", database_url)
    yard.effects.clear()
    start = datetime(2026, 1, 1, 1, 10, tzinfo=UTC)
    with simulation_on(database_url, yard, seed=2, start=start, faults=faults) as simulation:
        brain = simulation.client()
        for (neuron,) in brain.sql("select neuron from neurons where halted = 'paused'"):
            brain.get(neuron).resume()
        simulation.advance(minutes=40)
        doubts = brain.sql(
            "select name, key from operations join executions using (execution) where phase = 'uncertain'"
        )
        if not faults:
            assert set(map(tuple, doubts)) == {
                ("running", "load"),
                ("unanswered", "gate"),
                ("uncertain", "load"),
            }
        assert ExecutionHandle(brain, "sleeping").snapshot().blocker.due_at < datetime(
            2026, 1, 1, 2, 7, tzinfo=UTC
        )

        asked = Counter()
        for _ in range(12):
            for (name,) in brain.sql("select name from executions where state = 'waiting'"):
                snapshot = (execution := ExecutionHandle(brain, name)).snapshot()
                for key in snapshot.uncertain:
                    if (
                        key == "gate"
                        or (name in ("running", "uncertain") and key == "load")
                        or (name, key) in yard.effects
                    ):
                        execution.resolve(key, "completed", {"total": 1} if key == "gate" else key)
                    else:
                        execution.resolve(key, "permit-retry")
                if snapshot.blocker and snapshot.blocker.kind in ("input-required", "approval-required"):
                    asked[name] += 1
                    execution.unblock(input="red")
            simulation.advance(minutes=30)

        results = {
            name: ExecutionHandle(brain, name).result(1) for name in (*LEFT, "done", "joining", "joined")
        }
        assert results == dict.fromkeys([*LEFT, "done"], DONE) | {
            "joining": "succeeded",
            "joined": "succeeded",
        }
        assert ExecutionHandle(brain, "cancelling").snapshot().state == "cancelled"
        assert (asked["asked"], asked["answered"], asked["granted"], asked["pending"]) == (2, 1, 0, 2)
        assert brain.sql("select distinct state ->> 'total' from neurons where type = 'yard.gate'") in (
            [(1,)],
            [("1",)],
        )
        assert brain.sql("select * from dead_letters") == brain.sql("select * from outbox") == []
    effects = [each for each in yard.effects if not (faults and each[1] == "weigh")]
    assert sorted(effects) == sorted(
        (n, s) for n, steps in LEFT.items() for s in steps if not (faults and s == "weigh")
    )
