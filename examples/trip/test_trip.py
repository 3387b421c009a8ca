import pytest
import trip


@pytest.mark.parametrize(
    ("city", "answer", "state", "undone"),
    [
        ("Rome", True, "succeeded", []),
        ("Rome", False, "failed", ["car", "hotel", "flight"]),
        ("Rome", None, "failed", ["car", "hotel", "flight"]),
        ("Venice", None, "failed", ["hotel", "flight"]),
    ],
)
def test_all_is_booked_or_all_is_undone(simulate, capsys, city, answer, state, undone):
    simulation = simulate(trip)
    execution = trip.plan.start(simulation.client(), city)
    execution.wait()
    simulation.restart()
    if answer is not None:
        execution.unblock(answer)
    simulation.advance(days=3)
    assert execution.snapshot().state == state
    assert capsys.readouterr().out.splitlines() == [f"Cancelled: {part} in {city}" for part in undone]
