"""Says how a replayed state or item differs from the recorded one, as today's class reads both."""

from __future__ import annotations

import json
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any

from pydantic_core import to_json

from brain.contracts.core.versions import SchemaMismatch
from brain.contracts.core.zones import name_of_zone
from brain.kernel.catalog.stored import Stored, StoredType
from brain.kernel.store.turns.neurons import Item

_ABSENT: Any = object()
_SHOWN_CHARACTERS_MAX = 200


def shortened(text: str) -> str:
    return text if len(text) <= _SHOWN_CHARACTERS_MAX else f"{text[:_SHOWN_CHARACTERS_MAX]}..."


def compare_values(form: StoredType | None, path: str, then: Item | None, now: Item | None) -> dict[str, str]:
    """By the path of each part that differs, how it does. A new field or an upgrade is no difference."""
    if then == now:
        return {}
    sides = None
    with suppress(SchemaMismatch):
        sides = form and [_plain(form, item, path) if item else _ABSENT for item in (then, now)]
    sides = sides or [json.loads(item[0]) if item else _ABSENT for item in (then, now)]
    return dict(_differences(path, *sides))


def _plain(form: StoredType, item: Item, path: str) -> Any:
    """As Python's types and not JSON's, in which a set would have an order."""
    value = (form.fit_state if path == "state" else form.fit)(Stored(*item), path)[0]
    return form.adapter.dump_python(value, warnings=False)


def _differences(path: str, then: Any, now: Any) -> Iterator[tuple[str, str]]:
    if isinstance(then, dict) and isinstance(now, dict):
        for key in {**then, **now}:
            yield from _differences(f"{path}.{key}", then.get(key, _ABSENT), now.get(key, _ABSENT))
        if then.keys() == now.keys() and list(then) != list(now):
            yield (
                path,
                f"{path} had its keys in the order {_shown(list(then))}, and has now {_shown(list(now))}",
            )
    elif type(then) is type(now) and isinstance(then, list | tuple | deque) and len(then) == len(now):
        for place, pair in enumerate(zip(then, now, strict=True)):
            yield from _differences(f"{path}[{place}]", *pair)
    elif then != now or type(then) is not type(now):
        yield path, f"{path} was {_shown(then)}, and is now {_shown(now)}"
    elif isinstance(then, datetime) and (then.utcoffset(), name_of_zone(then.tzinfo)) != (
        now.utcoffset(),
        name_of_zone(now.tzinfo),
    ):
        yield path, f"{path} was in the zone {then.tzinfo}, and is now in {now.tzinfo}"


def _shown(value: Any) -> str:
    return (
        "absent"
        if value is _ABSENT
        else shortened(to_json(value, bytes_mode="base64", fallback=repr).decode())
    )
