"""Both ends of TCP, QUIC and MQTT, and a plug-in."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest
from broker import PASSWORD, Broker, LossyRoad
from paho.mqtt import publish
from running import wait_until
from sensor_hub import TS, SensorHub, frames_of

from benchmarks.chaos.certificate import make_certificate
from benchmarks.servers import free_port
from brain.contracts.core.errors import ModuleError, Unavailable
from brain.contracts.sensors import RECENT_FRAMES
from brain.modules.sensors import Device
from brain.modules.sensors.cli.main import main
from brain.modules.sensors.transports import mqtt, quic, tcp
from brain.modules.sensors.transports.network import host_and_port
from brain.modules.sensors.transports.schemes import dial
from brain.modules.sensors.wire import control
from brain.native.codec import Encoder

PLUG_IN = """
import asyncio
from contextlib import asynccontextmanager
from socket import AF_UNIX, SOCK_DGRAM, socket

from brain.modules.sensors.transports import Link, Transport


class Unix(Transport):
    layer = "transport"
    suffix: str = ""

    @property
    def path(self):
        return self.url.partition("://")[2] + self.suffix

    @asynccontextmanager
    async def listen(self, inlet):
        with socket(AF_UNIX, SOCK_DGRAM) as bound:
            bound.bind(self.path)
            inlet.report(self.path)
            asyncio.get_running_loop().add_reader(bound, lambda: inlet.take(bound.recv(5000)))
            yield
            asyncio.get_running_loop().remove_reader(bound)

    def dial(self):
        return UnixLink(self.path)


class UnixLink(Link):
    def __init__(self, path):
        self.path = path

    def send(self, message):
        with socket(AF_UNIX, SOCK_DGRAM) as sender:
            sender.sendto(message, self.path)

    def receive(self, timeout): ...
    def close(self): ...
"""


@pytest.fixture
def broker(tmp_path):
    with Broker(tmp_path) as broker:
        yield broker


@pytest.fixture
def ends(request, tmp_path):
    """The hub's table and the device's options."""
    kind = request.param
    if kind in ("udp", "tcp"):
        return ({"url": f"{kind}://{free_port()}"},) * 2
    if kind == "quic":
        certificate, key = make_certificate(tmp_path)
        url = f"quic://{free_port()}"
        return {"url": url, "certificate": certificate, "key": key}, {"url": url, "ca_file": certificate}
    broker = request.getfixturevalue("broker")
    signed_in = {"username": "hub", "password": PASSWORD, "ca_file": broker.certificate}
    table = {
        "mqtt": {"url": broker.url},
        "mqtt 3.1.1": {"url": broker.url, "version": "3.1.1"},
        "mqtts": {"url": broker.tls_url, **signed_in},
        "mutual": {
            "url": broker.mutual_url,
            "certificate": broker.certificate,
            "key": broker.key,
            **signed_in,
        },
    }[kind]
    return table, table


@pytest.mark.parametrize(
    "ends", ["udp", "tcp", "quic", "mqtt", "mqtt 3.1.1", "mqtts", "mutual"], indirect=True
)
def test_frames_and_requests_travel_and_the_link_outlasts_a_restart(ends):
    frames = frames_of(42, range(60))
    with SensorHub(transports={"way": ends[0]}) as hub, dial(**ends[1]) as link:
        for message in [*frames[:20], b"junk", *frames[20:40]]:
            link.send(message)
        hub.wait_for("way.received", 41)
        hub.stop()
        hub.start()
        try:
            link.send(frames[40])
        except Unavailable:  # QUIC learns of the restart by this.
            link.send(frames[40])
        for message in frames[41:]:
            link.send(message)
        wait_until(lambda: len(hub.values(42)) >= 60)
        assert hub.values(42) == list(range(60))
        assert hub.counters["sensors.way.bad.unknown_command"] >= 1
        assert link.receive(0) is None
        if link.has_replies:
            link.send(control.id_request(7, {"serial": "a"}))
            assert control.read_reply(link.receive(60))[:3] == (control.Command.ID_ASSIGN, 7, (1,))
            link.send(control.ping(8))
            assert link.receive(60) == control.pong(8)


@pytest.mark.parametrize("ends", ["udp", "tcp", "quic", "mqtts"], indirect=True)
def test_a_device_joins_syncs_and_transmits(ends):
    options = dict(ends[1])
    with (
        SensorHub(transports={"way": ends[0]}) as hub,
        Device("north", options.pop("url"), timeout=60, **options) as device,
    ):
        wait_until(lambda: "down" not in hub.reports["way"])
        device.sync_time()
        for celsius in (1, 1, 1, 2, 2):
            device.transmit({"air": (celsius, "Cel")})
        assert (device.id, device.ping() > 0) == (1, True)
        wait_until(lambda: len(hub.values(1)) == 5)
        assert hub.values(1) == [274.15] * 3 + [275.15] * 2


def test_a_devices_timeout_is_its_transports_too():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        device = Device("north", f"tcp://{silent.getsockname()[1]}", id=1, timeout=0.05)
        assert device._link._transport.timeout == 0.05
        with pytest.raises(Unavailable, match="timed out"):
            device.transmit({"air": (1, "K")})


@pytest.mark.parametrize("ends", ["tcp", "quic"], indirect=True)
def test_a_send_returns_only_after_the_commit_and_raises_if_there_is_none(ends):
    first, second = frames_of(42, [1, 2])
    with (
        SensorHub(transports={"way": ends[0]}) as hub,
        dial(**ends[1], timeout=60) as link,
        ThreadPoolExecutor(1) as thread,
    ):
        hub.may_commit.clear()
        sending = thread.submit(link.send, first)
        assert hub.storing.wait(60)
        with pytest.raises(TimeoutError):
            sending.result(0.2)
        hub.may_commit.set()
        sending.result(60)
        assert hub.values(42) == [1]

        hub.failure = Unavailable("The database is gone.")
        sending = thread.submit(link.send, second)
        wait_until(lambda: hub.has_failed)
        hub.stop()
        with pytest.raises(Unavailable, match="Cannot send to"):
            sending.result(60)


@pytest.mark.parametrize("ends", ["tcp", "quic"], indirect=True)
def test_a_sender_that_is_not_listed_is_told_of_no_delivery(ends):
    with SensorHub(transports={"way": ends[0]}, allow_from="127.0.0.9") as hub:
        with dial(**ends[1], timeout=0.3) as link, pytest.raises(Unavailable):
            link.send(frames_of(42, [1])[0])
        hub.wait_for("way.refused.sender", 1)
        assert hub.devices() == []


def test_tcp_keeps_the_order_of_senders_that_do_not_wait():
    with SensorHub(transports={"tcp": {"url": "tcp://0"}}) as hub:
        for frame in frames_of(42, range(400)):
            with socket.create_connection(host_and_port(hub.reports["tcp"])) as connection:
                connection.sendall(frame[:9])
                connection.sendall(frame[9:])
        hub.stop()
        assert hub.values(42) == list(range(400))


def test_tcp_bounds_idle_connections_and_size(monkeypatch):
    monkeypatch.setattr(tcp, "READING_MAX", 4)
    with (
        SensorHub(transports={"tcp": {"url": "tcp://0", "timeout": 600}}) as hub,
        ExitStack() as stack,
    ):
        address = host_and_port(hub.reports["tcp"])
        for _ in range(10):
            stack.enter_context(socket.create_connection(address))
        hub.wait_for("tcp.unfinished", 6)
        hub.dial("tcp").send(frames_of(42, [1])[0])
        stack.enter_context(socket.create_connection(address)).sendall(b"\x3f" * 10_000)
        hub.wait_for("tcp.bad.too_large", 1)
        assert hub.values(42) == [1]


def test_tcp_cuts_off_a_message_that_never_ends():
    with (
        SensorHub(transports={"tcp": {"url": "tcp://0", "timeout": 0.05}}) as hub,
        socket.create_connection(host_and_port(hub.reports["tcp"]), 60) as stalled,
        pytest.raises(ConnectionResetError),
    ):
        stalled.recv(1)


@pytest.mark.parametrize("ends", ["quic"], indirect=True)
def test_quic_checks_the_certificate_and_bounds_size_and_connections(ends, tmp_path, monkeypatch):
    monkeypatch.setattr(quic, "CONNECTIONS_MAX", 2)
    frames = frames_of(42, range(5))
    with SensorHub(transports={"way": ends[0]}) as hub, ExitStack() as stack:
        stranger, _ = make_certificate(tmp_path, "stranger")
        with dial(ends[1]["url"], ca_file=stranger) as link, pytest.raises(Unavailable, match="certificate"):
            link.send(frames[0])
        with dial(**ends[1]) as link, pytest.raises(Unavailable, match="too large"):
            link.send(b"\x3f" * 100_000)
        links = [stack.enter_context(dial(**ends[1])) for _ in frames]
        for link, frame in zip(links, frames, strict=True):
            link.send(frame)
        assert hub.values(42) == list(range(5))
        with pytest.raises(ConnectionError, match="too many connections"):
            links[0]._exchange(*links[0]._open, frames[0])


def test_quic_needs_a_certificate_with_its_own_key(tmp_path):
    (certificate, _), (_, other_key) = make_certificate(tmp_path), make_certificate(tmp_path, "other")
    for files, told in (
        ({}, "Give it certificate"),
        ({"certificate": certificate, "key": other_key}, "loaded"),
    ):
        with (
            pytest.raises(ModuleError, match=told),
            SensorHub(transports={"q": {"url": "quic://0", **files}}),
        ):
            pass


@pytest.mark.parametrize("ends", ["mqtt", "mqtt 3.1.1"], indirect=True)
def test_mqtt_loses_nothing_that_was_not_committed_or_came_while_the_hub_was_away(ends):
    frames = frames_of(42, range(200))
    with SensorHub(transports={"way": ends[0]}) as hub, dial(**ends[1]) as link:
        hub.may_commit.clear()
        for message in [*frames[:5], b"junk", *frames[5:100]]:
            link.send(message)
        hub.failure = Unavailable("The database is gone.")
        hub.may_commit.set()
        wait_until(lambda: hub.has_failed)
        hub.stop()
        for message in frames[100:]:
            link.send(message)
        hub.start()
        wait_until(lambda: 199 in hub.values(42))
        assert hub.values(42) == list(range(200))


@pytest.mark.parametrize("is_overrun", [False, True])
def test_mqtt_doubles_nothing_when_acknowledgements_are_lost_on_the_way(tmp_path, monkeypatch, is_overrun):
    if is_overrun:
        monkeypatch.setattr(mqtt, "_EARLY_BYTES_MAX", 40_000)
    encoder = Encoder(42, full_every=1)
    frames = [
        encoder.encode_values(TS + step, "N", "online", [("T1", "ok", "A", step)]) for step in range(200)
    ]
    with (
        Broker(tmp_path, in_flight_max=0) as broker,
        LossyRoad(broker.port) as road,
        SensorHub(
            transports={"way": {"url": f"mqtt://{road.port}", "version": "3.1.1" if is_overrun else "5"}}
        ) as hub,
        dial(broker.url) as link,
    ):
        wait_until(lambda: "down" not in hub.reports["way"])
        hub.may_commit.clear()
        for frame in frames:
            link.send(frame)
        assert hub.storing.wait(60)
        road.is_losing = True
        hub.may_commit.set()
        hub.wait_for("way.received", RECENT_FRAMES)
        assert hub.values(42) == list(range(RECENT_FRAMES))
        road.cut()
        hub.wait_for("way.received", RECENT_FRAMES + len(frames))
        assert hub.values(42) == list(range(200))


def test_mqtt_goes_on_when_more_comes_early_than_it_may_hold(tmp_path, monkeypatch):
    monkeypatch.setattr(mqtt, "_EARLY_BYTES_MAX", 20_000)
    with (
        Broker(tmp_path, in_flight_max=0) as broker,
        SensorHub(transports={"way": {"url": broker.url, "version": "3.1.1"}}) as hub,
        dial(broker.url) as link,
    ):
        hub.may_commit.clear()
        for frame in frames_of(42, range(150)):
            link.send(frame)
        hub.may_commit.set()
        hub.wait_for("way.received", 150)
        assert hub.values(42) == list(range(150))
        assert hub.counters == {"sensors.way.received": 150}


def test_mqtt_starts_without_its_broker_and_both_ends_find_it_again(broker):
    frames = frames_of(42, range(3))
    broker.stop()
    with SensorHub(transports={"way": {"url": broker.url}}) as hub, dial(broker.url) as link:
        assert hub.reports["way"] == f"127.0.0.1:{broker.port} (down: Connection refused)"
        with pytest.raises(Unavailable, match="Connection refused"):
            link.send(frames[0])
        for count, frame in enumerate(frames, 1):
            broker.start()
            wait_until(lambda: "down" not in hub.reports["way"])
            link.send(frame)
            wait_until(lambda count=count: len(hub.values(42)) == count)
            broker.stop()
            wait_until(lambda: "down" in hub.reports["way"])
        assert hub.values(42) == [0, 1, 2]


def test_mqtt_says_why_a_broker_will_not_have_it(broker, tmp_path):
    stranger, _ = make_certificate(tmp_path, "stranger")
    good = {"url": broker.tls_url, "username": "hub", "password": PASSWORD, "ca_file": broker.certificate}
    tables = {"password": good | {"password": "wrong"}, "authority": good | {"ca_file": stranger}}
    with SensorHub(transports=tables) as hub:
        for name, told in (("password", "Not authorized"), ("authority", "certificate verify failed")):
            wait_until(lambda name=name, told=told: told in hub.reports[name])
            with dial(**tables[name]) as link, pytest.raises(Unavailable, match=told):
                link.send(b"x")
    with pytest.raises(ModuleError, match=r"absent\.pem cannot be loaded"):  # noqa: SIM117
        with SensorHub(transports={"way": good | {"ca_file": "absent.pem"}}):
            pass


def test_mqtt_takes_what_stock_nodes_publish_but_no_retained_frame(broker):
    old, new = frames_of(42, [1, 2])
    publish.single("os/sensors/raw", old, qos=1, retain=True, hostname="127.0.0.1", port=broker.port)
    with SensorHub(transports={"way": {"url": broker.url}}) as hub:
        publish.single("os/sensors/raw", new, hostname="127.0.0.1", port=broker.port)
        hub.wait_for("way.received", 1)
        assert hub.values(42) == [2]


def test_a_plug_in_is_found_by_its_entry_point(tmp_path, monkeypatch, capsys):
    Path("unix_transport.py").write_text(PLUG_IN)
    (package := tmp_path / "unix_transport-1.dist-info").mkdir()
    (package / "METADATA").write_text("Name: unix-transport\nVersion: 1\n")
    (package / "entry_points.txt").write_text(
        "[brain.transports]\nunix = unix_transport:Unix\nbroken = unix_transport:Absent\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    with SensorHub(transports={"local": {"url": "unix://hub", "suffix": ".sock"}}) as hub:
        dial("unix://hub.sock").send(frames_of(42, [7])[0])
        hub.wait_for("local.received", 1)
        assert (hub.values(42), hub.reports) == ([7], {"local": "hub.sock"})

    assert main(["transports", "--json"]) == 0
    listed = {each["scheme"]: each for each in map(json.loads, capsys.readouterr().out.splitlines())}
    assert [listed[scheme]["layer"] for scheme in ("mqtt", "unix", "lora")] == [
        "application",
        "transport",
        "physical",
    ]
    assert listed["unix"]["options"] == ["suffix"] and "cannot be loaded" in listed["broken"]["fault"]
