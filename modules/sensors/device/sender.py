"""The device's side of the wire. It imports neither Ray nor SQLAlchemy.

with Device("north", "udp://127.0.0.1:8080") as device:
    device.transmit({"air": (21.5, "Cel"), "light": (830, "lx")})
"""

from __future__ import annotations

import os
import secrets
import threading
import time
import uuid
from collections.abc import Callable
from datetime import datetime
from functools import partial
from inspect import iscoroutinefunction
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import quote

from brain import Refusal, Unavailable
from brain.modules.sensors.device.brain_link import BrainLink
from brain.modules.sensors.device.id_file import Identity, assigned, read_identity, write_identity
from brain.modules.sensors.transports import Link
from brain.modules.sensors.transports.schemes import transport_at
from brain.modules.sensors.wire import control
from brain.modules.sensors.wire.control import Command, Reply
from brain.modules.sensors.wire.packing import FULL_EVERY, Measured, Packer
from brain.modules.sensors.wire.readings import unix_ms

if TYPE_CHECKING:
    from brain import Brain

# Before March 1973: the wire cannot hold such a time, and a clock that shows it was never set.
_UNSET_CLOCK_SECONDS = 10**8
_TRIES = 4


class Device:
    """Sends readings to a hub, Brain's or OpenSynaptic's. It is blocking and thread-safe.

    name: shown beside the id, as `node`.
    hub: a transport's URL, with that transport's options as further keywords. Or a `Brain`, such as a
        simulation's client: the device then needs an `id`, and the brain's clock stamps its frames.
    id: a fixed id. Without one, the device asks the hub for one, and keeps it in `id_file`.
        0 and 4294967295 count as none.
    id_file: by default `<name>.device.json` in the current folder.
    serial: how the hub knows this device again. By default a random one, kept in `id_file`.
        With a serial number or MAC address, the id outlasts that file.
    convert_units: if False, values go in the unit given, and the hub converts them.
    diff, full_every: give either to send only what has changed, and a FULL frame once in so many, by
        default 64. After a lost frame, the hub then has wrong values until the next FULL. A frame is FULL
        too after a failed send, or if its time is not later than all before it.
    precision: the decimals to round to, from 0 to 15, in the unit sent. By default a value keeps 14 digits.
    timeout: the seconds to wait for the hub. A request is sent four times within them.
    """

    def __init__(
        self,
        name: str,
        hub: str | Brain,
        *,
        id: int | None = None,
        id_file: str | os.PathLike[str] | None = None,
        serial: str | None = None,
        convert_units: bool = True,
        diff: bool | None = None,
        full_every: int | None = None,
        precision: int | None = None,
        timeout: float = 10.0,
        **options: Any,
    ) -> None:
        if full_every is None:
            full_every = FULL_EVERY if diff else 1
        self._new_packer = partial(
            Packer,
            name=name,
            convert_units=convert_units,
            precision=precision,
            full_every=1 if diff is False else full_every,
        )
        self._new_packer(1).pack([], 0)  # A wrong name or setting shows now, and costs no id.
        if not timeout > 0:
            raise ValueError(f"timeout is in seconds and above 0, not {timeout!r}.")
        self._name, self._timeout = name, timeout
        self._id_file = Path(id_file or f"{quote(name, safe='')}.device.json").absolute()
        stored = None if assigned(id) else read_identity(self._id_file)
        # A file that was copied from another device must not bring that one's id along.
        if stored and serial not in (None, stored.serial):
            stored = None
        self._identity = stored or Identity(serial or uuid.uuid4().hex, assigned(id))
        self._packer: Packer | None = None
        self._link = _link_to(hub, timeout, options)
        self._lock = threading.RLock()
        # On a shared line every device hears every answer, and only this tells whose it is.
        self._seq = secrets.randbelow(0xFFFF)
        self._last_ms = 0
        self._hub_clock_ahead: float | None = None  # The hub's time minus our monotonic time.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            self._link.close()

    @property
    def id(self) -> int | None:
        return self._identity.aid

    def transmit(
        self,
        readings: Measured,
        *,
        at: datetime | float | None = None,
        state: str = "online",
        geohash: str | None = None,
        url: str | None = None,
        message: str | None = None,
    ) -> bytes:
        """Send one frame, and return it. A device that has no id joins first.

        `readings` is `{sensor: (value, unit)}`, or a list of `(sensor, value, unit)` or
        `(sensor, state, value, unit)`.
        `at` is a time with a zone, Unix seconds or milliseconds, or 0 for no clock. It is now by default.

        `ValueError` means that nothing was sent. A unit must be known, and a value must be finite, within
        ±9.22e14 and not rounded to 0. A name may hold none of `| ; > : . @ # & !`. `url` must be https, with
        no second `https://`. A frame holds at most 4,096 bytes and 256 sensors.
        """
        with self._lock:
            self._packer = packer = self._packer or self._new_packer(self.id or self.join())
            at_ms = self._now_ms() if at is None else _milliseconds(at)
            frame = packer.pack(readings, at_ms, state, geohash=geohash, url=url, msg=message)
            try:
                self._link.send(frame)
            except BaseException:
                packer.repeat_full()
                raise
            return frame

    def join(self) -> int:
        """Ask the hub for this device's id, and store it. A hub that knows the serial gives the same one.

        It also calls `sync_time` if the device's clock was never set. It raises `Refusal` if the hub refuses
        an id, or if the transport carries no replies.
        """
        with self._lock:
            self._require_replies("for an id")
            serial = self._identity.serial
            # The serial is stored first, so a device that dies before the answer uses up no second id.
            write_identity(self._id_file, self._identity)
            about = {"serial": serial, "name": self._name}
            try:
                reply = self._ask(lambda seq: control.id_request(seq, about), Command.ID_ASSIGN, "for an id")
            except Unavailable as silence:
                raise Unavailable(f"{silence} A device cannot transmit without an id.") from None
            if (aid := assigned(reply.ids[0])) is None:
                reason = f"The hub answered with the id {reply.ids[0]}, which means none."
                raise Refusal("invalid", reason, fix="Check the hub, or give the device a fixed id.")
            write_identity(self._id_file, identity := Identity(serial, aid))
            if identity != self._identity:
                self._identity, self._packer = identity, None
            if time.time() < _UNSET_CLOCK_SECONDS <= reply.time:
                self._hub_clock_ahead = reply.time - time.monotonic()
            return aid

    def sync_time(self) -> None:
        """Stamp later frames by the hub's clock. The wire has whole seconds, so it may be one behind."""
        with self._lock:
            reply = self._ask(control.time_request, Command.TIME_RESPONSE, "for the time")
            if reply.time < _UNSET_CLOCK_SECONDS:
                raise Unavailable("The hub's own clock is not set.")
            self._hub_clock_ahead, self._last_ms = reply.time - time.monotonic(), 0

    def ping(self) -> float:
        """The seconds that the hub took to answer."""
        with self._lock:
            began = time.monotonic()
            self._ask(control.ping, Command.PONG, "for a sign of life")
            return time.monotonic() - began

    def _now_ms(self) -> int:
        now = time.time() if self._hub_clock_ahead is None else time.monotonic() + self._hub_clock_ahead
        if now < _UNSET_CLOCK_SECONDS or isinstance(self._link, BrainLink):
            return 0
        # Equal readings in one millisecond would make equal frames, and a hub drops those as replays.
        now_ms = int(now * 1000)
        was_set_back = now_ms < self._last_ms - 60_000
        self._last_ms = now_ms if was_set_back else max(now_ms, self._last_ms + 1)
        return self._last_ms

    def _require_replies(self, what: str) -> None:
        if not self._link.has_replies:
            reason = f"The hub cannot answer over this transport, so the device cannot ask {what}."
            raise Refusal("unconfigured", reason, fix="Give the device a fixed id, or join once over UDP.")

    def _ask(self, request: Callable[[int], bytes], answer: Command, what: str) -> Reply:
        self._require_replies(what)
        self._seq = seq = self._seq % 0xFFFF + 1
        for _ in range(_TRIES):
            deadline = time.monotonic() + self._timeout / _TRIES
            self._link.send(request(seq))
            while (left := deadline - time.monotonic()) > 0:
                data = self._link.receive(left)
                reply = control.read_reply(data) if data else None
                if reply and reply.seq == seq and reply.command == answer:
                    return reply
                if reply and reply.seq == seq and reply.command == Command.NACK:
                    raise Refusal("limit", f"The hub refused the request {what}: {reply.reason[:80]!a}.")
        raise Unavailable(
            f"The hub did not answer the request {what} within {self._timeout:g} s. "
            "Check that it listens at that address, and allows this sender."
        )


def _link_to(hub: str | Brain, timeout: float, options: dict[str, Any]) -> Link:
    if isinstance(hub, str):
        transport = transport_at(hub, **options)
        waits = "timeout" in type(transport).model_fields
        return (transport.model_copy(update={"timeout": timeout}) if waits else transport).dial()
    if not hasattr(hub, "send_many") or iscoroutinefunction(hub.send_many):
        raise ValueError(f'hub is a URL, such as "udp://127.0.0.1:8080", or a Brain, not {hub!r:.40}.')
    if options:
        raise ValueError(f"A Device has no option {min(options)}, and a Brain as its hub adds none.")
    return BrainLink(hub, timeout)


def _milliseconds(at: datetime | float) -> int:
    if isinstance(at, datetime):
        if at.utcoffset() is None:
            raise ValueError("at needs a time zone, as in datetime.now(UTC).")
        return unix_ms(at) or -1  # 0 would mean no clock.
    if isinstance(at, bool) or not isinstance(at, int | float) or not abs(at) < 2**63:
        raise ValueError(f"at is a datetime, or Unix seconds or milliseconds, not {at!r:.40}.")
    return round(at * 1000 if at < 10**11 else at)
