"""The console, used in a real browser as its members would."""

import re
import socket
import time
from urllib.parse import quote

import pytest
from browsing import MARKUP, PHONE, chromium, press, settled, submit, visit  # noqa: F401
from ledgers import EXACT, LONG, WRITTEN
from playwright.sync_api import expect
from running import ROOT, SUPPORT, Up, wait_until
from serving import PASSWORD, Served

from brain.native.codec import Encoder, scaled

pytestmark = [pytest.mark.real_brain, pytest.mark.long]

# ruff: noqa: F811


class Workshop(Served):
    def __init__(self, folder):
        # The manual's example of a module with a page.
        for code in re.findall(r"```\w+\n((?:#|//) [\w/]+\.(?:py|js)\n.*?)```", MANUAL, re.DOTALL):
            path = folder / code.split()[1]
            path.parent.mkdir(exist_ok=True)
            path.write_text(code)
        modules = SUPPORT / "workshop.py", SUPPORT / "notes.py", SUPPORT / "ledgers.py", "tally.py"
        self._arguments = folder, *modules, "--udp", "0", "--placement", "shared"
        super().__init__(Up(*self._arguments))

    def start_again(self):
        self.up = Up(*self._arguments, "--port", self.url.rpartition(":")[2])

    def report(self, device, kelvin, node="north"):
        """One frame, over UDP."""
        host, _, port = self.operator.get("/brain/status")["reports"]["udp"].rpartition(":")
        readings = [("air", "ok", "A", scaled(kelvin))]
        frame = Encoder(device).encode(time.time_ns() // 10**6, node, "online", readings)
        with socket.socket(type=socket.SOCK_DGRAM) as udp:
            udp.sendto(frame, (host, int(port)))

    def state_of(self, neuron, person=None):
        return (person or self.operator).get("/brain/state", neuron=neuron)["state"]


MANUAL = (ROOT / "docs/console.md").read_text()


@pytest.fixture(scope="module")
def brain(tmp_path_factory):
    served = Workshop(tmp_path_factory.mktemp("console"))
    yield served
    served.up.__exit__()


@pytest.fixture(scope="module")
def admin(brain):
    return brain.join("admin")


def go(page, title):
    page.get_by_role("navigation", name="Pages").get_by_role("link", name=title).click()
    expect(page.locator(".menu [aria-current]")).to_have_text(title)
    return settled(page)


def heading(page):
    return page.get_by_role("heading", level=1)


def test_a_member_is_invited_signs_in_and_is_signed_out_when_removed(brain, admin, visit):
    members = visit(admin, "/console/members")
    press(members, "Add a member")
    members.get_by_label("Username").fill("ada")
    submit(members, "Add")
    link = members.get_by_role("dialog").locator("pre").inner_text()
    submit(members, "Done")

    page = visit(brain.stranger(), link)
    page.get_by_label("Password, at least").fill(PASSWORD)
    page.get_by_label("The same again").fill(PASSWORD)
    press(page, "Set password")
    expect(heading(page)).to_have_text("Overview")
    press(page, "Sign out")
    expect(heading(page)).to_have_text("Sign in to Brain")

    # A shared link leads through the sign-in to its page.
    page.goto("/console/neurons?id=workshop.bench/linked")
    page.get_by_label("Username").fill("ada")
    page.get_by_label("Password").fill("not the password")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("The username or the password is wrong.")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(heading(page)).to_have_text("linked")
    expect(page.get_by_role("button", name="Pause")).to_have_count(0)  # She is a Viewer.

    press(go(page, "Tokens"), "Create a token")
    page.get_by_label("Name", exact=True).fill("her script")
    submit(page, "Create")
    bearer = {"Authorization": f"Bearer {page.get_by_role('dialog').locator('pre').inner_text()}"}
    submit(page, "Done")
    assert admin.http.get("/auth/me", headers=bearer).json()["username"] == "ada"
    press(page, "Revoke her script")
    submit(page, "Revoke")
    assert admin.http.get("/auth/me", headers=bearer).status_code == 401

    press(members, "Remove ada")
    submit(members, "Remove")
    expect(heading(page)).to_have_text("Sign in to Brain")


def test_a_form_sends_a_synapse_whose_trace_is_one_click_away(brain, admin, visit):
    page = settled(visit(admin, timezone_id="Europe/Paris"))
    page.keyboard.press("/")
    page.keyboard.type("workshop.bench/east")
    page.keyboard.press("Enter")
    page.get_by_label("Contract").select_option("workshop.order")
    page.locator("[name=item]").fill("chair")
    page.locator("[name=serial]").fill("twelve")
    press(page, "Ask")
    expect(page.get_by_role("alert")).to_contain_text("serial must be a number")
    page.locator("[name=serial]").fill(str(2**60 + 1))  # More than a JavaScript number holds.
    page.locator("[name=finish]").select_option(label="gloss")
    page.locator("[name=due_at]").fill("2030-01-31T12:00")
    page.locator("[name=extras]").fill('{"legs": 3}')
    press(page, "Add to sizes")
    page.locator("[name='sizes.width']").fill("40")
    press(page, "Ask")

    expect(page.locator(".card", has_text="State").locator("pre").first).to_contain_text(str(2**60 + 1))
    assert brain.state_of("workshop.bench/east")["last"] == {
        "item": "chair",
        "serial": 2**60 + 1,
        "finish": "gloss",
        "urgent": False,
        "due_at": "2030-01-31T11:00:00Z",
        "sizes": [{"width": 40, "height": 1.0}],
        "extras": {"legs": 3},
    }
    press(page, "Outgoing")
    page.locator(".journal summary", has_text="emitted").get_by_role("link", name="Trace").click()
    expect(page.locator(".wanted summary")).to_contain_text("workshop.made")
    packed = page.locator(".tree > li > ul > li > ul > li summary")
    expect(packed).to_contain_text(
        re.compile("workshop.pack from workshop.packer/east.*workshop.van/main handled")
    )
    packed.get_by_role("link", name="workshop.van/main").click()
    expect(page.locator(".journal").first).to_contain_text("workshop.pack")
    page.go_back()
    expect(heading(page)).to_have_text("workshop.order")


def test_numbers_are_sent_and_shown_as_they_were_typed(brain, admin, visit):
    page = settled(visit(admin, "/console/neurons?id=ledgers.ledger/typed&send=ledgers.book"))
    page.locator("[name=amount]").fill(LONG)
    press(page, "Add to lines")
    page.locator("[name='lines.unitPrice']").fill("1.10")
    page.locator("[name=rate]").fill("2.50")
    page.locator("[name=memo]").fill(f"[3.50, {2**70}]")
    press(page, "Ask")
    state = page.locator(".card", has_text="State").locator("pre").first
    expect(state).to_contain_text(str(2**70))
    assert brain.state_of("ledgers.ledger/typed")["last"] == EXACT | {"memo": [3.5, 2**70]}

    press(page, "Edit as JSON")
    text = page.get_by_label("Payload as JSON")
    assert f'"amount": {LONG},' in text.input_value() and '"unitPrice": 1.10' in text.input_value()
    text.fill(WRITTEN)
    press(page, "Ask")
    expect(state).to_contain_text('"memo": 3.5')
    assert brain.state_of("ledgers.ledger/typed")["last"] == EXACT

    # A module's page can show such a number, and reckon with it.
    shown = page.evaluate("""async () => {
        const { h, number, readJson } = await import("/console/assets/kit.js");
        const [large, price] = readJson("[9007199254740993, 1.50]");
        return [h("p", large).textContent, number(large), price * 2];
    }""")
    assert shown == ["9007199254740993", "9,007,199,254,740,993", 3]

    page.evaluate("delete JSON.rawJSON")  # As in an older browser.
    press(page, "Ask")
    expect(page.get_by_role("alert")).to_contain_text(f"This browser would send {LONG} as")


def test_a_device_is_wired_to_a_chart_that_then_moves(brain, admin, visit):
    brain.report(42, 290)
    page = go(visit(admin), "Devices")
    page.get_by_role("link", name="42 north").click()
    expect(page.get_by_role("img", name="Latest: air 16.85 °C")).to_be_visible()
    brain.report(42, 291)
    expect(page.locator(".chart .point")).to_have_count(2)

    press(page, "Connect")
    page.get_by_role("combobox", name="To", exact=True).select_option("ui.chart")
    page.get_by_label("Target name").fill("air")
    submit(page, "Connect")
    press(go(page, "Surfaces"), "Add")
    page.get_by_label("Name").fill("air")
    submit(page, "Add")
    expect(page.get_by_text("No points yet")).to_be_visible()
    for drawn, kelvin in enumerate((295, 300, 298), 1):
        brain.report(42, kelvin)
        expect(page.locator(".chart .point")).to_have_count(drawn)
        expect(page.get_by_role("img", name=f"air {kelvin - 273.15:.2f} °C")).to_be_visible()

    go(page, "Graph").get_by_role("button", name="sensors.device to ui.chart: Declared and used").press(
        "Enter"
    )
    expect(page.locator(".panel dl")).to_contain_text("Deliveries3")
    press(page, "Disconnect")
    submit(page, "Disconnect")
    assert "ui.readings-to-points" not in str(admin.get("/brain/connections"))


def test_a_click_on_a_button_reaches_its_neuron_once(brain, admin, visit):
    buttons = [{"button_id": name, "label": name.title(), "action": f"say {name}"} for name in ("yes", "no")]
    route = {"target": "notes.notebook/clicks", "transform": "to:notes.note{text=action}"}
    offer = {"text": "Shall we?", "buttons": buttons} | route
    admin.fire("ui.offer-buttons", offer, "ui.button/choice").raise_for_status()
    surface = {"surface_key": "ask", "title": "Ask", "elements": [{"kind": "button", "element": "choice"}]}
    page = settled(visit(admin, "/console/surfaces"))
    admin.fire("ui.open-surface", surface).raise_for_status()

    press(page, "Ask")
    press(page, "Yes", page.locator(".card", has_text="Shall we?"))
    expect(page.get_by_role("button", name="No", exact=True)).to_be_disabled()
    assert wait_until(lambda: brain.state_of("notes.notebook/clicks")["texts"]) == ["say yes"]


def test_the_graph_groups_by_type_and_colours_drift(admin, visit):
    for name in ("a", "b"):
        admin.fire("workshop.order", {"item": "stool"}, name)
    idle = {"source": "notes.vault/idle", "synapse_alias": "notes.noted", "target": "notes.archive/all"}
    admin.fire("db.connect", idle).raise_for_status()
    page = visit(admin, "/console/graph")
    for kind, title in {
        "good": "workshop.bench to workshop.packer",
        "bad": "workshop.packer to workshop.van",
        "dashed": "notes.vault to notes.archive",
    }.items():
        expect(page.locator(f".edge.{kind}", has_text=title)).to_have_count(1)

    benches = page.locator(".node", has_text="workshop.bench")
    benches.click()
    press(page, "Show the busiest")
    expect(page.locator(".node", has_text="workshop.bench/b")).to_be_visible()
    assert "expand=workshop.bench" in page.url

    def fits():
        press(page, "Fit")
        return page.locator(".viewport svg").bounding_box()["width"] < PHONE["width"]

    page.set_viewport_size(PHONE)
    wait_until(fits)  # It may be laid out anew after a press.


def test_a_dead_letter_is_redriven(brain, admin, visit):
    admin.fire("workshop.packer:jam", {"is_jammed": True}, "stuck")
    admin.fire("workshop.order", {"item": "wardrobe"}, "stuck")
    page = visit(admin, "/console/dead-letters")
    letter = page.locator(".card", has_text="Jammed on wardrobe")
    letter.locator("summary", has_text="Traceback").click()
    expect(letter.locator("pre", has_text="most recent call last")).to_be_visible()
    admin.fire("workshop.packer:jam", {"is_jammed": False}, "stuck")
    press(page, "Redrive", letter)
    expect(letter).to_contain_text(f"Redriven by {admin.username}")
    wait_until(lambda: "wardrobe" in brain.state_of("workshop.van/main")["items"])


def test_an_uncertain_operation_is_resolved_and_the_rest_approved(admin, visit):
    admin.fire("db.execution.start", {"worker": "workshop.sell", "goal": "lost lamp"}, "db.execution/lamp")
    page = visit(admin, "/console/executions?show=needs-person")
    page.get_by_role("link", name="lamp", exact=True).click()
    press(page, "Resolve charge")
    page.get_by_label("It happened").check()
    page.get_by_label("Response, as JSON").fill("receipt 7")
    press(page, "Resolve", page.get_by_role("dialog"))
    expect(page.get_by_role("alert")).to_contain_text("The response is not JSON")
    page.get_by_label("Response, as JSON").fill('"receipt 7"')
    submit(page, "Resolve")
    expect(page.locator(".timeline")).to_contain_text(f"{admin.username} resolved charge. It happened.")
    press(page, "Approve")
    expect(heading(page)).to_contain_text("succeeded")
    assert admin.get("/executions/lamp")["snapshot"]["result"] == "receipt 7"


def test_the_page_in_the_manual_works_and_a_hidden_tab_asks_for_nothing(brain, admin, visit):
    page = go(visit(admin), "Tally")
    press(page, "Add one")
    expect(page.locator(".tile strong")).to_have_text("1")

    page.clock.install()
    page.reload()
    settled(page).evaluate(
        """() => {
          Object.defineProperty(document, "hidden", { get: () => window.isHidden });
          const fetch = window.fetch;
          window.fetch = (...given) => (window.asked++, fetch(...given));
          Object.assign(window, { isHidden: true, asked: 0 });
        }"""
    )
    page.clock.run_for(20_000)
    assert page.evaluate("asked") == 0
    admin.fire("tally.counter:add", {}, "main")
    page.evaluate("() => { isHidden = false; document.dispatchEvent(new Event('visibilitychange')) }")
    expect(page.locator(".tile strong")).to_have_text("2")


def test_markup_stays_text_and_every_page_fits_a_phone(brain, visit):
    person = brain.join("owner")
    name = MARKUP.replace("/", "")
    person.http.post("/auth/users", json={"username": name}).raise_for_status()
    person.http.post("/auth/tokens", json={"name": MARKUP}).raise_for_status()
    person.fire("workshop.packer:jam", {"is_jammed": True}, f"workshop.packer/{MARKUP}")
    flow = person.fire("workshop.order", {"item": MARKUP}, f"workshop.bench/{MARKUP}").json()["request_id"]
    person.fire("db.execution.start", {"worker": "workshop.sell", "goal": MARKUP}, f"db.execution/{MARKUP}")
    for alias, payload, target in (
        ("ui.chart-point", {"series": MARKUP, "label": MARKUP, "value": 1}, "ui.chart/marked"),
        ("ui.chart-point", {"series": "other", "label": "plain", "value": 2}, "ui.chart/marked"),
        ("ui.node", {"node_id": MARKUP, "label": MARKUP}, "ui.diagram/marked"),
        (
            "ui.offer-buttons",
            {"buttons": [{"button_id": "b", "label": MARKUP, "action": ""}]},
            "ui.button/marked",
        ),
    ):
        person.fire(alias, payload, target).raise_for_status()
    elements = [{"kind": kind, "element": "marked"} for kind in ("chart", "diagram", "button")]
    elements += [{"kind": "note", "text": MARKUP}, {"kind": MARKUP}]
    person.fire(
        "ui.open-surface", {"surface_key": "home", "title": MARKUP, "elements": elements}
    ).raise_for_status()
    brain.report(7, 290, node="<img src=x")
    showing = {
        "devices": "<img src=x",
        "graph?expand=workshop.bench": MARKUP,
        "members": name,
        "tokens": MARKUP,
        "neurons?type=workshop.bench": MARKUP,
        f"neurons?id=workshop.bench/{quote(MARKUP)}": MARKUP,
        "traces?search=workshop": MARKUP,
        f"traces?id={flow}": f"Jammed on {MARKUP}",
        "dead-letters": f"Jammed on {MARKUP}",
        "executions": f"Ship {MARKUP}?",
        f"executions?id=db.execution/{quote(MARKUP)}": f"Ship {MARKUP}?",
        "overview": "Actors and services",
        "nowhere": "There is nothing at this address",
        "surfaces": MARKUP,
    }
    page = settled(visit(person, viewport=PHONE))
    # As a link would go there. Loading the whole console for each costs several times as much.
    move = "to => { history.pushState(null, '', to); dispatchEvent(new PopStateEvent('popstate')) }"
    for address, text in showing.items():
        page.evaluate(move, f"/console/{address}")
        expect(settled(page).locator(".content")).to_contain_text(text)
        assert page.locator("main b, main img").count() == 0, address
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"], address
    for part in ("h1", ".note", ".card .stack > .row button", ".node title", ".legendtext", ".xtick"):
        expect(page.locator(part).first).to_have_text(MARKUP)


@pytest.mark.long
def test_an_open_page_goes_on_after_a_restart(brain, admin, visit):
    admin.fire("workshop.order", {"item": "before"}, "lasting")
    page = visit(admin, "/console/neurons?id=workshop.bench/lasting")
    incoming = page.locator(".journal").first.locator("details")
    expect(incoming).to_have_count(1)
    page.evaluate("window.wasNotReloaded = true")
    surface = settled(visit(admin, "/console/surfaces"))  # This one follows events.

    assert brain.up.interrupt() == 0
    expect(page.locator(".outage")).to_be_visible()
    brain.start_again()
    admin.fire("workshop.order", {"item": "after"}, "lasting")
    admin.fire("ui.note", {"text": "Back again."}, "ui.surface/desk")

    expect(surface.locator(".note")).to_have_text("Back again.")
    expect(incoming).to_have_count(2)
    expect(page.locator(".outage")).to_have_count(0)
    expect(page.locator("pre").first).to_contain_text("after")
    assert page.evaluate("window.wasNotReloaded")


def test_a_double_click_grants_one_of_two_questions(visit, admin):
    admin.fire("db.execution.start", {"worker": "workshop.sign", "goal": None}, "db.execution/contract")
    page = settled(visit(admin, "/console/executions?id=db.execution/contract"))
    expect(page.get_by_text("out for signing")).to_be_visible()
    expect(approve := page.get_by_role("button", name="Approve")).to_have_count(2)
    approve.first.click()
    expect(approve).to_have_count(1)
    approve.dispatch_event("click", {"detail": 2})
    press(page, "Cancel")
    submit(page, "Cancel it")
    expect(heading(page)).to_contain_text("cancelled")
    assert admin.get("/executions/contract")["snapshot"]["decisions"] == 1
