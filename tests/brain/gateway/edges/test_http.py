import base64
import itertools
import json
import os
import secrets
import socket
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor

import httpx2
import jsonschema
import msgpack
import pytest
from notes import Noted
from running import needs, wait_until
from serving import events_of
from websockets.sync.client import connect

from brain._protocol import frames


@pytest.fixture(scope="module")
def ann(brain):
    return brain.join("builder")


def curl(person, path, *options):
    command = ["curl", "-sS", "--noproxy", "*", "-H", f"Authorization: Bearer {person.token}", *options]
    return json.loads(subprocess.run([*command, person.url + path], capture_output=True, check=True).stdout)


@needs("curl")
def test_curl_finds_a_capability_fires_it_and_reads_the_journal(ann):
    found = curl(ann, "/brain/capabilities?intent=write+in+a+notebook")["capabilities"][0]
    assert found["signature"] == "notes.write(text: string) -> notes.texts"
    firing = {"alias": found["alias"], "payload": {"text": "héllo"}, "target": "notes.notebook/by curl"}
    fired = curl(ann, "/fire", "-d", json.dumps(firing, ensure_ascii=False))
    assert (fired["status"], fired["reply"]) == ("completed", {"texts": ["héllo"]})
    page = curl(ann, "/brain/journal?neuron=notes.notebook/by%20curl&with_payloads=true")
    assert [entry["alias"] for entry in page["entries"]] == ["notes.noted", "notes.texts"]
    first = page["entries"][0]
    assert (first["payload"]["text"], first["actor"], first["correlation_id"]) == (
        "héllo",
        ann.id,
        fired["request_id"],
    )
    assert page["resume_sequence"] == 2


def test_each_kind_of_contract_can_be_fired(ann):
    sent = ann.fire("notes.note", {"text": "a"}, "notes.notebook/kinds")
    assert (sent.status_code, sent.json()["status"]) == (202, "accepted")
    assert ann.get(f"/requests/{sent.json()['request_id']}", wait=30)["status"] == "completed"
    called = ann.http.post("/fire/notes.notebook:repeat", params={"target": "kinds"}, json={"text": "b"})
    assert called.json()["reply"] == ["a", "b", "b"]
    assert ann.fire("notes.diary:repeat", {"text": "mine", "times": 1}).json()["reply"] == ["mine"]
    assert ann.fire("notes.read", target="notes.diary/main", scope="workspace").json()["reply"] == {
        "texts": []
    }
    wire = {"source": "db.client/script", "synapse_alias": "notes.noted", "target": "notes.archive/emits"}
    assert ann.fire("db.connect", wire).status_code == 200
    emitted = ann.fire("notes.noted", {"text": "emitted"}, emit=True).json()
    wait_until(
        lambda: ann.get("/brain/state", neuron="notes.archive/emits")["state"] == {"texts": ["emitted"]}
    )
    [synapse] = ann.get(f"/brain/trace/{emitted['request_id']}")["synapses"]
    assert [(d["neuron"], d["outcome"]) for d in synapse["deliveries"]] == [
        ("notes.archive/emits", "handled")
    ]
    assert "payload" not in synapse


def test_an_idempotency_key_makes_repeats_one(ann):
    def write(text):
        firing = {"alias": "notes.write", "payload": {"text": text}, "target": "notes.notebook/keyed"}
        return ann.http.post("/fire", json=firing, headers={"Idempotency-Key": "once"})

    with ThreadPoolExecutor(8) as pool:
        answers = [response.json() for response in pool.map(write, ["a"] * 8)]
    assert answers == answers[:1] * 8 and answers[0]["reply"] == {"texts": ["a"]}
    assert write("b").status_code == 409


def test_a_slow_request_is_pending_and_can_be_fetched(brain, ann):
    with brain.up.client() as script:
        script.get("notes.notebook/slow").pause()
        pending = ann.fire("notes.read", target="notes.notebook/slow", wait=0)
        assert (pending.status_code, pending.json()["status"]) == (202, "pending")
        assert ann.http.get(pending.headers["Location"]).status_code == 202
        [waiting] = ann.get(f"/brain/trace/{pending.json()['request_id']}")["synapses"]
        assert waiting["deliveries"][0]["outcome"] == "pending"
        script.get("notes.notebook/slow").resume()
    assert ann.get(pending.headers["Location"], wait=30)["reply"] == {"texts": []}


@pytest.mark.parametrize(
    ("firing", "status", "told"),
    [
        (("notes.wrte",), 400, "Did you mean notes.write?"),
        (("notes.write", {"txt": "a"}, "notes.notebook/a"), 400, "Its fields are: text."),
        (("notes.write", {"text": "a"}), 400, "notes.notebook/NAME"),
        (("notes.write", {"text": "a"}, "notes.archive/a"), 400, "no handler"),
        (("notes.write", {"text": "a"}, "notes.notebok/a"), 404, "Did you mean notes.notebook?"),
        (("notes.notebook:repeat", {"text": "a"}, "notes.diary/a"), 400, "of the type notes.notebook"),
        (("notes.write", {"text": "refuse"}, "notes.notebook/a"), 409, '"detail":{"texts":["why"]}'),
        (("notes.write", {"text": "fail"}, "notes.diary/failing"), 500, "It broke"),
        (("desk.approve",), 403, "Admin"),
        (("desk.sealed",), 403, "own modules"),
    ],
)
def test_a_mistake_gets_its_status_and_a_way_on(ann, firing, status, told):
    response = ann.fire(*firing)
    assert response.status_code == status and told in response.text, response.text


def test_openapi_describes_each_contract_and_every_reference_leads_somewhere(ann):
    document = ann.get("/openapi.json")
    references = {text.partition('"')[0] for text in json.dumps(document).split('"$ref": "')[1:]}
    assert references <= {f"#/components/schemas/{name}" for name in document["components"]["schemas"]}
    names = [each["operationId"] for operations in document["paths"].values() for each in operations.values()]
    assert len(names) == len(set(names))

    def check(value, described):
        jsonschema.validate(value, described["content"]["application/json"]["schema"] | document)

    write = document["paths"]["/fire/notes.write"]["post"]
    answer = ann.http.post(
        "/fire/notes.write", params={"target": "notes.notebook/api"}, json={"text": "a"}
    ).json()
    check({"text": "a"}, write["requestBody"])
    check(answer, write["responses"]["200"])
    for wrong, described in (({}, write["requestBody"]), (answer | {"reply": {}}, write["responses"]["200"])):
        with pytest.raises(jsonschema.ValidationError):
            check(wrong, described)


def test_events_resume_with_no_gap_and_no_repeat(ann):
    def write_all():
        for number in range(60):
            ann.fire("notes.note", {"text": str(number)}, "notes.diary/events")

    texts, headers = [], {}
    with ThreadPoolExecutor(1) as pool:
        pool.submit(write_all)
        while len(texts) < 60:
            with ann.http.stream(
                "GET", "/diaries/events/events?after_sequence=0", headers=headers
            ) as response:
                for name, event_id, entry in itertools.islice(events_of(response), min(7, 60 - len(texts))):
                    assert name == "noted"
                    texts.append(entry["payload"]["text"])
                    headers = {"Last-Event-ID": event_id}
    assert texts == [str(number) for number in range(60)]


def test_a_cursor_that_fell_off_or_lies_ahead_gets_a_reset(brain, ann):
    with ann.script() as script:
        script.get("notes.archive/short").send_many(Noted(text="x") for _ in range(50))
        script.settle()
    journal = {"neuron": "notes.archive/short", "direction": "incoming"}
    wait_until(lambda: ann.get("/brain/tally", **journal)["retained_count"] == 10)
    with ann.http.stream("GET", "/brain/journal/events", params=journal) as response:
        (name, _, reset), (_, first, _) = itertools.islice(events_of(response), 2)
    assert (name, reset["tallies"]) == ("reset", {"notes.noted": 50})
    assert 1 < int(first) == reset["earliest_retained_sequence"]
    with ann.http.stream("GET", "/brain/journal/events", params=journal | {"after_sequence": 99}) as response:
        assert next(events_of(response))[:2] == ("reset", "50")
    assert ann.get("/brain/tally", **journal)["total_recorded"] == 50


def test_graph_events_tell_of_shared_connections_and_end_with_the_token(brain, ann):
    bob, graph = brain.join("viewer"), "db.synapse-graph/main"
    cursor = {"after_sequence": bob.get("/brain/tally", neuron=graph)["last_sequence"]}
    with ann.script() as script, bob.http.stream("GET", "/graph/events", params=cursor) as response:
        script.connect("notes.diary/a", Noted, "notes.archive/a", connection_id="private")
        script.connect("notes.notebook/g", Noted, "notes.archive/a", connection_id="shared")
        assert script.disconnect("private") and script.disconnect("shared")
        events = events_of(response)
        changes = [
            (name, e["alias"], e["payload"]["connection_id"]) for name, _, e in itertools.islice(events, 2)
        ]
        assert changes == [
            ("graph-change", "db.connected", "shared"),
            ("graph-change", "db.disconnected", "shared"),
        ]
        brain.operator.http.delete(f"/auth/users/{bob.id}")
        assert [(name, told["code"]) for name, _, told in events] == [("refusal", "unauthenticated")]


def test_a_stream_that_is_named_after_a_private_neuron_reaches_its_member_alone(brain, ann):
    with ann.http.stream("GET", "/brain/stream/events?name=notes.diary/live") as response:
        ann.fire("notes.note", {"text": "just now"}, "notes.diary/live")
        assert next(events_of(response)) == ("item", None, "just now")
    theirs = brain.operator.http.get("/brain/stream/events", params={"name": f"notes.diary/{ann.id}.live"})
    assert theirs.status_code == 404


def test_a_modules_routes_act_as_the_caller_and_are_closed_unless_declared_open(brain, ann):
    ann.fire("notes.write", {"text": "hers"}, "notes.diary/routed")
    assert (ann.get("/diaries/routed"), brain.operator.get("/diaries/routed")) == (["hers"], [])
    stranger = brain.stranger().http
    assert (stranger.post("/desk/bell").json(), stranger.get("/desk/bell").status_code) == ("hello", 401)
    with connect(f"ws{brain.url[4:]}/desk/socket", additional_headers=ann.headers, proxy=None) as websocket:
        assert websocket.recv(30) == ann.username
    crashed = ann.http.get("/desk/crash")
    assert (crashed.status_code, crashed.json()["code"]) == (500, "failed")
    assert "an inner detail" not in crashed.text
    wait_until(lambda: "an inner detail" in brain.up.output)


def test_a_protected_text_reaches_a_turn_and_no_journal(brain, ann):
    brain.secrets += ["a quiet word", "A QUIET WORD"]
    reference = ann.http.post("/protected", json={"text": "a quiet word"}).json()
    louder = ann.fire("desk.clerk:shout", {"secret": reference}).json()["reply"]
    assert ann.get(f"/protected/{louder['id']}") == {"text": "A QUIET WORD"}
    assert ann.http.delete(f"/protected/{louder['id']}").status_code == 204
    assert ann.http.get(f"/protected/{louder['id']}").status_code == 404
    assert brain.leaked_secrets() == []


def test_health_needs_no_credential(brain):
    assert brain.stranger().get("/health") == {"status": "ready", "role": "leader"}
    assert brain.stranger().get("/alive") == {"status": "alive"}


def test_https_serves_routes_and_scripts_and_sets_a_secure_cookie(brain, ann):
    url = brain.up.ready_line.partition("https=")[2].split()[0]
    certificate, bob = brain.up.folder / "tls.pem", brain.join()
    with httpx2.Client(
        base_url=url, verify=ssl.create_default_context(cafile=certificate), trust_env=False
    ) as tls:
        chosen = tls.post(
            "/auth/password", json={"code": bob.link.partition("#")[2], "password": "long enough"}
        )
        assert (
            chosen.headers["Set-Cookie"].startswith("__Host-") and "; Secure" in chosen.headers["Set-Cookie"]
        )
        assert tls.get("/auth/me").json()["username"] == bob.username
    environment = os.environ | {"BRAIN_URL": url, "BRAIN_TOKEN": ann.token}
    arguments = "ask", "desk.clerk/front", "desk.who-am-i"
    assert (
        ann.username in brain.up.run(*arguments, env=environment | {"SSL_CERT_FILE": str(certificate)}).stdout
    )
    assert "CERTIFICATE_VERIFY_FAILED" in brain.up.run(*arguments, env=environment).stderr


def test_behind_a_proxy_the_public_name_counts_and_a_used_connection_can_carry_a_script(brain, ann):
    public = {"Host": "brain.example", "Origin": "https://brain.example"}
    assert ann.http.post("/fire/desk.who-am-i", headers=public).status_code == 200
    with socket.create_connection(("127.0.0.1", int(brain.url.rpartition(":")[2]))) as reused:
        reused.sendall(b"GET /alive HTTP/1.1\r\nHost: localhost\r\n\r\n")
        heard = b""
        while not heard.endswith(b"}\n"):
            heard += reused.recv(4096)
        headers = ann.headers | {"Brain-Protocol": frames.VERSION, "Brain-Client": secrets.token_hex(10)}
        with connect("ws://localhost/client", sock=reused, additional_headers=headers) as websocket:
            websocket.send(msgpack.packb([[1, "me"]]))
            assert msgpack.unpackb(websocket.recv(30))[0][2]["username"] == ann.username


def test_a_script_whose_first_bytes_trickle_in_is_still_a_script(brain, ann):
    head = {
        "Host": "localhost",
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Sec-WebSocket-Version": "13",
    }
    head |= {"Sec-WebSocket-Key": base64.b64encode(bytes(16)).decode(), "Brain-Protocol": frames.VERSION}
    head |= {"Brain-Client": "0" * 20, **ann.headers}
    with socket.create_connection(("127.0.0.1", int(brain.url.rpartition(":")[2]))) as slow:
        slow.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for byte in b"GET /client":
            slow.sendall(bytes([byte]))
            ann.get("/alive")  # The brain has had time to read it.
        slow.sendall(" HTTP/1.1\r\n{}\r\n".format("".join(f"{k}: {v}\r\n" for k, v in head.items())).encode())
        assert slow.recv(4096).startswith(b"HTTP/1.1 101")
