"""A press does one thing, pages say what is true, and things can be found. Also in Firefox, on PostgreSQL."""

import csv
import re
from datetime import UTC, datetime

import pytest
import till
from browsing import PHONE, launched, press, settled, submit, visiting
from playwright.sync_api import expect
from running import SUPPORT, Up, wait_until
from serving import PASSWORD, Served

pytestmark = [pytest.mark.real_brain, pytest.mark.long]


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module", params=["chromium", pytest.param("firefox", marks=pytest.mark.long)])
def browser(request, downloads):
    with launched(request.param, downloads_path=downloads) as launched_browser:
        yield launched_browser


@pytest.fixture(scope="module")
def brain(request, browser, tmp_path_factory):
    is_firefox = browser.browser_type.name == "firefox"
    database = ["--database", request.getfixturevalue("postgres").new_database()] if is_firefox else []
    with Up(tmp_path_factory.mktemp("till"), SUPPORT / "till.py", "--placement", "shared", *database) as up:
        yield Served(up)


@pytest.fixture
def visit(browser):
    with visiting(browser) as open_page:
        yield open_page


@pytest.fixture(scope="module")
def admin(brain):
    return brain.join("admin")


@pytest.fixture(scope="module")
def script(brain):
    with brain.up.client() as client:
        yield client


def account(visit, person, name, more="", **options):
    return settled(visit(person, f"/console/neurons?id=till.account/{name}{more}", **options))


def cents_of(script, name):
    script.settle()
    return script.get(till.Account, name).state().cents


def double_click(page, button):
    """Slowly enough for the first press to have been answered, and the page redrawn."""
    button.hover()
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        page.wait_for_timeout(250)


def sign_in(page, person):
    answer = page.evaluate(
        """body => fetch("/auth/login",
            { method: "POST", headers: { "Content-Type": "application/json" }, body })
            .then(answer => answer.status)""",
        f'{{"username": "{person.username}", "password": "{PASSWORD}"}}',
    )
    assert answer == 200


@pytest.mark.parametrize(("alias", "verb", "cents"), [("deposit", "Send", 5), ("withdraw", "Ask", -5)])
def test_a_double_click_sends_once_and_a_later_press_again(visit, admin, script, alias, verb, cents):
    page = account(visit, admin, alias)
    expect(page.get_by_label("Contract")).to_have_value("")
    page.get_by_label("Contract").select_option(f"till.{alias}")
    page.locator("[name=cents]").fill("5")
    double_click(page, page.get_by_role("button", name=verb, exact=True))
    expect(page.get_by_role("main").get_by_role("status")).to_contain_text(re.compile("handled|answered"))
    assert cents_of(script, alias) == cents
    press(page, verb)
    wait_until(lambda: cents_of(script, alias) == 2 * cents)


def test_a_press_whose_answer_was_lost_is_not_doubled_by_the_next(visit, admin, script):
    def deposit(cents, *, is_lost=False):
        if is_lost:
            page.evaluate("""() => {
                const fetch = window.fetch;
                window.fetch = async (path, options) => {
                    const answer = await fetch(path, options);
                    if (path !== "/fire") return answer;
                    window.fetch = fetch;
                    throw new TypeError("The connection was cut.");
                };
            }""")
        page.locator("[name=cents]").fill(str(cents))
        press(page, "Send")
        expect(page.get_by_text("will not double it" if is_lost else "It was handled.")).to_be_visible()

    page = account(visit, admin, "lost", "&send=till.deposit")
    deposit(5, is_lost=True)
    page.reload()
    deposit(5)
    expect(page.get_by_text("The two count once.")).to_be_visible()
    assert cents_of(script, "lost") == 5

    deposit(70, is_lost=True)
    deposit(1)
    deposit(70)
    assert cents_of(script, "lost") == 146


def test_a_held_key_is_one_press(visit, admin, script):
    page = account(visit, admin, "held", "&send=till.deposit")
    page.locator("[name=cents]").fill("5")
    page.keyboard.down("Enter")
    expect(page.get_by_text("It was handled.")).to_be_visible()
    expect(page.get_by_role("button", name="Send", exact=True)).to_be_enabled()
    page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    page.locator("[name=cents]").fill("1")
    press(page, "Send")
    assert wait_until(lambda: (cents := cents_of(script, "held")) % 5 and cents) == 6


def test_the_form_and_its_json_hold_one_value_and_a_refusal_is_told(visit, admin, script):
    page = account(visit, admin, "typed", "&send=till.deposit")
    page.locator("[name=cents]").fill("100")
    press(page, "Edit as JSON")
    press(page, "Use the form")
    page.locator("[name=cents]").fill("5")
    press(page, "Edit as JSON")
    press(page, "Send")
    expect(page.get_by_text("It was handled.")).to_be_visible()
    assert cents_of(script, "typed") == 5

    page.get_by_label("Payload as JSON").fill('{"cents": 1, "meno": "x"}')
    press(page, "Use the form")
    expect(page.get_by_text("The form cannot show all of this JSON.")).to_be_visible()
    page.get_by_label("Payload as JSON").fill('{"cents": -1, "memo": "x"}')
    press(page, "Use the form")
    expect(page.locator("[name=memo]")).to_have_value("x")
    press(page, "Send")
    expect(page.get_by_role("alert")).to_contain_text("A deposit is more than nothing.")


def test_a_redrive_takes_one_letter_which_stays_and_says_who_did_it(brain, visit, admin, script):
    for why in ("first", "second", "third"):
        script.get(till.Account, "broken").send(till.Break(why=why))
    script.get(till.Account, "broken").send(till.Close())
    script.settle()
    page = settled(visit(admin, "/console/dead-letters"))
    cards = {
        why: page.locator(".card", has_text=f"RuntimeError: {why}") for why in ("first", "second", "third")
    }
    double_click(page, cards["first"].get_by_role("button", name="Redrive", exact=True))
    expect(cards["first"]).to_contain_text(f"Redriven by {admin.username}")
    left = admin.get("/brain/dead-letters")["dead_letters"]
    assert [each["last_error"] for each in left] == ["RuntimeError: second", "RuntimeError: third"]

    other, place = brain.join("admin"), cards["third"].bounding_box()
    stale = {"delivery": left[0]["delivery"], "at": "2001-01-01T00:00:00.000Z"}
    assert other.http.post("/brain/dead-letters/discard", json=stale).status_code == 404
    other.http.post("/brain/dead-letters/discard", json=stale | {"at": left[0]["at"]}).raise_for_status()
    expect(cards["second"]).to_contain_text(f"Discarded by {other.username}")
    assert cards["third"].bounding_box()["y"] == pytest.approx(place["y"], abs=2)


def test_a_button_that_has_just_taken_anothers_place_takes_no_press(visit, admin):
    page = settled(visit(admin, "/console/tokens"))
    pressed = page.evaluate("""async () => {
        const { button, h } = await import("/console/assets/kit.js");
        const { Page } = await import("/console/assets/page.js");
        const list = h("div"), pressed = [], page = new Page("trial", new AbortController().signal);
        document.querySelector("main").prepend(list);
        const show = (keys) => page.draw(list, keys, () =>
            keys.map((key) => h("p", { "data-key": key },
                button("Acknowledge", () => void pressed.push(key)))));
        for (const keys of [["a", "b"], ["a", "b", "c"], ["b", "c"]]) {
            show(keys);
            list.querySelector("button").click();
        }
        return pressed;
    }""")
    assert pressed == ["a", "a"]
    expect(page.get_by_text("The page changed just as you pressed")).to_be_visible()


def test_an_execution_takes_one_approval_at_a_time_and_shows_its_timeline(brain, visit, admin, script):
    sale = till.sell.start(script, "lamp", name="Café sale", scope="workspace")
    sale.wait()
    page = settled(visit(admin))
    page.keyboard.press("Control+k")
    page.keyboard.type("CAFE SALE")
    page.keyboard.press("Enter")
    double_click(page, page.get_by_role("button", name="Approve"))
    expect(page.locator(".notice", has_text="Legal?")).to_contain_text(f"Approved by {admin.username}.")
    expect(page.locator(".notice", has_text="Finance?").get_by_role("button", name="Approve")).to_be_visible()
    assert sale.snapshot().decisions == 1

    sale.wait()
    sale.unblock()
    owner = brain.operator.get("/auth/me")["username"]
    expect(page.locator(".notice", has_text="Finance?")).to_contain_text(f"Approved by {owner}.")
    sale.send(till.Deposit(cents=3))
    expect(page.get_by_role("heading", level=1)).to_contain_text("succeeded")
    steps = [
        f"{owner} started it", "charge completed", "Legal?", f"Approved by {admin.username}: Legal?",
        "Finance?", f"Approved by {owner}: Finance?", f"{owner} sent the signal till.deposit",
        "The time that it waited for had passed", "Started the child Café sale-gift",
        'Café sale-gift ended succeeded"wrapped lamp"', "It ended succeeded",
    ]  # fmt: skip
    expect(page.locator(".timeline li")).to_contain_text(steps)
    page.locator(".timeline summary").click()
    expect(page.locator(".timeline pre")).to_contain_text("The end.")


def test_resolving_names_the_type_and_refuses_what_does_not_fit(visit, admin):
    admin.fire("db.execution.start", {"worker": "till.sell", "goal": "lost"}, "db.execution/doubt")
    page = visit(admin, "/console/executions?id=db.execution/doubt")
    press(page, "Resolve charge")
    page.get_by_label("It happened").check()
    expect(page.get_by_role("dialog")).to_contain_text("Receipt {number: int, text: str}")
    page.get_by_label("Response, as JSON").fill('"ok"')
    press(page, "Resolve", page.get_by_role("dialog"))
    expect(page.get_by_role("alert")).to_contain_text("does not fit Receipt")
    page.get_by_label("Response, as JSON").fill('{"number": 8}')
    submit(page, "Resolve")
    expect(page.get_by_role("button", name="Approve")).to_be_visible()


def test_a_tab_does_nothing_for_a_member_or_a_role_that_it_does_not_show(brain, visit, admin, script):
    ada, bob = brain.join(), brain.join()
    for person in (ada, bob):
        brain.browser_of(person)
    page = visit(brain.stranger(), "/console/sql-query")
    expect(page.get_by_text("brain users link YOUR_NAME")).to_be_visible()
    sign_in(page, ada)
    page.reload()
    expect(page.get_by_text("This page is for Owners")).to_be_visible()
    sign_in(page, bob)  # As in another tab. This page asks the brain for nothing by itself.
    told = page.evaluate("""async () => {
        const { fire } = await import("/console/assets/kit.js");
        return fire("till.deposit", { cents: 1 }, "till.account/stale").catch((error) => error.message);
    }""")
    assert told == f"You are now signed in as {bob.username} (Builder), so nothing was done."
    expect(page.locator(".me")).to_contain_text(bob.username)
    assert cents_of(script, "stale") == 0

    page.goto("/console/neurons?id=till.account/stale")
    expect(page.get_by_label("Contract").locator("option", has_text="till.deposit")).to_have_count(1)
    admin.http.patch(f"/auth/users/{bob.id}", json={"role": "viewer"}).raise_for_status()
    expect(page.locator(".me")).to_contain_text("viewer")
    expect(page.get_by_label("Contract").locator("option", has_text="till.deposit")).to_have_count(0)


def test_an_invitation_is_renewed_and_its_link_says_whose_account_it_opens(brain, visit, admin):
    first = admin.http.post("/auth/users", json={"username": "Zoë"}).json()["link"]
    members = settled(visit(admin, "/console/members?search=zoe"))
    press(members, "Renew the invitation of Zoë")
    submit(members, "Make a link")
    link = members.get_by_role("dialog").locator("pre").inner_text()

    page = visit(brain.stranger(), first)
    expect(page.get_by_role("status")).to_contain_text("This link is unknown")
    page = visit(brain.stranger(), link)
    expect(page.get_by_text("opens the account of Zoë, with the role Viewer")).to_be_visible()
    page.get_by_label("Password, at least").fill(PASSWORD)
    page.get_by_label("The same again").fill(PASSWORD)
    press(page, "Set password")
    press(page, "Password")
    for label, text in (
        ("Current password", PASSWORD),
        ("New password", "a new one!"),
        ("again", "a new one?"),
    ):
        page.get_by_label(label).fill(text)
    press(page, "Change")
    expect(page.get_by_role("alert")).to_contain_text("The two new passwords differ.")

    # A link would open what these have, or would give an Admin more than they may grant.
    retired = brain.join()
    retired.fire("db.execution.start", {"worker": "till.wrap", "goal": "secret"}, "db.execution/own")
    retired.http.delete(f"/auth/tokens/{retired.get('/auth/tokens')[0]['id']}").raise_for_status()
    brain.operator.http.post("/auth/users", json={"username": "next-owner", "role": "owner"})
    for name in ("Zoë", brain.join().id, retired.id, "next-owner"):
        assert admin.http.post(f"/auth/users/{name}/invitation").status_code == 403


def test_revoking_the_local_token_names_the_way_out(brain, visit):
    page = settled(visit(brain.operator, "/console/tokens?search=local"))
    press(page, "Revoke local")
    expect(page.get_by_role("dialog")).to_contain_text("until you restart the brain")
    refused = brain.stranger().http.get("/auth/me", headers={"Authorization": "Bearer brain_gone"})
    assert "restart the brain" in refused.json()["reason"]


def test_retries_and_alarms_show_on_the_neuron_in_its_trace_and_in_the_overview(visit, admin, script):
    jammed = script.get(till.Account, "jammed")
    flow = jammed.send(till.Remind())
    jammed.send(till.Jam(why="No paper"))
    page = account(visit, admin, "jammed")
    expect(page.get_by_role("alert")).to_contain_text(
        re.compile("till.jam .* failed 1 time.*RuntimeError: No paper")
    )
    expect(page.locator(".alarms")).to_contain_text("statement (till.close) in 3 h")
    page.goto(f"/console/traces?id={flow}")
    alarm = page.locator(".tree > li > ul > li summary")
    expect(alarm).to_contain_text(
        re.compile("till.close from till.account/jammed.*alarm statement, due in 3 h")
    )
    page.goto("/console/overview")
    expect(page.locator(".card", has_text="Longest backlogs")).to_contain_text("till.account/jammed")
    expect(page.locator(".card", has_text="Slowest handlers").locator("tbody tr").first).to_contain_text("ms")


def test_an_entry_is_found_by_number_time_or_text_and_keeps_its_place(visit, admin, script):
    long = script.get(till.Account, "long")
    long.send_many(till.Deposit(cents=n, memo="Crème" if n == 137 else "") for n in range(1, 201))
    script.settle()
    moment = datetime.now(UTC)
    long.send_many(till.Deposit(cents=0 if n == 300 else 1) for n in range(201, 5001))
    script.settle()
    page = account(visit, admin, "long", viewport=PHONE, timezone_id="UTC")
    rows, opened, place = (
        page.locator(".journal .place"),
        page.locator(".journal [open]"),
        page.get_by_label("Go to an"),
    )
    expect(rows.first).to_have_text("#5000")
    expect(rows.first).to_be_visible()

    place.fill("137")
    place.press("Enter")
    expect(opened.locator("summary")).to_contain_text('"cents":137')
    expect(opened.locator("tbody tr")).to_contain_text([f"cents{sum(range(137))}{sum(range(138))}"])
    opened.get_by_role("link", name="Trace").click()
    expect(page.locator(".wanted")).to_be_visible()
    page.go_back()
    expect(opened.locator(".place")).to_have_text("#137")
    expect(opened).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

    for button, top in (("Earlier", "#92"), ("Later", "#142"), ("Earliest", "#50"), ("Follow", "#5000")):
        press(page, button)
        expect(rows.first).to_have_text(top)
    place.fill(f"{moment:%Y-%m-%d %H:%M:%S.%f}"[:-3])
    place.press("Enter")
    expect(opened.locator(".place")).to_have_text(re.compile("#20[01]"))
    page.get_by_label("Text in the body").fill("creme")
    expect(rows).to_have_text(["#137"])
    page.get_by_label("Text in the body").fill("")
    page.get_by_label("Only failures").check()
    expect(rows).to_have_text(["#300"])
    page.reload()
    expect(rows).to_have_text(["#300"])


def test_collections_are_for_the_owner_and_go_by_their_keys(brain, visit, admin, script):
    kept = script.get(till.Account, "kept")
    kept.send_many(till.Deposit(cents=n, memo=f"memo {n}") for n in range(1, 31))
    for cents in (7, 8, 9):
        kept.ask(till.Withdraw(cents=cents))
    page = account(visit, brain.operator, "kept")
    card = page.locator(".card", has_text="Collections")
    card.get_by_label("Search by key").fill("MEMO 2")
    expect(card.locator("tbody tr").first).to_have_text("memo 22")
    expect(card.locator("tbody tr")).to_have_count(11)
    card.get_by_label("Search by key").fill("")
    press(page, "withdrawals")
    expect(card.locator("tbody tr")).to_have_text(["08", "19"])
    expect(account(visit, admin, "kept").get_by_text("Only an Owner sees")).to_be_visible()
    asked = {"neuron": "till.account/kept", "collection": "memos"}
    assert admin.http.get("/console/api/items", params=asked).status_code == 403


def test_neurons_are_searched_filtered_sorted_and_paged_and_the_list_is_kept(visit, admin, script):
    names = ["a zoé", "Zoé", "zoe 2", *(f"z{n:03}" for n in range(120))]
    script.send_many((till.Account.at(name), till.Deposit(cents=77)) for name in names)
    script.get(till.Account, "z119").send(till.Close())
    script.settle()
    page = settled(visit(admin, "/console/neurons"))
    shown = page.locator("tbody .neuron bdi")
    page.get_by_label("Search by name").fill("ZOE")
    expect(shown).to_have_text(["Zoé", "zoe 2", "a zoé"])
    page.get_by_label("Search by name").fill("till")
    expect(page.get_by_text("No neuron matches")).to_be_visible()
    page.get_by_label("Search by name").fill("")
    page.get_by_label("Type").select_option("till.account")
    page.get_by_label("cents is").fill("7x")
    expect(page.get_by_text("cents cannot be '7x'")).to_be_visible()
    page.get_by_label("cents is").fill("77")
    expect(page.locator(".pager")).to_contain_text("1 to 50 of 123")
    for button, told in (("Last", "101 to 123"), ("Previous", "51 to 100"), ("Turns", "1 to 50")):
        press(page, button)
        expect(page.locator(".pager")).to_contain_text(told)
    expect(shown.first).to_have_text("z119")
    page.get_by_label("status").select_option("closed")
    expect(shown).to_have_text(["z119"])
    shown.click()
    settled(page).get_by_role("navigation", name="Pages").get_by_role("link", name="Neurons").click()
    expect(page.get_by_label("status")).to_have_value("closed")
    expect(shown).to_have_text(["z119"])


def test_the_owner_runs_sql_and_gets_a_chart_and_a_file(brain, visit, admin, script, downloads):
    script.send_many((till.Account.at(name), till.Deposit(cents=1)) for name in ("=1+1", "=2+2"))
    script.settle()
    page = settled(visit(brain.operator, "/console/sql-query"))
    page.locator(".views summary", has_text=re.compile("^incoming$")).click()
    expect(page.locator(".views [open]")).to_contain_text("duration_ms")
    for place in range(1, page.get_by_label("Examples").locator("option").count()):
        page.get_by_label("Examples").select_option(index=place)
        expect(page.locator(".result h2")).to_contain_text("row")
    for query, told in (
        ("select * from neuron", "Did you mean neurons"),
        ("delete from _neurons", "read-only|syntax"),
    ):
        page.get_by_label("Query").fill(query)
        press(page, "Run")
        expect(page.get_by_role("alert")).to_contain_text(re.compile(told))
    page.get_by_label("Query").fill("select name, turns from neurons where name like '=%' order by 1")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".chart .point")).to_have_count(2)
    press(page, "Download as CSV")
    # Firefox reports no event for it.
    (saved,) = wait_until(lambda: [each for each in downloads.iterdir() if each.stat().st_size])
    with open(saved, encoding="utf-8-sig") as file:
        assert list(csv.reader(file)) == [["name", "turns"], ["'=1+1", "1"], ["'=2+2", "1"]]

    for path in ("sql", "csv"):
        assert admin.http.post(f"/console/api/{path}", json={"query": "select 1"}).status_code == 403
    expect(settled(visit(admin)).get_by_role("link", name="SQL")).to_have_count(0)


@pytest.mark.long
def test_the_form_follows_a_restart_with_new_fields(visit, tmp_path):
    source = (SUPPORT / "till.py").read_text()
    (module := tmp_path / "till.py").write_text(source)
    with Up(tmp_path, module, "--placement", "shared") as up:
        served = Served(up)
        page = account(visit, served.operator, "a", "&send=till.deposit")
        page.locator("[name=cents]").fill("5")
    module.write_text(source.replace('    memo: str = ""\n', '    memo: str = ""\n    payer: str = ""\n'))
    with Up(tmp_path, module, "--placement", "shared", "--port", served.url.rpartition(":")[2]):
        expect(page.locator("[name=payer]")).to_be_visible()
        expect(page.locator("[name=cents]")).to_have_value("5")
