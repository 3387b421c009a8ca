"""Stored data outlives the code that wrote it. Upgrade functions carry it from one version to the next."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from types import NoneType, UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic_core import to_json

from brain.contracts.core.errors import BrainError

ModelT = TypeVar("ModelT", bound=type[BaseModel])


class SchemaMismatch(BrainError, ValueError):
    """Stored data that today's class cannot take."""

    def __init__(self, reason: str, *, fix: str = "Mend the class or give it @upgrades") -> None:
        super().__init__(reason)
        self.fix = fix


def upgrades(*steps: Callable[[dict[str, Any]], dict[str, Any]]) -> Callable[[ModelT], ModelT]:
    """Give a synapse, a state or a collection's value its history: a function for each change, oldest first.

    Each takes the fields of one version, as plain JSON data, and returns those of the next. A class is at
    version 1 with no function, and one higher with each. So add at the end, and never remove one.
    They run only for the outermost class, whose functions must also change the models inside it.
    """
    if not all(callable(step) and not isinstance(step, type) for step in steps):
        raise TypeError("Write @upgrades(first_change, second_change, ...), each a function of a dict.")

    def mark(model: Any) -> Any:
        if not (isinstance(model, type) and issubclass(model, BaseModel)):
            raise TypeError("@upgrades goes on a synapse or a pydantic model, such as a neuron's state.")
        if "__upgrades__" in vars(model):
            raise TypeError(f"{model.__name__} has @upgrades twice. List all its steps in one, oldest first.")
        model.__upgrades__, model.__version__ = steps, 1 + len(steps)  # type: ignore[attr-defined]
        return model

    return mark


def version_of(annotation: Any) -> int:
    """A type with no history of its own, such as `list[Price]`, counts the changes of the models in it."""
    if hasattr(annotation, "__upgrades__"):
        return annotation.__version__  # type: ignore[no-any-return]
    return 1 + sum(len(model.__upgrades__) for model in _versioned_in(annotation, set()))


def upgraded(annotation: Any, version: int, text: str) -> str:
    """JSON of that version, as JSON of the annotation's."""
    if version == (latest := version_of(annotation)):
        return text
    if version > latest:
        raise SchemaMismatch(f"it has version {version}, and this code knows only up to {latest}")
    model, *others = _versioned_in(annotation, set())
    if others:
        raise SchemaMismatch(f"it is older than an upgrade of {model.__name__} or {others[0].__name__}")
    return to_json(_upgrade_in(annotation, json.loads(text), model, version)).decode()


def is_built_in(annotation: Any) -> bool:
    return isinstance(annotation, type) and annotation.__module__.startswith("brain.")


def _versioned_in(annotation: Any, seen: set[type]) -> list[Any]:
    if not isinstance(annotation, type) or get_args(annotation):
        return [model for part in get_args(annotation) for model in _versioned_in(part, seen)]
    if annotation in seen or (seen and is_built_in(annotation) and hasattr(annotation, "__upgrades__")):
        return []
    seen.add(annotation)
    if hasattr(annotation, "__upgrades__"):
        return [annotation] if annotation.__upgrades__ else []
    return [model for part in _fields_of(annotation).values() for model in _versioned_in(part, seen)]


def _upgrade_in(annotation: Any, data: Any, model: Any, version: int) -> Any:
    if data is None or not _versioned_in(annotation, set()):
        return data
    if annotation is model:
        return _upgrade(model, data, version)
    parts = [part for part in get_args(annotation) if part not in (NoneType, ...)]
    if get_origin(annotation) is Annotated or (
        get_origin(annotation) in (Union, UnionType) and not parts[1:]
    ):
        return _upgrade_in(parts[0], data, model, version)
    if isinstance(data, list) and len(parts) == 1:
        return [_upgrade_in(parts[0], each, model, version) for each in data]
    if isinstance(data, dict) and get_origin(annotation) in (dict, Mapping):
        return {key: _upgrade_in(parts[1], each, model, version) for key, each in data.items()}
    if isinstance(data, dict) and (fields := _fields_of(annotation)):
        return {key: _upgrade_in(fields.get(key), each, model, version) for key, each in data.items()}
    raise SchemaMismatch(f"it may hold a {model.__name__} from before an upgrade")


def _upgrade(model: Any, fields: Any, version: int) -> Any:
    for step in model.__upgrades__[version - 1 :]:
        name = getattr(step, "__name__", step)
        try:
            fields = step(fields)
        except Exception as error:
            raise SchemaMismatch(f"its upgrade {name} raised {error!r}") from error
        if not isinstance(fields, dict):
            raise SchemaMismatch(f"its upgrade {name} must return the fields, not {type(fields).__name__}")
    return fields


def _fields_of(kind: Any) -> dict[str, Any]:
    """The fields' annotations, by their names in JSON."""
    if hasattr(kind, "__pydantic_fields__"):
        return {field.alias or name: field.annotation for name, field in kind.__pydantic_fields__.items()}
    return getattr(kind, "__annotations__", {})
