"""Checks a reading against its sense and builds a stimulus's data. A refusal names the field at fault."""

from __future__ import annotations

import json
from functools import lru_cache
from typing import Any

from pydantic_core import from_json

from brain import Refusal
from brain.contracts.senses import Sense, TextSense, VectorSense
from brain.contracts.stimuli import BodyReading

# What a reading of each kind must carry, and then what it may.
_CARRIED = {
    "vector": ("values", "ref"),
    "text": ("text",),
    "visual": ("ref", "caption"),
    "audio": ("ref", "transcript", "duration_ms"),
}
_CONTENTS = ("values", "text", "ref", "caption", "transcript", "duration_ms")


def data_of(reading: BodyReading, sense: Sense) -> dict[str, Any]:
    data = {name: value for name in _CONTENTS if (value := getattr(reading, name)) is not None}
    needed, *allowed = _CARRIED[sense.kind]
    if needed not in data:
        raise _invalid(needed, f"a reading of the {sense.kind} sense {sense.channel!r} needs it")
    if foreign := data.keys() - {needed, *allowed}:
        raise _invalid(min(foreign), f"a reading of the {sense.kind} sense {sense.channel!r} cannot have it")
    if isinstance(sense, TextSense):
        data = {"content": _checked_text(data["text"], sense), "format": sense.format}
    else:
        data["sensed"] = reading.sensed
    if isinstance(sense, VectorSense):
        data |= described(data["values"], sense)
    elif sense.kind == "visual":
        data["kind"] = "video" if data["ref"].mime.lower().startswith("video/") else "image"
    return {"channel": sense.channel} | {name: value for name, value in data.items() if value is not None}


def described(values: list[float], sense: VectorSense) -> dict[str, Any]:
    """What a vector takes from its sense."""
    components = sense.components
    if len(values) != len(components):
        raise _invalid("values", f"{sense.channel!r} has {len(components)} components, not {len(values)}")
    for place, (value, component) in enumerate(zip(values, components, strict=True)):
        if component.categories and not (value == int(value) and 0 <= value < len(component.categories)):
            last = len(component.categories) - 1
            raise _invalid(
                f"values.{place}", f"{component.name} is a category, a whole number from 0 to {last}"
            )
    units = [component.unit for component in components]
    return {
        "labels": [component.name for component in components],
        "profile": sense.profile,
        **({"unit": units[0]} if len(set(units)) == 1 else {"units": units}),
    }


def check_schema(sense: TextSense, field: str) -> None:
    if sense.json_schema is not None:
        from jsonschema import SchemaError

        try:
            _validator(json.dumps(sense.json_schema))
        except SchemaError as error:
            raise _invalid(field, f"it is not a JSON Schema: {error.message[:200]}") from None


def _checked_text(text: str, sense: TextSense) -> str:
    if sense.format != "json":
        return text
    try:
        parsed = from_json(text, allow_inf_nan=False)
    except ValueError as error:
        raise _invalid("text", f"it is not JSON: {error}") from None
    if sense.json_schema is not None:
        from referencing.exceptions import Unresolvable

        try:
            fault = next(_validator(json.dumps(sense.json_schema)).iter_errors(parsed), None)
        except (Unresolvable, RecursionError):
            raise _invalid(
                "text", "its sense's schema has a $ref that leads outside it, or in a circle"
            ) from None
        if fault:
            raise _invalid("text", f"{fault.json_path[:80]} breaks the rule {fault.validator} of its schema")
    return text


@lru_cache(maxsize=64)
def _validator(schema_text: str) -> Any:
    from jsonschema import Draft202012Validator, validators
    from referencing import Registry

    schema = json.loads(schema_text)
    is_named = isinstance(schema.get("$schema"), str)
    dialect = validators.validator_for(schema, Draft202012Validator) if is_named else Draft202012Validator
    dialect.check_schema(schema)
    # The registry is empty, or a schema could make the brain fetch any address.
    return dialect(schema, registry=Registry())


def _invalid(field: str, fault: str) -> Refusal:
    return Refusal("invalid", f"{field}: {fault}.")
