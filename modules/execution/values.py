"""Goals, responses and results as JSON, and the digest by which a repeated request is known."""

from __future__ import annotations

import copy
import dataclasses
import hashlib
import json
import re
from collections.abc import Awaitable, Coroutine, Mapping
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from functools import lru_cache, partial
from numbers import Number
from pathlib import PurePath
from typing import Any, get_args, get_origin, get_type_hints
from uuid import UUID

from pydantic import BaseModel, ValidationError
from pydantic_core import to_json, to_jsonable_python

from brain.contracts.core.bodies import dump, explain
from brain.contracts.core.errors import Refusal
from brain.contracts.core.forms import Form, refuse
from brain.contracts.core.losses import Comparison
from brain.contracts.core.storable import check_storable, extra_for_input
from brain.contracts.core.versions import Misfit
from brain.contracts.core.zones import Zoned, find_zones, put_zones
from brain.modules.execution.errors import misuse

_DIGEST_DEPTH_MAX = 50
_SCALARS = frozenset({str, int, float, bool, bytes, type(None)})
_CONTAINERS = {kind.__name__: kind for kind in (list, tuple, set, frozenset)}
_LEAVES = {kind.__name__: kind for kind in (bytes, Decimal, UUID, datetime, date, time, timedelta)}


class Shape:
    """One annotated type, to JSON and back. Both ways refuse what does not fit."""

    def __init__(self, annotation: Any) -> None:
        self.annotation = annotation
        self._name = annotation.__name__ if isinstance(annotation, type) else str(annotation)
        check_storable(annotation, self._name)
        self._extra = extra_for_input(annotation)
        # Inside a tuple, since a model on its own takes no configuration.
        self._form = Form(tuple[annotation])
        self._adapter, self.version = self._form.adapter, self._form.version

    def to_json(self, value: Any, what: str, bytes_max: int, *, is_input: bool = False) -> Any:
        """As for a message: no field may be dropped and no class swapped."""
        if self._is_own_json(value):
            return value
        checked, plain, loaded = self._round_trip(value, what, bytes_max, is_input)
        refuse(Comparison(self._form.traits, is_exact=False).first_loss(checked, loaded), what)
        return plain

    def take(self, plain: Any, version: int | None, what: str, bytes_max: int) -> Any:
        """New input, as today's code writes it."""
        if self._is_own_json(plain):
            return plain
        try:
            text = self._form.upgraded(to_json([plain]).decode(), version)
            (value,) = self._adapter.validate_json(text, extra=self._extra)
        except (Misfit, ValidationError) as error:
            raise Refusal("invalid", self._complaint(what, error)) from None
        return self._round_trip(value, what, bytes_max, False)[1]

    def pack(self, value: Any, what: str, bytes_max: int) -> tuple[Any, dict[str, Any] | None]:
        """JSON, and what else `unpack` needs to give the value back as it was."""
        if self._is_own_json(value):
            return value, None
        checked, plain, loaded = self._round_trip(value, what, bytes_max, False)
        comparison, form = Comparison(self._form.traits, is_exact=True), dict[str, Any](version=self.version)
        if (loss := comparison.first_loss(checked, loaded)) and not self._form.traits.classes:
            form["tagged"] = _tagged(checked)  # No annotation says that these keys are numbers, or the like.
        else:
            refuse(loss, what)
        if (loss or comparison.has_zones) and (zones := find_zones(checked)):
            form["zones"] = list(map(list, zones))
        return plain, form

    def unpack(self, plain: Any, form: dict[str, Any] | None, what: str) -> Any:
        """Raises `Misfit`, also where a renamed field would read as its default."""
        form = form or {}
        if self._is_own_json(plain) and "tagged" not in form:
            return plain
        try:
            text = self._form.upgraded(to_json([plain]).decode(), form.get("version"))
            if "tagged" in form and not self._form.traits.classes:
                (value,) = self._adapter.validate_python((_untagged(form["tagged"]),))
            else:
                (value,) = whole = self._adapter.validate_json(text, extra="ignore" if self._extra else None)
                for mismatch in self._form.mismatches(text, whole) if self._form.traits.classes else ():
                    if mismatch.missing:
                        raise Misfit(f"it has {mismatch.first}, and no {mismatch.missing[0]}")
        except (Misfit, ValidationError) as error:
            raise Misfit(self._complaint(what, error)) from None
        return (
            put_zones(value, [Zoned(*each) for each in form["zones"]], may_have_moved=True)[0]
            if "zones" in form
            else value
        )

    def _is_own_json(self, value: Any) -> bool:
        """The commonest values need no round trip."""
        if (kind := type(value)) is not self.annotation and self.annotation is not Any:
            return False
        if kind is str:
            return len(value) < 1000 and value.isprintable()
        return value is None or kind is bool or (kind is int and abs(value) < 2**53)

    def _round_trip(self, value: Any, what: str, bytes_max: int, is_input: bool) -> tuple[Any, Any, Any]:
        try:
            checked = self._adapter.validate_python((value,), extra=self._extra if is_input else None)
            text = dump(self._adapter.serializer, checked, what, bytes_max)
            loaded = self._adapter.validate_json(text)
            is_drifting = self._form.traits.validated and loaded != checked and self._drifts(loaded)
        except ValidationError as error:
            raise Refusal("invalid", self._complaint(what, error)) from None
        except Refusal as refusal:
            refusal.fix = refusal.fix and "Store the bulk elsewhere, and pass a reference to it."
            refusal.reason = re.sub(r": 0(\.| )", lambda m: ": " if m[1] == "." else ": it ", refusal.reason)
            raise
        if is_drifting:
            reason = f"{what} is changed by a validator each time that it is loaded."
            raise Refusal("invalid", reason, fix="Convert the value before you make the model.")
        return checked[0], json.loads(text)[0], loaded[0]

    def _drifts(self, loaded: Any) -> bool:
        write = partial(self._adapter.dump_json, by_alias=True, round_trip=True, warnings=False)
        return write(self._adapter.validate_json(text := write(loaded))) != text

    def _complaint(self, what: str, error: Exception) -> str:
        # Each path starts with the place in the tuple.
        cause = explain(error) if isinstance(error, ValidationError) else str(error)
        cause = re.sub(r"(^|; |has )0[.:] ?", r"\1", cause)
        return f"{what} does not fit {self._name}: {cause}."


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


def _tagged(value: Any) -> Any:
    """Python's own types keep their kind. Any other object becomes plain data."""
    if isinstance(value, Mapping):
        return ["dict", [[_tagged(key), _tagged(each)] for key, each in value.items()]]
    if name := next((name for name, kind in _CONTAINERS.items() if isinstance(value, kind)), None):
        return [name, list(map(_tagged, value))]
    name = next((name for name, kind in _LEAVES.items() if isinstance(value, kind)), "")
    return [name, to_jsonable_python(value, bytes_mode="base64")]


def _untagged(tagged: Any) -> Any:
    name, plain = tagged
    if name == "dict":
        return {_untagged(key): _untagged(each) for key, each in plain}
    if name in _CONTAINERS:
        return _CONTAINERS[name](map(_untagged, plain))
    return shape_of(_LEAVES[name]).unpack(plain, None, "It") if name else plain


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
