"""What the hub says back to devices: ids, pongs, the time, and the masking handshake.

A datagram's source can be forged, so replies are rate-limited, and junk gets none.
"""

from __future__ import annotations

import asyncio
import hashlib
import json
import time
from collections import Counter
from collections.abc import Callable, Coroutine, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from brain import AsyncBrain, BrainError
from brain.contracts.sensors import IDENTITY_CHARACTERS_MAX, REGISTRY, AssignIds, TakeMaskingStep
from brain.modules.sensors.device.neuron import DeviceNeuron
from brain.modules.sensors.hub.access_control import AccessControl, Refused
from brain.modules.sensors.hub.inbox import Done
from brain.modules.sensors.settings import Settings
from brain.modules.sensors.wire import control
from brain.modules.sensors.wire.control import Command, Query

_BURST_SECONDS = 4
_SENDERS_AT_FULL_RATE = 10
_BUCKETS = 4096
# Requests to neurons are bounded in all and for each sender, so that one flood cannot fill the queue.
_IN_FLIGHT_MAX, _IN_FLIGHT_PER_SENDER_MAX = 1024, 64
# A device repeats a request that it has had no answer to.
_REPEAT_SECONDS = 30
_FOLLOW_UP_SECONDS = 600

_IDENTIFYING_KEYS = ("device_id", "serial", "mac", "uuid")
# What OpenSynaptic's nodes call themselves until they are given a name.
_STOCK_NAMES = ("DEMO_NODE", "UNKNOWN")
_MASKED_COMMANDS = b"\x40\xab\x80"
_NO_CLOCK = bytes(6)


class Requester(NamedTuple):
    """Where a message came from, and how to get back there."""

    sender: tuple[Any, ...] | None
    send: Callable[[bytes], None]
    refuse: Callable[[Refused | str], None]

    @property
    def host(self) -> str | None:
        return self.sender[0] if self.sender else None


def identity_of(about: Mapping[str, Any]) -> str | None:
    """Returns the text that identifies a device, or None if others may describe themselves the same way."""
    is_stock = about.get("device_id") in _STOCK_NAMES
    # JSON that was just shallow enough to be read can be too deep to be written.
    with suppress(RecursionError):
        for key in _IDENTIFYING_KEYS[is_stock:]:
            if about.get(key):
                return storable_identity(f"{key}:{about[key]}")
        if about and not is_stock:
            return storable_identity(f"meta:{json.dumps(about, sort_keys=True)}")
    return None


def storable_identity(text: str) -> str:
    if text.isprintable() and len(text) <= IDENTITY_CHARACTERS_MAX:
        return text
    return f"sha256:{hashlib.sha256(text.encode(errors='surrogatepass')).hexdigest()}"


def has_no_clock(frame: bytes) -> bool:
    return frame.startswith(_NO_CLOCK, 3 + 4 * frame[1])


class ReplyRateLimiter:
    """Limits replies for each sender and in all. Senders share a fixed number of buckets by their hash."""

    def __init__(self, per_second: int, clock: Callable[[], float]) -> None:
        self._per_second = per_second
        self._clock = clock
        # When each bucket will be full again. The last is everyone's.
        self._full_at = [0.0] * (_BUCKETS + 1)

    def take(self, host: str | None, replies: int = 1) -> bool:
        if not self._per_second:
            return False
        now, bucket, seconds = self._clock(), hash(host) % _BUCKETS, replies / self._per_second
        own, everyones = max(now, self._full_at[bucket]), max(now, self._full_at[-1])
        if max(own, everyones) >= now + _BURST_SECONDS:
            return False
        self._full_at[bucket] = own + seconds
        self._full_at[-1] = everyones + seconds / _SENDERS_AT_FULL_RATE
        return True


class Replies:
    def __init__(self, brain: AsyncBrain, settings: Settings, access: AccessControl) -> None:
        self._brain = brain
        self._settings = settings
        self._access = access
        self._clock = asyncio.get_running_loop().time
        self._limiter = ReplyRateLimiter(settings.replies_per_second, self._clock)
        self._in_flight: set[asyncio.Task[Any]] = set()
        self._waiting_by_host: Counter[str | None] = Counter()
        self._assigning: dict[object, tuple[float, asyncio.Task[bytes | None]]] = {}
        self._followed_up: dict[int, tuple[str, float]] = {}

    def answer(self, query: Query, message: bytes, requester: Requester, done: Done | None) -> None:
        # A pool's reply is far longer than its request, so it costs by its size.
        if not self._limiter.take(requester.host, 1 + query.ids_wanted // 4):
            requester.refuse("replies_per_second")
        elif query.command == Command.PING:
            requester.send(control.pong(query.seq))
        elif query.command == Command.TIME_REQUEST:
            requester.send(control.time_response(query.seq, int(time.time())))
        elif self._is_busy(requester.host):
            requester.refuse("replies_per_second")
        else:
            self._pass_on(self._assignment(query, message, requester), requester, done)
            return
        if done:
            done()

    def follow_up(self, aid: int, frame: bytes, requester: Requester, done: Done | None) -> Done | None:
        """Replies to a data frame if it needs the time or masking. Returns what to do once it is stored."""
        kind = "masked" if frame[0] in _MASKED_COMMANDS else "no clock" if has_no_clock(frame) else "plain"
        last_kind, last_at = self._followed_up.get(aid, ("", 0))
        if (kind == last_kind and self._clock() < last_at + _FOLLOW_UP_SECONDS) or not (
            (kind == "no clock" or self._settings.offer_masking) and self._limiter.take(requester.host)
        ):
            return done
        self._followed_up[aid] = kind, self._clock()
        if kind == "no clock":
            requester.send(control.time_response(0, int(time.time())))
            return done
        return lambda: self._pass_on(self._start(self._masking_step(aid)), requester, done)

    async def close(self) -> None:
        for task in self._in_flight:
            task.cancel()
        await asyncio.gather(*self._in_flight, return_exceptions=True)

    def _is_busy(self, host: str | None) -> bool:
        return (
            len(self._in_flight) >= _IN_FLIGHT_MAX or self._waiting_by_host[host] >= _IN_FLIGHT_PER_SENDER_MAX
        )

    def _start(self, work: Coroutine[Any, Any, bytes | None]) -> asyncio.Task[bytes | None]:
        self._in_flight.add(task := asyncio.create_task(work))
        task.add_done_callback(self._in_flight.discard)
        return task

    def _pass_on(self, making: asyncio.Task[bytes | None], requester: Requester, done: Done | None) -> None:
        def send(_: object) -> None:
            self._waiting_by_host[requester.host] -= 1
            if not self._waiting_by_host[requester.host]:
                del self._waiting_by_host[requester.host]
            if not making.cancelled():
                try:
                    if reply := making.result():
                        requester.send(reply)
                finally:
                    if done:
                        done()

        self._waiting_by_host[requester.host] += 1
        making.add_done_callback(send)

    def _assignment(self, query: Query, message: bytes, requester: Requester) -> asyncio.Task[bytes | None]:
        """A repeated request gets the first one's answer, where it would otherwise use up more ids."""
        identity = identity_of(query.about) if query.command == Command.ID_REQUEST else None
        if identity or not requester.sender:
            return self._start(self._assign(query, identity, requester))
        assigning, now = self._assigning, self._clock()
        while assigning and (len(assigning) >= _IN_FLIGHT_MAX or next(iter(assigning.values()))[0] < now):
            del assigning[next(iter(assigning))]
        request = requester.sender, hash(message)
        if request not in assigning:
            assigning[request] = now + _REPEAT_SECONDS, self._start(self._assign(query, None, requester))
        return assigning[request][1]

    async def _assign(self, query: Query, identity: str | None, requester: Requester) -> bytes | None:
        is_pool, access = query.command == Command.ID_POOL_REQ, self._access
        if not query.ids_wanted:
            return control.nack(query.seq, "POOL_ALLOC_FAILED")
        reserved, refused = access.reserve(requester.host, query.ids_wanted)
        ids: list[int] = []
        are_new = False
        try:
            if reserved or identity:
                ids, are_new = await self._lease(identity, reserved)
        except BrainError:
            return None  # A NACK would make the device give up.
        finally:
            access.redeem(requester.host, reserved, ids if are_new else [])
        if ids and is_pool:
            return control.pool_response(query.seq, ids)
        if ids:
            return control.id_assign(query.seq, ids[0], int(time.time()))
        requester.refuse(refused or "assign_ids")
        if not self._settings.assignable_ids:
            return control.nack(query.seq, "NO_ALLOCATOR")
        return control.nack(query.seq, "POOL_ALLOC_FAILED" if is_pool else "ID_POOL_EXHAUSTED")

    async def _lease(self, identity: str | None, count: int) -> tuple[list[int], bool]:
        ids: list[int] = []
        in_use: list[int] = []
        while True:
            request = AssignIds(identity=identity, count=count - len(ids), in_use=in_use)
            assigned = await self._brain.get(REGISTRY).ask(request)
            in_use = [aid for aid in assigned.ids if assigned.are_new and self._access.was_just_heard(aid)]
            ids += [aid for aid in assigned.ids if aid not in in_use]
            if not in_use:
                return ids, assigned.are_new

    async def _masking_step(self, aid: int) -> bytes | None:
        """The question is behind the frame in the neuron's queue, so the answer takes the frame in."""
        with suppress(BrainError):
            return (await self._brain.get(DeviceNeuron, str(aid)).ask(TakeMaskingStep())).message
        return None
