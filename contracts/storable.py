"""Which types can be stored: those that JSON can hold, and gives back as they were."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from pydantic import AliasChoices, BaseModel, ConfigDict, PydanticUserError, TypeAdapter
from pydantic.json_schema import PydanticJsonSchemaWarning

_BYTES_AS_TEXT = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")
_SECRET = "holds a secret, which would be stored as asterisks. Use settings, or a Protected."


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
        # Each simulation reads the same classes again. Other annotations may not be hashable.
        adapter, fault, inner = (_examine_once if isinstance(annotation, type) else _examine)(annotation)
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


def _idle_upgrades(annotation: Any, inner: list[type[BaseModel]]) -> str | None:
    """A version is stored only for the outermost class. With `@upgrades()` it says that it knows."""
    if hasattr(annotation, "__upgrades__") or _is_built_in(annotation):
        return None
    for model in inner:
        if getattr(model, "__upgrades__", ()) and not _is_built_in(model):
            return (
                f"holds {model.__name__}, whose @upgrades do not run inside another type. Put the steps on "
                "the outermost class, or give that an empty @upgrades() if none of its data is older."
            )
    return None


def _is_built_in(annotation: Any) -> bool:
    return isinstance(annotation, type) and annotation.__module__.startswith("brain.")


def _examine(annotation: Any) -> tuple[TypeAdapter[Any], str | None, list[type[BaseModel]]]:
    adapter = adapter_for(annotation)
    with warnings.catch_warnings(action="ignore", category=PydanticJsonSchemaWarning):
        holds_secret = "'writeOnly': True" in str(adapter.json_schema())
    models = list(_models_in(adapter.core_schema))
    return adapter, _SECRET if holds_secret else next(filter(None, map(_unread_alias, models)), None), models


def _unread_alias(model: type[BaseModel]) -> str | None:
    is_read_by_name = model.model_config.get("validate_by_name") or model.model_config.get("populate_by_name")
    for name, field in model.model_fields.items():
        written, read = field.serialization_alias or name, field.validation_alias
        names = read.choices if isinstance(read, AliasChoices) else [read or name]
        if not (written in names or (is_read_by_name and written == name) or field.exclude):
            return f"would store {model.__name__}.{name} as {written}, and not read it back. Use alias=."
    return None


_examine_once = lru_cache(4096)(_examine)


def _models_in(schema: Any) -> Iterator[type[BaseModel]]:
    if isinstance(schema, dict):
        if schema.get("type") == "model" and isinstance(schema.get("cls"), type):
            yield schema["cls"]
        schema = list(schema.values())
    if isinstance(schema, list | tuple):
        for part in schema:
            yield from _models_in(part)
