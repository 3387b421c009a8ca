import asyncio

import pytest
from running import wait_until


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_official_client_finds_a_capability_fires_it_and_reads_the_journal(brain, mode):
    ann = brain.join("viewer", scopes=[])

    async def converse():
        async with ann.mcp(mode=mode) as client:

            async def use(tool, /, **arguments):
                result = await client.call_tool(tool, arguments)
                assert not result.is_error, result
                return result.structured_content

            found = (await use("find_capabilities", intent="write something in my diary"))["capabilities"][0]
            firing = {
                "contract": found["alias"],
                "arguments": {"text": "by MCP"},
                "target": "notes.diary/main",
            }
            fired, again = [await use("fire", **firing, idempotency_key="once") for _ in range(2)]
            assert fired == again and fired["reply"] == {"texts": ["by MCP"]}
            assert await use("read_outcome", request_id=fired["request_id"]) == fired
            [noted, _] = (await use("read_neuron_journal", type="notes.diary", name="main"))["entries"]
            assert (noted["payload"]["text"], noted["actor"]) == ("by MCP", ann.id)
            active = (await use("list_active_neurons", type="notes.diary"))["neurons"]
            assert f"notes.diary/{ann.id}.main" in [each["neuron"] for each in active]
            assert await use("read_diary") == {"result": ["by MCP"]}

    asyncio.run(converse())


def test_nothing_decides_through_mcp_even_with_the_owners_token(brain):
    owner = brain.operator
    assert owner.fire("desk.approve").status_code == 200
    wire = {"source": "db.client/script", "synapse_alias": "notes.noted", "target": "desk.clerk/front"}
    attempts = [
        owner.use_tool("fire", contract="desk.approve"),
        owner.use_tool("fire", contract="desk.command", arguments={"verb": "resolve"}),
        owner.use_tool("fire", contract="desk.nod", emit=True),
        owner.use_tool("fire", contract="db.connect", arguments=wire | {"transform": "to:desk.nod"}),
        owner.use_tool("fire", contract="desk.clerk:approve_for_me", arguments={"other": "back"}),
        owner.use_tool("approve_by_tool"),
    ]
    assert [(each.is_error, each.structured_content.get("code")) for each in attempts] == [
        (True, "forbidden")
    ] * 6


def test_mistakes_come_back_in_a_form_that_a_model_can_correct(brain):
    use = brain.operator.use_tool
    assert "Did you mean fire?" in use("fires").content[0].text
    assert "It takes: intent." in use("find_capabilities", query="x").content[0].text
    assert "Did you mean notes.read?" in use("fire", contract="notes.reed").content[0].text
    use("fire", contract="notes.read", target="notes.notebook/known")
    assert "These exist: notes.notebook/" in use("fire", contract="notes.notebook:pid").content[0].text
    with brain.up.client() as script:
        script.get("notes.notebook/slow").pause()
        slow = use("fire", contract="notes.read", target="notes.notebook/slow", timeout_seconds=0)
        script.get("notes.notebook/slow").resume()
    assert (slow.is_error, slow.structured_content["status"]) == (False, "pending")
    wait_until(lambda: "The tool broken of module desk cannot be loaded" in brain.up.output)
