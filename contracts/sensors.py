"""What the sensors module takes and emits."""

from __future__ import annotations

from operator import not_
from typing import Annotated, Literal

from pydantic import AwareDatetime, BaseModel, Field, JsonValue, NaiveDatetime

from brain.contracts.core.present import now
from brain.contracts.core.storable import is_none
from brain.contracts.core.synapse import Request, Synapse

# So many frames of the largest size fit in one synapse.
FRAMES_MAX = 32
# How many frames a device's neuron knows again, and so how many an MQTT broker may deliver twice.
RECENT_FRAMES = 32
SENSORS_MAX = 256
TAGS_MAX = 32
POOL_IDS_MAX = 256
IDENTITY_CHARACTERS_MAX = 200

REGISTRY = "sensors.registry/ids"

DeviceId = Annotated[int, Field(ge=0, lt=2**32)]
Tags = dict[Annotated[str, Field(min_length=1, max_length=100)], Annotated[str, Field(max_length=200)]]


class Reading(BaseModel):
    """One sensor's value.

    value: in `unit`, or as sent if there is none.
    unit: the UCUM code of a base unit, such as K, Pa or m/s. None if the token does not tell.
    token: the unit as sent.
    carried: False if the frame did not hold this value, which is then inherited from an earlier one.
    carried_at: for an inherited value, the time of the frame that held it.
    note: the text that firmware may append to a value, with its marks: `!door open`.
    """

    model_config = Synapse.model_config

    sensor: str
    state: str = "OK"
    value: float
    unit: str | None = None
    token: str = ""
    carried: bool = True
    carried_at: AwareDatetime | None = Field(default=None, exclude_if=is_none)
    note: str | None = Field(default=None, exclude_if=is_none)


class Readings(Synapse, alias="sensors.readings"):
    """One frame of one device. In a test, this is enough:

        Readings(device="42", readings=[Reading(sensor="T1", value=294.65, unit="K")])

    device: its id, in decimal or as text, which is also its neuron's name.
    node: the device's name.
    state: in upper case, or U from firmware that has no state.
    sensed_at: by the device's clock. It is the time of arrival if the device has no clock, counts from its
        boot, or reports a year past 9999. By default it is now, in a `Simulation` by its clock.
    texts: the values that are no numbers, by sensor.
    tags: what is known of the device, such as its room.
    local_time: by the device's clock, if that has no zone or is far ahead. `sensed_at` is then the arrival.

    The neuron of a device with a text id also takes it, and converts its values from any unit.
    """

    device: str = Field(coerce_numbers_to_str=True)
    node: str = ""
    state: str = "ONLINE"
    sensed_at: AwareDatetime = Field(default_factory=now)
    readings: list[Reading]
    texts: dict[str, str] = Field(default={}, exclude_if=not_)
    tags: Tags = Field(default={}, max_length=TAGS_MAX, exclude_if=not_)
    local_time: NaiveDatetime | None = Field(default=None, exclude_if=is_none)
    geohash: str | None = Field(default=None, exclude_if=is_none)
    url: str | None = Field(default=None, exclude_if=is_none)
    message: str | None = Field(default=None, exclude_if=is_none)


class Frames(Synapse, alias="sensors.frames"):
    """Frames of one device as they were on the wire, in order of arrival, for its `sensors.device` neuron."""

    frames: list[bytes] = Field(max_length=FRAMES_MAX)


class FramesHandled(Synapse, alias="sensors.frames-handled"):
    """The frames' readings are committed."""


class HandleFrames(Request[FramesHandled], alias="sensors.handle-frames"):
    """As `Frames`, for a sender that waits until they are handled."""

    frames: list[bytes] = Field(max_length=FRAMES_MAX)


class Online(Synapse, alias="sensors.online"):
    """A device is heard for the first time, or again after `Offline`. That frame's readings follow."""

    device: str = Field(coerce_numbers_to_str=True)
    node: str = ""
    at: AwareDatetime
    tags: Tags = Field(default={}, exclude_if=not_)


class Offline(Synapse, alias="sensors.offline"):
    """A device has sent no good frame for `offline_after`, or has reported the state OFFLINE."""

    device: str = Field(coerce_numbers_to_str=True)
    node: str = ""
    last_heard_at: AwareDatetime
    reason: Literal["silent", "reported"] = "silent"
    tags: Tags = Field(default={}, exclude_if=not_)


class IdsAssigned(Synapse, alias="sensors.ids-assigned"):
    """Fewer ids than were asked for if no more are free. `are_new` is False for a known identity's id."""

    ids: list[int]
    are_new: bool


class AssignIds(Request[IdsAssigned], alias="sensors.assign-ids", least_role="admin"):
    """Lease device ids.

    identity: such as `serial:A17`. It gets one id, and the same one until that is released or reused.
    count: the most new ids to give.
    in_use: ids that devices turn out to have brought with them. Any lease on them is withdrawn.
    """

    identity: str | None = Field(default=None, min_length=1, max_length=IDENTITY_CHARACTERS_MAX)
    count: int = Field(default=1, ge=0, le=POOL_IDS_MAX)
    in_use: list[DeviceId] = Field(default=[], exclude_if=not_)


class IdsReleased(Synapse, alias="sensors.ids-released"):
    """Those of the ids that were leased or in use."""

    ids: list[int]


class ReleaseIds(Request[IdsReleased], alias="sensors.release-ids", least_role="admin"):
    """End leases now. Other devices may be given these ids once no unused one is left."""

    ids: list[DeviceId]


class ImportedLease(Synapse, alias="sensors.imported-lease", least_role="admin"):
    """An id that another hub gave out. It changes nothing if this brain has leased the id too."""

    device: DeviceId
    identity: str | None = Field(default=None, min_length=1, max_length=IDENTITY_CHARACTERS_MAX)


class ImportedTemplates(Synapse, alias="sensors.imported-templates", least_role="admin"):
    """What another hub knew of a device. It gives no readings, and replaces no template.

    frames: a FULL frame for each template, with the values that it had at `saved_at`.
    session_ts: the `ts` that the device's masking key derives from, or 0.
    """

    frames: list[bytes] = Field(max_length=FRAMES_MAX)
    saved_at: AwareDatetime
    session_ts: int = Field(default=0, ge=0, lt=2**48)


# The rest passes between the module's own parts.


class Presence(Synapse, alias="sensors.presence", least_role="system"):
    """From a device's neuron to the registry. A lease runs only while its device is silent."""

    device: DeviceId
    silent_since: AwareDatetime | None


class LeaseEnded(Synapse, alias="sensors.lease-ended", least_role="system"):
    """The registry's alarm. To a device: its id has a new holder from `at` on, who inherits no template."""

    device: DeviceId
    at: AwareDatetime


class FreedEarlier(Synapse, alias="sensors.freed-earlier", least_role="system"):
    """Ids that have a journal and no record in the registry, the last heard first."""

    ids: list[DeviceId]


class CheckSilence(Synapse, alias="sensors.check-silence", least_role="system"):
    """A device's alarm, which finds out whether it has gone offline."""

    due_at: AwareDatetime | None = None


class Retag(Synapse, alias="sensors.retag", least_role="system"):
    """The settings give a device other tags than it has."""


class TransportNotes(Synapse, alias="sensors.transport-notes", least_role="system"):
    """What a listening transport keeps across restarts. They replace its earlier notes."""

    notes: dict[str, JsonValue]


class RecallNotes(Request[TransportNotes], alias="sensors.recall-notes", least_role="system"):
    """Unlike a read of the state, it waits for notes that are still on their way."""


class MaskingStep(Synapse, alias="sensors.masking-step"):
    """The control message that a device is owed in the masking handshake, if any."""

    message: bytes | None


class TakeMaskingStep(Request[MaskingStep], alias="sensors.take-masking-step", least_role="admin"):
    """Each step is handed out once."""


__all__ = [
    "REGISTRY",
    "AssignIds",
    "Frames",
    "IdsAssigned",
    "IdsReleased",
    "Offline",
    "Online",
    "Reading",
    "Readings",
    "ReleaseIds",
]
