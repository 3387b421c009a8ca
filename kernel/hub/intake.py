"""Makes scripts' input durable, in each client's order, by the cheaper of two ways.

An ask is offered straight to its host, and commits together with the turn that answers it. Everything
else is stored here and its host is woken, so a send never waits for a handler. An offer that its host
does not take in time is stored too; the marks (see `store.turns.deduplication`) keep it from counting twice.

Offering sends too would be faster only with two chunks under way, and then a refusal could leave a gap.
"""

from __future__ import annotations

import asyncio
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from brain.contracts.core.bodies import storable_text
from brain.contracts.core.errors import Refusal
from brain.contracts.core.ids import type_of
from brain.contracts.core.outcomes import Outcome
from brain.kernel.delivery import ASK, SEND, Delivery
from brain.kernel.hub.placement.link import FULL_OFFER, HostLink
from brain.kernel.hub.placement.router import Router
from brain.kernel.hub.placement.shortcuts import Shortcut, Shortcuts
from brain.kernel.hub.reads import Reads
from brain.kernel.hub.submission import Submission, Submitter
from brain.kernel.log import log
from brain.kernel.store.journals.reads import read_outcomes
from brain.kernel.store.sql import Stale, StoreUnavailable, Violation
from brain.kernel.store.turns.deduplication import Pair, Receipt, take_in
from brain.kernel.world import World

_OFFER_SECONDS = 0.25
_OUTAGE_PAUSE_SECONDS = 0.25
_STORED_AT_ONCE = 5000


class _Offer:
    def __init__(self, intake: Intake, link: HostLink | Shortcut) -> None:
        self._intake = intake
        self._link = link
        self.submissions: list[Submission] = []
        self.size = 0
        self._deadline = asyncio.get_running_loop().call_later(_OFFER_SECONDS, self._give_up)
        link.make_offer(self)

    def add(self, submission: Submission) -> None:
        self.submissions.append(submission)
        self.size += 1
        if self.size == FULL_OFFER:
            self._link.make_offer(self)

    def send_off(self) -> list[Delivery]:
        return [submission.deliveries[0] for submission in self.submissions]

    def resolve(self, taken: list[str]) -> None:
        self._deadline.cancel()
        if self._link.offer is self:
            self._link.offer = None
        submissions, self.submissions = self.submissions, []
        self._intake.offer_ended(submissions, set(taken))

    def _give_up(self) -> None:
        self._link.is_late = self._link.offer is not self
        self.resolve([])


class Intake:
    def __init__(
        self, world: World, router: Router, shortcuts: Shortcuts, on_stored: Callable[[], None]
    ) -> None:
        self._world = world
        self._on_stored = on_stored
        self._router = router
        self._shortcuts = shortcuts
        self.reads = Reads(world.clock, router, self._store_read)
        self._waiting: list[Submission] = []  # Behind an offer of the same pair.
        self._blocked: set[Pair] = set()
        self._offered: dict[Pair, _Offer] = {}
        self._to_store: list[Submission] = []
        self._storing: dict[Pair, Submission] = {}  # The last submission of each pair that is not yet stored.
        self._has_work = asyncio.Event()
        self._unanswered: dict[tuple[str, str | None], list[Submission]] = defaultdict(list)

    @property
    def is_empty(self) -> bool:
        return not (self._waiting or self._offered or self._storing)

    @property
    def awaits_outcomes(self) -> bool:
        return bool(self._unanswered)

    def submit(self, submission: Submission) -> None:
        first = submission.deliveries[0]
        if self.is_read(first):
            submission.is_read, earlier = True, self._last_in_memory(submission.pairs[0])
            self.reads.add(submission)
            if earlier:
                earlier.reads += (submission,)
            else:
                self.reads.begin(submission)
            return
        if first.kind != SEND:
            self._unanswered[first.id, first.actor].append(submission)
        self._place(submission)

    def is_read(self, ask: Delivery) -> bool:
        return ask.kind == ASK and self._world.catalog.types[type_of(ask.target)].is_read(ask.alias, ask.body)

    def _last_in_memory(self, pair: Pair) -> Submission | None:
        """Of those that are not yet durable."""
        if pair not in self._blocked and pair not in self._offered:
            return self._storing.get(pair)
        candidates = self._waiting if pair in self._blocked else self._offered[pair].submissions
        return next(each for each in reversed(candidates) if pair in each.pairs)

    def _store_read(self, submission: Submission) -> None:
        read = submission.deliveries[0]
        submission.is_read, read.number, read.key, read.row, read.original = False, 0, None, None, None
        submission.request_id = read.id = read.synapse_id
        self._unanswered[read.id, read.actor].append(submission)
        self._store(submission)

    def forget(self, submitter: Submitter) -> None:
        """Its input still counts. It only hears no more."""
        self.reads.forget(submitter)
        for request, submissions in list(self._unanswered.items()):
            submissions[:] = [each for each in submissions if each.submitter is not submitter]
            if not submissions:
                del self._unanswered[request]

    def forget_one(self, request: Submission) -> None:
        if request.is_read:
            self.reads.close(request.request_id)
        key = request.request_id, request.deliveries[0].actor
        if others := [each for each in self._unanswered.pop(key, ()) if each is not request]:
            self._unanswered[key] = others

    def answer(self, request_id: str, actor: str | None, outcome: Outcome) -> None:
        for submission in self._unanswered.pop((request_id, actor), ()):
            submission.is_answered = True
            submission.submitter.answered(submission, outcome)

    async def recover_outcomes(self) -> None:
        """Look in the journals, since a host may die between its commit and its notice."""
        if wanted := [request_id for request_id, _ in self._unanswered]:
            found = await self._world.database.scan(partial(read_outcomes, request_ids=wanted))
            for (request_id, actor), outcome in found.items():
                self.answer(request_id, actor, outcome)

    def offer_ended(self, submissions: list[Submission], taken: set[str]) -> None:
        for submission in submissions:
            self._offered.pop(submission.pairs[0], None)
            if submission.request_id not in taken:
                self._store(submission)
                continue
            if not submission.is_answered:
                submission.submitter.accepted(submission)
            for read in submission.reads:
                self.reads.begin(read)
        waiting, self._waiting, self._blocked = self._waiting, [], set()
        for submission in waiting:
            self._place(submission)

    def _place(self, submission: Submission) -> None:
        """A submission must not overtake an earlier one of its pair that went the other way."""
        pair = submission.pairs[0]
        if submission.may_be_offered and pair not in self._storing and pair not in self._blocked:
            link = self._router.link_to(pair[1]) or self._shortcuts.link_to(pair[1])
            if link and link.actor and not link.is_late and self._offered.get(pair, link.offer) is link.offer:
                offer = link.offer or _Offer(self, link)
                assert isinstance(offer, _Offer)
                offer.add(submission)
                self._offered[pair] = offer
                return
        if (self._offered or self._blocked) and any(
            pair in self._offered or pair in self._blocked for pair in submission.pairs
        ):
            self._waiting.append(submission)
            self._blocked.update(submission.pairs)
        else:
            self._store(submission)

    def _store(self, submission: Submission) -> None:
        self._to_store.append(submission)
        self._storing |= dict.fromkeys(submission.pairs, submission)
        self._has_work.set()

    async def run(self) -> None:
        suspects = 0  # How many are stored one by one, since the database has refused one of them.
        while True:
            await self._has_work.wait()
            batch, deliveries = [], []
            for submission in self._to_store:
                batch.append(submission)
                deliveries += submission.deliveries
                if suspects or len(deliveries) >= _STORED_AT_ONCE:
                    break
            try:
                now = self._world.clock.now_us()
                receipts = await self._world.database.write(partial(take_in, offered=deliveries, now_us=now))
            except Stale:
                continue
            except Violation as violation:
                if len(batch) > 1:
                    suspects = len(batch)
                    continue
                reason = storable_text(f"The database refused this input: {violation}.")
                receipts = {
                    deliveries[0]: Refusal("conflict", reason, fix="Remove that rule, or mend the input.")
                }
            except StoreUnavailable as outage:
                log.warning("The database failed, so input waits: %s", outage)
                await asyncio.sleep(_OUTAGE_PAUSE_SECONDS)
                continue
            del self._to_store[: len(batch)]
            suspects = max(0, suspects - 1)
            if not self._to_store:
                self._has_work.clear()
            for submission in batch:
                known = [receipts[d] for d in submission.deliveries if d in receipts] if receipts else []
                refusals = [receipt for receipt in known if isinstance(receipt, Refusal)]
                self._stored(submission, next(iter(refusals or known), None))
            self._router.wake({pair[1]: None for submission in batch for pair in submission.pairs})
            self._on_stored()
            if any(submission.is_resent for submission in batch):
                with suppress(StoreUnavailable):  # The sweeper looks again.
                    await self.recover_outcomes()
            await asyncio.sleep(0)

    def _stored(self, submission: Submission, receipt: Receipt | None) -> None:
        for pair in submission.pairs:
            if self._storing.get(pair) is submission:
                del self._storing[pair]
        for read in submission.reads:
            self.reads.begin(read)
        if submission.is_answered:
            return
        first, submitter = submission.deliveries[0], submission.submitter
        if receipt is None:
            submitter.accepted(submission)
            return
        # The key is known, so this delivery was not stored, and the first one's outcome stands for it.
        others = [s for s in self._unanswered.pop((first.id, first.actor), ()) if s is not submission]
        if others:
            self._unanswered[first.id, first.actor] = others
        if isinstance(receipt, Refusal):
            submitter.refused(submission, receipt)
            return
        submission.request_id, outcome = receipt
        if first.kind != SEND and outcome:
            submitter.answered(submission, self._world.catalog.upgraded_reply(outcome))
            return
        if first.kind != SEND:
            self._unanswered[submission.request_id, first.actor].append(submission)
        submitter.accepted(submission)
