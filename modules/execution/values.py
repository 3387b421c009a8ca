"""Goals, responses and results as JSON, and the digest by which a repeated request is known."""

from __future__ import annotations

import copy
import dataclasses
import hashlib
import json
from collections.abc import Awaitable, Coroutine, Mapping
from datetime import date, time, timedelta
from enum import Enum
from functools import lru_cache, partial
from numbers import Number
from pathlib import PurePath
from typing import Any, get_args, get_origin, get_type_hints
from uuid import UUID

from pydantic import BaseModel

from brain.modules.execution.errors import misuse
from brain.values import Shape

_DIGEST_DEPTH_MAX = 50
_SCALARS = frozenset({str, int, float, bool, bytes, type(None)})


@lru_cache(1024)
def shape_of(annotation: Any) -> Shape:
    try:
        return Shape(annotation)
    except TypeError as error:
        raise misuse(f"An operation's response is recorded, and {error}") from None


ANYTHING = Shape(Any)


def shape_returned_by(function: Any) -> Shape:
    function = getattr(function, "__func__", function)
    # A cache of closures would keep all that they hold.
    is_plain = getattr(function, "__closure__", True) is None
    return (_read_shape_once if is_plain else _read_shape)(function)


def _read_shape(function: Any) -> Shape:
    if isinstance(function, type):
        return shape_of(function)
    try:
        returned = get_type_hints(function, include_extras=True).get("return", Any)
        return shape_of(
            get_args(returned)[-1] if get_origin(returned) in (Awaitable, Coroutine) else returned
        )
    except (NameError, TypeError, AttributeError):  # Some callables have no annotations that can be read.
        return ANYTHING


_read_shape_once = lru_cache(1024)(_read_shape)


def with_copies(call: partial[Any]) -> partial[Any]:
    """An operation gets its own lists, dicts, sets and models, since a replay would not repeat a change."""
    if not call.keywords and _SCALARS.issuperset(map(type, call.args)):
        return call
    return partial(call.func, *_copied(call.args, 0), **_copied(call.keywords, 0))


def _copied(value: Any, depth: int) -> Any:
    if (kind := type(value)) in _SCALARS or depth > _DIGEST_DEPTH_MAX:
        return value
    inner = partial(_copied, depth=depth + 1)
    if kind in (list, tuple, set):
        return kind(map(inner, value))
    if kind is dict:
        return {key: inner(each) for key, each in value.items()}
    if isinstance(value, BaseModel):
        value = copy.copy(value)
        value.__dict__.update(inner(value.__dict__))
    return value


def digest_of(value: Any) -> str:
    """The same in every process. What is not data, such as a client, counts only by its type."""
    upgrades: list[int] = []
    digest = hashlib.sha256(json.dumps(_canonical(value, 0, upgrades)).encode()).hexdigest()[:32]
    return f"{max(upgrades)}:{digest}" if any(upgrades) else digest


def is_same_request(recorded: str, digest: str) -> bool:
    """Arguments whose class has been upgraded since cannot be compared."""
    return recorded == digest or recorded.rpartition(":")[0] != digest.rpartition(":")[0]


def _canonical(value: Any, depth: int, upgrades: list[int]) -> Any:
    if depth > _DIGEST_DEPTH_MAX:
        return None
    if (kind := type(value)) in (str, int):  # The commonest, without the slow checks below.
        return value if kind is str else {"is": str(value)}
    if kind in (list, tuple) or (kind is dict and not value):
        return [_canonical(inner, depth + 1, upgrades) for inner in value]
    if isinstance(value, Enum):
        value = value.value
    if isinstance(value, BaseModel):
        upgrades.append(len(getattr(value, "__upgrades__", ())))
        # Leaving out defaults lets a model gain a field while its Executions are under way.
        value = {name: inner for name, inner in value if name in value.model_fields_set}
    elif dataclasses.is_dataclass(value) and not isinstance(value, type):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping | set | frozenset):
        unordered = value.items() if isinstance(value, Mapping) else value
        return sorted((_canonical(inner, depth + 1, upgrades) for inner in unordered), key=json.dumps)
    if isinstance(value, list | tuple):
        return [_canonical(inner, depth + 1, upgrades) for inner in value]
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, Number | bytes | date | time | timedelta | UUID | PurePath):
        return {"is": repr(value) if isinstance(value, bytes) else str(value)}
    return {"a": type(value).__name__}
