"""OAuth against a real authorization server, and what becomes of the tokens."""

from datetime import timedelta

import httpx2
import pytest
from crm import BRAIN_URL, consent_at, serving_crm
from databases import ON_BOTH
from leaving import remove_member

from brain import Refusal
from brain.contracts.integrations import AuthorizationCompleted, CallTool, ConfirmSignIn, SignOut
from brain.modules.integrations import Integration
from brain.modules.integrations.sign_in import ANSWERS_MAX


@ON_BOTH
def test_a_sign_in_resumes_all_the_work_that_waits_and_its_state_works_once(join):
    ann = join("ann")
    waiting = [ann.call("whoami") for _ in range(2)]
    assert [each.wait().blocker.kind for each in waiting] == ["user-action-pending"] * 2
    asked = httpx2.URL(ann.link()).params
    assert (asked["code_challenge_method"], asked["redirect_uri"]) == (
        "S256",
        f"{BRAIN_URL}/oauth/callback/crm",
    )
    ann.simulation.restart()

    address = consent_at(ann.link(), "ann")
    with pytest.raises(Refusal, match="expired"):
        ann.come_back(address.replace(asked["state"], f"{asked['state']}x"))
    assert ann.come_back(address) is None
    assert [ann.content_of(each) for each in waiting] == ["ann", "ann"]
    with pytest.raises(Refusal, match="has been used"):
        ann.come_back(address)
    assert len(list(ann.account.outgoing(AuthorizationCompleted))) == 1


def test_a_forwarded_link_connects_nothing_and_its_member_can_still_finish(join, crm):
    ann, bob = join("ann"), join("bob")
    (waiting := ann.call("whoami")).wait()
    code, _ = ann.arrive(address := consent_at(ann.link(), "bob"))
    assert (crm.authority.access, ann.brain.get(Integration, "crm").state().tokens) == ({}, None)
    with pytest.raises(Refusal, match="has been used"):
        ann.come_back(address)
    bob.link()
    for member, typed in [(bob, code), (ann, "AAAA-AAAA-AAAA"), (ann, "")]:
        with pytest.raises(Refusal, match="not a code of your sign-in"):
            member.account.ask(ConfirmSignIn(code=typed))
    assert code not in str([ann.account.state(), [entry.body for entry in ann.account.incoming()]])

    own, _ = ann.arrive(consent_at(ann.link(), "ann"))
    ann.simulation.restart()
    assert ann.account.ask(ConfirmSignIn(code=f" {own.lower().replace('-', ' ')}\n")).failure is None
    assert ann.content_of(waiting) == "ann"
    with pytest.raises(Refusal, match="expired"):
        ann.account.ask(ConfirmSignIn(code=code))


def test_a_link_that_is_used_over_and_over_ends_and_its_member_begins_again(join):
    link = (ann := join("ann")).link()
    failures = [ann.arrive(consent_at(link, "eve"))[1] for _ in range(ANSWERS_MAX + 1)]
    assert not any(failures[:-1]) and "never confirmed" in failures[-1]
    assert ann.sign_in().content_of(ann.call("whoami")) == "ann"


def test_declining_and_waiting_too_long_each_fail_the_work(join):
    ann = join("ann")
    (declined := ann.call("whoami")).wait()
    assert "access_denied" in ann.come_back(consent_at(ann.link(), "nobody"))
    assert "access_denied" in ann.failure_of(declined)

    (late := ann.call("whoami")).wait()
    address = consent_at(ann.link(), "ann")
    ann.simulation.advance(minutes=15)
    assert "within 15 minutes" in ann.failure_of(late)
    with pytest.raises(Refusal, match="expired"):
        ann.come_back(address)


def test_nobody_gets_anothers_link_or_token_and_not_even_its_member_can_reveal_one(join, crm):
    ann, bob, owner = join("ann").sign_in(), join("bob", role="viewer"), join("owner")
    theirs = bob.call("whoami")
    assert theirs.wait().blocker.kind == "user-action-pending"
    standing = bob.brain.get(Integration, "crm").state()
    for member, reference in [
        (ann, standing.sign_in.announced.sign_in_url),
        (bob, standing.sign_in.pending),
        (ann, ann.brain.get(Integration, "crm").state().tokens),
    ]:
        with pytest.raises(Refusal, match="not_found"):
            member.brain.reveal(reference)
    with pytest.raises(Refusal, match=r"forbidden.*no shared one"):
        owner.brain.get("mcp", "crm", scope="workspace").ask(CallTool(tool="whoami"))
    with pytest.raises(Refusal, match=r"forbidden.*target of a connection"):
        ann.brain.connect(
            "time.timer/a", "time.timer-elapsed", "mcp/crm", transform="to:db.mcp.call-tool{tool=note}"
        )
    bob.sign_in()
    assert (bob.content_of(theirs), ann.content_of(ann.call("whoami"))) == ("bob", "ann")
    stored = str(
        [
            owner.brain.sql(f"select * from {table}")
            for table in ("_entries", "_protected", "neurons", "items")
        ]
    )
    assert [token in stored for token in (*crm.authority.access, *crm.authority.refresh)] == [False] * 4


def test_one_refresh_serves_all_calls_whether_the_token_is_old_or_rejected(join, crm):
    ann = join("ann").sign_in()
    for refreshes, spoil in enumerate(
        [lambda: ann.simulation.advance(hours=1), crm.authority.access.clear], 1
    ):
        spoil()
        assert [ann.content_of(each) for each in [ann.call("whoami") for _ in range(3)]] == ["ann"] * 3
        assert crm.authority.refreshes == refreshes


def test_a_rejected_refresh_asks_for_a_sign_in_and_an_outage_does_not(join, crm):
    ann = join("ann").sign_in()
    ann.simulation.advance(hours=1)
    crm.is_down = True
    patient = ann.call("whoami")
    ann.simulation.advance(45)
    crm.is_down = False
    assert ann.content_of(patient) == "ann"

    crm.authority.access.clear(), crm.authority.refresh.clear()
    again = ann.call("whoami")
    assert again.wait().blocker.kind == "user-action-pending"
    assert ann.sign_in().content_of(again) == "ann"


@ON_BOTH
def test_signing_out_and_leaving_each_delete_and_revoke_the_tokens(join, crm):
    ann, bob, owner = join("ann").sign_in(), join("bob").sign_in(), join("owner")
    kept = [member.brain.get(Integration, "crm").state().tokens.id for member in (ann, bob)]
    assert ann.account.ask(SignOut()).had_tokens
    remove_member(owner.simulation, "bob", is_announced=True)
    owner.simulation.advance(5)
    assert (owner.brain.sql("select id from _protected where id in (?, ?)", kept), crm.authority.refresh) == (
        [],
        {},
    )
    assert ann.call("whoami").wait().blocker.kind == "user-action-pending"


def test_a_token_is_not_sent_to_another_server_than_it_was_given_for(join, crm):
    ann = join("ann").sign_in()
    ann.simulation._settings["integrations"]["providers"]["crm"]["url"] = f"{crm.url}?tenant=other"
    ann.simulation.restart("integrations")
    assert ann.call("whoami").wait().state != "succeeded"
    assert ann.brain.get(Integration, "crm").state().tokens is None


@pytest.mark.parametrize(
    ("key", "secret", "scope", "more"),
    [
        (
            "google.gmail",
            "a secret",
            "https://www.googleapis.com/auth/gmail.readonly https://www.googleapis.com/auth/gmail.compose",
            {"access_type": "offline"},
        ),
        ("salesforce", None, "mcp_api refresh_token", {}),
    ],
)
def test_the_known_providers_with_their_addresses_replaced(join, crm, key, secret, scope, more):
    crm.register("ours", secret, f"{BRAIN_URL}/oauth/callback/{key}", scope)
    ann = join("ann", key=key, issuer=crm.issuer, client_id="ours", client_secret=secret)
    waiting = ann.call("whoami")
    waiting.wait()
    assert (
        dict(httpx2.URL(ann.link()).params).items() >= {"client_id": "ours", "scope": scope, **more}.items()
    )
    assert ann.sign_in().content_of(waiting) == "ann"
    ann.simulation.advance(timedelta(hours=1))
    assert (ann.content_of(ann.call("whoami")), crm.authority.refreshes) == ("ann", 1)


def test_a_server_with_no_sign_in_needs_only_its_url(join):
    with serving_crm(has_sign_in=False) as open_crm:
        ann = join("ann", url=open_crm.url)
        assert ann.content_of(ann.call("whoami")) == "anyone"
        with pytest.raises(Refusal, match=r"unconfigured.*did not ask for authorization"):
            ann.link()
