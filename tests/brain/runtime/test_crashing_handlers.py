import pytest
from crashing import Crasher, Dose
from running import SUPPORT, Up, wait_until

pytestmark = pytest.mark.real_brain


@pytest.mark.parametrize("effect", ["exit", "block"])
@pytest.mark.long
def test_a_handler_that_ends_or_blocks_its_host_is_given_up_and_its_neighbours_are_not_charged(
    tmp_path, effect
):
    def poison(brain):
        brain.send_many(
            (Crasher.at(str(name)), Dose(effect=effect if (name, place) == (2, 1) else "none"))
            for name in range(5)
            for place in range(3)
        )

    if effect == "exit":  # Its count outlasts the brain.
        with Up(tmp_path, SUPPORT / "crashing.py") as up, up.client() as brain:
            poison(brain)
            wait_until(lambda: up.output.count("died and is being restarted") >= 2)
    with Up(tmp_path, SUPPORT / "crashing.py") as up, up.client() as brain:
        if effect == "block":
            poison(brain)
        brain.settle(timeout=180)
        counts = [brain.get(Crasher, str(name)).state().count for name in range(5)]
        assert counts == [3, 3, 2, 3, 3]
        (letter,) = up.json("dead-letters")
        assert (letter["body"], letter["tries"]) == ({"effect": effect}, 3)
        if effect == "block":
            wait_until(lambda: "time.sleep(3600)" in up.output)

        assert "Say which" in up.run("dead-letters", "discard").stderr
        assert up.json("dead-letters", "discard", "--all") == [{"delivery": letter["delivery"]}]
        assert up.json("dead-letters") == []
