"""Bodies declare their senses and send readings, and neurons get them as stimuli: in order, and once."""

from brain import Connection, Module
from brain.contracts.sensors import Readings
from brain.modules.stimuli.blob_store import BlobStore, Settings, blobs
from brain.modules.stimuli.body import LOST_READINGS, SENSES_VIEW, SUBSCRIPTIONS_VIEW, Body
from brain.modules.stimuli.client import BodyClient

module = Module(
    "stimuli",
    description="Bodies with senses, whose readings reach neurons as stimuli.",
    requires=["sensors"],
    settings=Settings,
    folders=["blob_folder"],
    connections=[Connection("sensors.device/*", Readings, "stimuli.body/device-{name}")],
    routes="brain.modules.stimuli.routes:router",
    views={"senses": SENSES_VIEW, "sense_subscriptions": SUBSCRIPTIONS_VIEW},
    counters={"stimuli": LOST_READINGS},
)


__all__ = ["BlobStore", "Body", "BodyClient", "blobs", "module"]
