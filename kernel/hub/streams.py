"""Items that are passed on and not stored: each reaches whoever follows its stream just then."""

from __future__ import annotations

import asyncio
from collections import OrderedDict, deque
from contextlib import suppress
from typing import Any

from brain.kernel.clock import Clock

_ITEMS_MAX = 1000
_STREAMS_MAX = 10_000
_KEPT_SECONDS = 10.0
# Longer than a follower waits in one read.
_UNUSED_SECONDS = 60.0


class _Stream:
    def __init__(self) -> None:
        self.count = 0
        self.used_at = 0.0
        self.items: deque[tuple[float, Any]] = deque(maxlen=_ITEMS_MAX)
        self.grew = asyncio.Event()


class Streams:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._streams: OrderedDict[str, _Stream] = OrderedDict()

    def publish(self, name: str, item: Any) -> None:
        if name in self._streams or _is_of_a_neuron(name):
            stream = self._streams.get(name) or self._use(name)
            stream.count += 1
            stream.items.append((self._clock.elapsed(), item))
            stream.grew.set()
            stream.grew = asyncio.Event()

    async def read(self, name: str, cursor: int | None, seconds_max: float) -> tuple[int, list[Any]]:
        """The next cursor, and the items after this one."""
        stream = self._use(name)
        if cursor is None or cursor > stream.count:
            # A script starts a neuron's work first, and only then can follow it.
            since = stream.used_at - _KEPT_SECONDS
            cursor = stream.count - sum(at > since for at, _ in stream.items if _is_of_a_neuron(name))
        if cursor == stream.count:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds_max):
                    await stream.grew.wait()
        unseen = list(stream.items)[max(0, len(stream.items) - (stream.count - cursor)) :]
        return stream.count, [item for _, item in unseen]

    def _use(self, name: str) -> _Stream:
        streams, now = self._streams, self._clock.elapsed()
        stream = streams[name] = streams.pop(name) if name in streams else _Stream()
        stream.used_at = now
        while len(streams) > _STREAMS_MAX or next(iter(streams.values())).used_at < now - _UNUSED_SECONDS:
            streams.popitem(last=False)
        return stream


def _is_of_a_neuron(name: str) -> bool:
    return "/" in name
