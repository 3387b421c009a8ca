"""JSON whose numbers keep their digits on the way to a `Decimal` field.

A float holds 17 digits and no trailing zero, and pydantic reads a JSON number through one. So an edge that
must parse a body does it with `read_json` and passes it on with `write_json`. Whoever validates it first
calls `quote_decimals` on the text, or `with_decimals` on the data.
"""

from __future__ import annotations

import json
import math
import re
from collections.abc import Callable, Mapping
from decimal import Context, Decimal
from functools import cache, cached_property, lru_cache
from typing import Any

from pydantic import BaseModel, TypeAdapter
from pydantic_core import PydanticSerializationError, to_json

Schema = Mapping[str, Any]  # One of pydantic's core schemas.
Key = str | int

# The end of a number that a float may change: a trailing zero, an exponent or many digits.
_FRAGILE = re.compile(r"(?:\.\d*0|[eE][-+]?\d+|[\d.]{16})\s*[,}\]]")
_INTEGER_IN_FLOAT_MAX = 2**53
# An exponent that no Decimal holds gives NaN, which validation refuses.
_QUIET = Context(traps=[])
# In a union, the members that cannot take a value must have no say in how its numbers are read.
_ARRAYS = {"list", "tuple", "set", "frozenset"}
_OBJECTS = {"dict", "model-fields", "typed-dict", "dataclass-args"}


class Number(float):
    """A float that remembers how it was written. pydantic makes a Decimal of a float's `str`."""

    text: str

    def __str__(self) -> str:
        return self.text


def read_json(text: str | bytes) -> Any:
    """As `json.loads`, but a fraction that a float would change becomes a `Number`."""
    return json.loads(text, parse_float=parse_number)


def parse_number(text: str) -> float:
    if repr(plain := float(text)) == text or math.isinf(plain):
        return plain
    number = Number(text)
    number.text = text
    return number


def write_json(value: Any) -> str:
    """With bytes in base64, as in a synapse."""
    return _written(value) if _holds_number(value) else to_json(value, bytes_mode="base64").decode()


def quote_decimals(model: type[BaseModel], body: str) -> str:
    """The body with each number that is meant for a `Decimal` as text, which pydantic reads exactly."""
    if not (has_decimals(model) and _FRAGILE.search(body)):
        return body
    try:
        return to_json(with_decimals(model, read_json(body))).decode()
    except (ValueError, RecursionError, PydanticSerializationError):
        return body  # Validating it will say what is wrong.


def with_decimals(model: type[BaseModel], data: Any) -> Any:
    """What `read_json` gave, with a `Decimal` where the model takes one and plain floats elsewhere."""
    return _converted(data, _forms_of(model))


@lru_cache(4096)
def has_decimals(model: type[BaseModel]) -> bool:
    return "'type': 'decimal'" in str(TypeAdapter(model).core_schema)


def _holds_number(value: Any) -> bool:
    if isinstance(value, (dict, list, tuple)):
        return any(map(_holds_number, value.values() if isinstance(value, dict) else value))
    return type(value) is Number


def _written(value: Any) -> str:
    if isinstance(value, dict):
        # pydantic writes the key, which need not be text.
        pairs = (
            to_json({key: 0}, bytes_mode="base64")[1:-2].decode() + _written(value[key]) for key in value
        )
        return f"{{{','.join(pairs)}}}"
    if isinstance(value, (list, tuple)):
        return f"[{','.join(map(_written, value))}]"
    return value.text if type(value) is Number else to_json(value, bytes_mode="base64").decode()


def _converted(value: Any, forms: list[_Form]) -> Any:
    if isinstance(value, dict):
        if len(forms) > 1:
            forms = [form for form in forms if form.kind not in _ARRAYS and form.may_fit(value)] or forms
        return {key: _converted(each, _inside(forms, key)) for key, each in value.items()}
    if isinstance(value, list):
        if len(forms) > 1:
            forms = [form for form in forms if form.kind not in _OBJECTS] or forms
        return [_converted(each, _inside(forms, place)) for place, each in enumerate(value)]
    is_long = type(value) is int and abs(value) > _INTEGER_IN_FLOAT_MAX
    if not (is_long or isinstance(value, float)):
        return value
    kinds = {form.kind for form in forms}
    if "decimal" in kinds and not (is_long and "int" in kinds):
        exact = Decimal(str(value), _QUIET)
        # In a union with float, what a float holds as it was written stays one.
        if is_long or kinds.isdisjoint(("float", "any")) or str(exact) != str(Decimal(repr(value))):
            return exact
    return value if is_long else float(value)


def _inside(forms: list[_Form], key: Key) -> list[_Form]:
    return [inner for form in forms for inner in form.parts.get(key) or form.parts[None]]


@lru_cache(4096)
def _forms_of(model: type[BaseModel]) -> list[_Form]:
    schema = TypeAdapter(model).core_schema
    definitions = {each["ref"]: each for each in schema.get("definitions", ())}

    @cache
    def named(reference: str) -> list[_Form]:
        return _forms(definitions[reference], named)

    return _forms(schema, named)


def _forms(schema: Schema, named: Callable[[str], list[_Form]]) -> list[_Form]:
    if "schema_ref" in schema:
        return named(schema["schema_ref"])
    wrapped = (schema.get(key) for key in ("schema", "lax_schema", "json_schema", "arguments_schema"))
    inner = schema.get("choices") or schema.get("steps") or [each for each in wrapped if type(each) is dict]
    return [
        form
        for each in (inner.values() if isinstance(inner, dict) else inner)
        for form in _forms(each[0] if isinstance(each, tuple) else each, named)
    ] or [_Form(schema, named)]


class _Form:
    """What a place takes, or one member of its union, without the defaults and validators around it."""

    def __init__(self, schema: Schema, named: Callable[[str], list[_Form]]) -> None:
        self.kind: str = schema["type"]
        self._schema = schema
        self._named = named
        self._literals = [getattr(each, "value", each) for each in schema.get("expected", ())]

    @cached_property
    def parts(self) -> dict[Key | None, list[_Form]]:
        """By key or index, and under None for all others."""
        schema, named = self._schema, self._named
        others = schema.get("items_schema") or schema.get("values_schema") or schema.get("extras_schema")
        items = others if isinstance(others, list) else [others] if others else []
        parts: dict[Key | None, list[_Form]] = {None: []}
        for place, item in enumerate(items):
            parts[place] = parts[None] = _forms(item, named)
        for paths, field in self._fields:
            for first, *rest in paths:
                below = {"type": "path", "fields": {"": {"schema": field, "validation_alias": rest}}}
                parts[first] = parts.get(first, []) + _forms(below if rest else field, named)
        return parts

    def may_fit(self, value: dict[str, Any]) -> bool:
        """Tells the models of a union apart, by the fields that they require and by their literals."""
        for paths, field in self._fields:
            key = next((path[0] for path in paths if path[0] in value), None)
            if key is None:
                if field["schema"]["type"] != "default" and field.get("required", True):
                    return False
            elif all(form._literals and value[key] not in form._literals for form in self.parts[key]):
                return False
        return True

    @cached_property
    def _fields(self) -> list[tuple[list[Any], Schema]]:
        """Each with the paths by which it may be given: its aliases, its name, and its place in a tuple."""
        fields: Any = self._schema.get("fields") or self._schema.get("arguments_schema") or ()
        found = []
        for place, each in enumerate(fields):
            name, field = (each, fields[each]) if isinstance(each, str) else (each["name"], each)
            alias = field.get("validation_alias", name)
            paths = [[alias]] if isinstance(alias, str) else alias if isinstance(alias[0], list) else [alias]
            found.append(([*paths, *([] if [name] in paths else [[name]]), [place]], field))
        return found
