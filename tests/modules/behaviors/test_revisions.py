"""Propose, review, approve, activate, roll back and revoke."""

import pytest
from automating import Add, Tally, install, propose, run
from databases import ON_BOTH
from oracle import delay_the_next_start

from brain import Refusal
from brain.contracts.behaviors import Activate, Decide, Review, Revoke, RollBack
from brain.contracts.chat import SendMessage
from brain.contracts.execution import Start
from brain.contracts.ui import ButtonActivated, ButtonClicked
from brain.modules.behaviors import Behavior
from brain.modules.behaviors.summaries import source_changes

ADDS = {"tally.add": ["tally.sheet/a"]}
ON_A = {"source": "tally.sheet/a", "alias": "tally.counted"}


@ON_BOTH
def test_only_the_hash_that_an_admin_has_approved_runs(simulate):
    simulation = simulate("behaviors", Tally)
    ann, eve = simulation.client("ann"), simulation.client("eve", role="admin")
    first, edited = propose(ann, "1\n"), propose(ann, "2\n")
    assert propose(ann, "\ufeff1\r\n") == first != propose(ann, "1\n", memory_mib=65)
    goal = {"behavior": "b", "revision": first, "source": "3", "manifest": {"description": "x"}, "input": 0}
    for attempt, complaint in [
        (lambda: run(ann), "no active revision"),
        (lambda: run(ann, name="c"), "not_found"),
        (lambda: propose(simulation.client("vic", role="viewer"), "3"), "needs the Builder role"),
        (lambda: ann.get(Behavior, "b").ask(Decide(revision=first, approved=True)), "needs the Admin role"),
        (lambda: ann.get(Behavior, "b").ask(Activate(revision=first)), "is proposed, and to activate it"),
        (lambda: eve.get(Behavior, "b").ask(Decide(revision="0" * 8, approved=True)), "has no revision"),
        (
            lambda: eve.get("db.execution/x").ask(Start(worker="behavior.script", goal=goal)),
            "Only its own module",
        ),
    ]:
        with pytest.raises(Refusal, match=complaint):
            attempt()
    eve.get(Behavior, "b").ask(Decide(revision=first[:8], approved=True))
    eve.get(Behavior, "b").ask(Decide(revision=edited, approved=False))
    for request in (Activate(revision=edited), Decide(revision=edited, approved=True)):
        with pytest.raises(Refusal, match="is rejected"):
            eve.get(Behavior, "b").ask(request)
    assert ann.get(Behavior, "b").ask(Activate(revision=first)).active == first
    assert run(ann).result().result == 1
    assert ann.get(Behavior, "b").state().revisions[first].decided_by == "eve"


def test_a_review_shows_how_permissions_and_source_differ_from_the_active_revision(simulation, owner):
    install(owner, "a = 1\na\n", fires=ADDS, emits=["tally.counted"])
    propose(owner, "a = 2\na\n", fires={"tally.add": ["tally.sheet/a", "tally.sheet/*"]}, run_by="viewer")
    reviewed = simulation.client("vic", role="viewer").get(Behavior, "b").ask(Review())
    assert reviewed.added == ("fire tally.add at tally.sheet/*", "be run by the Viewer role and above")
    assert reviewed.removed == ("emit tally.counted", "be run by the Builder role and above")
    assert "fire tally.add at tally.sheet/a" in reviewed.kept
    assert source_changes(reviewed) == ["-a = 1", "+a = 2", " a"]


def test_a_run_keeps_its_revision_and_a_rollback_skips_what_is_revoked(owner):
    behavior = owner.get(Behavior, "b")
    first, second = (install(owner, f"import time\ntime.sleep(5)\n{number}") for number in (1, 2))
    pinned = run(owner)
    install(owner, "3")
    assert pinned.result().result == 2
    behavior.ask(Revoke(revision=second))
    assert behavior.ask(RollBack()).active == first
    assert run(owner, retry_of=pinned.id).wait().retry_of == pinned.id
    with pytest.raises(Refusal, match="No revision of b that was active before"):
        behavior.ask(RollBack())


@ON_BOTH
def test_revoking_cancels_every_members_runs_and_blocks_new_ones(simulation, owner):
    revision = install(owner, 'import time\ntime.sleep(100)\nfire("tally.add")', fires=ADDS, triggers=[ON_A])
    runs = [run(simulation.client(name)) for name in ("ann", "bob")]
    simulation.advance(10)
    assert owner.get(Behavior, "b").ask(Revoke(revision=revision)).active is None
    simulation.advance(200)
    assert [each.snapshot().state for each in runs] == ["cancelled"] * 2
    assert (owner.get(Tally, "a").state().amounts, owner.sql("select * from connections")) == ([], [])
    assert owner.sql("select * from items where collection in ('runs', 'unfinished')") == []
    for attempt in (lambda: run(owner), lambda: owner.get(Behavior, "b").ask(Activate(revision=revision))):
        with pytest.raises(Refusal, match="conflict"):
            attempt()


def test_revoking_reaches_a_run_whose_start_it_has_overtaken(simulation, owner, monkeypatch):
    revision = install(owner, 'import time\ntime.sleep(10)\nfire("tally.add")', fires=ADDS)
    delay_the_next_start(monkeypatch, 5)
    late = run(owner)
    owner.get(Behavior, "b").ask(Revoke(revision=revision))
    assert (late.wait().state, owner.get(Tally, "a").state().amounts) == ("cancelled", [])


@ON_BOTH
def test_a_burst_of_triggers_waits_for_room_and_loses_no_run(simulation, owner, monkeypatch):
    monkeypatch.setattr("brain.modules.behaviors.runner.RUNS_MAX", 2)
    source = 'import time\ntime.sleep(10)\nfire("tally.add", {"amount": input["total"]})'
    install(owner, source, fires={"tally.add": ["tally.sheet/copy"]}, triggers=[ON_A])
    for _ in range(5):
        owner.get(Tally, "a").ask(Add())
    simulation.advance(5)
    with pytest.raises(Refusal, match=r"limit.*unfinished"):
        run(owner, {"total": 9})
    simulation.advance(60)
    assert sorted(owner.get(Tally, "copy").state().amounts) == [1, 2, 3, 4, 5]


def test_a_deleted_run_makes_room(simulation, owner, monkeypatch):
    monkeypatch.setattr("brain.modules.behaviors.runner.RUNS_MAX", 1)
    install(owner, "import time\ntime.sleep(10)")
    first = run(owner)
    with pytest.raises(Refusal, match=r"limit.*unfinished"):
        run(owner)
    owner.get(first.snapshot().execution_id).delete()
    owner.settle()
    assert run(owner).wait().state == "succeeded"


def test_a_trigger_starts_one_run_as_whoever_activated_it(simulation, owner):
    def activate(member, factor, *triggers):
        source = f'fire("tally.add", {{"amount": input["total"] * {factor}}})'
        revision = propose(owner, source, fires={"tally.add": ["tally.sheet/copy"]}, triggers=triggers)
        owner.get(Behavior, "b").ask(Decide(revision=revision, approved=True))
        simulation.client(member).get(Behavior, "b").ask(Activate(revision=revision))

    def count():
        simulation.advance(1)
        owner.get(Tally, "a").ask(Add())
        simulation.advance(5)

    activate("ann", 10, ON_A), count()
    with pytest.raises(Refusal, match=r"tally.sheet/a cannot be connected.*never emits tally.wipe"):
        activate("ann", 0, ON_A, ON_A | {"source": "tally.sheet/b"}, ON_A | {"alias": "tally.wipe"})
    assert len(owner.sql("select * from connections")) == 1
    activate("ann", 100, ON_A), count()
    activate("bob", 1000, ON_A), count()
    activate("bob", 1), count()
    assert dict(owner.get(Tally, "copy").state()) == {"amounts": [10, 200, 3000], "by": ["ann", "ann", "bob"]}


@pytest.mark.parametrize(
    ("manifest", "complaint"),
    [
        ({"fires": {"tally.ad": ["tally.sheet/a"]}}, "unconfigured.*Did you mean tally.add"),
        ({"fires": {"tally.add": ["tally.shet/a"]}}, "unconfigured.*Did you mean tally.sheet"),
        ({"emits": ["no.such"]}, "unconfigured.*the synapse no.such"),
        ({"emits": ["tally.add"]}, "is a request"),
        ({"emits": ["db.workspace.member-removed"]}, "forbidden"),
        ({"tools": {"crm": ["deals"]}}, "unconfigured.*the integration crm"),
    ],
)
def test_activation_is_refused_while_something_is_missing(owner, manifest, complaint):
    with pytest.raises(Refusal, match=complaint):
        install(owner, "1", **manifest)
    assert owner.get(Behavior, "b").state().active is None


def test_what_cannot_be_proposed(owner):
    for source, manifest, complaint in [
        (" \n", {}, "empty"),
        ("a = 1\ndef (", {}, "cannot be read. Line 2"),
        ("def a():\n    yield", {}, "Line 2.*yield"),
        ("(" * 20_000, {}, "cannot be read"),
        ("a = 1  # \u202e", {}, r"Line 1 holds '\\u202e'"),
        ("#" * 50_000, {}, "limit.*48 KiB"),
        ("1", {"name": "a/b"}, "cannot be a Behavior's name"),
        ("1", {"description": "\x1b[2J"}, "a reviewer cannot see"),
        ("1", {"fires": {"db.connect": ["db.synapse-graph/main"]}}, "forbidden.*under triggers"),
        ("1", {"fires": {"db.mcp.call-tool": ["mcp/crm"]}}, "forbidden"),
        ("1", {"fires": {"db.execution.start": ["db.execution/*"]}}, "forbidden"),
        ("1", {"fires": {"behavior.run": ["behavior.runner/b"]}}, "forbidden"),
        ("1", {"fires": {SendMessage.__alias__: ["chat/main"]}}, "forbidden.*with ui.note"),
        ("1", {"fires": {ButtonActivated.__alias__: ["chat/main"]}}, "forbidden"),
        ("1", {"fires": {ButtonClicked.__alias__: ["ui.button/*"]}}, "forbidden"),
        ("1", {"fires": {"tally.add": ["*"]}}, "is not type/name"),
        ("1", {"fires": {"tally.add": []}}, "no target"),
        ("1", {"fires": {"tally.add": [f"tally.sheet/{n}" for n in range(200)]}}, "limit"),
        ("1", {"input": {"type": "text"}}, "not a JSON Schema"),
        ("1", {"input": {"items": {"$ref": "#"}}}, r"may not use \$ref"),
        ("1", {"input": {"properties": {"a": {"pattern": "(a+)+$"}}}}, "may not use pattern"),
    ]:
        with pytest.raises(Refusal, match=complaint):
            propose(owner, source, **manifest)
    assert owner.get(Behavior, "b").state().revisions == {}
    assert propose(owner, "1", input={"properties": {"pattern": {"type": "string"}}})


def test_capability_search_finds_what_is_active_and_open_to_the_caller(simulation, owner):
    schema = {"type": "object", "required": ["floor"]}
    install(owner, "1", "ferns", description="Water the ferns.", input=schema)
    propose(owner, "1", "roses", description="Water the roses.")
    found = owner.find_capabilities("water plants")
    assert [(each["default_target"], each["schema"]["properties"]["input"]) for each in found] == [
        ("behavior.runner/ferns", schema)
    ]
    assert simulation.client("vic", role="viewer").find_capabilities("water plants") == []
