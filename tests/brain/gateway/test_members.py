import secrets
from datetime import timedelta

import pytest
from desk import Approve, Audit, Clerk, Command, Nod, Sealed
from notes import Archive, Diary, Notebook, Noted, Write

from brain import Refusal, Restored
from brain._gateway.caller import authenticate
from brain.contracts.workspace import MEMBERSHIP_NEURON, MemberRemoved, ReadMembership

ROLES = ("viewer", "builder", "admin", "owner")


@pytest.fixture
def simulation(simulate):
    return simulate(Notebook, Diary, Archive, Clerk)


def add(client, username, role="viewer", act_id=None):
    return client._read("add_member", act_id or secrets.token_hex(16), username, role)


def token_of(client, *, lasts=None, member=None, act_id=None):
    return client._read("create_token", act_id or secrets.token_hex(16), "a name", [], lasts, member)


def is_allowed(act, *arguments):
    try:
        act(*arguments)
    except Refusal as refusal:
        assert refusal.code == "forbidden", refusal
        return False
    return True


def test_who_may_manage_whom(simulation):
    owner, allowed = simulation.client(), set()
    for own in ROLES:
        client = simulation.client(f"the {own}", role=own)
        for other in ROLES:
            for name in ("promoted", "demoted", "removed"):
                add(owner, f"{name} {own} {other}", "viewer" if name == "promoted" else other)
            answers = {
                is_allowed(add, client, f"added {own} {other}", other),
                is_allowed(client._read, "change_role", f"promoted {own} {other}", other),
                is_allowed(client._read, "change_role", f"demoted {own} {other}", "viewer"),
                is_allowed(client._read, "remove_member", f"removed {own} {other}"),
            }
            assert len(answers) == 1, (own, other)
            allowed |= {(own, other)} if answers.pop() else set()
    assert allowed == {("owner", role) for role in ROLES} | {("admin", role) for role in ROLES[:3]}


def test_the_last_owner_can_neither_leave_nor_step_down(simulation):
    owner = simulation.client()
    for arguments in (("remove_member", "owner"), ("change_role", "owner", "admin")):
        with pytest.raises(Refusal, match="no Owner"):
            owner._read(*arguments)
    owner.settle()
    assert list(owner.get(MEMBERSHIP_NEURON).outgoing()) == []


@pytest.mark.parametrize("username", ["", " ann", "a/b", "x" * 65, "a\u200bb", "a\nb", "0" * 32, "OWNER", 5])
def test_a_bad_or_taken_username_is_refused(simulation, username):
    with pytest.raises(Refusal, match="username"):
        add(simulation.client(), username)


def test_each_change_is_a_fact_once_even_if_the_request_is_sent_again(simulation):
    owner, act_id = simulation.client(), secrets.token_hex(16)
    first, again = add(owner, "Ann", act_id=act_id), add(owner, "Ann", act_id=act_id)
    assert first["principal_id"] == again["principal_id"]
    owner._read("change_role", "ann", "admin")
    members = owner.get(MEMBERSHIP_NEURON).ask(ReadMembership()).members
    assert [(each.username, each.role) for each in members] == [("Ann", "admin"), ("owner", "owner")]
    owner._read("remove_member", first["principal_id"])
    simulation.restart()
    owner.settle()
    facts = [entry for entry in owner.get(MEMBERSHIP_NEURON).outgoing() if entry.target is None]
    assert [entry.alias.rpartition(".")[2] for entry in facts] == [
        "member-added",
        "role-changed",
        "member-removed",
    ]
    assert {entry.synapse.by for entry in facts} == {owner._read("me")["principal_id"]}


def test_removing_a_member_takes_their_credentials_connections_and_protected_texts(simulation):
    owner, ann, bob = (simulation.client(name) for name in ("owner", "ann", "bob"))
    ann.connect("notes.notebook/a", Noted, "notes.archive/ann", connection_id="shared")
    ann.connect("notes.diary/a", Noted, "notes.archive/ann", connection_id="private")
    bob.connect("notes.notebook/a", Noted, "notes.archive/bob", connection_id="bob's")
    ann.protect("hers")
    token_of(ann)
    gone = owner._read("remove_member", "ann")["principal_id"]
    owner.settle()
    with pytest.raises(Refusal, match="unauthenticated"):
        ann.get(Notebook, "a").state()
    assert owner.sql("select connection_id from connections") == [("bob's",)]
    for table in ("_tokens", "_protected"):
        assert owner.sql(f"select * from {table} where principal = ?", [gone]) == []
    ended = bob.get("db.synapse-graph/main").outgoing("db.disconnected")
    assert [entry.body["connection_id"] for entry in ended] == ["shared"]


def test_a_token_expires_is_revoked_and_is_listed_only_to_those_who_oversee_it(simulation):
    ann, admin = simulation.client("ann"), simulation.client("admin", role="admin")
    act_id = secrets.token_hex(16)
    lost, brief = (token_of(ann, lasts=60, act_id=act_id) for _ in range(2))
    lasting = token_of(ann)

    def works(token):
        try:
            return bool(simulation._driver.run(authenticate(simulation._gateway, token["token"])))
        except Refusal:
            return False

    assert [works(each) for each in (lost, brief, lasting)] == [False, True, True]
    simulation.advance(61)
    assert [works(each) for each in (brief, lasting)] == [False, True]
    assert {token["username"] for token in ann._read("list_tokens")} == {"ann"}
    assert {token["username"] for token in admin._read("list_tokens")} == {"ann", "admin"}
    admin._read("revoke_token", lasting["id"])
    assert not works(lasting)
    assert not is_allowed(lambda: token_of(admin, member="ann"))


def test_a_least_role_is_checked_on_entry_and_again_when_handled(simulation):
    owner, ann = simulation.client(), simulation.client("ann", role="admin")
    assert not is_allowed(simulation.client("bob").get(Clerk, "a").send, Audit())
    assert not is_allowed(simulation.client("bob").emit, Audit())
    ann.get(Clerk, "a").send(Audit())
    owner.settle()
    owner.get(Clerk, "a").pause()
    ann.get(Clerk, "a").send(Audit())
    owner._read("change_role", "ann", "builder")
    owner.get(Clerk, "a").resume()
    owner.settle()
    assert [entry.outcome for entry in owner.get(Clerk, "a").incoming(Audit)] == ["handled", "refused"]


def test_nobody_forges_what_comes_from_the_system(simulation):
    owner = simulation.client()
    member = {"principal_id": "0" * 32, "username": "x", "role": "viewer"}
    assert not is_allowed(owner.get(Clerk, "a").send, Sealed())
    assert not is_allowed(owner.emit, MemberRemoved(member=member, at=simulation.now))
    assert not is_allowed(
        lambda: owner.connect("db.client/script", Noted, "desk.clerk/a", transform="to:desk.sealed")
    )
    assert Restored.__least_role__ == "system"


def test_a_decision_comes_straight_from_a_member_or_not_at_all(simulation):
    owner = simulation.client()
    clerk = owner.get(Clerk, "a")
    assert clerk.ask(Approve()).username == clerk.ask(Command(verb="resolve")).username == "owner"
    assert not is_allowed(clerk.call, Clerk.approve_for_me, "b")
    assert not is_allowed(owner.connect, "db.client/script", Nod, "desk.clerk/a")
    owner.connect("notes.notebook/n", Noted, "desk.clerk/b", transform="to:desk.command{verb=text}")
    for verb in ("start", "resolve"):
        owner.get(Notebook, "n").ask(Write(text=verb))
    owner.settle()
    assert [entry.outcome for entry in owner.get(Clerk, "b").incoming(Command)] == ["handled", "refused"]


def test_the_end_of_a_private_connection_reaches_no_other_members(simulation):
    ann, bob, soon = simulation.client("ann"), simulation.client("bob"), simulation.now + timedelta(minutes=1)
    bob.connect(
        "db.synapse-graph/main",
        "db.disconnected",
        "notes.diary/d",
        transform="to:notes.note{text=connection_id}",
    )
    ann.connect("notes.diary/a", Noted, "notes.archive/a", connection_id="private", expires_at=soon)
    ann.connect("notes.notebook/a", Noted, "notes.archive/a", connection_id="shared", expires_at=soon)
    simulation.advance(minutes=2)
    assert bob.get(Diary, "d").state().texts == ["shared"]
