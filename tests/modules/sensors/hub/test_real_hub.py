"""A real brain: with nodes of the real opensynaptic package, under a flood, and killed in a stream."""

import json
import socket
import sqlite3
import sys
import threading
from contextlib import ExitStack, closing, suppress
from datetime import UTC, datetime
from random import Random

import pytest
import stock_node
from broker import Broker
from running import ROOT, Up, is_running, wait_until
from sensor_hub import frames_of

from brain._cli.main import main
from brain.modules.sensors.transports.network import host_and_port
from brain.modules.sensors.transports.schemes import dial
from brain.modules.sensors.wire import control

pytestmark = pytest.mark.real_brain

SETTINGS = """
placement = "shared"

[sensors]
udp = 0
offer_masking = true
new_devices_per_sender_max = 200

[sensors.transports.tcp]
url = "tcp://0"
"""
READINGS = "select sensor, value, unit, carried from readings where device = ? order by sequence, sensor"


class Hub:
    """One brain for all the tests, started again when one has ended it."""

    def __init__(self, folder, stack):
        self._folder, self._stack = folder, stack
        self.up = self.broker = None
        settings = SETTINGS
        with suppress(pytest.skip.Exception):
            self.broker = stack.enter_context(Broker(folder))
            settings += f'[sensors.transports.plant]\nurl = "{self.broker.url}"\n'
        (folder / "brain.toml").write_text(settings)

    def start(self):
        if self.up is None or self.up.process.poll() is not None:
            self.up = self._stack.enter_context(Up(self._folder, ROOT / "examples/greenhouse.py"))
            self.brain = self._stack.enter_context(self.up.client())
            reports = self.brain.status()["reports"]
            self.udp, self.tcp = (host_and_port(reports[name]) for name in ("udp", "tcp"))
        return self


@pytest.fixture(scope="module")
def shared_hub(tmp_path_factory):
    with ExitStack() as stack:
        yield Hub(tmp_path_factory.mktemp("hub"), stack)


@pytest.fixture
def hub(shared_hub):
    return shared_hub.start()


@pytest.fixture
def command(shared_hub, capsys):
    """`brain ...` in this process. It gives the exit code, the output and the errors."""

    def run(*arguments):
        return main([*map(str, arguments), "--data", str(shared_hub.up.data)]), *capsys.readouterr()

    return run


def readings(brain, aid, count):
    wait_until(lambda: len(brain.sql(READINGS, [str(aid)])) >= count)
    return [(sensor, round(value, 6), *rest) for sensor, value, *rest in brain.sql(READINGS, [str(aid)])]


def test_a_stock_node_gets_an_id_syncs_its_time_and_transmits(hub, command, tmp_path):
    stock_node.configure(tmp_path, "north", hub.udp[1], hub.tcp[1])
    began = datetime.now(UTC).timestamp()
    aid, hub_time, kinds = stock_node.run(
        tmp_path,
        f"""
        node = opened("north")
        assert node.ensure_id(*{hub.udp}, timeout=60)
        hub_time, kinds = node.ensure_time(timeout=60), []
        for step, celsius in enumerate([21.5, 21.5, 21.5, 22, 22]):
            sensors = [["T1", "OK", celsius, "Cel"], ["P1", "OK", 101.325, "kPa"]]
            frame, aid, _ = node.transmit(sensors, t=hub_time + step)
            assert node.dispatch(frame, medium="UDP")
            kinds.append(frame[0])
        result([aid, hub_time, kinds])
        """,
    )
    assert kinds == [0x3F, 0x3F, 0x3F, 0xAA, 0x7F]
    assert int(began) <= hub_time <= datetime.now(UTC).timestamp()
    assert readings(hub.brain, aid, 10) == [
        *[("P1", 101325, "Pa", 1), ("T1", 294.65, "K", 1)] * 3,
        *[("P1", 101325, "Pa", 0), ("T1", 295.15, "K", 1)],
        *[("P1", 101325, "Pa", 0), ("T1", 295.15, "K", 0)],
    ]
    [(first,)] = hub.brain.sql("select min(sensed_at) from readings where device = ?", [str(aid)])
    assert datetime.fromisoformat(first).timestamp() == hub_time

    hub.brain.settle()
    assert hub.brain.get("greenhouse.thermostat", str(aid)).state()["peak"] == 295.15
    listed = json.loads(command("sensors", "list", aid, "--json")[1])
    expected = {"node": "north", "status": "online", "good_frames": 5, "identity": "device_id:north"}
    assert {name: listed[name] for name in expected} == expected


def test_a_stock_node_masks_when_it_is_offered_to_and_goes_on_over_tcp(hub, tmp_path):
    stock_node.configure(tmp_path, "south", hub.udp[1], hub.tcp[1])
    aid, replies, last_kind = stock_node.run(
        tmp_path,
        f"""
        node = opened("south")
        assert node.ensure_id(*{hub.udp}, timeout=60)
        frames = (node.transmit([["V", "OK", volts, "V"]], t=1710000000 + volts)[0] for volts in (1, 2, 3))
        replies = [node.dispatch_with_reply(next(frames), timeout=60)[0] for _ in range(2)]
        assert node.dispatch(last := next(frames), medium="TCP")
        result([node.assigned_id, replies, last[0]])
        """,
    )
    assert (replies, last_kind) == ([0x0D, 0x0E], 0xAB)
    assert readings(hub.brain, aid, 3) == [("V", volts, "V", 1) for volts in (1, 2, 3)]
    assert hub.brain.status()["counters"]["sensors.tcp.received"] == 1


def test_nodes_of_an_old_hub_go_on_after_an_import_with_nothing_changed(hub, command, tmp_path):
    stock_node.configure(tmp_path, "old", hub.udp[1], Server_Core={"Start_ID": 7000, "End_ID": 7999})
    stock_node.configure(tmp_path, "east", hub.udp[1])
    aid, later = stock_node.run(
        tmp_path,
        """
        old, node = opened("old"), opened("east")
        request = node.protocol.build_id_request({"device_id": "east"})
        node.assigned_id = node.receive_via_protocol(old.receive_via_protocol(request)["response"])["result"][
            "assigned_id"
        ]
        node._sync_assigned_id_to_fusion()

        def frame(step):
            sensors = [["T1", "OK", 20 + step, "Cel"], ["H1", "OK", 40, "%"]]
            return node.transmit(sensors, t=1710000000 + step)[0]

        for step in range(4):
            if reply := old.receive_via_protocol(frame(step))["response"]:
                node.receive_via_protocol(reply)
        old.receive_via_protocol(node.protocol.build_id_request({"device_id": "west"}))
        old.protocol._save_secure_sessions(force=True)
        result([node.assigned_id, frame(5).hex()])
        """,
    )
    assert (aid, later[:2]) == (7000, "ab")
    (broken := tmp_path / "old/data/device_registry/00/00/9.json").write_text('{"templates": ')
    for _ in range(2):
        code, printed, errors = command("sensors", "import", tmp_path / "old")
        assert (code, printed) == (1, "Imported 2 ids, and 1 template of 1 device.\n")
        assert str(broken) in errors
    hub.brain.settle()
    with dial(f"udp://127.0.0.1:{hub.udp[1]}") as link:
        link.send(control.id_request(1, {"device_id": "west"}))
        assert control.read_reply(link.receive(60)).ids == (7001,)
        link.send(bytes.fromhex(later))
    assert readings(hub.brain, aid, 2) == [("H1", 40, "%", 0), ("T1", 298.15, "K", 1)]

    assert "erase 2 devices with 1 good frame" in command("sensors", "delete", "7000-7999")[2]
    assert command("sensors", "delete", "7000-7999", "--yes")[0] == 0
    assert command("sensors", "list", "7000-7999")[1] == "No such devices.\n"


@pytest.mark.skipif(sys.platform != "linux", reason="It needs Linux's loopback and sockets.")
@pytest.mark.long
def test_a_flood_leaves_memory_bounded_and_honest_devices_served(hub, command):
    random, brain, is_over = Random(1), hub.brain, threading.Event()
    gateway = hub.up.processes()[0]

    def counted(*events):
        return sum(brain.status()["counters"].get(f"sensors.udp.{event}", 0) for event in events)

    def flood():
        with socket.socket(type=socket.SOCK_DGRAM) as sender:
            sender.bind(("127.0.0.2", 0))
            junk = [random.randbytes(random.choice([0, 3, 40, 4000])) for _ in range(500)]
            while not is_over.is_set():
                for data in junk:
                    aid = random.randrange(10**6, 2**32)
                    for message in (data, *frames_of(aid, [1]), control.id_request(1, {"serial": aid})):
                        sender.sendto(message, hub.udp)
                sent[0] += 3 * len(junk)
                is_over.wait(0.01)

    sent, before, memory_before = [0], counted("received", "dropped"), gateway.memory_info().rss
    devices_before = len(brain.sql("select device from devices"))
    (flooding := threading.Thread(target=flood)).start()
    try:
        wait_until(lambda: counted("refused.new_devices_per_sender_max") > 1000)
        # With the gateway held still, the socket overflows however fast the machine is.
        gateway.suspend()
        try:
            enough = sent[0] + 40_000
            wait_until(lambda: sent[0] > enough)
        finally:
            gateway.resume()
        with dial(f"udp://127.0.0.1:{hub.udp[1]}") as link:

            def ask_for_an_id():
                sent_honestly.append(link.send(control.id_request(1, {"serial": "honest"})))
                return link.receive(0.5)

            def is_stored(frame, count):
                sent_honestly.append(link.send(frame))
                return len(brain.sql(READINGS, [str(aid)])) == count

            sent_honestly = []
            (aid,) = control.read_reply(wait_until(ask_for_an_id)).ids
            for count, frame in enumerate(frames_of(aid, range(5)), 1):
                wait_until(lambda frame=frame, count=count: is_stored(frame, count))
        wait_until(lambda: sent[0] > 100_000, 120)
    finally:
        is_over.set()
        flooding.join()

    # A socket tells of its drops only when it is read.
    def is_all_counted():
        with socket.socket(type=socket.SOCK_DGRAM) as sender:
            sent_honestly.append(sender.sendto(b"", hub.udp))
        return counted("received", "dropped") - before >= sent[0] + len(sent_honestly) - 1

    wait_until(is_all_counted)
    brain.settle()
    assert [value for _, value, *_ in readings(brain, aid, 5)] == list(range(5))
    assert len(brain.sql("select device from devices")) - devices_before <= 200 + 1
    assert gateway.memory_info().rss - memory_before < 100 * 2**20
    dropped = json.loads(command("status", "--json")[1])["counters"]["sensors.udp.dropped"]
    assert dropped > 0 and f"{dropped}" in command("status")[1].partition("sensors.udp.dropped")[2]


@pytest.mark.long
def test_a_brain_that_is_killed_in_an_mqtt_stream_loses_and_doubles_no_reading(hub):
    if not hub.broker:
        pytest.skip("Mosquitto is not installed.")
    # One device sends far more than its neuron remembers, and two send between its frames.
    sent = {9001: list(range(1200)), 9002: list(range(100)), 9003: list(range(100))}
    streams = [frames_of(aid, values) for aid, values in sent.items()]
    frames = [frame for step in range(1200) for stream in streams for frame in stream[step : step + 1]]
    emitted = (
        "select count(*) from outgoing where neuron = 'sensors.device/9001' and alias = 'sensors.readings'"
    )

    with dial(hub.broker.url, timeout=60) as link:
        processes = hub.up.processes()
        for frame in frames[:300]:
            link.send(frame)
        wait_until(lambda: hub.brain.sql(emitted)[0][0])
        for frame in frames[300:900]:
            link.send(frame)
        for process in processes:
            if is_running(process):
                process.kill()
        hub.up.kill()
        for frame in frames[900:1200]:
            link.send(frame)
        hub.start()
        for frame in frames[1200:]:
            link.send(frame)
    wait_until(lambda: hub.brain.sql(emitted)[0][0] >= 1200)
    hub.brain.settle()
    assert {aid: [row[1] for row in readings(hub.brain, aid, 0)] for aid in sent} == sent


def test_a_clean_stop_stores_all_that_has_arrived(hub, command):
    first, *rest = frames_of(9100, range(200))
    with dial(f"udp://127.0.0.1:{hub.udp[1]}") as link:
        link.send(first)
        readings(hub.brain, 9100, 1)
        for frame in rest:
            link.send(frame)
    assert hub.up.interrupt() == 0
    stored = """
        select sum(json_array_length(body, '$.frames')) from (
            select neuron, body from incoming union all select target, body from outbox
        ) where neuron = 'sensors.device/9100'"""
    with closing(sqlite3.connect(hub.up.data / "brain.db")) as database:
        assert database.execute(stored).fetchall() == [(200,)]
    assert command("sensors", "list", 9100)[1].splitlines()[1].split()[:3] == ["9100", "N9100", "online"]
