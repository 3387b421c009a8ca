"""JSON whose numbers keep their digits on the way to a `Decimal` field.

A float holds 17 digits and no trailing zero, and pydantic reads a JSON number through one. So an edge that
must parse a body does it with `read_json` and passes it on with `write_json`, and whoever validates it calls
`quote_decimals` first.
"""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import to_json

Schema = Mapping[str, Any]


class Number(float):
    """A float that remembers how it was written."""

    text: str


def read_json(text: str | bytes) -> Any:
    return json.loads(text, parse_float=parse_number)


def parse_number(text: str) -> float:
    if repr(plain := float(text)) == text:
        return plain
    number = Number(text)
    number.text = text
    return number


def write_json(value: Any) -> str:
    """With bytes in base64, as in a synapse."""
    if type(value) is Number:
        return value.text
    if isinstance(value, dict) and all(type(key) is str for key in value):
        return "{" + ",".join(f"{write_json(key)}:{write_json(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(write_json, value)) + "]"
    return to_json(value, bytes_mode="base64").decode()


def quote_decimals(model: type[BaseModel], body: str) -> str:
    """The body with each number that is meant for a `Decimal` as text, which pydantic reads exactly."""
    if (schema := _schema_with_decimals(model)) is None:
        return body
    try:
        return write_json(_quoted(read_json(body), [schema], schema.get("$defs", {})))
    except (ValueError, RecursionError):
        return body  # Validating it will say what is wrong.


class _MarkingDecimals(GenerateJsonSchema):
    def decimal_schema(self, schema: Any) -> Any:
        return {"decimal": True}

    def emit_warning(self, kind: Any, detail: str) -> None:
        pass


@lru_cache(4096)
def _schema_with_decimals(model: type[BaseModel]) -> Schema | None:
    schema = model.model_json_schema(schema_generator=_MarkingDecimals)
    return schema if "'decimal': True" in str(schema) else None


def _quoted(value: Any, schemas: list[Any], named: Schema) -> Any:
    choices = [choice for schema in schemas for choice in _choices(schema, named)]
    if isinstance(value, float) and any(choice.get("decimal") for choice in choices):
        return write_json(value)
    if isinstance(value, dict) and choices:
        return {
            key: _quoted(each, [inner for choice in choices for inner in _of_key(choice, key)], named)
            for key, each in value.items()
        }
    if isinstance(value, list) and choices:
        return [
            _quoted(each, [_of_place(choice, place) for choice in choices], named)
            for place, each in enumerate(value)
        ]
    return value


def _choices(schema: Any, named: Schema) -> Iterator[Schema]:
    if isinstance(schema, dict):
        yield schema
        if "$ref" in schema:
            yield from _choices(named[schema["$ref"].rpartition("/")[2]], named)
        for keyword in ("anyOf", "oneOf", "allOf"):
            for choice in schema.get(keyword, ()):
                yield from _choices(choice, named)


def _of_key(schema: Schema, key: str) -> list[Any]:
    if key in schema.get("properties", {}):
        return [schema["properties"][key]]
    return [schema.get("additionalProperties"), *schema.get("patternProperties", {}).values()]


def _of_place(schema: Schema, place: int) -> Any:
    first = schema.get("prefixItems", ())
    return first[place] if place < len(first) else schema.get("items")
