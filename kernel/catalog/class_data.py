"""A class's own data is shared by an actor's neurons and lost at a restart, so no turn may change it."""

from __future__ import annotations

import dataclasses
from collections import deque
from collections.abc import Container
from operator import is_
from types import SimpleNamespace
from typing import Any, Self

from pydantic import BaseModel

_CONTAINERS = (list, dict, set, deque, bytearray)


class ClassData:
    """Watches the attributes whose names have no leading `_`, and undoes what a turn does to them."""

    def __init__(self, cls: type, names: list[str]) -> None:
        self._cls = cls
        self._names = names
        self._turns = 0
        self._changes: list[str] = []
        self._remember()

    @classmethod
    def of(cls, neuron: type, ignored: Container[str]) -> Self | None:
        members = {name: value for base in reversed(neuron.__mro__) for name, value in vars(base).items()}
        names = [
            name
            for name, value in members.items()
            if name[0] != "_"
            and name not in ignored
            and not callable(value)
            and not hasattr(value, "__get__")
        ]
        return cls(neuron, names) if names else None

    def begin_turn(self) -> int:
        """Between turns, a program may change them as it likes, as a test does."""
        if not self._turns:
            self._changes.clear()
            if any(map(self._is_changed, self._names)):
                self._remember()
        self._turns += 1
        return len(self._changes)

    def end_turn(self, mark: int) -> TypeError | None:
        """Of turns that overlap, any may have made the change, so each fails."""
        self._turns -= 1
        for name in filter(self._is_changed, self._names):
            self._changes.append(name)
            self._undo(name)
        if len(self._changes) == mark:
            return None
        name = self._changes[mark]
        return TypeError(
            f"{self._cls.__name__}.{name} was changed, but it is shared by an actor's neurons and lost at a "
            f"restart. Keep it in self.state.{name}, or call it _{name} if it is only a cache."
        )

    def _remember(self) -> None:
        self._values = {name: getattr(self._cls, name, None) for name in self._names}
        self._copies = {name: self._copy_parts(value) for name, value in self._values.items()}

    def _copy_parts(self, value: Any) -> list[tuple[Any, Any]]:
        """Each container that it holds, with a shallow copy."""
        copies, seen, unvisited = [], set(), [value]
        while unvisited:
            if id(part := unvisited.pop()) in seen:
                continue
            seen.add(id(part))
            if isinstance(part, _CONTAINERS):
                copies.append((part, dict(part) if isinstance(part, dict) else list(part)))
                unvisited += part.values() if isinstance(part, dict) else part
            elif isinstance(part, tuple):
                unvisited += part
            elif hasattr(part, "__dict__") and not isinstance(part, type) and self._is_data(part):
                copies.append((part, public := _public(part)))
                unvisited += public.values()
        return copies

    def _is_data(self, value: Any) -> bool:
        """A library's objects, such as loggers and clients, change as they are used."""
        package, own = (each.__module__.partition(".")[0] for each in (type(value), self._cls))
        return (
            package == own
            or dataclasses.is_dataclass(value)
            or isinstance(value, BaseModel | SimpleNamespace)
        )

    def _is_changed(self, name: str) -> bool:
        if getattr(self._cls, name, None) is not self._values[name]:
            return True
        return not all(_is_as_copied(*each) for each in self._copies[name])

    def _undo(self, name: str) -> None:
        if getattr(self._cls, name, None) is not self._values[name]:
            setattr(self._cls, name, self._values[name])
        for part, copy in self._copies[name]:
            if not isinstance(part, _CONTAINERS):
                for added in _public(part).keys() - copy.keys():
                    del vars(part)[added]
                vars(part).update(copy)
            else:
                part.clear()
                (part.update if isinstance(part, dict | set) else part.extend)(copy)


def _public(value: Any) -> dict[str, Any]:
    """Without what a `cached_property` has worked out."""
    kind = type(value)
    return {
        k: v
        for k, v in vars(value).items()
        if k[0] != "_" and not hasattr(getattr(kind, k, None), "attrname")
    }


def _is_as_copied(part: Any, copy: Any) -> bool:
    now = part if isinstance(part, _CONTAINERS) else _public(part)
    if len(now) != len(copy):
        return False
    if isinstance(now, set):
        return now.issuperset(copy)
    return all(map(is_, now, copy)) and (
        not isinstance(now, dict) or all(map(is_, now.values(), copy.values()))
    )
