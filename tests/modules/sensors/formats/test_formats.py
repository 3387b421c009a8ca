"""What each format makes of messages as devices really send them."""

import json
from datetime import UTC, datetime, timedelta
from random import Random

import pytest
from influxdb_client import Point

from brain.contracts.sensors import Readings
from brain.modules.sensors.formats.base import BadMessage, Message
from brain.modules.sensors.settings import Settings
from brain.values import dump_synapse

NOW = datetime(2030, 10, 27, 1, 30, 5, tzinfo=UTC)
NOON = datetime(2030, 1, 1, 12, tzinfo=UTC)
SECONDS = int(NOON.timestamp())


def format_of(name, subscription=None, **options):
    where = {"url": "mqtt://127.0.0.1", "topic": subscription} if subscription else {"url": "udp://0"}
    return Settings(transports={"a": {**where, "format": name, **options}}).formats()["a"]


def read(text_format, data, topic=""):
    data = data if isinstance(data, bytes) else (data if isinstance(data, str) else json.dumps(data)).encode()
    return list(text_format.read(Message(data, NOW, topic, "10.0.0.7")))


def values(readings):
    return {each.sensor: (each.value, each.token) if each.token else each.value for each in readings.readings}


def test_zigbee2mqtt():
    zigbee = format_of("json", "zigbee2mqtt/#", units={"temperature": "Cel"})
    sent = {
        "temperature": "21.5", "occupancy": True, "action": "single", "battery": None, "time": 30,
        "color": {"x": 0.3}, "update": {"state": "idle"}, "last_seen": "2030-01-01T13:00:00.250+01:00",
    }  # fmt: skip
    [found] = read(zigbee, sent, "zigbee2mqtt/kitchen/sensor")
    assert (found.device, found.sensed_at) == ("kitchen/sensor", NOON + timedelta(milliseconds=250))
    assert values(found) == {"temperature": (21.5, "Cel"), "occupancy": 1, "time": 30, "color.x": 0.3}
    assert found.texts == {"action": "single", "update.state": "idle"}
    topics = ["lamp", "lamp/set", "lamp/set/state", "lamp/availability", "bridge/devices", "sunset"]
    heard = [each for each in topics if not zigbee.is_ignored(Message(b"{}", NOW, f"zigbee2mqtt/{each}"))]
    assert heard == ["lamp", "sunset"]


TASMOTA = (
    '{"Time":"2030-10-27T02:30:00","BME280":{"Temperature":70.7,"Humidity":41,"Pressure":29.9},'
    '"ENERGY":{"TotalStartTime":"2029-01-01T00:00:00","Total":3.5,"Power":[5,7],"ReactivePower":2},'
    '"PressureUnit":"inHg","TempUnit":"F"}'
)


def test_tasmota_says_its_own_units_and_no_zone():
    [found] = read(
        format_of("json", "tele/+/SENSOR", units={"Temperature": "Cel"}), TASMOTA, "tele/plug/SENSOR"
    )
    assert (found.device, found.sensed_at, found.local_time) == ("plug", NOW, datetime(2030, 10, 27, 2, 30))
    assert values(found) == {
        "BME280.Temperature": (70.7, "°F"),
        "BME280.Humidity": (41, "%"),
        "BME280.Pressure": (29.9, "inHg"),
        "ENERGY.Total": (3.5, "kWh"),
        "ENERGY.Power[0]": (5, "W"),
        "ENERGY.Power[1]": (7, "W"),
        "ENERGY.ReactivePower": (2, "var"),
    }


@pytest.mark.parametrize("hours_earlier", [0, 1])
def test_a_time_that_a_clock_change_repeats_is_the_one_nearest_to_the_arrival(hours_earlier):
    berlin, arrival = format_of("json", "+", time_zone="Europe/Berlin"), NOW - timedelta(hours=hours_earlier)
    [found] = berlin.read(Message(TASMOTA.encode(), arrival, "plug"))
    assert (found.sensed_at, found.local_time) == (arrival - timedelta(seconds=5), None)


@pytest.mark.parametrize(
    ("member", "expected"),
    [
        *(({"ts": SECONDS * 1000**power}, NOON) for power in range(4)),
        ({"timestamp": f"{SECONDS}.5"}, NOON + timedelta(seconds=0.5)),
        ({"time": "2030-01-01 12:00:00Z"}, NOON),
        ({"Time": "1970-01-01T00:00:08"}, NOW),
        ({"time": "9999-12-31T23:59:59-10:00"}, NOW),
        ({"time": "morning"}, NOW),
        ({"ts": 86_400_000}, NOW),
    ],
)
def test_times_in_json(member, expected):
    [found] = read(format_of("json"), {"id": "a", "t": 1, **member})
    assert (found.sensed_at, found.local_time) == (expected, None)


@pytest.mark.parametrize(
    ("subscription", "options", "topic", "sent", "expected"),
    [
        ("a/+/b/+", {}, "a/x/b/y", {"t": 1}, ("x/y", {"t": 1})),
        ("$share/hubs/a/+", {}, "a/x", {"t": 1}, ("x", {"t": 1})),
        ("shed/meter", {}, "shed/meter", {"t": 1}, ("shed/meter", {"t": 1})),
        ("all", {}, "all", {"device_id": "x", "t": 1}, ("x", {"t": 1})),
        ("home/#", {"device": "{topic[1]}"}, "home/hall/lux", "12.5", ("hall", {"lux": 12.5})),
        ("+", {"device": "n-{body.meta.serial}"}, "a", {"meta": {"serial": 7}, "t": 1}, ("n-7", {"t": 1})),
        (None, {"device": "{sender}"}, "", b'\xef\xbb\xbf{"t": 1, "u": NaN}\r\n', ("10.0.0.7", {"t": 1})),
        (None, {"device": "{body.name}"}, "", {"name": "{sender}", "t": 1}, ("{sender}", {"t": 1})),
    ],
)
def test_how_a_device_is_known(subscription, options, topic, sent, expected):
    [found] = read(format_of("json", subscription, **options), sent, topic)
    assert (found.device, values(found)) == expected


def test_a_message_with_many_sensors_is_split():
    parts = read(format_of("json"), {"id": "a", "note": "x"} | {f"s{n}": n for n in range(600)})
    assert [(len(each.readings), len(each.texts)) for each in parts] == [(256, 1), (256, 0), (88, 0)]


def test_senml_resolves_its_base_fields():
    pack = [
        {"bn": "urn:dev:mac:01:", "bt": SECONDS, "bu": "Cel", "bv": 20, "n": "air", "v": 1.5},
        {"n": "charge", "u": "%EL", "v": 60, "s": 3},
        {"n": "open", "vb": False},
        {"n": "label", "vs": "Boiler"},
        {"n": "air", "t": -60, "v": 0},
        {"bn": "other/", "bt": 0, "bv": 0, "u": "lat", "t": -5, "v": 60.1},
        {"u": "lon", "t": -5, "v": 24.3},
    ]
    first, second, third = read(format_of("senml"), pack)
    assert values(first) == {"air": (21.5, "Cel"), "charge": (80, "%EL"), "charge.sum": 3, "open": 0}
    assert (first.device, first.sensed_at, first.texts) == ("urn:dev:mac:01", NOON, {"label": "Boiler"})
    assert (second.sensed_at, values(second)) == (NOON - timedelta(minutes=1), {"air": (20, "Cel")})
    assert (third.device, third.sensed_at) == ("other", NOW - timedelta(seconds=5))
    assert [(each.sensor, each.unit) for each in third.readings] == [("lat", "deg"), ("lon", "deg")]


def test_lwm2m_paths_name_sensors_and_not_devices():
    pack = [{"bn": "/3303/0/", "n": "5700", "v": 1}, {"bn": "/3303/1/", "n": "5700", "v": 2}]
    [found] = read(format_of("senml", "lwm2m/+"), pack, "lwm2m/pump")
    assert (found.device, values(found)) == ("pump", {"3303/0/5700": 1, "3303/1/5700": 2})


def test_telegrafs_series_stay_apart():
    lines = (
        f"# a comment\r\ndisk,device=sda1,host=web,room=a used=5i,ok=true {SECONDS}000000999\r\n\r\n"
        f'system,host=web uptime_format="1 day,\n2:03",load1=0.5 {SECONDS}\n'
        "temp value=21.5"
    )
    influx = format_of("influx", tags=["room"], units={"used": "By", "temp": "Cel"})
    disk, system, temp = read(influx, lines)
    assert (disk.device, disk.sensed_at, disk.tags) == ("web", NOON, {"room": "a"})
    assert values(disk) == {"disk.ok,device=sda1": 1, "disk.used,device=sda1": (5, "By")}
    assert (system.sensed_at, system.texts) == (NOON, {"system.uptime_format": "1 day,\n2:03"})
    assert (temp.device, temp.sensed_at, values(temp)) == ("temp", NOW, {"value": (21.5, "Cel")})
    [early] = read(format_of("influx", precision="ms"), f"a b=1 {SECONDS}")
    assert early.sensed_at.year == 1970


def test_a_quote_before_the_fields_opens_no_text():
    sent = 'm,host=a,k="x v=1\nm,host=b,k=y" v=2\nm="n,host=c s="\nz"'
    assert [values(each) | each.texts for each in read(format_of("influx"), sent)] == [
        {'m.v,k="x': 1},
        {'m.v,k=y"': 2},
        {'m="n.s': "\nz"},
    ]


def test_a_value_that_is_too_large_in_its_base_unit_is_refused_before_its_device_gets_it():
    pack = [{"bn": "a", "n": "x", "u": "Ym9", "v": 1e99}, {"n": "x", "t": -1, "u": "Ym9", "v": 2}]
    bad, good = read(format_of("senml"), pack)
    assert (bad.cause, values(good)) == ("bad_value", {"x": (2, "Ym9")})


def test_whatever_influxs_client_writes_reads_back():
    random, influx = Random(3), format_of("influx", tags=["room"])

    def text(letters):
        return "a" + "".join(random.choices(letters, k=random.randrange(6))) + "z"

    sent = [
        (text("b ,=é#"), text("b ,=é"), text('b ,="\\\né#'), random.uniform(-9, 9) * 1e9) for _ in range(500)
    ]
    points = [
        Point("m").tag("host", host).tag("room", room).field("note", note).field("v", value).time(NOON)
        for host, room, note, value in sent
    ]
    found = read(influx, "\n".join(point.to_line_protocol() for point in points))
    assert [(r.device, r.tags["room"], r.texts["m.note"], r.readings[0].value) for r in found] == sent


@pytest.mark.parametrize(
    ("name", "sent", "cause", "told"),
    [
        ("json", b"\xff{}", "bad_text", "UTF-8"),
        ("json", "ON", "bad_body", "not JSON"),
        ("json", "[" * 300, "bad_body", "recursion limit"),
        ("json", [1], "bad_body", "objects"),
        ("json", {"t": 1}, "no_device", "{body.serial}"),
        ("json", {"id": 42, "t": 1}, "no_device", "all digits"),
        ("json", {"id": "a\nb", "t": 1}, "no_device", "printable"),
        ("json", {"id": "a", "t": "\0"}, "bad_text", "NUL"),
        ("json", {"id": "a", "t": 10**400}, "bad_value", "beyond"),
        ("json", {"id": "a", "t" * 301: 1}, "too_large", "300 characters"),
        ("json", {"id": "a", "t": "x" * 70_000}, "too_large", "65,536"),
        ("json", {"id": "a", "t": [0] * 4097}, "too_large", "4,096 values"),
        ("senml", [{"bn": "a" * 301, "v": 1}], "bad_body", "300 characters"),
        ("influx", "a" + ",t=1" * 20_000 + " b=1", "too_large", "65,536"),
        ("influx", "a,t=" + "x" * 300 + " b=1", "too_large", "300 characters"),
        ("senml", {"n": "a"}, "bad_body", 'format = "json"'),
        ("senml", [{"bn": "a", "v": 1}, {"v": "2"}], "bad_body", "record 2, v"),
        ("senml", [{"bn": "a", "v": 1, "scale_": 10}], "bad_body", "must be understood"),
        ("senml", [{"bn": "a", "v": 1, "bver": 11}], "bad_body", "bver"),
        ("senml", [{"bn": "a", "v": 1, "t": SECONDS * 1000}], "bad_time", "years 1 to 9999"),
        ("senml", [{"n": "a", "v": 1}], "no_device", "base name"),
        ("influx", "a b=1,5", "bad_body", "'a b=1,5' is not line protocol"),
        ("influx", "a,host=7 b=1", "no_device", "all digits"),
        ("influx", "a b=1\0", "bad_text", "NUL"),
        ("influx", "a b=1\n" * 10_001, "too_large", "10,000"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_message_names_its_cause(name, sent, cause, told):
    [bad] = read(format_of(name), sent)
    assert (bad.cause, told in str(bad)) == (cause, True), str(bad)


@pytest.mark.parametrize(
    ("options", "told"),
    [
        ({"format": "jsn"}, "Did you mean json"),
        ({"device": "{topic[1]}"}, 'device is an option of format = "json" or'),
        ({"format": "json", "precision": "s"}, 'precision is an option of format = "influx"'),
        ({"format": "json", "topic": None}, "needs the topic"),
        ({"format": "json", "device": "{topic[2]}"}, "count from 0"),
        ({"format": "json", "device": "{topic.__class__}"}, "{body.NAME}"),
        ({"format": "json", "device": "42"}, "all digits"),
        ({"format": "json", "units": {"t": "celcius"}}, "not known"),
        ({"format": "json", "time_zone": "Berlin"}, "time_zone"),
        ({"format": "json", "unit": {}}, "no option unit"),
    ],
)
def test_a_mistake_in_the_options_stops_the_start(options, told):
    with pytest.raises(ValueError) as raised:
        Settings(transports={"a": {"url": "mqtt://127.0.0.1", "topic": "a/+", **options}})
    assert told in str(raised.value)


SAMPLES = {
    "json": TASMOTA[:-1] + ',"id":"a","ts":1893499200.5,"l":[{"a":true}]}',
    "senml": '[{"bn":"a:","bt":1.8e9,"bv":1e30,"bu":"B","n":"x","v":1,"s":2},{"n":"y","t":-1,"vs":"\\n"}]',
    "influx": 'a\\ b,host=h\\,x,room=r f=1.5e30,g=-2i,h="x\\"\\\\",k=T,u=3u 1893499200000000000\nb c=1 -5',
}


def mutated(random, sample):
    data = bytearray(sample.encode())
    for _ in range(random.randint(1, 4)):
        start, size = random.randrange(len(data) + 1), random.choice([0, 1, 1, 2, 8])
        pieces = [
            b"",
            b"9" * random.choice([1, 2, 20, 400]),
            b"\\u0000",
            b"\\ud800",
            b"NaN",
            b"-",
            b"e308",
            b"\xc3",
        ]
        data[start : start + size] = random.choice([*pieces, *(bytes([c]) for c in b'\\",= \n{}[]:\0')])
    return bytes(data)


@pytest.mark.parametrize("name", SAMPLES)
def test_no_message_raises_or_gives_what_cannot_be_sent(name):
    random, kinds = Random(1), set()
    text_format = format_of(name, **({"tags": ["room"]} if name == "influx" else {}))
    for _ in range(3000):
        for found in read(text_format, mutated(random, SAMPLES[name])):
            kinds.add(type(found))
            if isinstance(found, Readings):
                assert Readings.model_validate_json(dump_synapse(found)) == found
    assert kinds == {Readings, BadMessage}


@pytest.mark.parametrize("hours", [23, 25, 600_000])
def test_a_clock_that_is_over_a_day_ahead_is_not_believed(hours):
    claimed = NOW + timedelta(hours=hours)
    [found] = read(format_of("influx"), f"air,host=a v=1 {int(claimed.timestamp()) * 10**9}")
    expected = (claimed, None) if hours < 24 else (NOW, claimed.replace(tzinfo=None))
    assert (found.sensed_at, found.local_time) == expected
