"""What passes between the hub and a host, as msgpack. All of it is a hint: SQL holds the truth."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import msgpack

from brain.kernel.delivery import Delivery, all_values


@dataclass
class Orders:
    asks: list[Delivery] = field(default_factory=list)  # Scripts' requests that are not stored yet.
    wakes: list[str] = field(default_factory=list)  # Neurons with something new in the outbox.
    releases: list[str] = field(default_factory=list)  # Neurons that are to move to another host.
    reshuffled: bool = False  # Neurons have changed hosts, so what is in memory may be out of date.
    deaths: int = 0  # How often this host has died of late. Told once, when it starts.
    own: str | None = None  # The neuron whose own actor it is.
    handovers: list[str] = field(default_factory=list)  # Types that are to move to other hosts.
    is_for_busy_types: bool = False

    def pack(self) -> bytes:
        packed: bytes = msgpack.packb({**vars(self), "asks": [all_values(ask) for ask in self.asks]})
        return packed

    @classmethod
    def unpack(cls, packed: bytes) -> Orders:
        fields = msgpack.unpackb(packed)
        return cls(**{**fields, "asks": [Delivery(*values) for values in fields["asks"]]})


class Load(NamedTuple):
    """What one type's turns have taken of a host's time."""

    type: str
    seconds: float
    inputs: int
    neurons: int
    is_behind: bool = False  # Input has kept waiting for it.


@dataclass
class Notices:
    taken: list[str] = field(default_factory=list)  # The offered asks that are durable now.
    outcomes: list[Any] = field(default_factory=list)  # Request id, actor and outcome, for waiting scripts.
    # Of scripts' read-only asks, each by its id.
    read: list[Any] = field(default_factory=list)  # With its outcome.
    early_reads: list[Any] = field(default_factory=list)  # With the serial and id of what it stands behind.
    retried_reads: list[Any] = field(default_factory=list)  # With the seconds that its handler wants to wait.
    unread: list[str] = field(default_factory=list)  # It needs an ordinary turn.
    wakes: list[str] = field(default_factory=list)
    committed: list[str] = field(default_factory=list)
    with_output: list[str] = field(default_factory=list)  # Those of them that have new outgoing entries.
    overgrown: list[str] = field(default_factory=list)  # Neurons whose journals may be past their bounds.
    placed: list[Any] = field(default_factory=list)  # A neuron that needs its own actor, and its `Own`.
    released: list[str] = field(default_factory=list)
    published: list[Any] = field(default_factory=list)  # A stream's name and an item.
    due: list[int] = field(default_factory=list)  # Times at which something new becomes deliverable.
    handed_over: list[Any] = field(default_factory=list)  # A type, and its neurons that stay for now.
    movable: list[str] = field(default_factory=list)  # Those of them that have no background work any more.
    load: Any = None  # A number of seconds, and each `Load` within them.
    commit_seconds: float = 0.0  # What the last commit took.
    cut_off_seconds: float = 0.0  # For how long the host has failed to reach the database.
    has_erased: bool = False
    has_background_work: bool = False  # Told with each commit of an own actor.

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def pack(self) -> bytes:
        packed: bytes = msgpack.packb({name: value for name, value in vars(self).items() if value})
        return packed

    @classmethod
    def unpack(cls, packed: bytes) -> Notices:
        return cls(**msgpack.unpackb(packed))


class PendingNotices:
    """What a host has yet to tell the hub."""

    def __init__(self) -> None:
        self.next = Notices()
        self._has_some = asyncio.Event()

    def take(self) -> Notices:
        notices, self.next = self.next, Notices()
        return notices

    def announce(self) -> None:
        if self.next:
            self._has_some.set()

    async def wait(self) -> None:
        while not self.next:
            self._has_some.clear()
            await self._has_some.wait()
