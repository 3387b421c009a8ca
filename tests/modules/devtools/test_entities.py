"""What `brain devtools` prints, and the frames that are made of it."""

from urllib.parse import unquote

import office
import pytest
from office import Bell, Cabinet, Clerk, Rang, Ring

from brain.modules.devtools.commands import read_entities
from brain.modules.devtools.exporter import Settings

ODD = "a:b/c@d 100% <i>"


def entities(brain, limit=1000, payloads=False):
    brain.settle()
    found = read_entities(brain.sql, "home", limit, payloads)
    for name in ("neurons", "collaterals", "dendrites"):
        assert len({each["id"] for each in found[name]}) == len(found[name])
    return found


def joined(found):
    """Source, alias, target and connections of each dendrite."""
    neurons = {each["id"]: unquote(each["name"]) for each in found["neurons"]}
    collaterals = {each["id"]: each for each in found["collaterals"]}
    return {
        (
            neurons[heard["neuronId"]],
            heard["name"].partition("@")[2],
            neurons[each["neuronId"]],
            *each["connectionIds"],
        )
        for each in found["dendrites"]
        for heard in [collaterals[each["collateralId"]]]
    }


def test_joining_collaterals_and_dendrites_gives_back_the_connections(simulate):
    brain = simulate(office).client()
    brain.connect(Bell.at(ODD), Rang, "office.lamp/one")
    brain.connect(Bell.at("back"), Rang, "office.lamp/one")
    brain.connect(Bell.at("back"), Rang, Cabinet.at(ODD), transform="to:office.memo{text=room}")
    connections = set(map(tuple, brain.sql("select source, alias, target, connection_id from connections")))
    found = entities(brain, limit=0)
    assert len(connections) == 4 and joined(found) == connections
    assert all(each["id"].count(":") == 2 for each in found["neurons"])

    brain.get(Bell, "back").send(Ring())
    assert joined(entities(brain)) - connections == {
        (
            "office.bell/back",
            "office.rang",
            "office.lamp/back",
            "office.bell/* office.rang office.lamp/{name}",
        ),
        ("office.bell/back", "office.closed", "office.guard/night"),
        ("client", "office.ring", "office.bell/back"),
        ("client", "db.connect", "db.synapse-graph/main"),
    }


def test_a_flow_is_one_stimulation_with_a_response_for_each_output(simulate):
    brain = simulate(office).client()
    brain.connect(Bell.at("front"), Rang, Cabinet.at("a"), transform="to:office.memo{text=room}")
    flow = brain.get(Bell, "front").send(Ring(room="rude"))
    brain.get(Clerk, "ada").call(Clerk.audit, Cabinet.at("a"))
    found = entities(brain, payloads=True)
    _, rung, audited = found["stimulations"]
    assert (rung["stimulationId"], rung["payload"]) == (flow, {"room": "rude"})
    assert (rung["neuronId"], audited["collateralName"]) == ("home:dev:client", "client@audit")

    def story(stimulation):
        return sorted(
            (
                each["hopIndex"],
                each["inputCollateralName"],
                each["responseId"][9:],
                each.get("outputCollateralName"),
            )
            for each in found["responses"]
            if each["stimulationId"] == stimulation["stimulationId"]
        )

    assert story(rung) == [
        (0, "client@office.ring", "office.bell/front:1:0", "office.bell/front@office.rang"),
        (1, "office.bell/front@office.rang", "office.cabinet/a:1:0", None),
        (1, "office.bell/front@office.rang", "office.lamp/front:1:0", None),
        (2, "office.cabinet/a@db.route-outcome", "office.bell/front:2:0", None),
    ]
    assert story(audited) == [
        (0, "client@audit", "office.clerk/ada:1:0", "office.clerk/ada@count"),
        (0, "client@audit", "office.clerk/ada:1:1", "office.clerk/ada@db.capability-completed"),
        (1, "office.clerk/ada@count", "office.cabinet/a:2:0", "office.cabinet/a@db.capability-completed"),
        (2, "office.cabinet/a@db.capability-completed", "office.clerk/ada:2:0", None),
    ]
    assert [each["error"] for each in found["responses"] if "error" in each] == ["The memo says rude."]
    assert "rude" not in str(entities(brain))


def test_members_names_leave_the_machine_only_over_tls():
    for url in ("ws://127.0.0.1:3141", "ws://localhost", "ws://[::1]:3141/a", "wss://devtools.example"):
        assert Settings(url=url).url == url
    for url in ("ws://devtools.example:3141", "ws://127.0.0.1.example", "ws://localhost@devtools.example"):
        with pytest.raises(ValueError, match="use wss://"):
            Settings(url=url)
