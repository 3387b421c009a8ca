"""`brain sensors encode`, `replay` and `simulate`."""

import socket
from datetime import UTC, datetime
from pathlib import Path

import pytest
from manual import blocks, command
from running import ROOT

import brain
from brain import Refusal
from brain.modules.sensors.cli.main import main
from brain.modules.sensors.wire.readings import readings_of
from brain.native.codec import Decoder, device_of
from brain.testing import Simulation

NOON = datetime(2030, 1, 31, 12, tzinfo=UTC)
LATER = datetime(2030, 1, 31, 12, 10, tzinfo=UTC)
EXPECTED = [
    ("42", NOON, "air", 294.65, "K"),
    ("42", NOON, "wind", 1000.5, "m/s"),
    ("42", LATER, "air", 295.15, "K"),
]


def rows_in(frames):
    decoders = {}
    read = [readings_of(decoders.setdefault(aid := device_of(f), Decoder(aid)).decode(f)) for f in frames]
    return [
        (r.device, r.sensed_at, x.sensor, float(f"{x.value:.12g}"), x.unit) for r in read for x in r.readings
    ]


@pytest.fixture
def encode(capsys):
    def encode(content, *options):
        Path("log").write_bytes(content.encode() if isinstance(content, str) else content)
        assert main(["encode", "log", *options]) == 0
        printed = capsys.readouterr()
        encode.notes = printed.err
        return rows_in(map(bytes.fromhex, printed.out.split()))

    return encode


def test_a_row_of_empty_cells_is_no_header(encode):
    with pytest.raises(Refusal):
        encode("time;null-01/13 10:00;1,5\n,", "--device", "42")


@pytest.mark.parametrize(
    ("log", "options"),
    [
        ("time,air (Cel),wind [m/s]\n2030-01-31T12:00Z,21.5,1000.5\n2030-01-31T12:10Z,22,\n", "--device 42"),
        (
            "Timestamp,air,wind\n1896091200,21.5,1000.5\n1896091800000,22,NaN\n",
            "--device 42 --unit Cel --unit wind=m/s",
        ),
        (
            "device,sensor,sensed_at,value,unit,carried\n42,air,2030-01-31T12:00:00.000Z,294.65,K,1\n"
            "42,wind,2030-01-31T12:00:00.000Z,1000.5,m/s,1\n42.0,air,2030-01-31 13:10:00+01,71.6,[degF],0\n",
            "",
        ),
        (
            "Logger 7\r\n\r\nDate;Time;air (°C);wind (m/s)\r\n"
            "31.01.2030;13:00;21,5;1.000,5\r\n31.1.2030;13:10;22;-\r\n",
            "--device 42 --timezone Europe/Berlin",
        ),
        (
            "n\twhen\tair [degF]\twind (m/s)\n1\t01/31/30 12:00\t70.7\t1000.5\n2\t01/31/30 12:10\t71.6\t\n",
            "--device 42 --skip n --time-column when --time-format %m/%d/%y_%H:%M",
        ),
        (
            "ts,sensor,air (Cel),wind (m/s)\n"
            "2030/01/31 12:00 PM,42,21.5,1000.5\n1896091800000000000,42,22,\n",
            "",
        ),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_logs_as_people_keep_them(encode, log, options, encoding):
    assert encode(log.encode(encoding), *(each.replace("_", " ") for each in options.split())) == EXPECTED


@pytest.mark.parametrize(
    ("log", "fault"),
    [
        ("time,a (K)\n2030-01-31,1\n01/02/2030,2\n", "Row 3: '01/02/2030' does not show which is the day"),
        ("time,a (K)\n2030-02-30,1\n", "Row 2: '2030-02-30' is not a time"),
        ("time,a (K)\n20300131,1\n", "'20300131' is not a time"),
        ("time,a (K)\n12:00,1\n", "'12:00' is not a time"),
        ("time,a (K)\n1970-01-01,1\n", "Row 2: The wire holds times from March 1973"),
        ("time,a (K)\n2030-01-31,warm\n", "Row 2: 'warm' in the column 'a (K)' is not a number"),
        ("time;a (K)\n2030-01-31;1.234\n", "'1.234' may be 1.234 or 1234"),
        ("time,a\n2030-01-31,1\n", "The sensor 'a' has no unit. Name it, as in --unit 'a=UNIT'"),
        ("time,a (C)\n2030-01-31,21\n", "'a' has the unit C, which is the coulomb. Celsius is Cel"),
        ("time,sensor,value,unit\n2030-01-31,a,70,F\n", "Say which you mean, as in --unit 'a=degF'"),
        ("time,a.b (K),a_b (K)\n2030-01-31,1,2\n", "would both be sent as 'a_b'"),
        ("time,timestamp,a (K)\n1,2,3\n", "Both 'time' and 'timestamp' may be the time"),
        ("when,a (K)\n47514,1\n", "Name it with --time-column"),
        ("date,a (K),Sunrise\n2030-01-31,1,07:00\n", "'Sunrise' may be their time of day"),
        ("date,Hour,a (K)\n2030-01-31,7,1\n", "'Hour' may be their time of day"),
        ("time,device,a (K)\n2030-01-31,,1\n", "Row 2: Its device is empty"),
        ("time,a (K)\n", "holds no readings"),
        ("", "It is empty"),
    ],
)
def test_a_log_that_cannot_be_read_for_sure_gives_no_frame(encode, capsys, log, fault):
    with pytest.raises(Refusal) as refusal:
        encode(log, "--device", "42")
    assert fault in str(refusal.value) and capsys.readouterr().out == ""


def test_a_log_keeps_its_digits_unless_it_is_to_be_rounded(encode):
    log = "time,device,current (A),b (1)\n2030-01-31,1,0.00014,52.520008\n"
    assert [row[3] for row in encode(log)] == [0.00014, 52.520008]
    assert [row[3] for row in encode(log, "--precision", "4")] == [0.0001, 52.52]


def test_what_was_assumed_or_changed_is_noted(encode):
    log = "time,device,sensor,value,unit,remark\n2030-01-31 12:00,north,PM2.5,0.00004,C,ok\n"
    ((device, *rest),) = encode(log, "--unit", "PM2.5=C")
    assert int(device) >= 2**31 and rest == [NOON, "PM2_5", 4e-5, "C"]
    for note in ("'remark' was not used", "sent as 'PM2_5'", "the coulomb", "read as UTC"):
        assert note in encode.notes


@pytest.mark.parametrize("days", [("01/02/2030", "13/02/2030"), ("2/1/2030", "2/13/2030")])
def test_one_day_shows_the_order_of_all_and_one_device_has_several_spellings(encode, days):
    log = f"time,device,a (K),remark\n{days[0]},42.0,1,fine\n{days[1]},42,1,\n"
    assert [(row[0], f"{row[1]:%m-%d}") for row in encode(log)] == [("42", "02-01"), ("42", "02-13")]
    log = f"time,device,a (K)\n{days[0]},su\u0308d,1\n{days[1]},süd,1\n"
    assert len({row[0] for row in encode(log)}) == 1


def test_the_hour_that_comes_twice(encode):
    log = "time,a (K)\n" + "".join(
        f"2030-10-27 {at},1\n" for at in ("02:00", "02:30", "02:00", "02:30", "03:00")
    )
    times = [row[1] for row in encode(log, "--device", "1", "--timezone", "Europe/Berlin")]
    assert [f"{time:%H:%M}" for time in times] == ["00:00", "00:30", "01:00", "01:30", "02:00"]


def test_an_hourly_log_has_the_hour_that_comes_twice_for_each_series(encode):
    series = [(device, sensor) for device in "12" for sensor in "ab"]
    log = "time,device,sensor,value,unit\n" + "".join(
        f"2030-10-27 {at},{device},{sensor},1,K\n"
        for at in ("01:00", "02:00", "02:00", "03:00")
        for device, sensor in series
    )
    rows = encode(log, "--timezone", "Europe/Berlin")
    assert [(row[1].hour, row[0], row[2]) for row in rows] == [
        (hour, *each) for hour in (23, 0, 1, 2) for each in series
    ]


def test_the_manuals_log_decodes_as_the_manual_shows():
    [log], [decoded] = (blocks(ROOT / "docs/devices.md", language) for language in ("csv", "text"))
    Path("log").write_text(log)
    Path("frames").write_text(command("sensors", "encode", "log", "--device", "42"))
    assert command("sensors", "decode", "frames") == decoded


@pytest.fixture
def client(monkeypatch):
    with Simulation() as simulation:
        monkeypatch.setattr(brain, "Brain", lambda data: simulation.client(), raising=False)
        yield simulation.client()


def test_a_capture_is_replayed_into_a_brain(client, reference, captures, capsys):
    Path("capture").write_bytes(b"090005\n" + (reference / "captures.jsonl").read_bytes())
    assert main(["replay", "capture"]) == 0
    printed = capsys.readouterr()
    assert printed.out == "sent 367 frames of 30 devices\n" and "1 control" in printed.err
    client.settle()
    assert client.sql("select count(*) from readings")[0][0] == sum(
        len(c["wire"]["readings"]) for c in captures
    )


def test_simulated_devices_reach_the_view(client):
    assert main(["simulate", "--devices", "2", "--count", "6", "--rate", "1000"]) == 0
    client.settle()
    rows = client.sql(
        "select unit, count(*), count(distinct device) from readings group by unit order by unit"
    )
    assert [tuple(row) for row in rows] == [(unit, 12, 2) for unit in ("%", "K", "Pa", "[ppm]", "lx")]


def test_a_log_is_replayed_over_a_transport():
    Path("log").write_text(
        "time,air (Cel),wind (m/s)\n2030-01-31T12:00Z,21.5,1000.5\n2030-01-31T12:10Z,22,\n"
    )
    with socket.socket(type=socket.SOCK_DGRAM) as hub:
        hub.bind(("127.0.0.1", 0))
        hub.settimeout(30)
        assert (
            main(["replay", "log", "--device", "42", "--to", f"udp://127.0.0.1:{hub.getsockname()[1]}"]) == 0
        )
        assert rows_in([hub.recv(5000), hub.recv(5000)]) == EXPECTED
