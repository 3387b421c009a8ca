"""Back pressure. Whoever sends to a neuron with too much waiting is held back: a script, or a neuron.

A held neuron still takes input from those that it waits for, so no cycle can deadlock, and from those
that bring it an outcome.
"""

from __future__ import annotations

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial

from brain.kernel.delivery import FAILURE, REPLY, SEND
from brain.kernel.store.sql import Sql
from brain.kernel.store.turns import backlogs
from brain.kernel.store.turns.backlogs import Pair
from brain.kernel.store.turns.calls import read_open_calls
from brain.kernel.store.turns.neurons import read_without_state
from brain.kernel.store.turns.outbox import EVERYONE
from brain.kernel.world import World

_CHANGED_AT_ONCE = 2000
# A pause may last for days, and its neuron's senders go on until so many times the usual backlog waits.
_HALTED_BACKLOGS_MAX = 100


class Backpressure:
    def __init__(self, world: World) -> None:
        self._world = world
        self.congested: list[str] = []
        self._backlogs: dict[str, int] = {}
        self.watchers: dict[Callable[[], None], None] = {}
        self._waited_for: set[Pair] = set()  # Kept while the hold lasts, since a call is open only briefly.
        self._sends, self._outcomes = backlogs.Senders(SEND), backlogs.Senders(REPLY, FAILURE)
        self._lock = threading.Lock()  # For those three, which scans keep up to date.

    async def measure(self) -> None:
        self._backlogs = await self._world.database.scan(self._find_congested)
        if (congested := list(self._backlogs)) != self.congested:
            self.congested = congested
            for watcher in list(self.watchers):
                watcher()

    async def hold_senders(self) -> list[str]:
        """Returns the neurons that may now take more than before."""
        database = self._world.database
        changes = await database.scan(lambda sql: self._changes(sql, self._backlogs))
        for first in range(0, len(changes), _CHANGED_AT_ONCE):
            await database.write(partial(backlogs.change_held, changes=changes[first:][:_CHANGED_AT_ONCE]))
        return list({neuron: None for (neuron, _), _ in changes})

    def holds_stand(self, sql: Sql) -> bool:
        """Whether no neuron is held, or those that are held are what the backlogs call for now."""
        return not (backlogs.read_held(sql) and self._changes(sql, self._find_congested(sql)))

    def _find_congested(self, sql: Sql) -> dict[str, int]:
        found = backlogs.congested(sql, self._world.options.backlog_max)
        return {neuron: count for neuron, count in found.items() if self._world.catalog.knows(neuron)}

    def _changes(self, sql: Sql, congested: dict[str, int]) -> list[tuple[Pair, bool]]:
        """Each pair that is to be stored or removed, and whether it is to be stored."""
        most = _HALTED_BACKLOGS_MAX * self._world.options.backlog_max
        rows = read_without_state(sql, list(congested))
        spared = {row.id for row in rows if row.halted and congested[row.id] <= most}
        with self._lock:
            pairs = self._holds_for(sql, [neuron for neuron in congested if neuron not in spared])
        return [(pair, pair in pairs) for pair in sorted(pairs ^ backlogs.read_held(sql))]

    def _holds_for(self, sql: Sql, congested: list[str]) -> set[Pair]:
        waits = [(sender, full) for full, sender in self._sends.of(sql, congested) if sender != full]
        held = {sender for sender, _ in waits}
        pairs = {(neuron, EVERYONE) for neuron in held}.union(self._outcomes.of(sql, sorted(held)))
        self._waited_for = {pair for pair in self._waited_for if pair[0] in held}
        if held:
            calls = [(caller, receiver) for _, caller, receiver in read_open_calls(sql)]
            self._waited_for |= _reachable(held, [*waits, *calls])
        return pairs | self._waited_for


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
