import pytest
from notes import Archive, Diary, Note, Notebook, Noted, Read, Write

from brain import Neuron, Refusal, Synapse, capability, handles
from brain.kernel.store.accounts import members
from brain.kernel.store.accounts.credentials import token_digest


def id_of(username):
    return token_digest(username)[:32]


@pytest.fixture
def simulation(simulate):
    return simulate(Notebook, Diary, Archive)


def test_each_member_has_their_own_private_neuron(simulation):
    ann, bob = simulation.client("ann"), simulation.client("bob")
    ann.get(Diary, "main").ask(Write(text="ann's"))
    ann.get(Diary, "main", scope="workspace").ask(Write(text="everyone's"))
    assert bob.get(Diary, "main").ask(Read()).texts == []
    assert bob.get("notes.diary", "main", scope="workspace").state() == {"texts": ["everyone's"]}
    assert ann.get(f"notes.diary:dev/{id_of('ann')}.main").state() == {"texts": ["ann's"]}


@pytest.mark.parametrize("intruder", ["bob", "owner"])
def test_nobody_reaches_another_members_private_neuron(simulation, intruder):
    flow = simulation.client("ann").get(Diary, "main").send(Note(text="fail"))
    simulation.advance(60)
    other = simulation.client(intruder)
    theirs = other.get(Diary, f"{id_of('ann')}.main")
    attempts = [
        theirs.state,
        lambda: list(theirs.incoming()),
        lambda: theirs.ask(Read()),
        lambda: theirs.send(Note()),
        lambda: other.connect(theirs.id, Noted, "notes.archive/x"),
    ]
    for attempt in attempts:
        with pytest.raises(Refusal, match="not_found"):
            attempt()
    assert other._read("trace", flow)["entries"] == []
    assert other._read("list_dead_letters", 0)[0] == []
    assert id_of("ann") not in str(other.status())
    assert len(simulation.client("ann")._read("list_dead_letters", 0)[0]) == 1


def test_a_name_that_imitates_the_prefix_is_invalid(simulation):
    with pytest.raises(Refusal, match="invalid"):
        simulation.client().get(Diary, f"{'0' * 32}.main").ask(Read())
    assert simulation.client().get(Notebook, f"{'0' * 32}.jpg").ask(Read()).texts == []


def test_a_wildcard_covers_only_its_authors_private_neurons(simulation):
    ann, bob = simulation.client("ann"), simulation.client("bob")
    made = bob.connect("notes.diary/*", Noted, "notes.archive/{name}")
    for member, text in ((ann, "ann's"), (bob, "bob's")):
        member.get(Diary, "main").ask(Write(text=text))
    bob.settle()
    assert bob.get(Archive, "main").state().texts == ["bob's"]
    assert list(ann.get("db.synapse-graph/main").incoming()) == []
    assert not ann.disconnect(made.connection_id)


def test_the_actor_follows_the_work_through_alarms_and_restarts(simulate):
    class Wake(Synapse, alias="identity.wake"): ...

    class Later(Neuron, alias="identity.later"):
        @capability
        def arm(self) -> None:
            self.set_alarm("a", Wake(), after=60)

        @handles
        def wake(self, wake: Wake) -> None:
            self.send(Diary.at("main"), Note(text=self.envelope.actor.username))

    simulation = simulate(Later, Diary)
    ann = simulation.client("ann")
    ann.get(Later, "l").call(Later.arm)
    simulation.restart(downtime=100)
    simulation.advance()
    assert ann.get(Diary, "main").state().texts == ["ann"]
    assert simulation.client().sql("select distinct actor, username from incoming") == [(id_of("ann"), "ann")]


def test_a_viewer_reads_shared_neurons_and_changes_only_their_own(simulation):
    viewer = simulation.client("vi", role="viewer")
    assert viewer.get(Notebook, "a").ask(Read()).texts == []
    viewer.connect("notes.notebook/a", Noted, "notes.diary/main", transform="to:notes.note")
    simulation.client().get(Notebook, "a").ask(Write(text="shared"))
    viewer.settle()
    assert viewer.get(Diary, "main").ask(Write(text="mine")).texts == ["shared", "mine"]
    attempts = [
        lambda: viewer.get(Notebook, "a").ask(Write(text="x")),
        lambda: viewer.get(Notebook, "a").send(Note()),
        lambda: viewer.connect("notes.notebook/a", Noted, "notes.archive/x"),
        lambda: viewer.sql("select 1"),
        lambda: simulation.client("admin", role="admin").sql("select 1"),
        lambda: viewer._read("feed", 0),
    ]
    for attempt in attempts:
        with pytest.raises(Refusal, match="forbidden"):
            attempt()
    assert viewer.get(Notebook, "a").state().texts == ["shared"]


def test_demotion_and_removal_take_effect_at_once(simulation):
    ann, owner = simulation.client("ann"), simulation.client()
    ann.connect("notes.notebook/a", Noted, "notes.archive/x")
    ann.get(Notebook, "a").ask(Write(text="as a builder"))
    ann.settle()
    simulation.client("ann", role="viewer")
    with pytest.raises(Refusal, match="forbidden"):
        ann.get(Notebook, "a").ask(Write(text="as a viewer"))
    simulation._driver.run(simulation._database.write(lambda sql: members.remove_member(sql, id_of("ann"))))
    with pytest.raises(Refusal, match="unauthenticated"):
        ann.get(Notebook, "a").state()
    owner.get(Notebook, "a").ask(Write(text="over her connection"))
    owner.settle()
    assert owner.get(Archive, "x").state().texts == ["as a builder"]


def test_the_last_owner_stays_and_usernames_are_unique_ignoring_case(simulation):
    with pytest.raises(Refusal, match="no Owner"):
        simulation.client(role="admin")
    with pytest.raises(Refusal, match="is taken"):
        simulation.client("OWNER")


def test_another_owner_key_is_not_found(simulation):
    with pytest.raises(Refusal, match="not_found"):
        simulation.client().get("notes.notebook:prod/a").state()
