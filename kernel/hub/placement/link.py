"""The hub's link to one host. It starts the host, and starts it again whenever it dies."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Protocol

from brain.kernel.delivery import Delivery
from brain.kernel.host.messages import Notices, Orders
from brain.kernel.log import log
from brain.kernel.transport import ActorFailed, ActorLost, HostTransport, RemoteActor
from brain.kernel.world import World

FULL_OFFER = 24  # So many asks are worth a commit of their own.
_DEATHS_REMEMBERED_SECONDS = 120.0
_RESTART_PAUSE_SECONDS_MAX = 3.0


class Offer(Protocol):
    """Asks that are to go to a host with its next orders."""

    size: int

    def send_off(self) -> list[Delivery]: ...

    def resolve(self, taken: list[str]) -> None: ...


class HostEvents(Protocol):
    """What a link tells the router."""

    world: World
    transport: HostTransport

    def came_up(self, link: HostLink) -> None: ...
    def went_down(self, link: HostLink) -> None: ...
    def failed_to_start(self, link: HostLink, error: Exception) -> None: ...
    def heard(self, link: HostLink, notices: Notices) -> None: ...
    def would_others_do_better(self, cut_off_seconds: float) -> bool: ...


class HostLink:
    def __init__(
        self, router: HostEvents, name: str, ray_options: Mapping[str, Any], node: str | None = None
    ) -> None:
        self._router = router
        self._ray_options = ray_options
        self.name = name
        self.node = node
        self.actor: RemoteActor | None = None
        self.error: str | None = None  # Why the last start failed.
        self.cut_off_at: float | None = None  # When it last failed to reach the database, if it still does.
        self.offer: Offer | None = None
        self.is_late = False  # Its last offer has not been answered in time.
        self.used_at = router.world.clock.elapsed()
        self.came_up_at = self.committed_at = self.used_at
        self.has_background_work = self.is_for_busy_types = False
        self._handovers: dict[str, None] = {}
        self._wakes: dict[str, None] = {}
        self._releases: dict[str, None] = {}
        self._is_reshuffled = False
        self._deaths: list[float] = []
        self._has_orders = False
        self._exchanges = self._untold_deaths = 0
        self._may_exchange = asyncio.Event()
        self._reads: dict[str, Delivery] = {}
        self._sent_reads: dict[str, Delivery] = {}
        self._has_reads = asyncio.Event()
        self.task = asyncio.create_task(self._run())

    def wake(self, neuron: str) -> None:
        if self.actor:  # A host that starts is told of all that waits.
            self._wakes[neuron] = None
            self._note_orders()

    def release(self, neuron: str) -> None:
        self._wakes.pop(neuron, None)
        self._releases[neuron] = None
        self._note_orders()

    def hand_over(self, neuron_type: str) -> None:
        if self.actor:
            self._handovers[neuron_type] = None
            self._note_orders()

    def reshuffle(self) -> None:
        self._is_reshuffled = True
        self._note_orders()

    def make_offer(self, offer: Offer) -> None:
        self.offer = offer
        self._note_orders()

    def read(self, ask: Delivery) -> None:
        self._reads[ask.id] = ask
        self._has_reads.set()

    def is_reading(self, request_id: str) -> bool:
        return request_id in self._reads or request_id in self._sent_reads

    async def drain(self, seconds_max: float | None = None) -> None:
        """Let the host finish what it has begun and close its resources. Background work gets more time."""
        if actor := self.actor:
            with suppress(ActorLost, TimeoutError):
                async with asyncio.timeout(seconds_max) as limit:
                    more = await actor.call("stop")
                    if seconds_max is not None:
                        limit.reschedule(asyncio.get_running_loop().time() + seconds_max + more)
                    self._router.heard(self, Notices.unpack(await actor.call("close")))

    async def neurons_at_work(self, seconds_max: float) -> list[str]:
        """Of a host that is to start no more turns."""
        with suppress(ActorLost, TimeoutError):
            async with asyncio.timeout(seconds_max):
                return await self.actor.call("neurons_at_work") if self.actor else []
        return []

    async def progress(self) -> int | None:
        with suppress(ActorLost):
            return await self.actor.call("progress") if self.actor else 0
        return 0

    async def _run(self) -> None:
        clock, failures = self._router.world.clock, 0
        while True:
            try:
                actor = await self._router.transport.start_host(self.name, self._ray_options, self.node)
            except Exception as error:  # Whatever it is, nothing else would start this host again.
                self.error, failures = str(error), failures + 1
                self._router.failed_to_start(self, error)
                await asyncio.sleep(min(0.1 * 2 ** min(failures, 10), _RESTART_PAUSE_SECONDS_MAX))
                continue
            self.actor, self.error, self.is_late, failures = actor, None, False, 0
            self.came_up_at = self.committed_at = clock.elapsed()
            self.has_background_work, self.cut_off_at = False, None
            self._deaths = [at for at in self._deaths if clock.elapsed() - at < _DEATHS_REMEMBERED_SECONDS]
            self._untold_deaths = len(self._deaths)
            # Not a TaskGroup, which swallows a cancellation that comes together with the actor's death.
            talks = [
                asyncio.create_task(talk(actor))
                for talk in (self._give_orders, self._give_orders, self._give_reads, self._listen)
            ]
            try:
                self._router.came_up(self)
                await asyncio.wait(talks, return_when=asyncio.FIRST_COMPLETED)
                next(talk for talk in talks if talk.done()).result()
            except (ActorLost, ActorFailed) as lost:
                log.warning("The actor %s died and is being restarted: %s", self.name, lost)
                self._deaths.append(clock.elapsed())
            finally:
                for talk in talks:
                    talk.cancel()
                actor.kill()
                self.actor, self._wakes, self._releases, self._handovers = None, {}, {}, {}
                self._reads, self._sent_reads = {}, {}
                if offer := self.offer:
                    offer.resolve([])
                await asyncio.gather(*talks, return_exceptions=True)
            self._router.went_down(self)

    async def _give_orders(self, actor: RemoteActor) -> None:
        """Two of these run. While one exchange is under way the next batch gathers, unless it is full.

        The host then goes from one batch to the next with no pause. No two offers have asks of the same pair.
        """
        while True:
            while not self._has_orders or (self._exchanges and not self._has_full_offer()):
                self._may_exchange.clear()
                await self._may_exchange.wait()
            self._has_orders = False
            offer, self.offer = self.offer, None
            asks = offer.send_off() if offer else []
            own, deaths, self._untold_deaths = None if self.node else self.name, self._untold_deaths, 0
            orders = Orders(asks, list(self._wakes), list(self._releases), self._is_reshuffled, deaths, own)
            orders.is_for_busy_types = self.is_for_busy_types
            orders.handovers, self._handovers = list(self._handovers), {}
            self._wakes, self._releases, self._is_reshuffled = {}, {}, False
            notices = Notices()
            self._exchanges += 1
            try:
                notices = Notices.unpack(await actor.call("exchange", orders.pack()))
                self.is_late = False
                self._hear(notices)
            finally:
                self._exchanges -= 1
                if offer:
                    offer.resolve(notices.taken)

    def _has_full_offer(self) -> bool:
        return self.offer is not None and self.offer.size >= FULL_OFFER

    def _note_orders(self) -> None:
        self._has_orders = True
        if not self._exchanges or self._has_full_offer():
            self._may_exchange.set()

    async def _give_reads(self, actor: RemoteActor) -> None:
        """Apart from the orders, since those wait for commits."""
        while True:
            await self._has_reads.wait()
            self._has_reads.clear()
            self._sent_reads, self._reads = self._reads, {}
            self._hear(
                Notices.unpack(await actor.call("read", Orders(list(self._sent_reads.values())).pack()))
            )
            self._sent_reads = {}

    async def _listen(self, actor: RemoteActor) -> None:
        while True:
            self._hear(Notices.unpack(await actor.call("listen")))

    def _hear(self, notices: Notices) -> None:
        self._router.heard(self, notices)
        if notices.cut_off_seconds:
            self.cut_off_at = self._router.world.clock.elapsed()
        elif notices.committed:
            self.cut_off_at = None
        # Its successor gets no neurons until it has reached the database.
        if notices.cut_off_seconds and self._router.would_others_do_better(notices.cut_off_seconds):
            raise ActorLost(f"It was cut off from the database for {notices.cut_off_seconds:.0f} s.")
