import checkout
import pytest
from checkout import Paid


@pytest.mark.parametrize(
    ("minutes", "cents", "result"), [(0, 500, "shipped"), (59, 500, "shipped"), (5, 1, "not paid")]
)
def test_an_order_is_shipped_once_it_is_paid_in_full(simulate, minutes, cents, result):
    simulation = simulate(checkout)
    execution = checkout.order.start(simulation.client(), 500)
    simulation.advance()
    simulation.restart(downtime=60 * minutes)
    execution.send(Paid(cents=cents))
    assert execution.result() == result


def test_an_order_that_nobody_pays_is_released_after_an_hour(simulate):
    simulation = simulate(checkout)
    execution = checkout.order.start(simulation.client(), 500)
    simulation.advance(minutes=59)
    assert execution.snapshot().status == "unpaid"
    assert execution.result(timeout="2m") == "not paid"
