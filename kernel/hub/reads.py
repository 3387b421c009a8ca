"""Scripts' read-only asks. None is stored, so each is offered to a host until it is answered."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from brain.contracts.core.outcomes import Outcome
from brain.kernel.clock import Clock
from brain.kernel.host.messages import Notices
from brain.kernel.hub.placement.link import HostLink
from brain.kernel.hub.placement.router import Router
from brain.kernel.hub.submission import Submission, Submitter
from brain.kernel.transport import RemoteActor

_TICK_SECONDS = 0.05
_OFFER_AGAIN_SECONDS = 0.5


@dataclass(slots=True, eq=False)
class _Read:
    submission: Submission
    made_at: float
    due_at: float = float("inf")  # When it is to be offered next.
    link: HostLink | None = None
    actor: RemoteActor | None = None  # The one that may be running it.
    is_told: bool = False


class Reads:
    def __init__(self, clock: Clock, router: Router, store: Callable[[Submission], None]) -> None:
        """`store` makes an ordinary ask of one that no host can answer, or that may have ended its host."""
        self._clock, self._router, self._store = clock, router, store
        self._open: dict[str, _Read] = {}
        # By neuron, those that its next commit may make due.
        self._early: dict[str, dict[_Read, None]] = defaultdict(dict)
        self._timer: asyncio.TimerHandle | None = None

    def add(self, submission: Submission) -> None:
        read = submission.deliveries[0]
        # Clients choose their ids, and one must not get another's answer.
        read.id = submission.request_id = self._router.world.new_id()
        self._open[read.id] = _Read(submission, self._clock.elapsed())
        if self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(_TICK_SECONDS, self._tick)

    def begin(self, submission: Submission) -> None:
        """Once its sender's earlier input is durable."""
        if read := self._open.get(submission.request_id):
            self._offer(read)

    def forget(self, submitter: Submitter) -> None:
        for request_id, read in list(self._open.items()):
            if read.submission.submitter is submitter:
                self.close(request_id)

    def heard(self, notices: Notices) -> None:
        for request_id, outcome in notices.read:
            if submission := self.close(request_id):
                submission.submitter.answered(submission, Outcome(*outcome))
        for request_id in notices.unread:
            if submission := self.close(request_id):
                self._store(submission)
        for request_id, seconds in notices.retried_reads:
            if read := self._open.get(request_id):
                read.actor, read.due_at = None, self._clock.elapsed() + seconds
        for request_id, serial, earlier_id in notices.early_reads:
            if read := self._open.get(request_id):
                ask = read.submission.deliveries[0]
                read.actor, ask.row, ask.original = None, serial, earlier_id
                self._early[ask.target][read] = None
        for neuron in notices.committed if self._early else ():
            for read in self._early.pop(neuron, ()):
                self._offer(read)

    def close(self, request_id: str) -> Submission | None:
        if (read := self._open.pop(request_id, None)) is None:
            return None
        if (early := self._early.get(target := read.submission.deliveries[0].target)) is not None:
            early.pop(read, None)
            if not early:
                del self._early[target]
        return read.submission

    def _offer(self, read: _Read) -> None:
        ask, now = read.submission.deliveries[0], self._clock.elapsed()
        link = read.link if read.actor else self._router.link_for_reads(ask.target)
        if link and link.actor:
            read.link, read.actor, read.due_at = link, link.actor, now + _OFFER_AGAIN_SECONDS
            link.read(ask)
        elif self._router.is_open:
            read.due_at = now
        else:
            self.close(ask.id)
            self._store(read.submission)

    def _tick(self) -> None:
        now = self._clock.elapsed()
        for request_id, read in list(self._open.items()):
            if read.actor and read.link and read.link.actor is not read.actor:
                self.close(request_id)
                self._store(read.submission)
                continue
            if not read.is_told and now - read.made_at >= _TICK_SECONDS:
                read.is_told = True
                read.submission.submitter.accepted(read.submission)
            if read.actor and read.link and read.link.is_reading(request_id):
                read.due_at = now + _OFFER_AGAIN_SECONDS
            elif read.due_at <= now:
                self._offer(read)
        pause = max(_TICK_SECONDS, 20 * (self._clock.elapsed() - now))
        self._timer = asyncio.get_running_loop().call_later(pause, self._tick) if self._open else None
