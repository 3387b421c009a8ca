"""Which types can be stored: those that JSON can hold, and gives back as they were."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from pydantic import AliasChoices, BaseModel, ConfigDict, PydanticUserError, TypeAdapter
from pydantic.json_schema import PydanticJsonSchemaWarning

_BYTES_AS_TEXT = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")


def adapter_for(annotation: Any) -> TypeAdapter[Any]:
    """With bytes in base64, as in a synapse. A model keeps its own configuration."""
    try:
        return TypeAdapter(annotation, config=_BYTES_AS_TEXT)
    except PydanticUserError as error:
        if error.code != "type-adapter-config-unused":
            raise
        return TypeAdapter(annotation)


def check_storable(annotation: Any, what: str) -> TypeAdapter[Any]:
    """Raises a `TypeError` that names `what`."""
    try:
        # Each simulation reads the same classes again. Other annotations may not be hashable.
        adapter, fault = (_examine_once if isinstance(annotation, type) else _examine)(annotation)
    except PydanticUserError as error:
        cause = str(error).partition("\n")[0].partition(" Set `arbitrary")[0]
        raise TypeError(
            f"{what} cannot be stored as JSON ({cause}). Open such things with @resource."
        ) from None
    if fault:
        raise TypeError(f"{what} {fault}")
    return adapter


def _examine(annotation: Any) -> tuple[TypeAdapter[Any], str | None]:
    adapter = adapter_for(annotation)
    with warnings.catch_warnings(action="ignore", category=PydanticJsonSchemaWarning):
        schema = adapter.json_schema()
    if "'writeOnly': True" in str(schema):
        return adapter, "holds a secret, which would be stored as asterisks. Use settings, or a Protected."
    for model in _models_in(adapter.core_schema):
        for name, field in model.model_fields.items():
            written, read = field.serialization_alias or name, field.validation_alias
            names = [*read.choices] if isinstance(read, AliasChoices) else [read or name]
            if model.model_config.get("validate_by_name") or model.model_config.get("populate_by_name"):
                names.append(name)
            if written not in names and not field.exclude:
                place = f"{model.__name__}.{name}"
                return adapter, f"would store {place} as {written}, and not read it back. Give it one alias=."
    return adapter, None


_examine_once = lru_cache(4096)(_examine)


def _models_in(schema: Any) -> Iterator[type[BaseModel]]:
    if isinstance(schema, dict):
        if schema.get("type") == "model" and isinstance(schema.get("cls"), type):
            yield schema["cls"]
        schema = list(schema.values())
    if isinstance(schema, list | tuple):
        for part in schema:
            yield from _models_in(part)
