"""One client's connection, whatever carries it: frames in, frames out."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Awaitable, Callable
from typing import Any

import msgpack

from brain._client.connection import Line
from brain._gateway.caller import Caller
from brain._gateway.gateway import Gateway
from brain._gateway.operations.read import Verbs
from brain._gateway.operations.validation import check_in
from brain._protocol import frames
from brain.contracts.core.bodies import storable_text
from brain.contracts.core.errors import Refusal
from brain.contracts.core.ids import WORKSPACE_MARK
from brain.contracts.core.outcomes import Outcome
from brain.kernel.delivery import SEND
from brain.kernel.hub.intake import Submission
from brain.kernel.store.sql import Stale, StoreUnavailable, Violation
from brain.kernel.world import log

CLIENT_ID = re.compile(r"[0-9a-f]{20}")

# Past these, the session reads no more until the brain has caught up.
_UNSTORED_BYTES_MAX = 32 * 2**20
_UNSENT_MESSAGES_MAX = 100_000
_READS_MAX = 1000
_OUTAGE_PAUSE_SECONDS = 0.25


class Session:
    def __init__(self, gateway: Gateway, caller: Caller, client_id: str) -> None:
        self._hub = gateway.hub
        self._caller = caller
        self._verbs = Verbs(gateway, caller)
        # With part of the principal's id, so that nobody can move another's marks.
        self._sender = f"{(caller.id or '')[-8:]}{client_id}"
        self._unsent: list[bytes] = []
        self._has_unsent = asyncio.Event()
        self._reads: dict[int, asyncio.Task[None]] = {}
        self._unstored: dict[Submission, int] = {}
        self._unstored_bytes = 0
        self._is_closed = False
        self._hub.pressure.listeners[self._tell_congestion] = None
        if self._hub.pressure.congested:
            self._tell_congestion()

    async def receive(self, frame: bytes) -> None:
        """Raises `ValueError` or `TypeError` if the frame is not of this protocol."""
        while self._unstored_bytes > _UNSTORED_BYTES_MAX or len(self._unsent) > _UNSENT_MESSAGES_MAX:
            await asyncio.sleep(0.01)
        for tag, verb, *arguments in msgpack.unpackb(frame):
            if verb == "submit":
                await self._submit(tag, *arguments)
            elif verb == "cancel":
                if tag in self._reads:
                    self._reads.pop(tag).cancel()
            elif len(self._reads) >= _READS_MAX:
                self._fail(tag, Refusal("limit", f"One client may have {_READS_MAX:,} reads under way."))
            else:
                self._reads[tag] = asyncio.create_task(self._read(tag, verb, arguments))
        self._hub.keeper.look_soon()

    async def next_frame(self) -> bytes:
        while not self._unsent:
            if self._is_closed:
                raise ConnectionError
            self._has_unsent.clear()
            await self._has_unsent.wait()
        return frames.take_frame(self._unsent)

    def close(self) -> None:
        self._is_closed = True
        self._has_unsent.set()
        self._hub.pressure.listeners.pop(self._tell_congestion, None)
        self._hub.intake.forget(self)
        for task in self._reads.values():
            task.cancel()

    def accepted(self, submission: Submission) -> None:
        is_all = submission.deliveries[0].kind == SEND
        self._conclude(submission, frames.DONE if is_all else frames.ACCEPTED, submission.request_id)

    def refused(self, submission: Submission, refusal: Refusal) -> None:
        self._conclude(submission, frames.REFUSED, _fields(refusal))

    def answered(self, submission: Submission, outcome: Outcome) -> None:
        self._conclude(submission, frames.DONE, outcome)

    def _conclude(self, submission: Submission, status: int, payload: Any) -> None:
        self._unstored_bytes -= self._unstored.pop(submission, 0)
        self._answer(submission.tag, status, payload)

    async def _submit(
        self, tag: int, kind: Any, items: list[Any], number: int, first_id: str, keys: Any, is_resent: bool
    ) -> None:
        while True:
            try:
                self._caller.check(lazily=True)
                deliveries = check_in(
                    self._hub.world, self._caller, self._sender, kind, items, number, first_id, keys
                )
                break
            except Refusal as refusal:
                return self._fail(tag, refusal)
            except StoreUnavailable:
                # Skipping it would let later input move the mark past it.
                await asyncio.sleep(_OUTAGE_PAUSE_SECONDS)
            except Exception as error:
                log.exception("Input could not be checked.")
                return self._fail(tag, Refusal("invalid", f"Checking this input raised {error!r}."))
        submission = Submission(self, tag, deliveries, is_resent)
        self._unstored[submission] = size = sum(500 + len(delivery.body) for delivery in deliveries)
        self._unstored_bytes += size
        return self._hub.intake.submit(submission)

    async def _read(self, tag: int, verb: str, arguments: list[Any]) -> None:
        try:
            if verb.startswith("_") or not hasattr(self._verbs, verb):
                raise Refusal("invalid", f"This brain does not know {verb[:80]!r}.", fix="Upgrade it.")
            self._answer(tag, frames.DONE, await self._outlast_outage(getattr(self._verbs, verb), arguments))
        except Refusal as refusal:
            self._fail(tag, refusal)
        except Exception as error:
            log.exception("The read %r failed.", verb)
            self._fail(tag, Refusal("invalid", f"The arguments of {verb} were not understood: {error!r}."))
        finally:
            self._reads.pop(tag, None)

    async def _outlast_outage(self, verb: Callable[..., Awaitable[Any]], arguments: list[Any]) -> Any:
        """Every verb is safe to repeat. The client's own timeout, if it has one, cancels this."""
        while True:
            try:
                self._caller.check()
                return await verb(*arguments)
            except Violation as violation:
                raise Refusal("conflict", f"The database refused this: {violation}.") from None
            except (StoreUnavailable, Stale) as outage:
                log.warning("The database failed, so reads wait: %s", outage)
                await asyncio.sleep(_OUTAGE_PAUSE_SECONDS)

    def _tell_congestion(self) -> None:
        catalog, spellings = self._hub.world.catalog, []
        for neuron in filter(self._caller.may_see, self._hub.pressure.congested):
            alias, _, name = neuron.partition("/")
            owner, local = catalog.split(neuron)
            spellings += [neuron, f"{alias}:{catalog.owner}/{name}"]
            spellings += [f"{alias}/{local}" if owner else f"{WORKSPACE_MARK}{alias}/{local}"]
        self._answer(0, frames.CONGESTED, spellings)

    def _fail(self, tag: int, refusal: Refusal) -> None:
        self._answer(tag, frames.REFUSED, _fields(refusal))

    def _answer(self, tag: int, status: int, payload: Any) -> None:
        if not self._is_closed:
            self._unsent.append(msgpack.packb((tag, status, payload)))
            self._has_unsent.set()


def _fields(refusal: Refusal) -> tuple[str, str, str | None, int | None]:
    return (
        refusal.code,
        storable_text(refusal.reason),
        refusal.fix and storable_text(refusal.fix),
        refusal._place,
    )


class LocalChannel:
    """For a client in the gateway's own process."""

    def __init__(self, session: Session) -> None:
        self._session = session

    async def send(self, frame: bytes) -> None:
        if self._session._is_closed:
            raise ConnectionError
        await self._session.receive(frame)

    async def receive(self) -> bytes:
        return await self._session.next_frame()

    async def close(self) -> None:
        self._session.close()


def local_line(gateway: Gateway, caller: Caller) -> Line:
    async def dial(client_id: str) -> LocalChannel:
        return LocalChannel(Session(gateway, caller, client_id))

    return Line(dial)
