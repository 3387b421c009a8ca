"""What a body sends, and the stimuli that its readers get."""

from __future__ import annotations

from collections import Counter
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from brain.contracts.core.synapse import Request, Synapse
from brain.contracts.senses import Channel, Count, Kind, NotNegative, Number, Omittable, Open, Sense

CONTRACT = "axon.body/1"
SENSES_MAX = 256
TYPE_PREFIX = "cognet:stimulus:"

_Filled = Annotated[str, Field(min_length=1)]
_Values = Annotated[list[Number], Field(min_length=1)]


class Ref(Open):
    """Where media is. `bytes` is its size."""

    uri: _Filled
    mime: _Filled
    bytes: Omittable[Count] = None


class TextData(Open):
    channel: Channel
    content: str
    format: Omittable[Literal["json", "markdown"]] = None


class AudioData(Open):
    channel: Channel
    sensed: Omittable[Number] = None
    ref: Ref
    transcript: Omittable[str] = None
    duration_ms: Omittable[NotNegative] = None


class VisualData(Open):
    channel: Channel
    sensed: Omittable[Number] = None
    ref: Ref
    kind: Literal["image", "video"]
    caption: Omittable[str] = None


class VectorData(Open):
    channel: Channel
    sensed: Omittable[Number] = None
    values: _Values
    unit: Omittable[str] = None
    units: Omittable[list[str]] = None
    labels: Omittable[list[str]] = None
    profile: Omittable[str] = None
    ref: Omittable[Ref] = None

    @model_validator(mode="after")
    def _describes_each_value_once(self) -> Self:
        if self.unit is not None and self.units is not None:
            raise ValueError("give unit or units, not both")
        for name, each in (("units", self.units), ("labels", self.labels)):
            if each is not None and len(each) != len(self.values):
                raise ValueError(f"{name} has {len(each)} entries, and values has {len(self.values)}")
        return self


_DATA: dict[str, type[Open]] = {
    "text": TextData,
    "audio": AudioData,
    "visual": VisualData,
    "vector": VectorData,
}


class Arrival(Open):
    """`ms` is Unix milliseconds by the brain's clock. `seq` counts all of a body's stimuli, from 0."""

    ms: Count
    seq: Count


class Stimulus(Open, Synapse, alias="stimuli.stimulus"):
    """One measurement of one sense. `data.sensed`, if any, is in milliseconds by the body's own clock."""

    model_config = Open.model_config

    type: Literal[
        "cognet:stimulus:text", "cognet:stimulus:audio", "cognet:stimulus:visual", "cognet:stimulus:vector"
    ]
    time: Arrival
    data: TextData | AudioData | VisualData | VectorData
    body: Omittable[str] = None

    @field_validator("data", mode="wrap")
    @classmethod
    def _as_its_type_says(cls, data: Any, _: Any, info: ValidationInfo) -> Any:
        if "type" not in info.data:
            return data
        return _DATA[info.data["type"].removeprefix(TYPE_PREFIX)].model_validate(data)

    @property
    def kind(self) -> Kind:
        return self.type.removeprefix(TYPE_PREFIX)  # type: ignore[return-value]


class Senses(Synapse, alias="stimuli.senses"):
    """Senses of one body. As a fact, it holds all of them, and says that they have changed."""

    body: str
    senses: list[Sense]


class Manifest(Open, Request[Senses], alias="stimuli.manifest"):
    """All that a body can sense. It replaces the earlier manifest."""

    model_config = Open.model_config

    contract: str = CONTRACT
    senses: Annotated[list[Sense], Field(max_length=SENSES_MAX)]

    @field_validator("contract")
    @classmethod
    def _is_known(cls, contract: str) -> str:
        if contract != CONTRACT:
            raise ValueError(f"{contract[:40]!a} is not known; this brain speaks {CONTRACT}")
        return contract

    @field_validator("senses")
    @classmethod
    def _have_unique_channels(cls, senses: list[Sense]) -> list[Sense]:
        for channel, count in Counter(sense.channel for sense in senses).items():
            if count > 1:
                raise ValueError(f"{count} senses have the channel {channel!a}")
        return senses


class Accepted(Synapse, alias="stimuli.accepted"):
    """The stimulus is stored, under this `time.seq`."""

    seq: int


class BodyReading(Open, Request[Accepted], alias="stimuli.reading"):
    """One measurement: `values`, `text` or `ref`, as its channel's sense requires.

    seq: counts this channel's readings, so that a loss shows.
    sensed: in milliseconds by the body's own clock.
    """

    model_config = Open.model_config

    type: Literal["reading"] = "reading"
    channel: Channel
    seq: Omittable[Count] = None
    sensed: Omittable[Number] = None
    values: Omittable[_Values] = None
    text: Omittable[str] = None
    ref: Omittable[Ref] = None
    transcript: Omittable[str] = None
    duration_ms: Omittable[NotNegative] = None
    caption: Omittable[str] = None


class _Selection(Synapse):
    kind: Kind | None = None
    profile: str | None = None
    channels: Annotated[list[Channel], Field(max_length=SENSES_MAX)] | None = None

    def selects(self, sense: Sense) -> bool:
        return (
            self.kind in (None, sense.kind)
            and self.profile in (None, sense.profile)
            and (self.channels is None or sense.channel in self.channels)
        )


class FindSenses(_Selection, Request[Senses], alias="stimuli.find-senses"):
    """The body's senses that fit all that is given."""


class Subscribe(_Selection, Request[Senses], alias="stimuli.subscribe"):
    """From now on, the neuron that sends this gets the stimuli of the senses that fit, later ones too.

    It replaces that neuron's earlier subscription. With `channels=[]`, it only ends that one.
    """


__all__ = [
    "Accepted",
    "Arrival",
    "AudioData",
    "BodyReading",
    "FindSenses",
    "Manifest",
    "Ref",
    "Senses",
    "Stimulus",
    "Subscribe",
    "TextData",
    "VectorData",
    "VisualData",
]
