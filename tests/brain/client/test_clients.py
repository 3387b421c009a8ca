"""`fire`, and the clients that a turn or a worker may use."""

import pytest
from running import SUPPORT

from brain import Clients, Module, Neuron, Own, Pending, Refusal, Service, capability

NOTES, DESK = SUPPORT / "notes.py", SUPPORT / "desk.py"


class Doubler(Service, alias="clients.doubler", placement=Own()):
    def double(self, number: int) -> int:
        if number < 0:
            raise Refusal("invalid", "It is negative.")
        return 2 * number


class Deputy(Neuron, alias="clients.deputy", private=True):
    @capability
    async def fire(self, contract: str, arguments: dict, target: str | None = None) -> dict:
        async with self.use(Clients).acting_for(self.envelope.actor, "deputy") as brain:
            return await brain.fire(contract, arguments, target, idempotency_key=self.uuid().hex)

    @capability
    async def double(self, number: int) -> int:
        return await self.use(Clients).call(Doubler.double, number)


def code_of(call, *arguments, **options):
    with pytest.raises(Refusal) as refused:
        call(*arguments, **options)
    return refused.value.code


def test_fire_asks_sends_calls_and_waits(simulate):
    brain = simulate(NOTES).client()
    first, again = (
        brain.fire("notes.write", {"text": "a"}, "notes.notebook/n", idempotency_key="k") for _ in "12"
    )
    assert first == again and (first["status"], first["reply"]) == ("completed", {"texts": ["a"]})
    assert brain.fire("notes.note", {"text": "b"}, "notes.notebook/n")["status"] == "accepted"
    assert brain.fire("notes.notebook:repeat", {"text": "x", "times": 2}, "m")["reply"] == ["x", "x"]
    with pytest.raises(Refusal, match=r"Did you mean notes\.read"):
        brain.fire("notes.reed")
    assert code_of(brain.fire, "notes.write", {"text": "\0"}, "notes.notebook/n") == "invalid"

    brain.get("notes.notebook/n").pause()
    with pytest.raises(Pending) as pending:
        brain.fire("notes.read", None, "notes.notebook/n", timeout=1)
    brain.get("notes.notebook/n").resume()
    assert list(brain.outcome(pending.value.request_id).texts) == ["a", "b"]


@pytest.mark.seeds(3)
def test_fire_takes_effect_once_under_faults(simulate):
    simulation = simulate(NOTES, faults=True)
    brain, texts = simulation.client(), [str(number) for number in range(20)]
    for text in texts:
        fired = brain.fire("notes.write", {"text": text}, "notes.notebook/n", timeout=600)
    assert fired["reply"] == {"texts": texts} and simulation.faults_fired


def test_a_client_in_a_turn_has_its_members_rights_and_never_decides(simulate):
    simulation = simulate(NOTES, DESK, Deputy)
    owner, viewer = (
        simulation.client(*who[:1], role=who[1]).get(Deputy, "d") for who in [("o", "owner"), ("v", "viewer")]
    )
    owner.call(Deputy.fire, "notes.write", {"text": "mine"}, "notes.diary/main")
    assert viewer.call(Deputy.fire, "notes.read", {}, "notes.diary/main")["reply"] == {"texts": []}
    assert code_of(viewer.call, Deputy.fire, "notes.note", {"text": "x"}, "notes.notebook/n") == "forbidden"
    assert code_of(owner.call, Deputy.fire, "desk.approve", {}) == "forbidden"
    [(source, username)] = simulation.client().sql(
        "select source, username from incoming where alias = 'notes.write'"
    )
    assert (source.rpartition(".")[2], username) == ("deputy", "o")


def test_a_turn_calls_a_service(simulate):
    simulation = simulate(Deputy, Module("doubling", services=[Doubler]))
    deputy = simulation.client().get(Deputy, "d")
    assert deputy.call(Deputy.double, 2) == 4
    simulation.restart()
    assert deputy.call(Deputy.double, 3) == 6
    assert code_of(deputy.call, Deputy.double, -1) == "invalid"
