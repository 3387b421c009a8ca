"""Work that goes on between turns, and for somebody else."""

import asyncio
from itertools import islice

from notes import Diary, Note, Read

from brain import Neuron, Shared, Synapse, capability, handles


class Look(Synapse, alias="outside.look"): ...


class Oven(Neuron, alias="outside.oven", placement=Shared()):
    @capability
    def bake(self) -> None:
        outside, loop = self.outside(), asyncio.get_running_loop()
        self.set_alarm("look", Look(), after=3600)
        outside.publish(self.id, "warming")
        loop.call_later(2, outside.publish, self.id, "done")
        loop.call_later(2, outside.ring, "look")

    @handles
    def look(self, _: Look) -> None: ...

    @capability
    def tell(self, member: str) -> str | None:
        self.act_for(member)
        self.send(Diary.at("main"), Note(text="baked"))
        return self.envelope.actor.role


def test_a_task_rings_its_neuron_and_a_late_follower_gets_what_it_published(simulate):
    simulation = simulate(Oven)
    brain = simulation.client()
    oven = brain.get(Oven, "o")
    oven.call(Oven.bake)
    simulation.advance(1)
    assert list(oven.incoming(Look)) == []
    assert list(islice(brain.stream(oven.id), 2)) == ["warming", "done"]
    simulation.advance(0.1)
    assert len(list(oven.incoming(Look))) == 1
    assert brain.sql("select * from alarms") == []


def test_a_turn_may_act_for_another_member(simulate):
    simulation = simulate(Oven, Diary)
    owner, baker = simulation.client(), simulation.client("baker")
    baker.get(Diary, "main").ask(Read())
    ((member,),) = owner.sql("select actor from incoming where username = 'baker'")
    assert owner.get(Oven, "o").call(Oven.tell, member) == "owner"
    owner.settle()
    assert baker.get(Diary, "main").ask(Read()).texts == ["baked"]
    assert owner.get(Diary, "main").ask(Read()).texts == []
