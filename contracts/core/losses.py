"""Compares a value with what came back from its JSON, and names the first thing that was lost.

What is stored must come back exactly. For a message JSON is the contract, so only a dropped field or a
swapped class counts. Either way, what a user's validator makes of a value is no loss.
"""

from __future__ import annotations

import dataclasses
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from functools import lru_cache
from numbers import Number
from typing import Any, NamedTuple
from uuid import UUID

from pydantic import BaseModel
from pydantic_core import TzInfo, to_json, to_jsonable_python

from brain.contracts.core.storable import Place, Traits, field_names, public_attributes
from brain.contracts.core.zones import name_of_zone

_ATOMS = frozenset({str, int, float, bool, bytes, type(None), Decimal, UUID, date, timedelta})
_PLAIN = frozenset({list, tuple, dict, set})
_OFFSETS = (TzInfo, type(None))
_STRANGERS_MAX = 20
_SEQUENCES = (list, tuple, deque)
_JSON = (str, int, float, bool, list, dict)


@dataclasses.dataclass
class Loss:
    fault: str
    fix: str
    path: list[Any] = dataclasses.field(default_factory=list)

    def describe(self, what: str) -> str:
        return f"{what}: {'.'.join(map(str, self.path)) or 'it'} {self.fault}."


class _Scope(NamedTuple):
    """What the annotations say of the part that is being compared."""

    place: Place
    is_validated: bool


_WHOLE = [_Scope((None, ""), False), _Scope((None, ""), True)]


class Comparison:
    """For one value. Afterwards `has_zones` says whether it holds time zones, which JSON leaves out."""

    def __init__(self, traits: Traits, *, is_exact: bool) -> None:
        self._traits = traits
        self._is_exact = is_exact
        self.has_zones = False

    def first_loss(self, given: Any, loaded: Any) -> Loss | None:
        return self._compare(given, loaded, _WHOLE[(None, "") in self._traits.validated])

    def _compare(self, given: Any, loaded: Any, scope: _Scope) -> Loss | None:
        kind = type(given)
        has_no_zone = kind is datetime and (given.tzinfo is UTC or type(given.tzinfo) in _OFFSETS)
        if has_no_zone and kind is type(loaded) and given == loaded:
            return None
        if kind is not type(loaded) and not self._is_coercion(given, loaded, scope):
            return self._changed_class(given, loaded, scope)
        if (names := field_names(kind)) is not None:
            return self._compare_fields(given, loaded, names, scope)
        if isinstance(given, dict):
            return self._compare_mappings(given, loaded, scope)
        if isinstance(given, _SEQUENCES):
            return self._compare_sequences(given, loaded, scope)
        if isinstance(given, set | frozenset):
            # Members that JSON has changed are no longer equal, and are paired with what is left over.
            twins, strangers = {each: each for each in loaded}, iter(loaded - given)
            pairs = (("*", each, twins[each] if each in twins else next(strangers, None)) for each in given)
            return self._compare_pairs(pairs, scope)
        if not self._is_exact:
            return None
        if kind is not type(loaded) and isinstance(given, Decimal | int) and float(given) == loaded != given:
            return Loss("would be rounded to a float", f"Annotate it with {kind.__name__}.")
        if isinstance(given, datetime | time) and given.tzinfo:
            return self._compare_times(given, loaded, scope)
        return None if scope.is_validated or _is_equal(given, loaded) else _changed_value()

    def _compare_fields(self, given: Any, loaded: Any, names: tuple[str, ...], scope: _Scope) -> Loss | None:
        kind, validated = type(loaded), self._traits.validated
        written = getattr(loaded, "__pydantic_fields_set__", names)
        for name in _stored_names(type(given)):
            before, after = getattr(given, name, None), getattr(loaded, name, None)
            if before is after:
                continue
            if (held := type(before)) is type(after) and (
                before == after if held in _ATOMS else held in _PLAIN and not (before or after)
            ):
                continue
            is_validated = scope.is_validated or (kind, name) in validated or (kind, "") in validated
            loss = self._compare(before, after, _Scope((kind, name), is_validated))
            if (kind, name) in self._traits.uninitialised and _plain(before) != _plain(after):
                loss = Loss("has init=False, and would be reset", "Remove init=False, or use a BaseModel.")
            elif name not in written and _plain(before) != _plain(after):
                loss = Loss("is left out of the JSON", "Leave a field out only when it has its default.")
            if loss:
                loss.path.insert(0, getattr(_field_of(kind, name), "alias", None) or name)
                return loss
        if extra := getattr(given, "__pydantic_extra__", None):
            return self._compare_mappings(extra, loaded.__pydantic_extra__ or {}, scope)
        if len(getattr(given, "__dict__", ())) > len(names) and dataclasses.is_dataclass(given):
            for name, before in public_attributes(given).items():
                if name not in names and self._compare(before, getattr(loaded, name, None), _WHOLE[False]):
                    return Loss("is not a field, and would be lost", "Declare it as one.", [name])
        return None

    def _compare_mappings(self, given: Any, loaded: Any, scope: _Scope) -> Loss | None:
        if self._is_exact and isinstance(given, defaultdict) and not _fill_alike(given, loaded):
            fix = "Use a dict with get or setdefault, or annotate its values with Field(default_factory=...)."
            return Loss("would lose its default_factory", fix)
        if given.keys() == loaded.keys():
            pairs: Iterable[Any] = ((key, each, loaded[key]) for key, each in given.items())
            keys = {key: key for key in loaded}
            twins: Iterable[Any] = ((key, key, keys[key]) for key in given)
        elif len(given) == len(loaded):
            pairs = zip(given, given.values(), loaded.values(), strict=True)
            twins = zip(given, given, loaded, strict=True)
        elif scope.is_validated:
            pairs, twins = ((key, each, loaded[key]) for key, each in given.items() if key in loaded), ()
        else:
            lost = next((key for key in given if key not in loaded), "*")
            return Loss("would be dropped", "Declare that key, or give all keys one type.", [lost])
        return self._compare_pairs(twins, scope) or self._compare_pairs(pairs, scope)

    def _compare_sequences(self, given: Any, loaded: Any, scope: _Scope) -> Loss | None:
        if self._is_exact and getattr(given, "maxlen", None) != getattr(loaded, "maxlen", None):
            return Loss("would lose its maxlen", "Use a list, and trim it when you add to it.")
        if scope.is_validated:
            return self._compare_pairs(_paired(given, loaded), scope)
        if len(given) != len(loaded):
            return _changed_value()
        return self._compare_pairs(zip(range(len(given)), given, loaded, strict=True), scope)

    def _compare_pairs(self, pairs: Iterable[tuple[Any, Any, Any]], scope: _Scope) -> Loss | None:
        for key, before, after in pairs:
            if type(before) is type(after) and type(before) in _ATOMS and before == after:
                continue
            if loss := self._compare(before, after, scope):
                loss.path.insert(0, key)
                return loss
        return None

    def _compare_times(self, given: Any, loaded: Any, scope: _Scope) -> Loss | None:
        if isinstance(given, datetime) and name_of_zone(given.tzinfo):
            self.has_zones = True
        elif given.tzinfo.utcoffset(None) is None and type(loaded.tzinfo) is not type(given.tzinfo):
            fix = 'Use a datetime with zoneinfo.ZoneInfo("Area/City"), or a fixed offset.'
            return (
                None
                if scope.is_validated and loaded.utcoffset() != given.utcoffset()
                else Loss("would lose its time zone", fix)
            )
        shown = [(each.replace(tzinfo=None), each.utcoffset()) for each in (given, loaded)]
        return None if scope.is_validated or shown[0] == shown[1] else _changed_value()

    def _is_coercion(self, given: Any, loaded: Any, scope: _Scope) -> bool:
        """Whether the two are compared by what they hold, although their classes differ."""
        if isinstance(given, BaseModel) or isinstance(loaded, BaseModel):
            return _origin_of(given) is _origin_of(loaded)
        if _is_structured(given) or isinstance(given, Enum) or isinstance(loaded, Enum):
            return False
        if isinstance(given, Number):
            return isinstance(loaded, Number)
        if isinstance(given, _SEQUENCES) and isinstance(loaded, _SEQUENCES) and not _is_structured(loaded):
            return not self._is_exact or scope.place in self._traits.any_sequence
        if isinstance(given, dict) and isinstance(loaded, dict) and not self._is_exact:
            return True
        return isinstance(loaded, type(given))

    def _changed_class(self, given: Any, loaded: Any, scope: _Scope) -> Loss | None:
        old, new = type(given).__name__, type(loaded).__name__
        is_untyped = scope.place in self._traits.untyped and type(loaded) in _JSON
        is_swap = _is_structured(given) or _is_structured(loaded)
        if not self._is_exact and (
            is_untyped or not (is_swap or (isinstance(given, Enum) and isinstance(loaded, Enum)))
        ):
            return None
        if isinstance(given, Enum) and getattr(scope.place[0], "model_config", {}).get("use_enum_values"):
            return None
        # JSON changes a class and leaves the data. Anything else is a validator's doing.
        is_json = (
            type(loaded) in _JSON
            or (_is_structured(given) and _is_structured(loaded))
            or isinstance(given, type(loaded))
        )
        if scope.is_validated and not (
            is_json and not isinstance(loaded, type(given)) and _holds(_plain(given), _plain(loaded))
        ):
            return None
        if is_untyped:
            fix = f"Name {old} in the annotation, since Any keeps only JSON, or store the {new}."
        elif given is None or isinstance(given, Iterator) or (type(given) is dict and is_swap):
            fix = f"Store a {'list' if isinstance(given, Iterator) else new}, and annotate it as that."
        elif is_swap:
            fix = (
                f"Name {old} in the annotation, and give each class of a union a field that tells it apart, "
                f'like kind: Literal["{old.lower()}"].'
            )
        else:
            fix = f"Annotate it with {old} alone, or store the {new}."
        return Loss(f"is a {old}, and would come back as a {new}", fix)


def _field_of(kind: type, name: str) -> Any:
    return getattr(kind, "__pydantic_fields__", {}).get(name)


def _paired(given: Any, loaded: Any) -> Iterator[tuple[int, Any, Any]]:
    """A validator may have sorted or trimmed them, so each goes with one whose JSON fits its own."""
    twins = {_text(each): each for each in loaded}
    texts = list(map(_text, given))
    strangers = [twins[text] for text in twins.keys() - set(texts)]
    plain = list(map(_plain, strangers)) if len(strangers) <= _STRANGERS_MAX else []
    for place, (text, each) in enumerate(zip(texts, given, strict=True)):
        if text in twins:
            yield place, each, twins[text]
        elif fitting := [n for n, other in enumerate(plain) if _holds(_plain(each), other)]:
            yield place, each, strangers[fitting[0]]
        elif len(given) == len(loaded):
            yield place, each, loaded[place]


def _text(value: Any) -> bytes:
    return to_json(value, bytes_mode="base64", serialize_unknown=True)


def _read_stored_names(kind: type) -> tuple[str, ...]:
    return tuple(
        name for name in field_names(kind) or () if not getattr(_field_of(kind, name), "exclude", False)
    )


_stored_names: Callable[[type], tuple[str, ...]] = lru_cache(4096)(_read_stored_names)


def _is_structured(value: Any) -> bool:
    return field_names(type(value)) is not None or (isinstance(value, tuple) and hasattr(value, "_fields"))


def _origin_of(value: Any) -> type:
    """The `Box` of `Box[int]`."""
    return getattr(value, "__pydantic_generic_metadata__", {}).get("origin") or type(value)


def _fill_alike(given: Any, loaded: Any) -> bool:
    factories: list[Callable[[], Any] | None] = [
        getattr(each, "default_factory", None) for each in (given, loaded)
    ]
    first, second = factories
    return first is second or bool(first and second and repr(first()) == repr(second()))


def _is_equal(given: Any, loaded: Any) -> bool:
    """A class with a serializer of its own may have no equality, or one that gives no bool, as an array's."""
    kind: Any = type(given)
    if (is_equal := given == loaded) is False:
        return kind.__eq__ is object.__eq__ and not isinstance(given, Enum)
    return is_equal is True or not isinstance(given, Number) or bool(is_equal)


def _plain(value: Any) -> Any:
    return to_jsonable_python(value, bytes_mode="base64", serialize_unknown=True)


def _holds(whole: Any, part: Any) -> bool:
    if isinstance(whole, Mapping) and isinstance(part, Mapping):
        return all(_holds(whole[key], each) for key, each in part.items() if key in whole)
    return bool(whole == part)


def _changed_value() -> Loss:
    return Loss(
        "would come back with another value", "Give it a type, or a serializer, that keeps all of it."
    )
