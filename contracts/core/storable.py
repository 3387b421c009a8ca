"""Which types can be stored: those that JSON can hold, and gives back as they were."""

from __future__ import annotations

import dataclasses
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import combinations
from operator import is_
from typing import Any, Literal, NamedTuple, get_origin

from pydantic import AliasChoices, BaseModel, ConfigDict, EncodedBytes, PydanticUserError, TypeAdapter
from pydantic.fields import FieldInfo
from pydantic.json_schema import PydanticJsonSchemaWarning

from brain.contracts.core.versions import is_built_in

_BYTES_AS_TEXT = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")
_SECRET = "holds a secret, which would be stored in the clear or as asterisks. Use settings, or a Protected."

_REWRITING = ("strip_whitespace", "to_lower", "to_upper")

Schema = Mapping[str, Any]
Place = tuple[type | None, str]  # A class and its field, or "" for all of them. None is outside any class.


# For `exclude_if`. On a field whose default is None it is known to lose nothing, which spares a comparison.
is_none = partial(is_, None)


@dataclasses.dataclass
class Traits:
    """What an annotation says of how its values come back from JSON."""

    validated: set[Place] = dataclasses.field(default_factory=set)  # A user's code may change the value.
    untyped: set[Place] = dataclasses.field(default_factory=set)  # It holds an `Any`.
    any_sequence: set[Place] = dataclasses.field(default_factory=set)  # A list will do for a tuple.
    uninitialised: set[Place] = dataclasses.field(default_factory=set)  # It has `init=False`.
    classes: list[type] = dataclasses.field(default_factory=list)  # A subclass could stand in for these.
    is_ambiguous: bool = False  # It has a union of classes, or something that may leave fields out.


class _Findings(NamedTuple):
    adapter: TypeAdapter[Any]
    fault: str | None
    models: list[type[BaseModel]]
    extra: Literal["forbid"] | None


def adapter_for(annotation: Any) -> TypeAdapter[Any]:
    """With bytes in base64, as in a synapse. A model keeps its own configuration."""
    try:
        return TypeAdapter(annotation, config=_BYTES_AS_TEXT)
    except PydanticUserError as error:
        if error.code != "type-adapter-config-unused":
            raise
        return TypeAdapter(annotation)


def check_storable(annotation: Any, what: str, *, is_versioned: bool = False) -> TypeAdapter[Any]:
    """Raises a `TypeError` that names `what`."""
    try:
        adapter, fault, inner, _ = _findings(annotation)
    except PydanticUserError as error:
        cause = str(error).partition("\n")[0].partition(" Set `arbitrary")[0]
        raise TypeError(
            f"{what} cannot be stored as JSON ({cause}). Open such things with @resource."
        ) from None
    if is_versioned and not fault:
        fault = _idle_upgrades(annotation, inner)
    if fault:
        raise TypeError(f"{what} {fault}")
    return adapter


def extra_for_input(annotation: Any) -> Literal["forbid"] | None:
    """A plain model would drop a misspelt field of new input, unless one says what to do with such."""
    return _findings(annotation).extra


def traits_of(adapter: TypeAdapter[Any], *, exactly: type | None = None) -> Traits:
    """`exactly` is the class of the whole, where no subclass can stand in for it."""
    traits, schema = Traits(), adapter.core_schema
    _note_traits(schema, (None, ""), traits)
    if exactly in traits.classes and schema["type"] != "definitions":
        traits.classes.remove(exactly)
    return traits


def _field_names(kind: type) -> tuple[str, ...] | None:
    """The names of a model's or a dataclass's fields."""
    if issubclass(kind, BaseModel):
        return tuple(kind.model_fields)
    return tuple(field.name for field in dataclasses.fields(kind)) if dataclasses.is_dataclass(kind) else None


field_names: Callable[[type], tuple[str, ...] | None] = lru_cache(4096)(_field_names)


def public_attributes(value: Any) -> dict[str, Any]:
    """Without what a `cached_property` has worked out."""
    kind = type(value)
    named = ((name, each) for name, each in vars(value).items() if name[0] != "_")
    return {name: each for name, each in named if not hasattr(getattr(kind, name, None), "attrname")}


def _note_traits(schema: Any, place: Place, traits: Traits) -> None:
    if isinstance(schema, list | tuple):
        for part in schema:
            _note_traits(part, place, traits)
    if not isinstance(schema, dict):
        return None
    kind = schema.get("type") if isinstance(schema.get("type"), str) else ""
    if kind in ("model", "dataclass"):
        place = schema["cls"], ""
        traits.classes.append(schema["cls"])
        if _rewrites_itself(schema):
            traits.validated.add(place)
        traits.is_ambiguous |= bool(_serializer_of(schema))
    elif kind == "model-fields":
        for name, field in schema["fields"].items():
            leaves_out = field.get("serialization_exclude_if")
            is_default = leaves_out is is_none and field["schema"].get("default", ...) is None
            traits.is_ambiguous |= bool(leaves_out) and not is_default
            _note_traits(field, (place[0], name), traits)
        return _note_traits(schema.get("extras_schema", {"type": "any"}), place, traits)
    elif kind == "dataclass-field":
        place = place[0], schema["name"]
        if schema.get("init") is False:
            traits.uninitialised.add(place)
    elif kind == "any":
        traits.untyped.add(place)
    elif kind == "is-instance" and Sequence in (get_origin(schema["cls"]), schema["cls"]):
        traits.any_sequence.add(place)
    elif kind == "typed-dict" or (kind == "union" and _has_classes(schema)):
        traits.is_ambiguous = True
    elif _is_users_validator(schema) or any(schema.get(key) for key in _REWRITING if kind):
        inner = schema
        while "cls" not in inner and "schema" in inner and inner["type"].startswith("function-"):
            inner = inner["schema"]
        traits.validated.add((inner["cls"], "") if inner["type"] in ("model", "dataclass") else place)
    ignored = ("default", "metadata", "serialization", "json_schema_input_schema") if kind else ()
    return _note_traits([part for key, part in schema.items() if key not in ignored], place, traits)


def _rewrites_itself(schema: Schema) -> bool:
    if any(schema.get("config", {}).get(f"str_{key}") for key in _REWRITING) or schema.get("custom_init"):
        return True
    # pydantic has a hook of its own for private attributes.
    hook = getattr(schema["cls"], "model_post_init", None) or getattr(schema["cls"], "__post_init__", None)
    return bool(hook) and _is_users(hook)


def _is_users_validator(schema: Schema) -> bool:
    return str(schema.get("type")).startswith("function-") and _is_users(schema["function"]["function"])


def _is_users(function: Any) -> bool:
    module = getattr(getattr(function, "func", function), "__module__", None) or ""
    return module.partition(".")[0] not in ("pydantic", "collections")


def _has_classes(union: Schema) -> bool:
    kinds = {part["type"] for part, _, _ in _parts_of(union["choices"], "", None)}
    return not kinds.isdisjoint({"model", "dataclass", "enum", "call", "named-tuple", "definition-ref"})


def _idle_upgrades(annotation: Any, inner: list[type[BaseModel]]) -> str | None:
    """A version is stored only for the outermost class. With `@upgrades()` it says that it knows."""
    if hasattr(annotation, "__upgrades__") or is_built_in(annotation):
        return None
    for model in inner:
        if getattr(model, "__upgrades__", ()) and not is_built_in(model):
            return (
                f"holds {model.__name__}, whose @upgrades do not run inside another type. Put the steps on "
                "the outermost class, or give that an empty @upgrades() if none of its data is older."
            )
    return None


def _findings(annotation: Any) -> _Findings:
    # Each simulation reads the same classes again. Other annotations may not be hashable.
    return (_examine_once if isinstance(annotation, type) else _examine)(annotation)


def _examine(annotation: Any) -> _Findings:
    adapter = adapter_for(annotation)
    config = getattr(annotation, "model_config", _BYTES_AS_TEXT)
    parts = list(_parts_of(adapter.core_schema, "it", config))
    models = [part["cls"] for part, _, _ in parts if part["type"] == "model"]
    named = {part["ref"]: part for part, _, _ in parts if "ref" in part}
    faults = [
        _SECRET if _holds_secret(adapter, [part for part, _, _ in parts]) else None,
        *map(_unread_alias, models),
        *(_changed_bytes(*each) for each in parts),
        *(_alike_choices(part, named) for part, _, _ in parts if part["type"] == "union"),
    ]
    is_strict = all(model.model_config.get("extra", "forbid") == "forbid" for model in models)
    return _Findings(adapter, next(filter(None, faults), None), models, "forbid" if is_strict else None)


_examine_once = lru_cache(4096)(_examine)


def _holds_secret(adapter: TypeAdapter[Any], parts: list[Schema]) -> bool:
    # The JSON Schema of a Secret[...] does not mark it, as that of a SecretStr does.
    if any(getattr(_serializer_of(part), "__name__", "") == "_serialize_secret" for part in parts):
        return True
    with warnings.catch_warnings(action="ignore", category=PydanticJsonSchemaWarning):
        # The second leaves out the fields that are not stored.
        return all(
            "'writeOnly': True" in str(adapter.json_schema(mode=mode))
            for mode in ("validation", "serialization")
        )


def _unread_alias(model: type[BaseModel]) -> str | None:
    is_read_by_name = model.model_config.get("validate_by_name") or model.model_config.get("populate_by_name")
    for name, field in model.model_fields.items():
        written, read = field.serialization_alias or name, field.validation_alias
        names = read.choices if isinstance(read, AliasChoices) else [read or name]
        if not (written in names or (is_read_by_name and written == name) or field.exclude):
            return f"would store {model.__name__}.{name} as {written}, and not read it back. Use alias=."
    return None


def _changed_bytes(part: Schema, owner: str, config: Schema | None) -> str | None:
    if isinstance(getattr(_serializer_of(part), "__self__", None), EncodedBytes):
        return (
            "holds Base64Bytes or the like, which would be encoded twice. Plain bytes are stored as base64."
        )
    if part["type"] == "bytes" and config is not None:
        written, read = (config.get(key, "utf8") for key in ("ser_json_bytes", "val_json_bytes"))
        if written != read or written == "utf8":
            return (
                f"holds bytes that {owner} could not store and read back. "
                'Give that model ConfigDict(ser_json_bytes="base64", val_json_bytes="base64").'
            )
    return None


def _alike_choices(union: Schema, named: Mapping[str, Schema]) -> str | None:
    """JSON does not say which member of a union it was made from."""
    choices = [each[0] if isinstance(each, tuple) else each for each in union["choices"]]
    choices = [named.get(each.get("schema_ref", ""), each) for each in choices]
    if {"bytes", "str"} <= {each["type"] for each in choices}:
        return "holds a union of bytes and str, which are both text in JSON. Give each a field of its own."
    for first, second in combinations([each["cls"] for each in choices if each["type"] == "model"], 2):
        taken, given = _fields_of(first), _fields_of(second)
        fits = all(name in taken and _shape(taken[name]) == _shape(field) for name, field in given.items())
        if fits and not any(field.is_required() for name, field in taken.items() if name not in given):
            return (
                f"would read {second.__name__} back as {first.__name__}, whose fields it fits. "
                f'Give each one that tells them apart, like kind: Literal["{first.__name__.lower()}"].'
            )
    return None


def _fields_of(model: type[BaseModel]) -> dict[str, FieldInfo]:
    return {field.serialization_alias or name: field for name, field in model.model_fields.items()}


def _shape(field: FieldInfo) -> tuple[Any, ...]:
    return field.annotation, field.metadata


def _serializer_of(part: Schema) -> Any:
    return part.get("serialization", {}).get("function")


def _parts_of(schema: Any, owner: str, config: Schema | None) -> Iterator[tuple[Schema, str, Schema | None]]:
    """Each with its model's name and configuration. That is None where a serializer of the user's decides."""
    if isinstance(schema, dict):
        if isinstance(schema.get("type"), str):
            if "config" in schema:
                owner, config = schema["config"].get("title", owner), schema["config"]
            if _serializer_of(schema):
                config = None
            yield schema, owner, config
            schema = {key: value for key, value in schema.items() if key not in ("default", "metadata")}
        schema = list(schema.values())
    if isinstance(schema, list | tuple):
        for part in schema:
            yield from _parts_of(part, owner, config)
