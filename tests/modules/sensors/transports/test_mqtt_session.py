"""The hub's session at a real Mosquitto: whose it is, what it is subscribed to, and what the broker keeps."""

import re

import pytest
from broker import Broker, LossyRoad
from paho.mqtt.publish import single
from running import wait_until
from sensor_hub import SensorHub, frames_of

from brain.contracts.core.errors import Unavailable
from brain.modules.sensors.transports.schemes import dial

in_both_versions = pytest.mark.parametrize("version", ["5", "3.1.1"])


@pytest.fixture
def broker(tmp_path):
    with Broker(tmp_path) as broker:
        yield broker


def hub_at(url, *, identity=1, began_in_0001=False, names=("way",), **options):
    hub = SensorHub(transports={name: {"url": url, **options} for name in names})
    hub.alter(f"update _counters set value = {identity} where name = 'identity'")
    if began_in_0001:
        hub.alter("delete from _counters where name = 'created_at'")
    return hub


def restart(hub, **options):
    hub.stop()
    hub.settings.transports["way"].update(options)
    hub.sim.restart()
    hub.start()


def publish(broker, aid, **options):
    with dial(broker.url, **options) as link:
        link.send(frames_of(aid, [1])[0])


def client_ids(broker):
    return re.findall(
        r"New client connected from \S+ as (\S+)", (broker.folder / "mosquitto.log").read_text()
    )


def warnings(hub):
    return re.findall(r"\(warning at \S+ ([^)]*)\)", hub.reports["way"])


def test_each_brain_and_table_has_a_session_of_its_own_that_any_broker_accepts(broker):
    with hub_at(broker.url) as one, hub_at(broker.url, identity=2, names=("way", "x" * 40)) as other:
        restart(one)
        first, *others, again = client_ids(broker)
        assert first == again and len({first, *others}) == 3
        assert all(re.fullmatch("[0-9a-zA-Z]{1,23}", each) for each in (first, *others))
        publish(broker, 42)
        wait_until(lambda: one.values(42) == other.values(42) == [1])
        assert warnings(one) == warnings(other) == []


def test_a_released_brain_keeps_its_session_and_a_given_id_wins(broker, caplog):
    with hub_at(broker.url, client_id="brain-way"):
        pass
    publish(broker, 42)
    with hub_at(broker.url, began_in_0001=True, version="3.1.1") as hub:
        wait_until(lambda: hub.values(42) == [1])
        restart(hub, client_id="mine")
        assert client_ids(broker)[-2:] == ["brain-way", "mine"] and warnings(hub) == []
    assert "leaves what the broker kept for brain-way unread" in caplog.text


@in_both_versions
def test_two_brains_that_share_a_session_both_say_so(broker, version, caplog):
    options = {"began_in_0001": True, "version": version}
    with hub_at(broker.url, **options) as one, hub_at(broker.url, identity=2, **options) as other:
        for hub in (one, other):
            hub.wait_for("way.session_taken", 1)
            [told] = wait_until(lambda hub=hub: warnings(hub))
            assert "the session brain-way" in told and "a client_id of its own" in told
    assert caplog.text.count("a client_id of its own, under [sensors.transports.way]") == 2


def test_a_broker_that_tells_of_a_takeover_is_believed_at_once(broker):
    def with_takeover(data):
        return data + b"\xe0\x02\x8e\x00" if b"N42" in data else data

    with LossyRoad(broker.port, with_takeover) as road, hub_at(f"mqtt://{road.port}") as hub:
        publish(broker, 42)
        assert wait_until(lambda: warnings(hub))[0].startswith("another client has taken the session")


def test_a_clone_that_had_the_session_while_the_hub_was_away_is_noticed_once(broker):
    with hub_at(broker.url) as hub:
        hub.stop()
        with hub_at(broker.url) as clone:
            publish(broker, 41)
            wait_until(lambda: clone.values(41))
        publish(broker, 42)
        publish(broker, 43)
        restart(hub)
        wait_until(lambda: hub.values(43))
        assert "a client_id of its own" in warnings(hub)[0]
        assert hub.counters["sensors.way.session_taken"] == 1


@in_both_versions
def test_restarts_of_the_hub_and_of_a_broker_that_stores_sessions_are_no_fault(broker, version):
    with hub_at(broker.url, version=version) as hub:
        for aid in (1, 2, 3):
            hub.stop()
            publish(broker, aid)
            restart(hub)
            wait_until(lambda aid=aid: hub.values(aid))
            broker.stop()
            wait_until(lambda: "refused" in hub.reports["way"])
            broker.start()
            wait_until(lambda: "down" not in hub.reports["way"])
        assert [name for name in hub.counters if "session" in name or "qos" in name] == []


@in_both_versions
@pytest.mark.parametrize("was_recorded", [True, False])
def test_a_new_topic_ends_the_old_subscription_and_loses_nothing(broker, version, was_recorded):
    old_topic = "old/a" if was_recorded else "os/sensors/raw"
    with hub_at(broker.url, version=version, **({"topic": "old/#"} if was_recorded else {})) as hub:
        hub.stop()
        if not was_recorded:
            hub.client.settle()  # Or a note that is on its way would record the topic again.
            hub.client.get("sensors.transport/way").delete()
        publish(broker, 1, topic=old_topic)
        restart(hub, topic="new/#")
        topics = "select state -> 'notes' ->> 'topics' from neurons where type = 'sensors.transport'"
        wait_until(lambda: hub.values(1) and hub.client.sql(topics) == [('["new/#"]',)])
        publish(broker, 2, topic=old_topic)
        publish(broker, 3, topic="new/a")
        wait_until(lambda: hub.values(3))
        # The deleted record also held the mark by which MQTT 5 knows the old subscription as its own.
        is_mark_lost = version == "5" and not was_recorded
        assert hub.devices() == [1, 3]
        assert ["has used the session" in each for each in warnings(hub)] == [True] * is_mark_lost


def test_an_old_subscription_that_the_broker_will_not_end_is_named(broker):
    def refusing(data):
        return re.sub(rb"(?s)(\xb0\x04..\x00)\x00", b"\\1\x87", data)

    with LossyRoad(broker.port, refusing) as road, hub_at(f"mqtt://{road.port}", topic="old/#") as hub:
        restart(hub, topic="new/#")
        assert "refuses to end the subscription to old/#" in wait_until(lambda: warnings(hub))[0]


@in_both_versions
@pytest.mark.parametrize("is_hub_running", [True, False])
def test_a_lost_session_is_told_of_and_a_first_one_is_not(tmp_path, version, is_hub_running, caplog):
    with Broker(tmp_path, is_persistent=False) as broker, hub_at(broker.url, version=version) as hub:
        assert hub.reports["way"] == f"127.0.0.1:{broker.port}"
        if not is_hub_running:
            hub.stop()
        broker.stop()
        broker.start()
        if not is_hub_running:
            restart(hub)
        [told] = wait_until(lambda: warnings(hub))
        assert "has lost the session" in told and "persistence true" in told and told in caplog.text
        restart(hub)
        publish(broker, 42)
        wait_until(lambda: hub.values(42))
        assert hub.counters["sensors.way.session_lost"] == 1


def test_a_move_to_another_broker_is_no_loss(broker, tmp_path_factory):
    with hub_at(broker.url) as hub, Broker(tmp_path_factory.mktemp("other")) as other:
        restart(hub, url=other.url)
        assert hub.reports["way"] == f"127.0.0.1:{other.port}"


@in_both_versions
def test_a_broker_that_grants_qos_0_is_told_of_and_still_heard(tmp_path, version, caplog):
    with Broker(tmp_path, max_qos=0) as broker, hub_at(broker.url, version=version) as hub:
        [told] = warnings(hub)
        assert "only QoS 0" in told and "max_qos" in told and told in caplog.text
        single("os/sensors/raw", frames_of(42, [1])[0], hostname="127.0.0.1", port=broker.port)
        wait_until(lambda: hub.values(42))
        with pytest.raises(Unavailable, match=r"only QoS 0.*max_qos"):
            publish(broker, 43)


@pytest.mark.parametrize("seconds", [0, 3600, 30 * 86400])
def test_a_shortened_session_is_told_of(broker, seconds):
    def with_expiry(data):
        if data[0] != 0x20:
            return data
        # A CONNACK: its length, flags, reason, and the length of its properties.
        return bytes([0x20, data[1] + 5, *data[2:4], data[4] + 5, 0x11]) + seconds.to_bytes(4) + data[5:]

    with LossyRoad(broker.port, with_expiry) as road, hub_at(f"mqtt://{road.port}") as hub:
        publish(broker, 42)
        wait_until(lambda: hub.values(42))
        told = [f"for only {seconds:,} s" in each for each in warnings(hub)]
        assert told == ([True] if seconds < 30 * 86400 else [])
