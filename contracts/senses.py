"""What a body can sense, in the vocabulary of the contract `axon.body/1`. In JSON, names are camelCase."""

from __future__ import annotations

from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, Strict, model_validator
from pydantic.alias_generators import to_camel

T = TypeVar("T")
Kind = Literal["text", "audio", "visual", "vector"]

CHANNEL_CHARACTERS_MAX = 256
_COEFFICIENTS = {"plumb_bob": 5, "rational_polynomial": 8, "equidistant": 4}


def _is_ordered(span: list[float]) -> list[float]:
    if span[0] > span[1]:
        raise ValueError("write it as [min, max], the smaller first")
    return span


# Left out of the JSON when it has no value.
Omittable = Annotated[T | None, Field(exclude_if=lambda value: value is None)]
Number = Annotated[float, Strict()]
Positive = Annotated[float, Strict(), Field(gt=0)]
NotNegative = Annotated[float, Strict(), Field(ge=0)]
Count = Annotated[int, Strict(), Field(ge=0, lt=2**63)]
Size = Annotated[int, Strict(), Field(gt=0)]
Span = Annotated[list[Number], Field(min_length=2, max_length=2), AfterValidator(_is_ordered)]
Channel = Annotated[str, Field(min_length=1, max_length=CHANNEL_CHARACTERS_MAX)]


class Open(BaseModel):
    """Keeps the fields that it does not know, as the contract demands, and takes null for none."""

    model_config = ConfigDict(
        frozen=True,
        extra="allow",
        allow_inf_nan=False,
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _has_no_null(cls, fields: Any) -> Any:
        if isinstance(fields, dict) and None in fields.values():
            name = next(name for name, value in fields.items() if value is None)
            raise ValueError(f"{name[:40]} is null; leave it out instead")
        return fields


class Component(Open):
    """One number of a vector. `unit` is SI, or else bool, count, fraction or category.

    The last goes with `categories`. Brain checks neither units nor ranges.
    """

    name: str
    unit: str
    range: Omittable[Span] = None
    noise: Omittable[NotNegative] = None
    categories: Omittable[Annotated[list[str], Field(min_length=1)]] = None

    @model_validator(mode="after")
    def _has_categories_if_one(self) -> Self:
        if (self.unit == "category") != (self.categories is not None):
            raise ValueError("categories is there exactly when the unit is category")
        return self


class Distortion(Open):
    model: Literal["plumb_bob", "rational_polynomial", "equidistant"]
    coefficients: list[Number]

    @model_validator(mode="after")
    def _fits_its_model(self) -> Self:
        if len(self.coefficients) != (count := _COEFFICIENTS[self.model]):
            raise ValueError(f"{self.model} has {count} coefficients, not {len(self.coefficients)}")
        return self


class Perspective(Open):
    kind: Literal["perspective"] = "perspective"
    focal: Annotated[list[Positive], Field(min_length=2, max_length=2)]
    centre: Annotated[list[Number], Field(min_length=2, max_length=2)]
    distortion: Omittable[Distortion] = None


class Orthographic(Open):
    kind: Literal["orthographic"] = "orthographic"
    scale: Positive


class Sweep(Open):
    from_: Number = Field(alias="from")
    to: Number


class Polar(Sweep):
    kind: Literal["polar"] = "polar"
    elevation: Sweep | list[Number]


class Colour(Open):
    kind: Literal["colour"] = "colour"


class Depth(Open):
    kind: Literal["depth"] = "depth"
    range: Positive


class Measure(Open):
    kind: Literal["measure"] = "measure"
    unit: str
    range: Omittable[Span] = None


class _Sense(Open):
    channel: Channel
    frame: Omittable[str] = None
    rate: Omittable[Positive] = None
    profile: Omittable[str] = None


class VectorSense(_Sense):
    kind: Literal["vector"] = "vector"
    components: Annotated[list[Component], Field(min_length=1)]

    @model_validator(mode="after")
    def _has_unique_names(self) -> Self:
        if len({component.name for component in self.components}) < len(self.components):
            raise ValueError("two components have one name")
        return self


class VisualSense(_Sense):
    kind: Literal["visual"] = "visual"
    width: Size
    height: Size
    lens: Perspective | Orthographic | Polar = Field(discriminator="kind")
    pixel: Colour | Depth | Measure = Field(discriminator="kind")

    @model_validator(mode="after")
    def _has_an_angle_for_each_row(self) -> Self:
        rows = self.lens.elevation if isinstance(self.lens, Polar) else None
        if isinstance(rows, list) and len(rows) != self.height:
            raise ValueError(f"lens.elevation has {len(rows)} angles, and height is {self.height}")
        return self


class AudioSense(_Sense):
    kind: Literal["audio"] = "audio"
    sample_rate: Positive
    channels: Size


class TextSense(_Sense):
    """With the `format` json, it may have a JSON `schema`, whose `$ref` may point only into that schema."""

    kind: Literal["text"] = "text"
    format: Omittable[Literal["json"]] = None
    json_schema: Omittable[dict[str, Any]] = Field(default=None, alias="schema")

    @model_validator(mode="after")
    def _has_a_schema_only_for_json(self) -> Self:
        if self.json_schema is not None and self.format != "json":
            raise ValueError("schema needs the format json")
        return self


Sense = Annotated[VectorSense | VisualSense | AudioSense | TextSense, Field(discriminator="kind")]


__all__ = [
    "AudioSense",
    "Colour",
    "Component",
    "Depth",
    "Distortion",
    "Measure",
    "Orthographic",
    "Perspective",
    "Polar",
    "Sense",
    "Sweep",
    "TextSense",
    "VectorSense",
    "VisualSense",
]
