import pytest
from bookings import Booking, Cancel, Change, Office, Remind, Seat

from brain import Refusal

LEFT = {
    "neurons": "neuron", "items": "neuron", "incoming": "neuron", "outgoing": "neuron", "alarms": "neuron",
    "sales": "neuron", "hourly_sales": "neuron", "traffic": "target", "_indexed": "neuron",
}  # fmt: skip


def left_of(brain, name):
    found = {
        view: brain.sql(f"select count(*) from {view} where {column} = ?", [Booking.at(name)])
        for view, column in LEFT.items()
    }
    return [view for view, rows in found.items() if rows[0][0]]


def stored_rows(brain):
    return [
        brain.sql(f"select count(*) from {table}")[0][0]
        for table in ("_rows_sales", "_labels_sales", "_hours_sales", "_segments", "_sources")
    ]


@pytest.mark.seeds(4)
def test_a_turn_erases_its_neuron_and_what_it_says_still_goes_out(simulate):
    simulation = simulate(Booking, Office, faults=True)
    brain = simulation.client()
    booking = brain.get(Booking, "7")
    booking.send_many([Change(fields={"status": "held"}), Remind(after=3600)])
    assert booking.ask(Cancel()).fields == {"log": ["held"]}
    assert booking.state() == Seat()
    simulation.advance(hours=2)
    assert (left_of(brain, "7"), stored_rows(brain)) == ([], [0] * 5)
    assert brain.get(Office, "main").state().gone == ["held"]


@pytest.mark.seeds(4)
def test_input_behind_the_erasing_turn_starts_it_anew(simulate):
    simulation = simulate(Booking, Office, faults=True)
    brain = simulation.client()
    booking = brain.get(Booking, "7")
    booking.send_many(
        [Change(fields={"status": "old", "show": 1}), Cancel(), Change(fields={"status": "fresh"})]
    )
    simulation.advance(hours=2)
    assert booking.state() == booking.state(at=3) == Seat(status="fresh")
    assert brain.sql("select status from sales") == [("fresh",)]
    assert [entry.sequence for entry in booking.incoming()] == [3]
    assert booking.ask(Cancel()).fields == {"log": ["fresh"]}
    with pytest.raises(Refusal, match="erased it"):
        booking.state(at=3)


def test_it_expires_that_long_after_its_last_turn_unless_something_waits(simulate):
    simulation = simulate(Booking, Office)
    brain = simulation.client()
    for name in ("idle", "used", "reminded", "paused"):
        brain.get(Booking, name).send(Change(fields={"status": name}))
    brain.get(Booking, "reminded").send(Remind(after=10 * 86400))
    brain.settle()
    brain.get(Booking, "paused").pause()
    simulation.advance(days=8)
    assert len(list(brain.find(Booking))) == 4
    brain.get(Booking, "used").send(Remind())
    simulation.advance(days=1, minutes=1)
    assert [match.name for match in brain.find(Booking)] == ["paused", "reminded", "used"]
    assert (left_of(brain, "idle"), brain.get(Office, "main").state().gone) == ([], ["idle"])
    simulation.restart(downtime="20d")
    simulation.advance(days=10)
    assert [match.name for match in brain.find(Booking)] == ["paused"]


def test_a_host_that_still_has_the_expired_neuron_in_memory_starts_it_anew(simulate):
    simulation = simulate(Booking, Office, settings={"idle_after": "1000d"})
    booking = simulation.client().get(Booking, "7")
    booking.send(Change(fields={"status": "old", "show": 3}))
    simulation.advance(days=10)
    booking.send(Change(fields={"status": "fresh"}))
    simulation.advance(1)
    assert booking.state() == Seat(status="fresh")
    assert simulation.client().sql("select status from sales") == [("fresh",)]


def test_deleting_takes_the_rows_of_its_tables_at_once(simulate):
    brain = simulate(Booking, Office).client()
    brain.get(Booking, "7").send_many([Change(fields={"status": str(n % 3)}) for n in range(2500)])
    brain.settle()
    brain.get(Booking, "7").delete()
    assert (left_of(brain, "7"), stored_rows(brain)) == (["incoming", "traffic"], [0] * 5)
