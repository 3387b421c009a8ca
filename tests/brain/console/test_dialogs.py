"""What keys do around the closing of a dialog."""

import pytest
from browsing import chromium, press, settled, visit  # noqa: F401
from playwright.sync_api import expect
from running import SUPPORT, Up
from serving import Served

pytestmark = [pytest.mark.real_brain, pytest.mark.long]

# ruff: noqa: F811

# Chromium finishes closing a dialog at the next frame, which about half of these keys come before.
QUICK_TRIES = 20


@pytest.fixture(scope="module")
def admin(tmp_path_factory):
    with Up(tmp_path_factory.mktemp("dialogs"), SUPPORT / "till.py", "--placement", "shared") as up:
        yield Served(up).join("admin")


@pytest.mark.parametrize("key", ["Control+k", "/"])
def test_the_palette_opens_right_after_a_dialog_is_closed(visit, admin, key):
    page = settled(visit(admin, "/console/tokens"))
    page.keyboard.press(key)
    for _ in range(QUICK_TRIES):
        page.get_by_role("combobox", name="Go to").fill("x")
        page.keyboard.press("Escape")
        page.keyboard.press(key)
        assert page.locator("dialog[open]").count() == 1
    page.keyboard.press(key)
    expect(page.locator("dialog")).to_have_count(1)


@pytest.mark.parametrize("focused, key", [("input", "Enter"), (".primary", "Enter"), (".primary", "Space")])
def test_a_key_right_after_escape_does_not_submit_what_was_cancelled(visit, admin, focused, key):
    page = settled(visit(admin, "/console/tokens"))
    page.evaluate("window.submitted = []")

    def ask(title):
        page.evaluate(
            """async (title) => {
                const { dialog, h } = await import("/console/assets/kit.js");
                dialog(title, h("input"), { submit: () => submitted.push(title) });
            }""",
            title,
        )
        page.get_by_role("dialog").locator(focused).focus()

    for number in range(QUICK_TRIES):
        ask(f"Cancelled {number}")
        page.keyboard.press("Escape")
        page.keyboard.press(key)
    ask("Meant")
    page.keyboard.press(key)
    expect(page.locator("dialog")).to_have_count(0)
    assert page.evaluate("submitted") == ["Meant"]


@pytest.mark.parametrize("is_refused", [False, True])
def test_the_outcome_is_told_although_the_dialog_was_closed_meanwhile(visit, admin, is_refused):
    page = settled(visit(admin, "/console/tokens"))
    held = []
    page.route(
        "**/auth/tokens", lambda to: held.append(to) if to.request.method == "POST" else to.continue_()
    )
    press(page, "Create a token")
    page.get_by_role("dialog").get_by_label("Name", exact=True).fill("deploys")
    page.keyboard.press("Enter")
    while not held:
        page.wait_for_timeout(20)
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_have_count(0)
    if is_refused:
        held[0].continue_(post_data="{}")
        expect(page.locator(".toast.bad")).to_contain_text("name")
    else:
        held[0].continue_()
        expect(page.get_by_role("dialog")).to_have_accessible_name("Copy the token now")
