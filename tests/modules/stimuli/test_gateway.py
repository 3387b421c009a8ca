"""A real brain, with bodies that reach it through the gateway, and the examples of the manual."""

import json
import os
import signal
import subprocess
import sys
from itertools import chain

import pytest
from manual import blocks, command, follow_console
from robots import CHAT, EYE, WHEEL, Diary, Slow
from running import ROOT, SUPPORT, Up, wait_until
from serving import Person

from brain import Brain, Refusal
from brain.contracts.stimuli import Subscribe
from brain.modules.stimuli import BodyClient

pytestmark = [pytest.mark.real_brain, pytest.mark.long]


@pytest.fixture(scope="module")
def up(tmp_path_factory):
    folder = tmp_path_factory.mktemp("robots")
    (folder / "brain.toml").write_text(
        'data = "kept"\nplacement = "shared"\n[stimuli]\nblob_store_size = "4MiB"\n'
    )
    for page in ("stimuli", "devices"):
        for code in blocks(ROOT / f"docs/{page}.md", "python"):
            if code.startswith("# "):
                (folder / code.split()[1]).write_text(code)
    with Up(
        folder, "stimuli", SUPPORT / "robots.py", "pilot.py", "--udp", 0, env={"ROBOTS_FOLDER": str(folder)}
    ) as up:
        up.data = folder / "kept"
        yield up


def test_the_examples_of_stimuli_and_devices(up, monkeypatch):
    monkeypatch.chdir(up.folder)
    with up.client() as brain:
        follow_console(ROOT / "docs/stimuli.md", brain.settle)
        (up.folder / "log.csv").write_text(*blocks(ROOT / "docs/devices.md", "csv"))
        follow_console(ROOT / "docs/devices.md", brain.settle)
        north = [sys.executable, "north.py", f"udp://{brain.status()['reports']['udp']}"]
        # On a loaded machine, the hub's first answer may take longer than a device waits.
        aid = wait_until(lambda: subprocess.run(north, capture_output=True, text=True).stdout.strip(), 120)
        assert aid == str(json.loads((up.folder / "north.device.json").read_text())["id"])
        query = "select sensor, round(value, 6), unit from readings where device = ? order by sensor"
        rows = wait_until(lambda: brain.sql(query, [aid]))
    assert list(map(tuple, rows)) == [("air", 294.65, "K"), ("light", 830, "lx"), ("wind", 10, "m/s")]


def test_a_slow_reader_that_is_killed_in_a_run_sees_each_stimulus_once_and_in_order(up):
    def begun():
        lines = (up.folder / "runs").read_text().split("\n")[:-1] if (up.folder / "runs").exists() else []
        return [list(map(int, line.split())) for line in lines]

    with up.client() as brain:
        body, reader = BodyClient(brain, "crawler", [WHEEL, EYE, CHAT]), brain.get(Slow, "one")
        reader.pause()
        body.send("/eye", ref=body.store(bytes(2_000_000), "image/png"))
        for step in range(9):
            body.send("/wheel", values=[step, 0])
        (up.folder / "hold").touch()
        reader.resume()
        ((pid, *in_that_run),) = wait_until(begun)
        assert in_that_run == list(range(10))
        for step in range(20):
            body.send("chat", text=str(step))
        os.kill(pid, signal.SIGKILL)
        (up.folder / "hold").unlink()
        for step in range(20):
            body.send("/wheel", values=[step, 0])
        wait_until(lambda: 49 in chain(*reader.state().runs), 120)
        assert list(chain(*reader.state().runs)) == list(range(50))
        assert begun()[1][0] != pid and begun()[1][1] == 0
        assert [tuple(row) for row in brain.sql("select value from items where collection = 'sizes'")] == [
            ("2000000",)
        ]


def test_a_body_over_http(up):
    with up.client() as brain:
        url, token = brain.url_and_token()
    http = Person(url, token).http
    assert http.get("/bodies/arm/senses").status_code == 404
    assert (
        http.put("/bodies/arm", json={"contract": "axon.body/1", "senses": [WHEEL, EYE]}).status_code == 200
    )
    assert http.get("/bodies/arm/senses?kind=visual").json() == {"body": "arm", "senses": [EYE]}

    ref = http.post("/blobs", content=b"<script>", headers={"content-type": "text/html"}).json()
    assert (ref["mime"], ref["bytes"]) == ("text/html", 8)
    assert (up.data / "blobs" / ref["uri"].removeprefix("blob:")).read_bytes() == b"<script>"
    fetched = http.get(f"/blobs/{ref['uri']}")
    assert (fetched.content, fetched.headers["content-type"]) == (b"<script>", "application/octet-stream")
    assert http.get(f"/blobs/{'0' * 64}").status_code == 410

    reading = {"type": "reading", "channel": "/eye", "seq": 0, "ref": ref}
    for key, seq in (("a", 0), ("a", 0), ("b", 1)):
        answer = http.post("/bodies/arm/readings", json=reading, headers={"idempotency-key": key})
        assert answer.json() == {"seq": seq}
    refused = http.post("/bodies/arm/readings", json={"channel": "/wheel", "values": [1, False]})
    assert refused.status_code == 400 and "values.1" in refused.json()["reason"]
    assert "/bodies/{name}/readings" in http.get("/openapi.json").json()["paths"]
    assert Person(url).http.get(f"/blobs/{ref['uri']}").status_code == 401


def test_blobs_past_a_limit_or_without_the_right_are_refused(up, monkeypatch):
    with up.client() as brain:
        url, _ = brain.url_and_token()
        body = BodyClient(brain, "eye", [EYE])
        with pytest.raises(Refusal, match="the limit is 4,194,304"):
            body.store(bytes(5 * 2**20), "video/mp4")
    monkeypatch.chdir(up.folder)
    command("users", "add", "vera", "viewer")
    made = json.loads(command("tokens", "create", "looking", "--user", "vera", "--json"))
    assert Person(url, made["token"]).http.post("/blobs", content=b"x").status_code == 403
    for token, code in ((made["token"], "forbidden"), ("brain_wrong", "unauthenticated")):
        body._brain = Brain(url=url, token=token)
        with pytest.raises(Refusal) as refusal:
            body.store(b"x", "image/png")
        assert refusal.value.code == code
        body._brain.close()


def test_the_connectome_shows_a_private_reader_of_a_sense_to_its_member_alone(up, monkeypatch):
    monkeypatch.chdir(up.folder)
    command("users", "add", "otto", "viewer")
    token = json.loads(command("tokens", "create", "graphs", "--user", "otto", "--json"))["token"]
    with up.client() as brain:
        url, own_token = brain.url_and_token()
        body = BodyClient(brain, "desk", [CHAT])
        brain.get(Diary, "secret").call(Diary.watch, "desk", Subscribe())
        wait_until(lambda: brain.sql("select 1 from sense_subscriptions where body = 'desk'"))
        body.send("chat", text="hello")
        wait_until(lambda: brain.get(Diary, "secret").state().runs)
    for path in ("/connectome/declared", "/connectome/observed"):
        own, others = (Person(url, each).get(path) for each in (own_token, token))
        read = [edge["to"] for edge in own["edges"] if edge["kind"] == "read" and "secret" in edge["from"]]
        assert read == ["dev/resource/desk%2Fchat"] and "secret" not in json.dumps(others)
