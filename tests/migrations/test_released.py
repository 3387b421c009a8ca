"""What each released format stored opens whole, and its unfinished work goes on."""

import re
from datetime import UTC, datetime
from functools import partial

import depot
import psycopg
import pytest
from chatting import Chat
from depot import Clerk, Shelf, Store
from making import AGENTS, FOLDER, frames, load, simulation_on

from brain import Protected, Refusal
from brain.contracts.sensors import Readings
from brain.modules.execution import ExecutionHandle


@pytest.fixture(params=[dump.name[:4] for dump in sorted(FOLDER.glob("????.sqlite.sql"))])
def stored(request, database_url):
    load(request.param, database_url)
    return partial(simulation_on, database_url, seed=1, start=datetime(2026, 1, 1, 0, 10, tzinfo=UTC))


@pytest.fixture
def reopened(stored):
    with stored() as simulation:
        yield simulation


def test_state_collections_journals_keys_and_secrets_are_whole(reopened):
    brain = reopened.client()
    shelf = brain.get(Shelf, "a")
    assert shelf.options(idempotency_key="first").ask(Store(item="tea")).count == 1
    assert shelf.ask(Store(item="tea")).count == shelf.state().stored == 3
    assert [entry.sequence for entry in shelf.incoming(Store)] == [1, 2, 6]
    senders = "select username from incoming where neuron = ? and alias = 'depot.store' order by position"
    assert brain.sql(senders, [shelf.id]) == [("owner",), ("ada",), ("owner",)]
    assert brain.reveal(Protected.model_validate_json(shelf.call(Shelf.read_notes)[0])) == "a secret"


def test_pending_deliveries_and_dead_letters_go_on(reopened):
    brain = reopened.client()
    paused, shelf = brain.get(Shelf, "paused"), brain.get(Shelf, "a")
    brain.settle()
    assert list(paused.incoming(depot.Note)) == []
    paused.resume()
    assert paused.call(Shelf.read_notes) == ["one", "two", "three"]

    shelf.call(Shelf.mend)
    ((delivery,),) = brain.sql("select delivery from dead_letters")
    brain.redrive(delivery)
    assert shelf.call(Shelf.read_notes)[1:] == ["lifted"]


def test_alarms_delayed_sends_timers_and_schedules_fall_due(reopened):
    reopened.advance(hours=25)
    notes = reopened.client().get(Shelf, "a").call(Shelf.read_notes)
    assert notes[1:] == ["alarm", "timer", "delayed", "tick"]


def test_a_waiting_execution_ends_without_repeating_its_operation(reopened):
    depot.effects.clear()
    order = ExecutionHandle(reopened.client(), "order")
    order.unblock()
    assert (order.result(), depot.effects) == ("shipped parcel of tea", [])


def test_a_devices_template_still_explains_its_next_frame(reopened):
    brain, (full, diff) = reopened.client(), frames()
    assert len(diff.frames[0]) < len(full.frames[0])
    brain.get("sensors.device/42").send(diff)
    brain.settle()
    assert brain.get(Shelf, "sensed").call(Shelf.read_notes) == [*["277 280"] * 3, "277 281"]


def test_outcomes_arrive_and_an_awaited_call_is_not_made_twice(reopened):
    ada = reopened.client("ada", role="admin")
    ada.get(Clerk, "told").resume()
    reopened.advance("3h")
    assert ada.get(Clerk, "told").state().heard == ["1 rice", "unhandled by rice"]
    assert ada.get(Clerk, "retrying").state().heard == ["1 salt"]
    assert ada.get(Shelf, "salt").state().stored == 1
    assert reopened.client().get(Clerk, "told").state().heard == []


def test_trimmed_entries_still_count(reopened):
    tally = reopened.client().get(Shelf, "busy").tally("incoming")
    assert (tally["tallies"], tally["retained_count"]) == ({"depot.note": 10}, 8)


def test_charts_buttons_memories_conversations_and_behaviors_are_whole(stored):
    with stored(*AGENTS) as simulation:
        brain = simulation.client()
        brain.get("ui.chart/sales").send("ui.chart-point", {"label": "June", "value": 4})
        brain.settle()
        assert re.findall("May|June", str(brain.get("ui.chart/sales").state())) == ["May", "June"]
        found = brain.get("memory/main").ask("memory.search-vector", {"query": "new tyres"})["matches"]
        assert [match["key"] for match in found] == ["van", "tea"]
        assert brain.get("behavior/idle").ask("behavior.review")["source"] == "1 + 1"
        brain.get("ui.button/choice").ask("ui.button-clicked", {"offer_id": "go", "button_id": "yes"})
        simulation.advance(5)
        assert [text for _, text in Chat(brain).said()] == ["Hello", "Noted.", "agreed", "Noted."]


def test_readings_move_into_their_table_and_go_on(reopened):
    brain = reopened.client()
    brain.get("sensors.device/42").send(frames()[1])
    brain.settle()
    emitted = [
        (entry.sequence, each.sensor, each.value, each.carried)
        for entry in brain.get("sensors.device/42").outgoing(Readings)
        for each in entry.synapse.readings
    ]
    rows = brain.sql("select sequence, sensor, value, carried, sent_value from readings order by 1, 2")
    assert (len(rows), [row[:4] for row in rows]) == (8, emitted)
    assert all(row["sent_value"] is not None for row in rows)
    assert (
        brain.sql("select sequence, sensor, value, carried from latest_readings order by 2") == emitted[-2:]
    )


@pytest.mark.parametrize("stored", ["0001"], indirect=True)
def test_states_are_known_from_the_upgrade_on(reopened):
    shelf = reopened.client().get(Shelf, "a")
    last = shelf.tally("incoming")["last_sequence"]
    shelf.ask(Store(item="tea"))
    assert [shelf.state(at=sequence).stored for sequence in (last, last + 1)] == [2, 3]
    with pytest.raises(Refusal, match="before its history was kept"):
        shelf.state(at=last - 1)


def test_a_users_views_on_the_released_ones_outlast_the_upgrade(postgres):
    load("0001", url := postgres.new_database())
    with psycopg.connect(url, autocommit=True) as db_connection:
        names = [name for (name,) in db_connection.execute("select name from _views")]
        for name in names:
            db_connection.execute(f"create view my_{name} as select * from {name}")
        with simulation_on(url, *AGENTS):
            assert {"readings", "incoming", "devices"} < set(names)
            assert db_connection.execute("select count(*) from my_readings").fetchone() == (6,)
