"""Behaviors that call integrations."""

import pytest
from automating import failure_of, install, run
from crm import serving_crm
from databases import ON_BOTH

from brain import Refusal
from brain.contracts.behaviors import Consent, Revoke
from brain.contracts.integrations import REGISTRY, SetPolicy
from brain.modules.connectome.commands import read_links
from brain.modules.execution import ExecutionHandle

NOTING = 'call_tool("crm", "add_note", {"text": str(call_tool("crm", "deals")["totalSize"])})'
TOOLS = {"crm": ["deals", "add_note"]}


@pytest.fixture(scope="module")
def crm():
    with serving_crm(has_sign_in=False) as crm:
        yield crm


@pytest.fixture
def simulation(simulate, crm):
    crm.reset()
    settings = {"integrations": {"providers": {"crm": {"url": crm.url}}}}
    return simulate("behaviors", "integrations", settings=settings)


def awaited_call(simulation, brain, execution):
    simulation.advance(30)
    return ExecutionHandle(brain, execution.snapshot().blocker.dependency)


@ON_BOTH
def test_a_write_needs_approval_until_its_actor_consents_to_that_revision(simulation, owner, crm):
    ann, revision = simulation.client("ann"), install(owner, NOTING, tools=TOOLS)
    owner.get("behavior.runner/b").ask(Consent(revision=revision))
    call = awaited_call(simulation, ann, execution := run(ann))
    assert (call.snapshot().blocker.text, crm.notes) == ('Let crm run add_note with {"text": "3"}?', [])
    call.unblock()
    assert execution.result().result == "note 1"

    ann.get("behavior.runner/b").ask(Consent(revision=revision))
    assert run(ann).result().result == "note 2"
    owner.get(REGISTRY).ask(SetPolicy(provider="crm", rule="deny"))
    denied = run(ann)
    simulation.advance(30)
    assert "RuntimeError: forbidden: The policy" in failure_of(denied)
    owner.get(REGISTRY).ask(SetPolicy(provider="crm", rule=None))

    edited = install(owner, f"{NOTING}  # edited", tools=TOOLS)
    call = awaited_call(simulation, ann, run(ann))
    assert call.snapshot().blocker.kind == "approval-required"
    owner.get("behavior/b").ask(Revoke(revision=edited))
    simulation.advance(30)
    assert (call.snapshot().state, crm.notes) == ("cancelled", ["3", "3"])
    with pytest.raises(Refusal, match="is revoked"):
        ann.get("behavior.runner/b").ask(Consent(revision=edited))


def test_a_consented_write_whose_answer_is_lost_holds_the_run_until_it_is_resolved(simulation, owner, crm):
    revision = install(owner, 'call_tool("crm", "add_note", {"text": "a"}) or "resolved"', tools=TOOLS)
    owner.get("behavior.runner/b").ask(Consent(revision=revision))
    crm.mishaps.append("lost")
    call = awaited_call(simulation, owner, execution := run(owner))
    call.resolve("call 1", "completed")
    assert (execution.result().result, crm.notes) == ("resolved", ["a"])


def test_behaviors_and_integrations_cause_no_drift(simulation, owner):
    trigger = {"source": "time.timer/t", "alias": "time.timer-elapsed"}
    revision = install(owner, NOTING, tools=TOOLS, triggers=[trigger])
    owner.get("behavior.runner/b").ask(Consent(revision=revision))
    run(owner).result()
    owner.get("behavior/b").ask(Revoke(revision=revision))
    simulation.advance(5)
    assert [key for key, link in read_links(owner.sql).by_key.items() if not link.is_declared] == []


def test_rows_are_fired_only_as_what_the_manifest_lets_it_emit(simulation, owner):
    columns = {"label": "Account.Name", "value": "Amount"}
    source = f'call_tool("crm", "deals", fire_rows_as="ui.chart-point", row_columns={columns})'
    install(owner, source, tools=TOOLS)
    assert "does not let the script emit 'ui.chart-point'" in failure_of(run(owner))
    install(owner, source, tools=TOOLS, emits=["ui.chart-point"])
    assert run(owner).result().result == {"fired_rows": 3, "truncated": False}
