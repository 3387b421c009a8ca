"""A class's own data is shared by an actor's neurons and lost at a restart, so no turn may change it."""

from __future__ import annotations

import dataclasses
import sys
from collections import deque
from collections.abc import Container
from copy import copy
from itertools import count
from types import SimpleNamespace
from typing import Any, Self

from pydantic import BaseModel

from brain.contracts.core.storable import public_attributes

_CONTAINERS = (list, dict, set, deque, bytearray)


class ClassData:
    """Watches the attributes whose names have no leading `_`, and undoes what a turn does to them."""

    def __init__(self, cls: type, names: list[str]) -> None:
        self._cls = cls
        self._names = names
        self._turns = 0
        self._changes: list[str] = []
        self._copies = {name: _Copy(cls, name) for name in names}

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
            for name in filter(self._is_changed, self._names):
                self._copies[name] = _Copy(self._cls, name)
        self._turns += 1
        return len(self._changes)

    def end_turn(self, mark: int) -> TypeError | None:
        """Of turns that overlap, any may have made the change, so each fails."""
        self._turns -= 1
        for name in filter(self._is_changed, self._names):
            self._changes.append(name)
            self._copies[name].restore()
            setattr(self._cls, name, self._copies[name].value)
        if len(self._changes) == mark:
            return None
        name = self._changes[mark]
        return TypeError(
            f"{self._cls.__name__}.{name} was changed, but it is shared by an actor's neurons and lost at a "
            f"restart. Keep it in self.state.{name}, or call it _{name} if it is only a cache."
        )

    def _is_changed(self, name: str) -> bool:
        kept = self._copies[name]
        return getattr(self._cls, name, None) is not kept.value or not kept.is_current()


class _Copy:
    """A shallow copy of each changeable part of a value, laid out so that comparing them runs in C."""

    def __init__(self, cls: type, name: str) -> None:
        self.value = getattr(cls, name, None)
        self._containers: list[Any] = []
        self._objects: list[Any] = []
        self._opaque: list[Any] = []
        seen, unvisited = set(), [self.value]
        while unvisited:
            if id(part := unvisited.pop()) in seen:
                continue
            seen.add(id(part))
            if isinstance(part, _CONTAINERS):
                self._containers.append(part)
                unvisited += part.values() if isinstance(part, dict) else part
            elif isinstance(part, tuple):
                unvisited += part
            elif isinstance(part, count) or hasattr(part, "__array_interface__"):
                self._opaque.append(part)
            elif hasattr(part, "__dict__") and not isinstance(part, type) and _is_data(part, cls):
                self._objects.append(part)
                unvisited += public_attributes(part).values()
        self._contents = list(map(copy, self._containers))
        self._attributes = [dict(vars(each)) for each in self._objects]
        self._public = list(map(public_attributes, self._objects))
        self._prints = list(map(_fingerprint, self._opaque))

    def is_current(self) -> bool:
        try:
            if self._containers != self._contents or list(map(_fingerprint, self._opaque)) != self._prints:
                return False
            if list(map(vars, self._objects)) != self._attributes:
                if list(map(public_attributes, self._objects)) != self._public:
                    return False
                self._attributes = [dict(vars(each)) for each in self._objects]  # Only a cache has changed.
        except ValueError:  # An array was replaced, and arrays compare by element.
            return False
        return True

    def restore(self) -> None:
        for part, contents in zip(self._containers, self._contents, strict=True):
            part.clear()
            (part.update if isinstance(part, dict | set) else part.extend)(contents)
        for part, public in zip(self._objects, self._public, strict=True):
            for added in public_attributes(part).keys() - public.keys():
                del vars(part)[added]
            vars(part).update(public)
        self._prints = list(map(_fingerprint, self._opaque))


def _fingerprint(value: Any) -> object:
    return repr(value) if isinstance(value, count) else hash(value.tobytes())


def _is_data(value: Any, neuron: type) -> bool:
    """A library's objects, such as loggers and clients, change as they are used."""
    package, own = (each.__module__.partition(".")[0] for each in (type(value), neuron))
    if package == own or dataclasses.is_dataclass(value) or isinstance(value, BaseModel | SimpleNamespace):
        return True
    file = getattr(sys.modules.get(package), "__file__", None) or ""
    is_library = package in sys.stdlib_module_names or package == "brain" or "-packages" in file
    return not is_library
