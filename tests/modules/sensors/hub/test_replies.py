"""Control messages, as bytes on a socket."""

import time

import pytest
from sensor_hub import TS, SensorHub, frames_of

from brain.modules.sensors.hub.replies import ReplyRateLimiter, identity_of
from brain.modules.sensors.wire import control
from brain.modules.sensors.wire.control import Command, read_reply
from brain.native.codec import Encoder


def pool_request(seq, count):
    return bytes([Command.ID_POOL_REQ]) + seq.to_bytes(2) + count.to_bytes(2) + b"{}"


def ask(link, message):
    link.send(message)
    return link.receive(60)


def says_nothing(link, *messages):
    """Replies to one socket keep their order, and a lease waits for all that came before it."""
    for message in messages:
        link.send(message)
    return read_reply(ask(link, control.id_request(999, {"serial": "probe"}))).seq == 999


def test_ids_pings_and_the_time_are_answered_byte_for_byte():
    with SensorHub(udp=0) as hub, hub.dial() as link:
        before = int(time.time())
        assigned = ask(link, b'\x01\x00\x01{"device_id": "N1"}')
        told = ask(link, bytes.fromhex("0b0006"))
        assert (assigned[:7].hex(), told[:3].hex()) == ("02000100000001", "0c0006")
        assert (len(assigned), len(told)) == (15, 11)
        assert before <= int.from_bytes(assigned[7:]) <= int.from_bytes(told[3:]) <= time.time()
        assert ask(link, bytes.fromhex("090005")).hex() == "0a0005"
        assert ask(link, bytes.fromhex("0300070002")).hex() == "04000700020000000200000003"
        assert ask(link, bytes.fromhex("0300080000")) == b"\x06\x00\x08POOL_ALLOC_FAILED"
        assert read_reply(ask(link, pool_request(9, 65535))).ids == tuple(range(4, 260))


def test_a_repeated_request_gets_the_same_ids_but_nameless_devices_do_not_share_one():
    with SensorHub(udp=0) as hub, hub.dial() as one, hub.dial() as other:
        for request in (
            b"\x01\0\1",
            b'\x01\0\2{"device_id": "DEMO_NODE"}',
            b'\x01\0\3{"ser',
            b"\x03\0\4\0\2",
        ):
            first, again, others = (read_reply(ask(link, request)).ids for link in (one, one, other))
            assert first == again and not set(first) & set(others)
        named = control.id_request(5, {"mac": "aa:bb"})
        assert read_reply(ask(one, named)).ids == read_reply(ask(other, named)).ids == (11,)


@pytest.mark.parametrize(
    ("about", "identity"),
    [
        ({"uuid": "u", "serial": 7, "device_id": "N1"}, "device_id:N1"),
        ({"uuid": "u", "serial": 7, "device_id": "UNKNOWN"}, "serial:7"),
        ({"hw": "x", "device_id": "DEMO_NODE"}, None),
        ({"b": 1, "a": "\0"}, 'meta:{"a": "\\u0000", "b": 1}'),
        ({}, None),
    ],
)
def test_how_a_device_is_known_again(about, identity):
    assert identity_of(about) == identity


def test_a_description_that_is_too_deep_to_write_is_no_identity():
    deep = []
    for _ in range(500_000):
        deep = [deep]
    assert [identity_of({key: deep}) for key in ("serial", "other")] == [None, None]


def test_any_description_can_be_stored():
    odd = [{"serial": "\0"}, {"serial": "\ud800"}, {"mac": "x" * 3000}, {"device_id": [{}]}, {"serial": "\0"}]
    with SensorHub(udp=0) as hub, hub.dial() as link:
        replies = [read_reply(ask(link, control.id_request(1, about))) for about in odd]
        assert [reply.ids for reply in replies] == [(1,), (2,), (3,), (4,), (1,)]
        assert read_reply(ask(link, b'\x01\0\1{"a":' + b"[" * 4000)).ids == (5,)


def test_an_id_that_was_just_heard_is_not_given_away():
    with SensorHub(udp=0) as hub, hub.dial() as link:
        hub.may_commit.clear()
        for aid in (1, 4):
            link.send(frames_of(aid, [1])[0])
        for _ in range(2):
            assert read_reply(ask(link, control.id_request(1, {"serial": "a"}))).ids == (2,)
        assert read_reply(ask(link, pool_request(2, 3))).ids == (3, 5, 6)


@pytest.mark.parametrize("bound", ["assign_ids", "devices_max", "new_devices_per_sender_max"])
def test_with_no_room_a_stranger_is_refused_and_a_known_device_is_not(bound):
    with SensorHub(udp=0, **{bound: 1}) as hub, hub.dial() as link:
        replies = [read_reply(ask(link, control.id_request(7, {"serial": name}))) for name in "aba"]
        assert [(reply.ids, reply.reason) for reply in replies] == [
            ((1,), ""),
            ((), "ID_POOL_EXHAUSTED"),
            ((1,), ""),
        ]
        assert ask(link, pool_request(8, 2)) == b"\x06\0\x08POOL_ALLOC_FAILED"


def test_a_hub_that_assigns_no_ids_says_so():
    with SensorHub(udp=0, assign_ids=[]) as hub, hub.dial() as link:
        assert ask(link, control.id_request(1, {"serial": "a"})) == b"\x06\0\1NO_ALLOCATOR"


def test_junk_and_replies_get_no_reply():
    with SensorHub(udp=0) as hub, hub.dial() as link:
        replies = [
            control.pong(1),
            control.id_assign(1, 5, 0),
            control.nack(1, "x"),
            control.masking_offer(1, TS),
        ]
        assert says_nothing(link, b"", b"\x55", b"\x01", b"\x01\0\1\xff\xfe", b"\x09\0\1\2", *replies)
        assert hub.devices() == [1]


def test_replies_are_rationed_for_each_sender_and_for_all():
    now = 1000.0
    limiter = ReplyRateLimiter(8, lambda: now)
    assert sum(limiter.take(1) for _ in range(100)) == 32
    assert limiter.take(2)
    now += 1
    assert sum(limiter.take(1) for _ in range(100)) == 8
    now += 100
    assert sum(limiter.take(host) for host in range(1000)) == pytest.approx(320, abs=1)
    with SensorHub(udp=0, replies_per_second=0) as hub, hub.dial() as link:
        link.send(control.ping(1))
        hub.wait_for("udp.refused.replies_per_second", 1)
        assert link.receive(0) is None


def test_a_device_with_no_clock_is_told_the_time_once():
    first, *later = frames_of(42, range(4), first_ts=0)
    with SensorHub(udp=0) as hub, hub.dial() as link:
        reply = read_reply(ask(link, first))
        assert (reply.command, reply.seq) == (Command.TIME_RESPONSE, 0)
        assert reply.time == pytest.approx(time.time(), abs=60)
        assert says_nothing(link, *later)


def test_masking_is_offered_only_when_switched_on():
    with SensorHub(udp=0) as hub, hub.dial() as link:
        link.send(frames_of(42, [1])[0])
        hub.wait_for("udp.received", 1)
        assert says_nothing(link)


def test_the_masking_handshake_takes_each_step_once():
    encoder = Encoder(42)

    def frame(step):
        return encoder.encode_values(TS + step, "N1", "online", [("T1", "ok", "A", step)])

    with SensorHub(udp=0, offer_masking=True) as hub:
        with hub.dial() as link:
            assert ask(link, frame(0)).hex() == "0d0000002a0000018e23f14c00"
            encoder.mask(TS)
            assert ask(link, frame(1)).hex() == "0e0000002a"
        hub.stop()
        hub.start()
        with hub.dial() as link:
            link.send(frame(2))
            hub.wait_for("udp.received", 3)
            assert says_nothing(link)
        assert hub.values(42) == [0, 1, 2]
        assert hub.client.sql("select masked from devices where device = '42'")[0][0]
