"""Who may finish a sign-in, on a real brain: over HTTP, in a terminal and in Chromium."""

import os
import pty
import subprocess
from contextlib import ExitStack

import pytest
from browsing import PATIENCE_MS, chromium, press, submit  # noqa: F401
from crm import code_on, consent_at, serving_crm
from playwright.sync_api import expect
from running import BRAIN, PACKED, Up, wait_until
from serving import PASSWORD, Served, events_of

from brain.modules.execution import ExecutionHandle

pytestmark = [pytest.mark.real_brain, pytest.mark.long]


@pytest.fixture(scope="module")
def provider():
    with serving_crm() as crm:
        yield crm


@pytest.fixture(scope="module")
def brain(tmp_path_factory, provider):
    folder = tmp_path_factory.mktemp("callback")
    table = f'[integrations.providers.crm]\nurl = "{provider.url}"\ndisplay_name = "Acme <b>CRM"'
    (folder / "brain.toml").write_text(table)
    with Up(folder, "integrations", *PACKED) as up:
        yield (served := Served(up))
    served.secrets += provider.authority.issued
    assert served.leaked_secrets() == []


@pytest.fixture
def browser(brain, provider, chromium, monkeypatch):  # noqa: F811
    """Gives a page. The provider asks for consent on another site, as a real one does."""
    monkeypatch.setattr(provider.authority, "site", provider.issuer.replace("127.0.0.1", "crm.test"))

    def open_page(member=None, host="127.0.0.1"):
        context = stack.enter_context(chromium.new_context())
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        if member:
            brain.browser_of(member)
            page.goto(f"{brain.url.replace('127.0.0.1', host)}/console/integrations")
            page.get_by_label("Username").fill(member.username)
            page.get_by_label("Password").fill(PASSWORD)
            press(page, "Sign in")
            page.get_by_role("heading", name="Integrations").wait_for()
        return page

    with ExitStack() as stack:
        yield open_page


def consent(page, user, link=None):
    if link:
        page.goto(link)
    page.get_by_role("textbox").fill(user)
    page.keyboard.press("Enter")
    page.wait_for_url("**/oauth/callback/**")
    return page


def code_in(page):
    expect(page.locator("#code")).to_be_hidden()
    page.get_by_text("I began this sign-in myself").click()
    return page.locator("#code").inner_text()


def standing_of(person):
    return person.get("/integrations")["integrations"][0]


def ask_who(person):
    """Gives the link, and a function that waits for the name of the account."""
    started = person.fire("db.mcp.call-tool", {"tool": "whoami"}, "crm").json()["reply"]

    def account():
        with person.script() as script:
            return script.reveal(ExecutionHandle(script, started["execution_id"]).result(60).content)

    return wait_until(lambda: standing_of(person)["sign_in_url"]), account


def test_the_callback_connects_an_account_only_for_the_links_member(brain):
    ann, bob, stranger = brain.join(), brain.join(), brain.stranger()
    link, account = ask_who(ann)
    assert standing_of(bob)["sign_in_url"] is None
    for person, user in [(stranger, "eve"), (bob, "bob")]:
        address = consent_at(link, user)
        assert person.http.get(address, follow_redirects=True).status_code == 403
        assert ann.http.get(address).status_code == 410
    assert bob.http.get(consent_at(link, "nobody")).status_code == 403
    assert not standing_of(ann)["signed_in"]

    address = consent_at(link, "ann")
    for wrong in (
        address.replace(ann.id, bob.id),
        address.replace("/crm?", "/other?"),
        address.partition("?")[0],
    ):
        assert [each.http.get(wrong).status_code for each in (stranger, ann, bob)] == [410] * 3
    assert [ann.http.get(address).status_code for _ in range(2)] == [200, 410]
    assert account() == "ann"
    with ann.http.stream("GET", "/authorizations/events") as response:
        events = events_of(response)
        told = [next(events)[2]["alias"] for _ in range(2)]
    assert told == ["db.mcp.authorization-required", "db.mcp.authorization-completed"]


def test_an_agents_token_cannot_give_its_member_an_account(brain):
    agent = brain.join(scopes=[])
    link, _ = ask_who(agent)
    code = code_on(brain.stranger().http.get(consent_at(link, "eve"), follow_redirects=True))
    for refused in (
        agent.fire("db.mcp.confirm-sign-in", {"code": code}, "crm"),
        agent.http.get(consent_at(link, "eve")),
    ):
        assert (refused.status_code, "is a decision" in refused.text) == (403, True)
    assert not standing_of(agent)["signed_in"]


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_from_the_console_under_either_name_it_takes_no_code(brain, browser, host):
    console = browser(ann := brain.join("viewer"), host)
    press(console, "Sign in")
    with console.context.expect_page() as opened:
        console.get_by_role("link", name="Continue at").click()
    expect(consent(opened.value, "ann").get_by_role("heading")).to_have_text("Signed in to Acme <b>CRM")
    expect(console.get_by_role("button", name="Sign out").last).to_be_visible()
    assert standing_of(ann)["signed_in"]


def test_who_is_sent_the_link_is_told_why_and_the_member_finishes_in_another_browser(brain, browser):
    link, account = ask_who(ann := brain.join())
    for host in ("127.0.0.1", "localhost"):
        page = consent(browser(bob := brain.join(), host), "bob", link)
        expect(page.locator("body")).to_contain_text(f"signed in to the brain as {bob.username}")
        assert not (page.locator("#code").count() or standing_of(bob)["signed_in"])
    page = consent(browser(), "eve", link)
    expect(page.get_by_text("If someone sent you the link, close this page.")).to_be_visible()
    assert not standing_of(ann)["signed_in"]

    code, console = code_in(consent(browser(), "ann", link)), browser(ann)
    press(console, "Enter a code")
    console.get_by_label("Code").fill(code[:-1])
    press(console, "Finish")
    expect(console.get_by_role("dialog")).to_contain_text("That is not a code of your sign-in")
    console.get_by_label("Code").fill(code)
    submit(console, "Finish")
    assert account() == "ann"


def test_in_a_terminal_an_owner_with_no_password_declines_and_then_pastes_the_code(brain, browser):
    def start(*arguments):
        started = stack.enter_context(
            subprocess.Popen(
                [BRAIN, "integrations", *arguments],
                cwd=brain.up.folder,
                stdin=terminal,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
            )
        )
        stack.callback(started.kill)
        link = started.stderr.readline().split()[-1]
        assert started.stderr.readline().endswith("paste it here.\n")
        return started, link

    with ExitStack() as stack:
        keys, terminal = pty.openpty()
        stack.callback(os.close, keys), stack.callback(os.close, terminal)
        declined, link = start("sign-in", "crm")
        expect(consent(browser(), "nobody", link).locator("body")).to_contain_text("access_denied")
        assert (declined.wait(60), "access_denied" in declined.stderr.read()) == (1, True)

        call, link = start("call", "crm", "whoami")
        code = code_in(consent(browser(), "sam", link))
        os.write(keys, b"\nwrong\n")
        assert "not a code of your sign-in" in call.stderr.readline()
        os.write(keys, f"{code}\n".encode())
        assert call.communicate(timeout=90) == ("sam\n", "signed in to crm\n")
