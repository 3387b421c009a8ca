"""The outcomes of earlier requests. One paced read looks for all that are waited for."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from functools import partial

from brain._gateway.sharing.batches import BatchedRead, pause_after
from brain.contracts.core.errors import Refusal
from brain.contracts.core.outcomes import Outcome
from brain.kernel.hub import Hub
from brain.kernel.store.journals import reads
from brain.kernel.store.sql import Sql, StoreUnavailable

# A waiting read looks again after this long, in case its hint was lost or its token revoked.
RECHECK_SECONDS = 1.0
_PAUSE_SECONDS_MIN = 0.01

_Request = tuple[str, str | None]  # Its id and its actor.
_Standing = tuple[bool, Outcome | None]  # Whether it is known, and its outcome so far.


class Outcomes:
    def __init__(self, hub: Hub) -> None:
        self._hub, self._database, self._clock = hub, hub.world.database, hub.world.clock
        self._first_looks: BatchedRead[_Request, _Standing] = BatchedRead(
            self._clock, lambda some: self._database.scan(partial(_look_up, requests=some)), is_paced=True
        )
        self._waiting: dict[asyncio.Future[Outcome], _Request] = {}
        self._polling: asyncio.Task[None] | None = None

    async def wait(self, request_id: str, actor: str | None, seconds_max: float) -> Outcome | None:
        """None if the request is still under way after that time."""
        give_up_at = self._clock.elapsed() + seconds_max
        # Noted before the first look, so that the poll sees any commit that this look misses.
        answer: asyncio.Future[Outcome] = asyncio.get_running_loop().create_future()
        self._waiting[answer] = request_id, actor
        try:
            is_known, found = await self._first_looks.get((request_id, actor))
            if not is_known:
                reason = f"You have no request {request_id}, or its journal entries have been trimmed."
                raise Refusal("not_found", reason)
            if found or (left := give_up_at - self._clock.elapsed()) <= 0:
                return found
            self._polling = self._polling or asyncio.create_task(self._poll())
            await asyncio.wait([answer], timeout=left)
            return answer.result() if answer.done() else None
        finally:
            del self._waiting[answer]
            if self._polling and not self._waiting:
                self._polling.cancel()
                self._polling = None

    async def _poll(self) -> None:
        while True:
            await self._hub.wait_for_commit(None, RECHECK_SECONDS, self._look)

    async def _look(self) -> None:
        began, ids = self._clock.elapsed(), [request_id for request_id, _ in self._waiting.values()]
        with suppress(StoreUnavailable):
            found = await self._database.scan(partial(reads.read_outcomes, request_ids=ids))
            for answer, request in self._waiting.items() if found else ():
                if request in found and not answer.done():
                    answer.set_result(found[request])
        await asyncio.sleep(max(_PAUSE_SECONDS_MIN, pause_after(self._clock.elapsed() - began)))


def _look_up(sql: Sql, requests: list[_Request]) -> dict[_Request, _Standing]:
    """The outbox has no index for this, so it is searched only for requests with no outcome."""
    found = reads.read_outcomes(sql, [request_id for request_id, _ in requests])
    waiting: set[_Request] = set()
    if open_ids := [request[0] for request in requests if request not in found]:
        waiting = reads.find_waiting_requests(sql, open_ids)
        # A request leaves the outbox in the commit that journals its outcome.
        found |= reads.read_outcomes(sql, open_ids)
    return {request: (request in found or request in waiting, found.get(request)) for request in requests}
