"""Goals, responses and results as JSON, and the digest by which a repeated request is known."""

from __future__ import annotations

import dataclasses
import hashlib
import json
from collections.abc import Mapping
from datetime import date, time, timedelta
from enum import Enum
from numbers import Number
from pathlib import PurePath
from typing import Any, Literal
from uuid import UUID

from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

from brain.contracts.bodies import dump, explain, storable_text
from brain.contracts.errors import Refusal
from brain.contracts.execution import Failure
from brain.contracts.storable import adapter_for, check_storable, extra_for_input

_DIGEST_DEPTH_MAX = 50


class Shape:
    """One annotated type, to JSON and back. Both ways refuse what does not fit."""

    def __init__(self, annotation: Any) -> None:
        self.annotation = annotation
        check_storable(annotation, self._name)
        self._extra_for_input = extra_for_input(annotation)
        # Inside a tuple, since a model on its own takes no configuration.
        self._adapter = adapter_for(tuple[annotation])

    @property
    def _name(self) -> str:
        return self.annotation.__name__ if isinstance(self.annotation, type) else str(self.annotation)

    def to_json(self, value: Any, what: str, bytes_max: int, *, is_input: bool = False) -> Any:
        try:
            checked = self._adapter.validate_python((value,), extra=self._extra(is_input))
        except ValidationError as error:
            raise self._misfit(what, error) from None
        try:
            (plain,) = json.loads(dump(self._adapter.serializer, checked, what, bytes_max))
        except Refusal as refusal:
            refusal.fix = refusal.fix and "Store the bulk elsewhere, and pass a reference to it."
            raise
        self.from_json(plain, what)
        return plain

    def from_json(self, plain: Any, what: str, *, is_input: bool = False) -> Any:
        try:
            return self._adapter.validate_json(to_json([plain]), extra=self._extra(is_input))[0]
        except ValidationError as error:
            raise self._misfit(what, error) from None

    def _extra(self, is_input: bool) -> Literal["forbid"] | None:
        return self._extra_for_input if is_input else None

    def _misfit(self, what: str, error: ValidationError) -> Refusal:
        # Each path starts with the place in the tuple.
        faults = "; ".join(fault.removeprefix("0").lstrip(".: ") for fault in explain(error).split("; "))
        return Refusal("invalid", f"{what} does not fit {self._name}: {faults}.")


ANYTHING = Shape(Any)


def digest_of(value: Any) -> str:
    """The same in every process. What is not data, such as a client, counts only by its type."""
    return hashlib.sha256(json.dumps(_canonical(value, 0)).encode()).hexdigest()[:32]


def _canonical(value: Any, depth: int) -> Any:
    if depth > _DIGEST_DEPTH_MAX:
        return None
    if isinstance(value, Enum):
        value = value.value
    if isinstance(value, BaseModel):
        # Leaving out defaults lets a model gain a field while its Executions are under way.
        value = {name: inner for name, inner in value if name in value.model_fields_set}
    elif dataclasses.is_dataclass(value) and not isinstance(value, type):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping | set | frozenset):
        unordered = value.items() if isinstance(value, Mapping) else value
        return sorted((_canonical(inner, depth + 1) for inner in unordered), key=json.dumps)
    if isinstance(value, list | tuple):
        return [_canonical(inner, depth + 1) for inner in value]
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, Number | bytes | date | time | timedelta | UUID | PurePath):
        return {"is": repr(value) if isinstance(value, bytes) else str(value)}
    return {"a": type(value).__name__}


def failure_of(code: str, reason: object) -> Failure:
    return Failure(code=storable_text(str(code), 64), reason=storable_text(str(reason), 1000))
