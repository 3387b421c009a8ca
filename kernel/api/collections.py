"""State too big to rewrite each turn. A turn reads and writes only the rows that it touches."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, MutableMapping, MutableSequence
from typing import Any, NoReturn, Protocol, TypeVar, overload

KeyT = TypeVar("KeyT", str, int)
ValueT = TypeVar("ValueT")


class Rows(Protocol):
    """One collection as the running turn sees it."""

    first: int
    size: int

    def has(self, key: str) -> bool: ...
    def get(self, key: str) -> Any: ...
    def put(self, key: str, value: Any) -> None: ...
    def remove(self, key: str) -> None: ...
    def list_keys(self) -> Iterable[str]: ...
    def copies(self) -> dict[str, Any]: ...


class _OfANeuron:
    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> NoReturn:
        raise TypeError(f"A {cls.__name__} is declared on the neuron's class, and nowhere else.")


class DurableMap(MutableMapping[KeyT, ValueT], _OfANeuron):
    """Declared on a neuron as `stock: DurableMap[str, Item]`. It iterates in key order.

    Changing a value in place is saved, as it is for `self.state`.
    """

    def __init__(self, rows: Rows, key_type: type[KeyT]) -> None:
        self._rows = rows
        self._key_type: type[KeyT] = key_type

    def __getitem__(self, key: KeyT) -> ValueT:
        if key not in self:
            raise KeyError(key)
        return self._rows.get(self._text(key))  # type: ignore[no-any-return]

    def __setitem__(self, key: KeyT, value: ValueT) -> None:
        if not isinstance(key, self._key_type):
            raise TypeError(f"This map's keys are {self._key_type.__name__}, not {type(key).__name__}.")
        is_new = key not in self
        self._rows.put(self._text(key), value)
        self._rows.size += is_new

    def __delitem__(self, key: KeyT) -> None:
        if key not in self:
            raise KeyError(key)
        self._rows.remove(self._text(key))
        self._rows.size -= 1

    def __contains__(self, key: object) -> bool:
        return isinstance(key, self._key_type) and self._rows.has(self._text(key))

    def __iter__(self) -> Iterator[KeyT]:
        return iter(sorted(map(self._key_type, self._rows.list_keys())))

    def __len__(self) -> int:
        return self._rows.size

    def __repr__(self) -> str:
        return f"<DurableMap of {len(self):,}>"

    def clear(self) -> None:
        for key in self:
            self._rows.remove(self._text(key))
        self._rows.size = 0

    def copy(self) -> dict[KeyT, ValueT]:
        """All of it, from one query. A change to one of these values is not saved."""
        return {self._key_type(key): value for key, value in self._rows.copies().items()}

    @staticmethod
    def _text(key: str | int) -> str:
        # Through the base types, so that True and an enum member are the keys that they equal.
        return str.__str__(key) if isinstance(key, str) else int.__repr__(key)


class DurableList(MutableSequence[ValueT], _OfANeuron):
    """Declared on a neuron as `log: DurableList[Item]`. Adding or removing at either end touches one row."""

    def __init__(self, rows: Rows) -> None:
        self._rows = rows

    @overload
    def __getitem__(self, index: int) -> ValueT: ...
    @overload
    def __getitem__(self, index: slice) -> list[ValueT]: ...
    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        return self._rows.get(self._key(index))

    def __setitem__(self, index: Any, value: Any) -> None:
        self._rows.put(self._key(index), value)

    def __delitem__(self, index: int | slice) -> None:
        if isinstance(index, slice):
            doomed = sorted(range(len(self))[index])
            if doomed and doomed[-1] == len(self) - 1:
                for each in reversed(doomed):
                    del self[each]
            else:
                for removed, each in enumerate(doomed):
                    del self[each - removed]
            return
        index = self._place(index)
        if index == 0:
            self._rows.remove(self._key(0))
            self._rows.first += 1
        else:
            for later in range(index + 1, len(self)):
                self[later - 1] = self[later]
            self._rows.remove(self._key(-1))
        self._rows.size -= 1

    def __len__(self) -> int:
        return self._rows.size

    def __repr__(self) -> str:
        return f"<DurableList of {len(self):,}>"

    def insert(self, index: int, value: ValueT) -> None:
        index = slice(index, None).indices(len(self))[0]
        self._rows.size += 1
        if index == 0 and len(self) > 1:
            self._rows.first -= 1
        else:
            for later in range(len(self) - 1, index, -1):
                self[later] = self[later - 1]
        self[index] = value

    def _place(self, index: int) -> int:
        if not isinstance(index, int):
            raise TypeError(f"A DurableList is changed by index, not by {type(index).__name__}.")
        if not -len(self) <= index < len(self):
            raise IndexError(f"Index {index} is outside this list of {len(self)}.")
        return index % len(self)

    def _key(self, index: int) -> str:
        return str(self._rows.first + self._place(index))
