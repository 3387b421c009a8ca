"""The patterns of docs/coming-from.md, which together make one module."""

import pytest
from manual import blocks
from running import ROOT

from brain import Refusal
from brain.contracts.sensors import Reading, Readings
from brain.kernel.catalog.loading import import_source, locate
from brain.modules.execution import ExecutionFailed, ExecutionHandle


@pytest.fixture(scope="module")
def patterns(tmp_path_factory):
    file = tmp_path_factory.mktemp("coming_from") / "patterns.py"
    file.write_text("\n\n".join(blocks(ROOT / "docs/coming-from.md", "python")))
    return import_source(locate(file))


def test_the_saga_undoes_in_reverse_and_only_after_a_failure(patterns, simulate, capsys):
    brain = simulate(patterns).client()
    patterns.trip.start(brain, ["train", "tent"]).result()
    with pytest.raises(ExecutionFailed, match="No yacht"):
        patterns.trip.start(brain, ["flight", "hotel", "yacht"]).result()
    assert capsys.readouterr().out.splitlines() == ["Cancelled: hotel", "Cancelled: flight"]


def test_the_order_expires_without_its_signal(patterns, simulate):
    simulation = simulate(patterns)
    execution = patterns.order.start(simulation.client(), "tea")
    simulation.advance(minutes=59)
    assert execution.snapshot().state == "waiting"
    simulation.advance(minutes=2)
    assert execution.snapshot().result == "tea has expired"


def test_a_repeated_check_out_is_one_execution(patterns, simulate):
    brain = simulate(patterns).client()
    assert [patterns.check_out(brain, "7", "tea") for _ in range(2)] == ["tea is paid"] * 2
    assert brain.sql("select count(*) from executions where worker = 'patterns.order'") == [(1,)]
    with pytest.raises(Refusal) as refused:
        patterns.check_out(brain, "7", "coffee")
    assert refused.value.code == "conflict"


def test_the_children_run_two_at_a_time(patterns, simulate):
    simulation = simulate(patterns)
    brain = simulation.client()
    execution = patterns.album.start(brain, list("abcde"))
    simulation.advance(5)
    states = "select state, count(*) from executions where worker = 'patterns.resize' group by 1 order by 1"
    assert brain.sql(states) == [("pending", 3), ("waiting", 2)]
    assert execution.result() == [f"small {image}" for image in "abcde"]


def test_the_cart_is_emptied_after_an_idle_day(patterns, simulate):
    simulation = simulate(patterns)
    cart = simulation.client().get(patterns.Cart, "ada")
    cart.call(patterns.Cart.add, "tea")
    simulation.advance(hours=23)
    assert cart.call(patterns.Cart.count) == 1
    simulation.advance(hours=2)
    assert cart.call(patterns.Cart.count) == 0


def test_the_report_runs_each_morning(patterns, simulate):
    brain = (simulation := simulate(patterns)).client()
    for value in (3, 5, 9):
        # With no time given, a reading has the simulation's.
        sent = Readings(device="fridge", readings=[Reading(sensor="air", value=value, unit="Cel")])
        brain.get("sensors.device/fridge").send(sent)
        simulation.advance(hours=3 if value < 9 else 24)
    names = brain.sql("select execution from executions order by started_at")
    assert [ExecutionHandle(brain, name).result() for (name,) in names] == [
        [{"device": "fridge", "sensor": "air", "low": low, "high": high}] for low, high in ((3, 5), (9, 9))
    ]
