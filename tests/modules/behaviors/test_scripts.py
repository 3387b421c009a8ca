"""What a script can do, and how it comes through crashes."""

from datetime import datetime

import pytest
from automating import Tally, failure_of, install, run
from databases import ON_BOTH
from ledgers import EXACT, LONG, Ledger

from brain import Refusal
from brain.modules.behaviors import sandbox
from brain.testing import Simulation

ADDS = {"tally.add": ["tally.sheet/a"]}


def test_a_script_asks_calls_emits_prints_and_returns(simulation, owner):
    source = """
for amount in input["amounts"]:
    print("total", fire("tally.add", {"amount": amount})["total"])
emit("tally.counted", {"total": 7})
try:
    fire("tally.add", payload={"amount": -1})
except RuntimeError as refusal:
    print(refusal)
ask = fire
{"marks": ask("tally.sheet:count", target="tally.sheet/a"), "pair": (1, 2.5)}
"""
    schema = {"properties": {"amounts": {"items": {"type": "integer"}}}, "required": ["amounts"]}
    fires = ADDS | {"tally.sheet:count": ["tally.sheet/*"]}
    install(owner, source, fires=fires, emits=["tally.counted"], input=schema)
    owner.connect("db.client/behavior.b", "tally.counted", "tally.sheet/heard")
    ran = run(owner, {"amounts": [2, 3]}).result()
    assert ran.result == {"marks": 2, "pair": [1, 2.5]}
    assert ran.printed == "total 2\ntotal 5\ninvalid: It only counts up.\n"
    assert owner.get(Tally, "heard").state().amounts == [7]
    for given, complaint in [
        (None, "'amounts' is a required"),
        ({"amounts": ["2"]}, "input.amounts.0"),
        ("x" * 40_000, "limit"),
    ]:
        with pytest.raises(Refusal, match=complaint):
            run(owner, given)


def test_a_decimal_that_a_script_fires_keeps_its_digits(simulate):
    source = f"""
from decimal import Decimal
lines = [{{"unitPrice": Decimal("1.10")}}]
fire("ledgers.book", {{"amount": Decimal("{LONG}"), "lines": lines, "rate": 2.50, "memo": 3.50}})
"""
    owner = simulate("behaviors", Ledger).client()
    install(owner, source, fires={"ledgers.book": ["ledgers.ledger/a"]})
    assert run(owner).result().result == EXACT


def test_a_run_has_only_the_rights_that_both_the_manifest_and_its_actor_have(simulation, owner):
    ann, vic = simulation.client("ann"), simulation.client("vic", role="viewer")
    install(
        owner,
        "fire(input)",
        fires=ADDS | {"tally.wipe": ["tally.sheet/a"], "tally.sheet:count": ["tally.sheet/a"]},
        run_by="viewer",
    )
    assert run(vic, "tally.sheet:count").result().result == 0
    assert "A Viewer may read" in failure_of(run(vic, "tally.add"))
    assert "needs the Admin role" in failure_of(run(ann, "tally.wipe"))
    assert run(owner, "tally.wipe").result().result is None
    install(owner, "1", run_by="admin")
    with pytest.raises(Refusal, match="needs the Admin role, and yours is Builder"):
        run(ann)
    with pytest.raises(Refusal, match="no shared runner"):
        owner.get("behavior.runner", "b", scope="workspace").ask("behavior.run")


def test_time_and_randomness_are_the_same_in_every_rerun_and_differ_between_runs(simulation, owner):
    source = """
import asyncio, random, time
from datetime import date, datetime, timezone
before, drawn = datetime.now(timezone.utc), random.randrange(10**9)
fire("tally.add", {"amount": drawn})
time.sleep(86400)
await asyncio.sleep(86400)
[before, round((time.time() - before.timestamp()) / 3600), date.today(), drawn]
"""
    install(owner, source, fires=ADDS)
    began, runs = simulation.now, [run(owner), run(owner)]
    simulation.advance(hours=1)
    simulation.restart()
    simulation.advance(days=2)
    (before, hours, today, first), (*_, second) = (each.result().result for each in runs)
    assert (abs((datetime.fromisoformat(before) - began).total_seconds()) < 10, hours, today) == (
        True,
        48,
        "2026-01-03",
    )
    assert first != second and sorted(owner.get(Tally, "a").state().amounts) == sorted([first, second])


COUNTING = """
import time
for amount in range(4):
    fire("tally.add", {"amount": amount})
    emit("tally.counted", {"total": amount})
    if amount == 2:
        time.sleep(1)
"done"
"""


@pytest.mark.seeds(2)
def test_no_effect_is_repeated_or_lost_under_faults(brain_seed):
    with Simulation("behaviors", Tally, seed=brain_seed, faults=True) as simulation:
        owner = simulation.client()
        install(owner, COUNTING, fires=ADDS, emits=["tally.counted"])
        owner.connect("db.client/behavior.b", "tally.counted", "tally.sheet/heard")
        assert run(owner).result().result == "done"
        simulation.advance(60)
        assert [owner.get(Tally, name).state().amounts for name in ("a", "heard")] == [list(range(4))] * 2
        assert simulation.faults_fired


@ON_BOTH
def test_a_crash_while_a_reply_is_awaited_repeats_nothing(simulation, owner):
    install(owner, 'fire("tally.add")["total"]', fires=ADDS)
    owner.get(Tally, "a").pause()
    execution = run(owner)
    simulation.advance(100)
    simulation.restart()
    simulation.advance(100)
    owner.get(Tally, "a").resume()
    assert (execution.result().result, execution.snapshot().attempt_count) == (1, 2)
    assert owner.get(Tally, "a").state().amounts == [1]


@pytest.mark.parametrize("instead", ['fire("tally.add", {"amount": 2})', "pass"])
def test_a_rerun_that_diverges_waits(simulation, owner, monkeypatch, instead):
    install(owner, 'import time\nfire("tally.add")\ntime.sleep(5)', fires=ADDS)
    execution = run(owner)
    simulation.advance(2)
    process = sandbox.Process  # As another release of the interpreter might.
    monkeypatch.setattr(sandbox, "Process", lambda binary, _, *more: process(binary, instead, *more))
    assert "no longer matches" in execution.wait().blocker.text
    assert owner.get(Tally, "a").state().amounts == [1]


@pytest.mark.parametrize(
    ("source", "told"),
    [
        ("a = 1\na / 0", "script-error: Line 2: ZeroDivisionError"),
        ("frie('tally.add')", "script-error: Line 1: NameError: name 'frie'"),
        ("fire()", "TypeError: fire() cannot take this: missing a required argument: 'alias'"),
        ("fire('tally.add', 3)", "must be a dict"),
        ("fire('tally.add', {'amout': 3})", "Its fields are: amount"),
        ("fire('tally.add', {'amount': float('nan')})", "it holds nan"),
        ("{1, 2}", "result cannot be kept: it holds a set"),
        ("'a\\0'", "result cannot be kept: it holds NUL"),
        ("a = []\nfor _ in range(40):\n    a = [a, a]\na", "over 64 KiB"),
        ("raise ValueError('a\\0' * 9999)", "script-error: Line 1: ValueError"),
        ("def f(): f()\nf()", "RecursionError"),
        ("import time\ntime.sleep(1e300)", "OverflowError"),
    ],
)
def test_a_mistake_fails_at_once_and_says_where(owner, source, told):
    install(owner, source, fires=ADDS)
    assert told in failure_of(execution := run(owner))
    assert execution.snapshot().attempt_count == 1
