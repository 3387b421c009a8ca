"""Back pressure. Whoever sends to a neuron with too much waiting is held back: a script, or a neuron.

A held neuron still takes input from those that it waits for, so no cycle can deadlock, and from those
that bring it an outcome.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial

from brain.kernel.store.turns import backlogs
from brain.kernel.store.turns.backlogs import Pair
from brain.kernel.store.turns.calls import read_open_calls
from brain.kernel.store.turns.outbox import EVERYONE
from brain.kernel.world import World


class Backpressure:
    def __init__(self, world: World) -> None:
        self._world = world
        self.congested: list[str] = []
        self._rested_at = 0.0
        self.watchers: dict[Callable[[], None], None] = {}
        self._waited_for: set[Pair] = set()  # Kept while the hold lasts, since a call is open only briefly.

    def measure(self) -> None:
        world = self._world
        if (began := world.clock.elapsed()) < self._rested_at:
            return
        congested = self._find_congested()
        # Counting a long outbox is slow, and may take only a twentieth of the hub's time.
        self._rested_at = began + 20 * (world.clock.elapsed() - began)
        if congested != self.congested:
            self.congested = congested
            for watcher in list(self.watchers):
                watcher()

    async def hold_senders(self) -> list[str]:
        """Returns the neurons that may now take more than before."""
        before = backlogs.read_held(self._world.database.reader)
        if (pairs := self._holds_for(self.congested)) != before:
            await self._world.database.write(partial(backlogs.replace_held, pairs=pairs))
        return sorted({neuron for neuron, _ in pairs ^ before})

    def holds_stand(self, held: set[Pair]) -> bool:
        """Whether these are what the backlogs call for now."""
        return self._holds_for(self._find_congested()) == held

    def _find_congested(self) -> list[str]:
        world = self._world
        found = backlogs.congested(world.database.reader, world.options.backlog_max)
        return list(filter(world.catalog.knows, found))

    def _holds_for(self, congested: list[str]) -> set[Pair]:
        sql = self._world.database.reader
        waits = [(sender, full) for full, sender in backlogs.waiting_sends(sql, congested) if sender != full]
        held = {sender for sender, _ in waits}
        pairs = {(neuron, EVERYONE) for neuron in held}
        self._waited_for = {pair for pair in self._waited_for if pair[0] in held}
        if held:
            calls = [(caller, receiver) for _, caller, receiver in read_open_calls(sql)]
            self._waited_for |= _reachable(held, [*waits, *calls])
            pairs |= self._waited_for | set(backlogs.waiting_outcomes(sql, sorted(held)))
        return pairs


def _reachable(starts: Iterable[str], edges: list[Pair]) -> set[Pair]:
    onward = defaultdict(list)
    for neuron, awaited in edges:
        onward[neuron].append(awaited)
    pairs = set()
    for start in starts:
        frontier = [start]
        while frontier:
            for awaited in onward[frontier.pop()]:
                if (start, awaited) not in pairs:
                    pairs.add((start, awaited))
                    frontier.append(awaited)
    return pairs
