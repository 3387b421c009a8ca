"""Surfaces, the connectome and DevTools in one real brain, and the examples of their pages."""

import json

import pytest
from manual import command, follow_console, save_code
from office import Bell, Cabinet, Clerk, Diary, Rang, Ring
from panel import Panel
from running import ROOT, SHARED, SUPPORT, Up, wait_until
from serving import Served, events_of

from brain.modules.connectome.wiring import QUERIES, Wiring
from brain.modules.devtools import protocols
from brain.modules.devtools.activity import Activity
from brain.modules.devtools.commands import latest_records
from brain.modules.devtools.topology import Topology

pytestmark = [pytest.mark.real_brain, pytest.mark.long]

RECORDED = SHARED / "data/devtools"
with_recordings = pytest.mark.skipif(
    not RECORDED.exists(), reason="The recordings are not beside this clone."
)


def started(folder, panel, *modules):
    """The panel is down when the brain starts."""
    (folder / "brain.toml").write_text(
        f'placement = "shared"\n[devtools]\nurl = "{panel.url}"\npayloads = true'
    )
    return Up(folder, *modules, "devtools")


@pytest.fixture(scope="module")
def shared_panel():
    with Panel() as listening:
        yield listening


@pytest.fixture
def panel(shared_panel):
    """Each test finds it down."""
    yield shared_panel
    shared_panel.stop()


@pytest.fixture(scope="module")
def brain(tmp_path_factory, shared_panel):
    with started(tmp_path_factory.mktemp("seeing"), shared_panel, SUPPORT / "office.py") as up:
        yield Served(up)
        assert up.interrupt() == 0


def test_the_examples_of_the_pages(tmp_path, panel):
    """They get a brain of their own, since they print its whole graph."""
    save_code(ROOT / "docs/connectome.md", tmp_path)
    with started(tmp_path, panel, "doors.py") as up:
        for page in ("connectome", "surfaces", "devtools"):
            follow_console(ROOT / f"docs/{page}.md", Served(up).settle)


def test_a_reader_gets_a_shell_and_then_each_change(brain):
    ada, vic = brain.join(), brain.join("viewer")
    page = {"surface_key": "s", "title": "<b>", "elements": [{"kind": "chart", "element": "a/b"}]}
    assert ada.fire("ui.open-surface", page).status_code == 200
    shell = ada.get("/surfaces/desk")
    ((element, shown),) = shell["elements"].items()
    assert (shell["surface"], shown["points"]) == (f"ui.surface/{ada.id}.desk", [])
    assert [surface["title"] for surface in shell["surfaces"]] == ["Home", "<b>"]
    ada.fire("ui.chart-point", {"label": "x", "value": 1}, element)
    with ada.http.stream(
        "GET", "/surfaces/desk/events", params={"after_sequence": shell["resume_sequence"]}
    ) as stream:
        name, last_id, entry = next(events_of(stream))
    assert (name, entry["payload"]) == ("element-changed", {"element": element, "revision": 1})
    point = {"series": "", "label": "x", "value": 1}
    assert ada.get(f"/elements/{element}")["points"] == [point]

    ada.fire("ui.publish-surface", {"surface_key": "s"})
    ada.fire("ui.close-surface", {"surface_key": "s"})
    with ada.http.stream("GET", "/surfaces/desk/events", headers={"Last-Event-ID": last_id}) as stream:
        assert next(events_of(stream))[0] == "surface-closed"
    shared = vic.get("/surfaces/desk", scope="workspace")
    assert shared["elements"][shared["surfaces"][-1]["elements"][0]["element"]]["points"] == [point]
    assert [each["scope"] for each in vic.get("/surfaces")["shells"]] == ["private", "workspace"]
    for path in (
        f"/elements/{element}",
        f"/surfaces/{ada.id}.desk",
        f"/surfaces/{ada.id}.desk/events",
        "/elements/x/y",
    ):
        assert vic.http.get(path).status_code == 404
    assert brain.stranger().http.get("/surfaces/desk").status_code == 401


def test_the_connectome_shows_each_member_only_what_is_theirs_or_shared(brain, monkeypatch):
    ada, vic = brain.join(), brain.join("viewer")

    def live(person, **more):
        return person.get("/connectome/live", expand=["office.diary", "office.bell", "office.lamp"], **more)

    def edge(person, start, **more):
        return next((each for each in live(person, **more)["edges"] if each["from"] == start), {})

    with ada.script() as script:
        script.connect("office.bell/*", Rang, "office.diary/{name}", connection_id="secret")
        script.get(Diary, "secret").call(Diary.gossip, Cabinet.at("c"))
        for rings in (1, 2):
            script.get(Bell, "<i>").send(Ring())
            wait_until(lambda: edge(vic, "office.bell/<i>", since="1h") and any(
                (each["to"], each["weight"]) == ("office.lamp/<i>", rings) for each in live(vic)["edges"]  # noqa: B023
            ))  # fmt: skip
    wait_until(lambda: edge(ada, f"office.diary/{ada.id}.secret").get("class") == "observed_but_undeclared")
    for path in (
        "live?expand=office.diary",
        "declared",
        "observed?format=dot",
        "weights",
        "diff?format=mermaid",
    ):
        own, *others = (person.http.get(f"/connectome/{path}") for person in (ada, vic, brain.operator))
        assert "secret" in own.text and [each.status_code for each in others] == [200, 200]
        assert not any("secret" in each.text or ada.id in each.text for each in others)
    assert "<i>" not in own.text and own.headers["content-disposition"].startswith("attachment")
    assert vic.http.get("/connectome/live?since=soon").status_code == 400
    assert brain.stranger().http.get("/connectome/live").status_code == 401

    monkeypatch.setenv("BRAIN_URL", brain.url)
    monkeypatch.setenv("BRAIN_TOKEN", vic.token)
    assert "[forbidden]" in command("connectome", "declared", code=1)
    monkeypatch.setenv("BRAIN_TOKEN", brain.operator.token)
    assert "secret" in command("connectome", "declared")


def is_body(name, value):
    return name.endswith("ayload") and not (isinstance(value, dict) and "appId" in value)


def shape(value):
    """Names and JSON types, but for payloads."""
    if isinstance(value, dict):
        return {
            name: None if is_body(name, each) else each if name == "type" else shape(each)
            for name, each in value.items()
        }
    return [shape(each) for each in value[:1]] if isinstance(value, list) else type(value).__name__


def recorded(protocol):
    lines = map(json.loads, (RECORDED / f"protocol{protocol}.jsonl").read_text().splitlines())
    return [line["message"] for line in lines if line["from"] == "producer"]


def tasks(panel, flow):
    found = (item["data"] for item in panel.items("cns.stimulation.task"))
    return sorted(
        (task for task in found if task["stimulationAttemptId"] == f"{flow}#1"),
        key=lambda task: task["index"],
    )


def status(panel, flow):
    return [item["data"] for item in panel.items("cns.stimulation") if item["data"]["stimulationId"] == flow][
        -1
    ]


def test_frames_reach_the_server_and_again_after_it_restarts(brain, panel):
    with brain.up.client() as script:
        panel.start()
        first = script.get(Bell, "one").send(Ring(room="attic"))
        wait_until(lambda: len(tasks(panel, first)) >= 2)
        rang = tasks(panel, first)[0]
        assert rang["output"] == {
            "collateralName": "office.bell/one@office.rang",
            "payload": {"room": "attic"},
        }
        assert [(task["index"], task["inputIndex"]) for task in tasks(panel, first)][:2] == [(1, 0), (2, 1)]
        panel.sockets[0].send("not JSON")
        panel.sockets[0].send(
            json.dumps({"type": "stimulate", "stimulationCommandId": "k1", "collateralName": "x"})
        )
        wait_until(lambda: [frame for frame in panel.frames if frame["type"] == "stimulate-rejected"])

        panel.stop()
        panel.start()
        wait_until(lambda: panel.frames)
        script.get(Cabinet, "j").call(Cabinet.jam, True)
        script.get(Cabinet, "j").pause()
        script.get(Clerk, "eve").call(Clerk.gossip, Cabinet.at("j"))
        second = next(script.get(Clerk, "eve").incoming()).correlation_id
        wait_until(lambda: tasks(panel, second))
        waiting = {"neuronName": "office.cabinet/j", "dendriteCollateralName": "office.clerk/eve@office.memo"}
        assert (status(panel, second)["status"], status(panel, second)["progress"]["tasks"]) == (
            "running",
            [waiting],
        )
        script.get(Cabinet, "j").resume()
        wait_until(lambda: status(panel, second)["status"] == "failed")

    assert panel.items()[0]["type"] == "topology" and rang not in tasks(panel, first)
    dendrites = set()
    for item in panel.items():
        if item["type"] == "topology":
            dendrites = {each["id"] for each in item["dendrites"]}
        elif item["type"] == "cns.stimulation.task":
            assert "brain:dev:{neuronName}:d:{dendriteCollateralName}".format(**item["data"]) in dendrites


@with_recordings
def test_live_frames_have_the_recorded_shape(brain, panel):
    panel.start()
    wait_until(lambda: panel.frames)
    with brain.up.client() as script:
        flow = script.get(Bell, "two").send(Ring())
    wait_until(lambda: len(tasks(panel, flow)) >= 2 and status(panel, flow)["status"] == "completed")
    for frame in recorded(2):
        for item in frame["items"]:
            wait_until(lambda: shape(item) in map(shape, panel.items(item["type"])))  # noqa: B023
    assert {tuple(frame) for frame in panel.frames} == {("type", "items")}


@with_recordings
def test_the_frames_of_protocol_1_have_the_recorded_shape(brain):
    with brain.up.client() as script:
        script.get(Bell, "three").send(Ring())
        script.settle()
        topology = Topology("home", Wiring.of(*map(script.sql, QUERIES)))
        activity = Activity(topology)
        for record in latest_records(script.sql, 100, True):
            activity.take(record)
    about = {"appName": "Home", "version": "1", "timestamp": 1}
    items = [
        protocols.topology_item(1, topology, about),
        *protocols.activity_items(1, *activity.drain(is_all=True), {}, topology),
    ]
    ours = [shape(item) for frame in protocols.frames(items) for item in json.loads(frame)["items"]]
    init, stimulation, responses, rejection = recorded(1)
    for item in (*init["items"], {"type": "stimulation", "payload": stimulation}, *responses["items"]):
        assert shape(item) in ours
    asked = {"type": "stimulate", "stimulationCommandId": "k1", "appId": "home"}
    assert json.loads(protocols.answer_to(json.dumps(asked), topology)) == rejection
    assert protocols.answer_to(json.dumps(asked | {"appId": "other"}), topology) is None
