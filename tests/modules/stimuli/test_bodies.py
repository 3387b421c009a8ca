from contextlib import suppress
from itertools import chain

import pytest
import robots
from pydantic import ValidationError
from robots import CHAT, EAR, EYE, GEAR, LENS, ORDERS, SENSES, WHEEL, Diary, Reader

from brain import Pending, Refusal
from brain._cli.main import main
from brain.contracts.sensors import Frames
from brain.contracts.stimuli import BodyReading, FindSenses, Senses, Stimulus, Subscribe
from brain.kernel.store.accounts import members
from brain.kernel.store.accounts.credentials import token_digest
from brain.modules.sensors.wire.packing import Packer
from brain.modules.stimuli import Body, BodyClient
from brain.testing import Simulation

START_MS = 1767225600000
JPEG = {"uri": "s3://eye/1", "mime": "image/jpeg", "bytes": 9}
SCANNER = {"kind": "polar", "from": -3.14, "to": 3.14, "elevation": [0]}


@pytest.fixture(scope="module")
def shared():
    with Simulation("stimuli", robots) as simulation:
        yield simulation.client()


@pytest.fixture
def name(request):
    return f"body-{abs(hash(request.node.name))}"


def stimuli(brain, name):
    return [entry.synapse.model_dump() for entry in brain.get(Body, name).outgoing(Stimulus)]


def runs(brain, name, reader=Reader):
    brain.settle()
    return brain.get(reader, name).state().runs


def test_each_kind_of_reading_becomes_its_stimulus(shared, name):
    body = BodyClient(shared, name, SENSES)
    clip = {"uri": "file:///a", "mime": "video/mp4"}
    assert [
        body.send("/wheel", values=[4.5, 0.4], sensed=86310),
        body.send("/gear", values=[1]),
        body.send("/eye", ref=JPEG, sensed=5, caption="a door"),
        body.send("/eye", ref=clip),
        body.send("mic0", ref=clip, transcript="stop", duration_ms=20),
        body.send("chat", text="hello", sensed=7),
        body.send("orders", text='{"go": 1}'),
    ] == list(range(7))
    made = stimuli(shared, name)
    assert [each["type"].removeprefix("cognet:stimulus:") for each in made] == [
        *("vector", "vector", "visual", "visual", "audio", "text", "text")
    ]
    assert [each["time"]["seq"] for each in made] == list(range(7))
    assert all(each["time"]["ms"] >= START_MS and each["body"] == name for each in made)
    assert [each["data"] for each in made] == [
        {
            "channel": "/wheel",
            "sensed": 86310,
            "values": [4.5, 0.4],
            "units": ["rad", "rad/s"],
            "labels": ["angle", "speed"],
            "profile": "joint",
        },
        {"channel": "/gear", "values": [1], "unit": "category", "labels": ["gear"]},
        {"channel": "/eye", "sensed": 5, "ref": JPEG, "kind": "image", "caption": "a door"},
        {"channel": "/eye", "ref": clip, "kind": "video"},
        {"channel": "mic0", "ref": clip, "transcript": "stop", "durationMs": 20},
        {"channel": "chat", "content": "hello"},
        {"channel": "orders", "content": '{"go": 1}', "format": "json"},
    ]


@pytest.mark.parametrize(
    ("reading", "named"),
    [
        ({"channel": "/weel", "values": [1, 2]}, "has no sense '/weel'. Did you mean /wheel?"),
        ({"channel": "/wheel", "values": [1]}, "values: '/wheel' has 2 components, not 1"),
        ({"channel": "/wheel", "values": [1, True]}, "values.1"),
        ({"channel": "/wheel", "values": [1, "2"]}, "values.1"),
        ({"channel": "/wheel", "values": [1, float("inf")]}, "values.1"),
        ({"channel": "/wheel", "values": []}, "values"),
        ({"channel": "/wheel", "values": [1, 2], "sensed": None}, "sensed is null"),
        ({"channel": "/wheel", "values": [1, 2], "text": "x"}, "text: a reading of the vector sense"),
        ({"channel": "/wheel", "values": [1, 2], "type": "control"}, "type"),
        ({"channel": "/gear", "values": [2]}, "values.0: gear is a category"),
        ({"channel": "/gear", "values": [0.5]}, "values.0: gear is a category"),
        ({"channel": "/eye", "values": [1]}, "ref: a reading of the visual sense"),
        ({"channel": "/eye", "ref": JPEG | {"mime": ""}}, "ref.mime"),
        ({"channel": "/eye", "ref": JPEG | {"bytes": -1}}, "ref.bytes"),
        ({"channel": "orders", "text": "go"}, "text: it is not JSON"),
        ({"channel": "orders", "text": "{}"}, "text: $ breaks the rule required"),
    ],
)
def test_a_bad_reading_is_refused_by_field_and_takes_no_seq(shared, name, reading, named):
    body = BodyClient(shared, name, SENSES)
    with pytest.raises(Refusal) as refusal:
        shared.get(Body, name).ask("stimuli.reading", reading)
    assert refusal.value.code == "invalid" and named in str(refusal.value)
    assert body.send("chat", text="next") == 0


@pytest.mark.parametrize(
    ("sense", "named"),
    [
        (CHAT | {"kind": "smell"}, "smell"),
        (CHAT | {"channel": ""}, "channel"),
        (CHAT | {"channel": "/gear"}, "2 senses have the channel '/gear'"),
        (CHAT | {"rate": 0}, "rate"),
        (CHAT | {"format": "markdown"}, "format"),
        (CHAT | {"schema": {}}, "schema needs the format json"),
        (ORDERS | {"schema": {"type": "nothing"}}, "senses.1.schema: it is not a JSON Schema"),
        (EAR | {"channels": 1.5}, "channels"),
        (WHEEL | {"components": [{"name": "a", "unit": "m"}] * 2}, "two components have one name"),
        (WHEEL | {"components": [{"name": "a", "unit": "category"}]}, "categories is there exactly"),
        (WHEEL | {"components": [{"name": "a", "unit": "m", "range": [2, 1]}]}, "range"),
        (WHEEL | {"components": [{"name": "a", "unit": "m", "noise": -1}]}, "noise"),
        (EYE | {"width": True}, "width"),
        (EYE | {"lens": SCANNER}, "lens.elevation has 1 angles, and height is 3"),
        (EYE | {"lens": LENS | {"distortion": {"model": "plumb_bob", "coefficients": [0]}}}, "has 5 coeff"),
        (EYE | {"pixel": {"kind": "depth", "range": [0, 12]}}, "pixel.depth.range"),
    ],
)
def test_a_bad_manifest_is_refused_by_field_and_leaves_the_old_one(shared, name, sense, named):
    BodyClient(shared, name, [EAR])
    with pytest.raises(Refusal) as refusal:
        BodyClient(shared, name, [GEAR, sense])
    assert named in str(refusal.value)
    assert [each.channel for each in shared.get(Body, name).ask(FindSenses()).senses] == ["mic0"]


def test_an_unknown_contract_is_refused_by_name(shared, name):
    with pytest.raises(Refusal, match=r"'axon\.body/2' is not known"):
        shared.get(Body, name).ask("stimuli.manifest", {"contract": "axon.body/2", "senses": []})


def test_unknown_fields_are_kept_and_names_stay_as_written(shared, name):
    scan = EYE | {"height": 1, "lens": SCANNER, "pixel": {"kind": "depth", "range": 12}, "vendor": {"a": 1}}
    manifest = {"contract": "axon.body/1", "senses": [scan, ORDERS, EAR], "controls": []}
    assert shared.get(Body, name).ask("stimuli.manifest", manifest) == {
        "body": name,
        "senses": [scan, EAR, ORDERS],
    }


def test_a_schema_fetches_nothing(shared, name, tmp_path):
    (elsewhere := tmp_path / "schema.json").write_text("{}")
    body = BodyClient(shared, name, [ORDERS | {"schema": {"$ref": elsewhere.as_uri()}}])
    with pytest.raises(Refusal, match="leads outside it"):
        body.send("orders", text="{}")


def test_a_stimulus_is_checked_by_its_type():
    fields = {"type": "cognet:stimulus:vector", "time": {"ms": 1, "seq": 2}, "context": {"a": 1}}
    data = {"channel": "c", "values": [1.5], "ref": JPEG}
    assert Stimulus(**fields, data=data).model_dump() == fields | {"data": data}
    for wrong in ({"unit": "m", "units": ["m"]}, {"labels": []}, {"values": []}):
        with pytest.raises(ValidationError):
            Stimulus(**fields, data=data | wrong)
    with pytest.raises(ValidationError, match="values"):
        Stimulus(**fields, data={"channel": "c", "content": "text"})


def test_senses_are_found_by_kind_and_profile_and_losses_show(simulate):
    brain = simulate("stimuli").client()
    BodyClient(brain, "rover", [CHAT])
    BodyClient(brain, "rover", [WHEEL, GEAR, EYE])
    BodyClient(brain, "rover", [WHEEL, GEAR, EYE])
    rover = brain.get(Body, "rover")

    def found(**wanted):
        return [sense.channel for sense in rover.ask(FindSenses(**wanted)).senses]

    assert (
        brain.sql("select count(*) from outgoing where alias = 'stimuli.senses' and target is null")[0][0]
        == 2
    )
    assert (found(kind="vector"), found(profile="joint")) == (["/gear", "/wheel"], ["/wheel"])
    assert found(kind="text") == found(kind="visual", profile="joint") == []
    query = "select body, channel, sense ->> 'kind' from senses where kind = 'vector' and profile = 'joint'"
    assert [tuple(row) for row in brain.sql(query)] == [("rover", "/wheel", "vector")]
    for seq in (7, 8, 11, 0, 1):
        rover.ask(BodyReading(channel="/gear", seq=seq, values=[0]))
    assert brain.status()["counters"]["stimuli.lost"] == 2


def test_a_reader_gets_all_that_it_has_not_seen_as_one_list():
    with Simulation("stimuli", robots) as simulation:
        brain = simulation.client()
        BodyClient(brain, "rover", SENSES).send("chat", text="first")
        brain.settle()
        brain.get(Reader, "all").pause()
        readings = [BodyReading(channel="chat", text="a"), BodyReading(channel="/eye", ref=JPEG)] * 600
        brain.get(Body, "rover").send_many(readings)
        brain.settle()
        brain.get(Reader, "all").resume()
        assert runs(brain, "all") == [[0], list(range(1, 1001)), list(range(1001, 1201))]


@pytest.mark.seeds(3)
def test_under_faults_each_stimulus_is_seen_once_and_in_order(brain_seed):
    with Simulation("stimuli", robots, seed=brain_seed, faults=True) as simulation:
        brain = simulation.client()
        body = BodyClient(brain, "rover", SENSES)
        assert [body.send("chat", text=str(step)) for step in range(60)] == list(range(60))
        simulation.restart()
        assert body.send("chat", text="last") == 60
        simulation.advance(60)
        assert list(chain(*runs(brain, "all"))) == list(range(61))
        assert simulation.faults_fired


def test_each_subscriber_gets_its_senses_from_then_on():
    with Simulation("stimuli", robots) as simulation:
        brain, ada = simulation.client(), simulation.client("ada")
        body = BodyClient(brain, "drone", [WHEEL, CHAT])
        body.send("/wheel", values=[0, 0])
        brain.get(Reader, "joints").call(Reader.watch, "drone", Subscribe(profile="joint"))
        brain.get(Reader, "eyes").call(Reader.watch, "drone", Subscribe(kind="visual"))
        ada.get(Diary, "mine").call(Reader.watch, "drone", Subscribe(channels=["chat"]))
        brain.settle()
        body = BodyClient(brain, "drone", [WHEEL, CHAT, EYE])
        body.send("/wheel", values=[0, 0]), body.send("chat", text="hi"), body.send("/eye", ref=JPEG)
        brain.get(Reader, "eyes").call(Reader.watch, "drone", Subscribe(channels=[]))
        brain.settle()
        body.send("/eye", ref=JPEG)
        assert [runs(brain, "joints"), runs(ada, "mine", Diary), runs(brain, "eyes")] == [[[1]], [[2]], [[3]]]
        assert "robots.diary" not in str(brain.get(Body, "drone").state())
        brain.get(Reader, "joints").call(Reader.imagine, "drone", "/wheel", [1, 1])
        assert (runs(brain, "joints"), brain.get(Body, "drone").state().next_seq) == ([[1]], 6)
        with pytest.raises(Refusal, match="Only a neuron can subscribe"):
            brain.get(Body, "drone").ask(Subscribe())


def test_a_subscription_ends_when_its_member_leaves():
    with Simulation("stimuli", robots) as simulation:
        brain = simulation.client()
        body = BodyClient(brain, "drone", [CHAT])
        simulation.client("ada").get(Reader, "hers").call(Reader.watch, "drone", Subscribe())
        brain.settle()
        body.send("chat", text="heard")
        assert runs(brain, "hers") == [[0]]
        ada = token_digest("ada")[:32]
        simulation._driver.run(simulation._database.write(lambda sql: members.remove_member(sql, ada)))
        body.send("chat", text="refused")
        assert runs(brain, "hers") == [[0]]
        assert brain.sql("select key from items where collection = 'subscriptions'") == []


def test_a_full_backlog_refuses_new_input_and_discards_nothing():
    with Simulation("stimuli", robots, settings={"backlog_max": 1}) as simulation:
        brain, accepted = simulation.client(), 0
        BodyClient(brain, "rover", SENSES)
        brain.get(Reader, "all").pause()
        with pytest.raises(Refusal) as refusal:
            for _ in range(200):
                with suppress(Pending):
                    brain.get(Body, "rover").options(timeout=3).ask(BodyReading(channel="chat", text="x"))
                accepted += 1
                # Lets a second pass. `advance` would wait for the backlog to clear.
                assert not list(brain.get(Body, "idle").outgoing(follow=1))
        assert (refusal.value.code, accepted > 50) == ("limit", True)
        brain.get(Reader, "all").resume()
        simulation.advance(10)
        assert list(chain(*runs(brain, "all"))) == list(range(accepted))


def test_a_sensor_device_is_a_body_with_vector_senses(simulate):
    brain, packer = simulate("stimuli").client(), Packer(42, "north", full_every=64)
    frames = [packer.pack({"air": (c, "Cel"), "rh": (50, "%")}, 1710000000000 + c) for c in range(4)]
    brain.get("sensors.device/42").send(Frames(frames=frames))
    brain.settle()
    body = brain.get(Body, "device-42")
    (declared,) = [entry.synapse for entry in body.outgoing(Senses)]
    assert [(each.channel, each.profile) for each in declared.senses] == [
        ("/air", "sensor/K"),
        ("/rh", "sensor/fraction"),
    ]
    made = [entry.synapse for entry in body.outgoing(Stimulus)]
    assert [each.time.seq for each in made] == list(range(8))
    assert [(d.channel, d.values, d.unit, d.sensed, d.carried) for d in (made[6].data, made[7].data)] == [
        ("/air", [276.15], "K", 1710000000003, True),
        ("/rh", [0.5], "fraction", 1710000000003, False),
    ]


def test_deleting_a_device_erases_its_body(simulate, monkeypatch):
    simulation = simulate("stimuli")
    brain = simulation.client()
    brain.get("sensors.device/42").send(
        Frames(frames=[Packer(42, "north").pack([("air", 20, "Cel")], START_MS)])
    )
    brain.settle()
    bodies = "select name from neurons where type = 'stimuli.body'"
    assert brain.sql(bodies) == [("device-42",)]
    monkeypatch.setattr("brain.modules.sensors.cli.devices.Brain", lambda _: simulation.client())
    assert main(["sensors", "delete", "42", "--yes"]) == 0
    assert brain.sql(bodies) == []
