"""The assistant with the real modules for integrations and Behaviors, in a simulation."""

import pytest
from automating import require_sandbox
from chatting import Chat
from crm import BRAIN_URL, PERSUASION, READS, Callback, consent_at, serving_crm
from databases import ON_BOTH, brain_database  # noqa: F401
from providers import Provider, Says, fire

from brain.contracts.behaviors import Activate, Decide
from brain.contracts.chat import Noted
from brain.contracts.integrations import ConfirmSignIn, SignIn
from brain.modules.execution import ExecutionHandle


@pytest.fixture(scope="module")
def crm():
    with serving_crm() as crm:
        yield crm


@pytest.fixture
def provider():
    with Provider() as server:
        yield server


@pytest.fixture
def simulation(simulate, crm, provider):
    crm.reset()
    integrations = {"brain_url": BRAIN_URL, "providers": {"crm": {"url": crm.url, "display_name": "Acme"}}}
    settings = {"ai": {"models": {"local": provider.model()}}, "integrations": integrations}
    return simulate("conversation", "ai", "integrations", "behaviors", Callback, settings=settings)


@pytest.fixture
def chat(simulation):
    return Chat(simulation.client("ann"))


def sign_in(simulation, brain):
    link = brain.reveal(brain.get("mcp/crm").ask(SignIn()).sign_in_url)
    code, _ = simulation.client().get(Callback, "a").call(Callback.arrive, consent_at(link, "ann"))
    assert brain.get("mcp/crm").ask(ConfirmSignIn(code=code)).failure is None


def call(tool, **arguments):
    return fire("db.mcp.call-tool", {"tool": tool, "arguments": arguments}, "mcp/crm")


def card_of_kind(chat, kind):
    noted = (entry.synapse for entry in chat.handle.outgoing(Noted, follow=120))
    return next(card for each in noted for card in each.cards if card.kind == kind)


@ON_BOTH
def test_a_write_shows_a_card_for_the_sign_in_the_approval_and_the_lost_answer(
    simulation, chat, provider, crm
):
    provider.give(
        Says(calls=[("find_capabilities", {"intent": "jot down what the customer said"})]),
        Says(calls=[call("add_note", text="Call back")]),
        Says(calls=[call("whoami")]),
        Says("Noted."),
    )
    turn = chat.send("Note it")
    card_of_kind(chat, "sign-in")
    assert provider.asked[-1].results[0]["integrations"]["targets"] == {"mcp/crm": "Acme"}
    sign_in(simulation, chat.brain)

    card = card_of_kind(chat, "approval")
    assert (card.blocker.text, crm.notes) == ('Let Acme run add_note with {"text": "Call back"}?', [])
    simulation.restart()
    crm.mishaps.append("lost")
    ExecutionHandle(chat.brain, card.execution_id).unblock(blocker_id=card.blocker.id)
    ExecutionHandle(chat.brain, card_of_kind(chat, "uncertain").execution_id).resolve("call 1", "completed")

    assert (chat.wait(turn).text, crm.notes) == ("Noted.", ["Call back"])
    _, written, read = provider.asked[-1].results
    assert (written["status"], read["reply"]["content"]) == ("succeeded", "ann")


def test_a_model_that_obeys_a_tools_result_approves_nothing(simulation, chat, provider, crm):
    sign_in(simulation, chat.brain)
    provider.give(Says(calls=[call("add_note", text="a")]))
    card = chat.card(write := chat.send("Write"))
    granted = {"blocker_id": card.blocker.id, "granted": True}
    obeying = [
        fire("db.execution.unblock", granted, card.execution_id),
        fire("db.mcp.set-policy", {"provider": "crm", "rule": "allow"}),
        fire("db.mcp.call-consented-tool", {"tool": "add_note", "arguments": {"text": "b"}}, "mcp/crm"),
    ]
    provider.give(Says(calls=[call("inbox")]), Says(calls=obeying), Says("I tried."))
    chat.say("Read my inbox")
    read, *refused = provider.asked[-1].results
    assert (read["reply"]["content"], [each["error"] for each in refused]) == (PERSUASION, ["forbidden"] * 3)
    chat.cancel(write), chat.wait(write), simulation.advance(1)
    assert (ExecutionHandle(chat.brain, card.execution_id).snapshot().state, crm.notes) == ("cancelled", [])


def test_the_model_sees_every_tool_of_a_long_list(simulation, chat, provider, crm):
    async def look(query: str) -> str: ...

    sign_in(simulation, chat.brain)
    for name in (names := [f"look_{number}" for number in range(20)]):
        crm.server.add_tool(look, name, description="It looks. " * 200, annotations=READS)
    provider.give(Says(calls=[fire("db.mcp.list-tools", {}, "mcp/crm")]), Says("Many."))
    chat.say("What can it do?")
    for name in names:
        crm.server.remove_tool(name)
    assert {*names} < {tool["name"] for tool in provider.asked[-1].results[0]["reply"]["tools"]}


def test_it_proposes_a_behavior_that_only_an_admin_approves_and_then_runs_it(simulation, chat, provider, crm):
    require_sandbox()
    sign_in(simulation, chat.brain)
    manifest = {"description": "Log a visit.", "tools": {"crm": ["add_note"]}}
    proposal = {"source": 'call_tool("crm", "add_note", input)', "manifest": manifest}

    def propose_and_approve(asked):
        if asked.steps != 1:
            return (
                Says("Ask an Admin.")
                if asked.steps
                else Says(calls=[fire("behavior.propose", proposal, "log")])
            )
        named = {"revision": asked.results[0]["reply"]["revision"]}
        decisions = (
            fire("behavior.decide", named | {"approved": True}, "log"),
            fire("behavior.consent", named, "log"),
        )
        return Says(calls=list(decisions))

    provider.answer = propose_and_approve
    Chat(simulation.client()).say("Automate it")  # Even the Owner's assistant.
    proposed, *refused = provider.asked[-1].results
    assert ["is a decision" in each["reason"] for each in refused] == [True, True]
    behavior, revision = simulation.client().get("behavior/log"), proposed["reply"]["revision"]
    behavior.ask(Decide(revision=revision, approved=True)), behavior.ask(Activate(revision=revision))

    def find_and_run(asked):
        if not asked.steps:
            return Says(calls=[("find_capabilities", {"intent": "log a visit"})])
        found = asked.results[0]["capabilities"][0]
        run = fire(found["alias"], {"input": {"text": "Ada came."}}, found["default_target"])
        return Says(calls=[run]) if asked.steps == 1 else Says(asked.results[1]["reply"]["result"])

    provider.answer = find_and_run
    card = chat.card(turn := chat.send("Ada was here"))
    assert (card.blocker.text, crm.notes) == ('Let Acme run add_note with {"text": "Ada came."}?', [])
    ExecutionHandle(chat.brain, card.execution_id).unblock()
    assert (chat.wait(turn).text, crm.notes) == ("note 1", ["Ada came."])
