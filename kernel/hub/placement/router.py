"""Knows which host serves each neuron, and moves neurons between hosts.

A move lets the old host finish its turn before the new one starts. That spares a handler from running
twice, and nothing more: commits are safe wherever a neuron runs.
"""

from __future__ import annotations

import asyncio
import pickle
from collections.abc import AsyncIterator, Awaitable, Callable, Container, Iterable
from contextlib import asynccontextmanager, suppress
from typing import Any

from brain.contracts.core.errors import Unavailable
from brain.contracts.core.ids import type_of
from brain.kernel.api import Auto, Own
from brain.kernel.host.messages import Load, Notices
from brain.kernel.hub.placement.busy import BusyPool
from brain.kernel.hub.placement.capacity import Capacity
from brain.kernel.hub.placement.link import HostLink
from brain.kernel.hub.placement.placer import Placer
from brain.kernel.hub.placement.pool import Pool
from brain.kernel.hub.placement.waiting import WaitingList
from brain.kernel.hub.wakeup import Wakeup
from brain.kernel.log import log
from brain.kernel.store.sql import StoreUnavailable
from brain.kernel.transport import DRAIN_SECONDS, HostTransport
from brain.kernel.world import World

# A burst of new neurons shows within this time that their type will not fit, and no actor starts in vain.
_DECISION_DELAY_SECONDS = 0.2
_STARTING_AT_ONCE = 2


class Router:
    def __init__(
        self,
        world: World,
        transport: HostTransport,
        on_notices: Callable[[Notices], None],
        on_up: Callable[[], None],
    ) -> None:
        self.world = world
        self.transport = transport
        self.placer = Placer(world)
        self._on_notices = on_notices
        self._on_up = on_up
        self.capacity = Capacity(world, transport)
        self._pool, self.busy = self._new_pools()
        self.waiting = WaitingList(world.clock, self.capacity)
        self.own: dict[str, HostLink] = {}
        self._settled_in: set[str] = set()  # The Auto neurons that their own actors serve.
        self._placed: dict[str, Own] = {}  # Those that have asked for an actor, whatever their type says.
        # Neurons that no host may start on, until this one has let go.
        self._moving: dict[str, HostLink] = {}
        self._retiring: dict[str, asyncio.Task[None]] = {}
        self._decision = Wakeup(world.clock)
        self._started: asyncio.Future[None] | None = None
        self._has_nodes = asyncio.Event()
        self.is_open = False
        self.reached_seconds: Callable[[], float] = lambda: 0.0  # See `Leadership`.
        self.kept_elsewhere: Container[str] = ()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Run hosts, which get no work before `open`."""
        self._started = asyncio.get_running_loop().create_future()
        self._has_nodes.clear()
        try:
            async with asyncio.TaskGroup() as group:
                parts = [group.create_task(part()) for part in (self._follow_nodes, self._keep_deciding)]
                yield
                for part in parts:
                    part.cancel()
        finally:
            self.is_open = False
            tasks = [*(link.task for link in self._links), *self._retiring.values()]
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            self._retiring.clear()
            self._pool, self.busy = self._new_pools()
            self.waiting = WaitingList(self.world.clock, self.capacity)
            self.own, self._moving, self._settled_in, self._placed = {}, {}, set(), {}

    async def wait_for_hosts(self) -> None:
        assert self._started
        await asyncio.shield(self._started)

    async def open(self) -> None:
        await self._has_nodes.wait()
        self.is_open = True
        self._decide_soon()
        self._on_up()

    async def close(self, tell_kept: Callable[[list[str]], Awaitable[None]]) -> None:
        """Start no more turns, and let the work under way end. Its neurons are told whenever they change."""
        self.is_open, links, told = False, self._links, None
        clock = self.world.clock
        draining = asyncio.gather(*(link.drain(DRAIN_SECONDS) for link in links), return_exceptions=True)
        try:
            while True:
                began = clock.elapsed()
                at_work = await asyncio.gather(*(link.neurons_at_work(DRAIN_SECONDS) for link in links))
                if (kept := sorted({neuron for some in at_work for neuron in some})) != told:
                    with suppress(StoreUnavailable):
                        await tell_kept(kept)
                        told = kept
                if draining.done():
                    break
                await asyncio.wait([draining], timeout=0.02 + min(4 * (clock.elapsed() - began), 1.0))
        finally:
            draining.cancel()

    @property
    def _links(self) -> list[HostLink]:
        return [*self._pool.links, *self.busy.links, *self.own.values()]

    async def progress(self) -> list[int | None]:
        """How many posts each host has handled, or None for one that is still busy."""
        return await asyncio.gather(*(link.progress() for link in self._links))

    def link_to(self, neuron: str) -> HostLink | None:
        """None while it moves, waits for an actor or is with a former leader, or if its type is unknown."""
        neuron_type = neuron.partition("/")[0]
        placement = self._placed.get(neuron) or self.placer.placements.get(neuron_type)
        if placement is None or neuron in self._moving or neuron in self.kept_elsewhere or not self.is_open:
            return None
        if type(placement) is Own:
            if neuron not in self.own:
                if neuron not in self.waiting:
                    self.waiting.add(neuron)
                    self._decide_soon(_DECISION_DELAY_SECONDS if self.capacity.lack else 0)
                return None
            self.own[neuron].used_at = self.world.clock.elapsed()
            return self.own[neuron]
        if type(placement) is Auto and self.placer.saw(neuron_type, neuron, self.world.clock.elapsed()):
            self._decide_soon()
        return None if self.busy and self.busy.is_moving(neuron) else self.serving(neuron)

    def link_for_reads(self, neuron: str) -> HostLink | None:
        """A read needs only the database, so it waits for no move, and a standby's own hosts answer it."""
        if link := self.link_to(neuron):
            return link
        return self.serving(neuron) if self._pool.links and self.has_host(neuron) else None

    def has_host(self, neuron: str) -> bool:
        return neuron in self.own or not self._is_own_type(neuron)

    def serving(self, neuron: str) -> HostLink:
        if neuron in self._settled_in or (neuron in self.own and self._is_own_type(neuron)):
            return self.own[neuron]
        return self.busy.serving(neuron) or self._pool.serving(neuron)

    def wake(self, neurons: Iterable[str]) -> None:
        for neuron in neurons:
            if link := self.link_to(neuron):
                link.wake(neuron)
            elif neuron in self._moving:
                self._moving[neuron].release(neuron)  # Its last turn may be waiting for an answer.

    def evict(self, neuron: str) -> None:
        """Its row was changed from outside. That fences its host, but only after a turn run in vain."""
        if self.is_open:
            self.serving(neuron).release(neuron)

    def heard(self, link: HostLink, notices: Notices) -> None:
        now, placer = self.world.clock.elapsed(), self.placer
        if notices.committed:
            link.used_at = link.committed_at = now
            link.has_background_work = notices.has_background_work
        # Hosts wake their own neurons without asking, so this is how the hub learns that those are in use.
        for neuron in notices.committed:
            neuron_type = neuron.partition("/")[0]
            if type(placer.placements[neuron_type]) is Auto and placer.saw(neuron_type, neuron, now):
                self._decide_soon()
        if (len(self._pool.links) > 1 or self.busy) and self.is_open:
            for neuron in notices.committed:
                if self.serving(neuron) is not link:
                    link.release(neuron)
        for neuron, placement in notices.placed:
            self._placed[neuron] = pickle.loads(placement)
        for neuron_type, kept in notices.handed_over:
            self.busy.handed_over(link, neuron_type, kept)
            self._on_up()
        if notices.load and link.node and self.is_open:
            seconds, loads = notices.load
            if self.busy.weigh(link, seconds, [Load(*load) for load in loads], self._is_packed):
                self._decide_soon(0)
        for neuron in notices.movable:
            if self.busy.stop_keeping(link, neuron):
                self._moving.setdefault(neuron, link).release(neuron)
        for neuron in notices.released:
            if self._moving.get(neuron) is link:
                self._finish_move(neuron)
        self.wake(notices.wakes)
        self._on_notices(notices)

    def would_others_do_better(self, cut_off_seconds: float) -> bool:
        """Not if the database itself is down, and a host's running Operations can simply wait for it."""
        has_other_nodes = len({link.node for link in self._pool.links}) > 1
        seconds = min(cut_off_seconds, self.reached_seconds())
        return has_other_nodes and seconds >= self.world.options.silence_max

    @property
    def can_commit(self) -> bool:
        """A host that is only being restarted counts, since input waits no longer for it than that."""
        since = self.world.clock.elapsed() - self.world.options.silence_max
        return any(not link.error and (link.cut_off_at or since) <= since for link in self._pool.links)

    def came_up(self, link: HostLink) -> None:
        if link.node:
            self._pool.deal()
            self._check_started()
        elif not self._is_own_type(link.name):
            self._begin_move(link.name)
        self._decide_soon(0 if self.waiting or self.busy else _DECISION_DELAY_SECONDS)
        self._on_up()

    def went_down(self, link: HostLink) -> None:
        # Until its own actor is back, an Auto neuron answers from a shared one.
        self._settled_in.discard(link.name)
        self._pool.deal()
        self.busy.went_down(link)
        for neuron in [neuron for neuron, holder in self._moving.items() if holder is link]:
            self._finish_move(neuron)
        self._on_up()

    def failed_to_start(self, link: HostLink, error: Exception) -> None:
        is_lasting = not isinstance(error.__cause__, StoreUnavailable)
        if is_lasting and self._started and not self._started.done() and len(self._pool.links) == 1:
            self._started.set_exception(Unavailable(f"The first actor could not start: {link.error}"))
        elif link in self.busy.links:
            log.error("The actor %s could not start, and others take its neurons: %s", link.name, link.error)
            self._give_up(link)
        else:
            log.error("The actor %s could not start, and will be tried again: %s", link.name, link.error)

    def describe(self) -> list[dict[str, Any]]:
        return [
            {"actor": link.name, "up": link.actor is not None, "error": link.error}
            | (link.actor.description if link.actor else {})
            for link in self._links
        ]

    def describe_placement(self) -> dict[str, Any] | None:
        """For other gateways' `Shortcuts`."""
        if not self.is_open:
            return None
        return {
            "place": self.transport.place,
            "shared": [link.name for link in self._pool.links if link.actor],
            "own": [
                neuron for neuron, link in self.own.items() if link.actor and self.serving(neuron) is link
            ],
            "busy": self.busy.host_names(),
        }

    def _new_pools(self) -> tuple[Pool, BusyPool]:
        def start(name: str, node: str) -> HostLink:
            return HostLink(self, name, {}, node)

        pool = Pool(self.world.options.shared_actors_per_node, start)
        return pool, BusyPool(self.world, pool, start)

    def _give_up(self, link: HostLink) -> None:
        if link in self.busy.links:
            self.busy.remove(link)
        link.task.cancel()
        self.went_down(link)

    async def _follow_nodes(self) -> None:
        async for nodes in self.transport.nodes():
            self.placer.cpus = sum(nodes.values())
            for link in (*self._pool.cover(nodes), *self.busy.cover(nodes)):
                log.warning("The node of %s has left the cluster, and others take its neurons.", link.name)
                self._give_up(link)
            self._has_nodes.set()
            self._check_started()
            self._decide_soon()

    def _check_started(self) -> None:
        """A node that is cut off must not keep this gateway from standing by, or from running services."""
        started, are_up = self._started, [link.actor is not None for link in self._pool.links]

        def finish() -> None:
            if started and not started.done():
                started.set_result(None)

        if all(are_up):
            finish()
        elif any(are_up) and started and not started.done():
            asyncio.get_running_loop().call_later(self.world.options.silence_max, finish)

    def _is_own_type(self, neuron: str) -> bool:
        return neuron in self._placed or type(self.placer.placements.get(neuron.partition("/")[0])) is Own

    def _is_packed(self, neuron_type: str) -> bool:
        """Not if its neurons are only waiting for their own actors to start."""
        return type(self.placer.placements[neuron_type]) is not Auto or neuron_type in self.placer.packed

    def _begin_move(self, neuron: str) -> None:
        if neuron not in self._moving:
            holder = self._moving[neuron] = self.serving(neuron)
            if holder.actor:
                holder.release(neuron)
            else:
                self._finish_move(neuron)

    def _finish_move(self, neuron: str) -> None:
        holder, own = self._moving.pop(neuron), self.own.get(neuron)
        if own is holder:
            self._retire(neuron)
        elif own and own.actor:
            self._settled_in.add(neuron)
        self._on_up()

    def _retire(self, neuron: str) -> None:
        self._settled_in.discard(neuron)
        self._placed.pop(neuron, None)
        self._close(self.own.pop(neuron))

    def _close(self, link: HostLink) -> None:
        async def close() -> None:
            try:
                await link.drain()
            finally:
                link.task.cancel()
                await asyncio.wait([link.task])
                del self._retiring[link.name]
                if self.is_open:
                    self._decide_soon()
                    self.went_down(link)

        self._retiring[link.name] = asyncio.create_task(close())

    def _decide_soon(self, delay: float = _DECISION_DELAY_SECONDS) -> None:
        if self.is_open:
            self._decision.after(delay)

    async def _keep_deciding(self) -> None:
        while True:
            await self._decision.wait()
            starting = sum(link.actor is None and link.error is None for link in self._links)
            try:
                await self.capacity.measure(len(self._links) + len(self._retiring), starting)
            except StoreUnavailable:
                self._decide_soon(1.0)
            else:
                if self.is_open:
                    self._decide()

    def _decide(self) -> None:
        now, idle_after = self.world.clock.elapsed(), self.world.options.idle_after
        for neuron, holder in self._moving.items():
            holder.release(neuron)  # The order may have been lost.
        self._start_waiting()
        for link in self.busy.decide(self.capacity, self._retiring):
            self._close(link)
        reserved = {
            n for n, link in self.own.items() if self._is_own_type(n) and now - link.used_at < idle_after
        }
        were_packed, is_short = self.placer.packed, self.waiting.has_lacked_room
        chosen = dict.fromkeys(self.placer.decide(self.placer.budget if is_short else len(reserved), now))
        for neuron_type in sorted(self.placer.packed - were_packed):
            log.info("%s has more live neurons than there are actors to spare, so it is packed.", neuron_type)
        for neuron in [
            n for n in self.own if n not in chosen and n not in reserved and n not in self._moving
        ]:
            if self.serving(neuron) is self.own[neuron]:
                self._begin_move(neuron)
            else:
                self._retire(neuron)
        starting = sum(link.actor is None and link.error is None for link in self.own.values())
        unplaced = [n for n in chosen if n not in self.own and n not in self._retiring]
        for neuron in unplaced[: max(0, _STARTING_AT_ONCE - starting)]:
            if self.capacity.take():
                self.own[neuron] = HostLink(self, neuron, {})
        if self._moving or self.waiting or unplaced or self.busy.is_changing:
            self._decide_soon(1.0)
        elif self.own or self.busy or self.placer.has_live_neurons:
            self._decide_soon(idle_after / 4)

    def _start_waiting(self) -> None:
        owns = [link for neuron, link in self.own.items() if self._is_own_type(neuron)]
        for neuron in self.waiting.admit(owns, self._retiring, max(_STARTING_AT_ONCE, self.placer.cpus)):
            placement = self._placed.get(neuron) or self.placer.placements[type_of(neuron)]
            self.own[neuron] = HostLink(self, neuron, getattr(placement, "ray_options", {}))
        staying = [link for link in owns if link.name not in self._moving]
        for link in self.waiting.in_the_way(staying, len(self._retiring)):
            self._retire(link.name)
