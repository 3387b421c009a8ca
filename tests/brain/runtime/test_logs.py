import json
import re

import pytest
from logging_shop import Fail, Say, SayLater, SayOnThread, Talker, work
from running import PACKED, SUPPORT, Up, run_brain, wait_until

from brain._runtime.logs import _Repeats
from brain.kernel.log import log

SHOP = SUPPORT / "logging_shop.py"


def test_alike_lines_are_counted_and_hide_no_others(caplog):
    def fail(neuron, error):
        log.error("%s failed.", neuron, exc_info=error)

    log.addFilter(repeats := _Repeats())
    try:
        for name in range(1010):
            fail(f"shop.cart/{name}", ConnectionError())
        fail("shop.cart/other", KeyError())
        fail("shop.till/a", ConnectionError())
        repeats.end_window()
        fail("shop.cart/later", ConnectionError())
    finally:
        log.removeFilter(repeats)
    assert caplog.messages[8:] == [
        "shop.cart/8 failed.",
        "shop.cart/9 failed. (For a minute, more like this are only counted.)",
        "shop.cart/other failed.",
        "shop.till/a failed.",
        "1,000 more lines in a minute were like: shop.cart/9 failed.",
        "shop.cart/later failed.",
    ]


@pytest.mark.real_brain
def test_a_json_line_names_the_turn_that_logged_it(tmp_path):
    with Up(tmp_path, SHOP, *PACKED, "--log-format", "json") as up, up.client() as brain:
        brain.get(Talker, "a").ask(Say(text="two\nlines", times=15))
        brain.send_many((Talker.at(name), SayLater()) for name in "bc")
        brain.get(Talker, "d").ask(SayOnThread())
        assert work.start(brain, 1, name="w").result() == 1
        brain.get(Talker, "e").send(Fail(card="none"))
        wait_until(lambda: up.output.count("afterwards") == 2 and "dead letter" in up.output)
        flows = dict(map(tuple, brain.sql("select neuron, correlation_id from incoming")))
        output = up.output
    lines = [json.loads(line) for line in output.splitlines() if '"time"' in line]
    told = [(line["level"], line["message"], line.get("neuron"), line.get("alias")) for line in lines]
    assert told.count(("info", "two\nlines", "logs.talker/a", "logs.say")) == 15
    assert {
        ("warning", "careful", "logs.talker/a", "logs.say"),
        ("info", "later b", "logs.talker/b", "logs.say-later"),
        ("info", "later c", "logs.talker/c", "logs.say-later"),
        ("info", "on a thread", "logs.talker/d", "logs.say-on-thread"),
        ("info", "afterwards", None, None),
    } <= set(told)
    by_message = {line["message"]: line for line in lines}
    assert by_message["later b"]["flow"] == flows["logs.talker/b"]
    assert by_message["two\nlines"]["extra"] == {"odd": [1], "nan": "NaN"}
    for message in ("in an operation", "in a worker"):
        assert re.fullmatch(r"db\.execution/.*w", by_message[message]["neuron"])
    assert "LookupError" in by_message["logs.talker/e failed on logs.fail, try 1 of 1"]["traceback"]
    assert "details" not in output and "secret" not in output


@pytest.mark.real_brain
def test_text_lines_show_from_the_level_that_is_set_and_a_dead_letter_has_its_traceback(tmp_path):
    with Up(tmp_path, SHOP, *PACKED, env={"BRAIN_LOG_LEVEL": "DEBUG"}) as up, up.client() as brain:
        brain.get(Talker, "a").ask(Say(text="hi\n12:00:00 ERROR forged"))
        brain.get(Talker, "a").send(Fail(card="none"))
        wait_until(lambda: "dead letter" in up.output)
        about = r"\| neuron=logs.talker/a flow=\w{32} alias=logs.say logger=logging_shop"
        assert re.search(rf"\d\d:\d\d:\d\d DEBUG details {about}\n", up.output)
        assert re.search(rf"INFO hi {about}\n.*  12:00:00 ERROR forged\n", up.output)
        brain.settle()
        (letter,) = up.json("dead-letters")
        shown = up.run("dead-letters", "list", letter["delivery"]).stdout
        assert shown.endswith(letter["traceback"] + "\n") and "Card(number=fail.card)" in shown


def test_a_wrong_level_names_the_right_ones(tmp_path):
    refused = run_brain("up", "--log-level", "loud", cwd=tmp_path)
    assert refused.returncode and "log_level" in refused.stderr and "'warning'" in refused.stderr


def test_a_stored_traceback_has_the_cause_but_no_values_and_is_for_admins(simulate):
    simulation = simulate(Talker)
    brain = simulation.client()
    brain.get(Talker, "a").send(Fail(card="4111-private"))
    simulation.restart()
    brain.settle()
    ((stored,),) = brain.sql("select traceback from dead_letters")
    assert re.search("Card is not valid.*That led to.*in fail.*LookupError: No card.$", stored, re.S)
    assert "4111-private" not in stored and "kernel" not in stored
    for role, seen in (("admin", stored), ("builder", None)):
        (letter,), _ = simulation.client(role, role=role)._read("list_dead_letters", 0)
        assert letter["traceback"] == seen
