"""What format 0007 added opens whole, and its unfinished work goes on."""

from datetime import UTC, datetime

import dock
import pytest
from making import FOLDER, load, simulation_on, text_readings

from brain.modules.execution import ExecutionHandle


@pytest.fixture(params=[dump.name[:9] for dump in sorted(FOLDER.glob("????-dock.sqlite.sql"))])
def reopened(request, database_url):
    load(request.param, database_url)
    with simulation_on(
        database_url, dock, seed=1, start=datetime(2026, 1, 1, 0, 10, tzinfo=UTC)
    ) as simulation:
        yield simulation


def test_executions_go_on_and_repeat_nothing(reopened):
    dock.effects.clear()
    brain = reopened.client()
    states = dict(brain.sql("select name, state from executions"))
    assert states == dict.fromkeys(["convoy", "ida", "patrol", "doubt"], "waiting") | {"ola": "pending"}
    ExecutionHandle(brain, "doubt").resolve("look", "completed", "lap 3")
    for ship in ("ida", "ola"):
        ExecutionHandle(brain, ship).send(dock.Cleared(by="pilot"))
    reopened.advance(hours=7)
    results = [ExecutionHandle(brain, name).result() for name in ("convoy", "patrol", "doubt")]
    assert results == [[["lift", "customs", "pilot"], ["customs", "pilot", "lift"]], 3, 3]
    assert sorted(dock.effects) == [
        ("ida", "untie"),
        *(("ola", step) for step in ("lift", "tie", "untie")),
        ("patrol", "lap 3"),
    ]
    assert brain.sql("select result from executions where worker = 'dock.tide'") in (
        [('"01 06"',)],
        [("01 06",)],
    )


def test_past_states_indexes_tables_zones_and_expiry_are_whole(reopened):
    brain = reopened.client()
    berth = brain.get(dock.Berth, "east")
    assert [berth.state(at=sequence).ship for sequence in (2, 3)] == ["ida", "ola"]
    assert berth.state().since.tzinfo == dock.ZONE
    assert [each.name for each in brain.find(dock.Berth, ship="ola")] == ["east"]
    berth.send(dock.Moored(ship="ida", tons=9))
    brain.settle()
    assert brain.sql("select ship, tons_mean, count from hourly_cargo order by 1") == [
        ("ida", 7, 3),
        ("ola", 1, 1),
    ]
    reopened.advance(days=31)
    assert brain.sql("select * from cargo") == list(brain.find(dock.Berth, ship="ida")) == []


def test_a_device_with_a_text_id_still_knows_a_repeat(reopened):
    brain = reopened.client()
    brain.get("sensors.device/pier").send(text_readings())
    brain.settle()
    assert brain.sql("select device, value, sent_value from readings") == [("pier", 277.15, 4)]
