"""Further shared hosts, at most one for each CPU, for packed types that would take most of a host's time.

Such a type leaves the first shared hosts to the others, and spreads for as long as that keeps more hosts
busy. It changes hosts all at once: the old ones hand it over, and keep the neurons whose work is under way.
"""

from __future__ import annotations

import zlib
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import TypeVar

from brain.contracts.core.ids import type_of
from brain.kernel.host.messages import Load
from brain.kernel.hub.placement.capacity import Capacity
from brain.kernel.hub.placement.link import HostLink
from brain.kernel.hub.placement.pool import Pool
from brain.kernel.log import log
from brain.kernel.world import World

# A host is overloaded if turns take this share of its time. Commits and reads take much of the rest.
_SHARE_MAX = 0.4
# Reports in a row. One alone may be a resource that opens, or a burst that ends before a host has started.
_REPORTS_MIN = 2
_IN_A_ROW_SECONDS = 1.0
# Cheaper turns keep the gateway as busy as their host, so they gain only if there are CPUs beyond those two.
_COSTLY_SECONDS = 0.00025
# Or if their input has piled up for this many reports, which shows that the gateway is well ahead.
_BEHIND_REPORTS_MIN = 4


T = TypeVar("T")


def share_of(neuron: str, hosts: list[T]) -> T:
    return hosts[zlib.crc32(neuron.encode()) % len(hosts)]


@dataclass
class _Spread:
    """Where one type runs. With no hosts, that is the first shared ones."""

    needed_at: float
    width: int = 0  # How many hosts it is to have.
    hosts: list[HostLink] = field(default_factory=list)
    next_hosts: list[HostLink] | None = None
    givers: list[HostLink] = field(default_factory=list)  # While any has yet to hand it over, none serves it.


class BusyPool:
    def __init__(self, world: World, pool: Pool, start: Callable[[str, str], HostLink]) -> None:
        self._world = world
        self._pool = pool
        self._start = start
        self._nodes: list[str] = []  # Each as often as it has CPUs.
        self.links: list[HostLink] = []
        self._types: dict[str, _Spread] = {}
        self._kept: dict[str, HostLink] = {}  # Neurons that stay with a host that has handed their type over.
        self._overloads: dict[HostLink, tuple[int, float]] = {}  # How many in a row, and the last one's time.

    def __bool__(self) -> bool:
        return bool(self._types or self._kept or self.links)

    def serves(self, neuron_type: str) -> bool:
        return neuron_type in self._types and bool(self._types[neuron_type].hosts)

    def serving(self, neuron: str) -> HostLink | None:
        if kept := self._kept.get(neuron):
            return kept
        hosts = spread.hosts if (spread := self._types.get(type_of(neuron))) else None
        return share_of(neuron, hosts) if hosts else None

    def host_names(self) -> dict[str, list[str]]:
        return {alias: [link.name for link in spread.hosts] for alias, spread in self._types.items()}

    def is_moving(self, neuron: str) -> bool:
        spread = self._types.get(type_of(neuron))
        return bool(spread and spread.givers and neuron not in self._kept)

    def cover(self, nodes: Mapping[str, int]) -> list[HostLink]:
        """Returns the links to the nodes that are gone."""
        rounds = range(max(nodes.values(), default=0) or 1)
        self._nodes = [node for n in rounds for node, cpus in nodes.items() if n < (cpus or 1)]
        return [link for link in self.links if link.node not in nodes]

    def weigh(self, link: HostLink, seconds: float, loads: list[Load], packed: Callable[[str], bool]) -> bool:
        """Take in a host's report on its last seconds. Returns whether a type needs other hosts."""
        now = self._world.clock.elapsed()
        for load in loads:
            if load.type in self._types and load.seconds > seconds * _SHARE_MAX / 4:
                self._types[load.type].needed_at = now
        reports, last_at = self._overloads.pop(link, (0, now))
        share, is_behind = (
            sum(load.seconds for load in loads) / seconds,
            any(load.is_behind for load in loads),
        )
        if share < (_SHARE_MAX / 2 if is_behind else _SHARE_MAX):
            return False
        reports = reports + 1 if now - seconds - last_at < _IN_A_ROW_SECONDS else 1
        self._overloads[link] = reports, now
        worst = max(loads, key=lambda load: load.seconds)
        turn_seconds = worst.seconds / (worst.inputs or 1)
        is_worth_it = share >= _SHARE_MAX and (turn_seconds > _COSTLY_SECONDS or len(self._nodes) > 2)
        if worst.is_behind and reports >= _BEHIND_REPORTS_MIN:
            is_worth_it |= worst.neurons > 1 and len(self._nodes) > 1
        if reports < _REPORTS_MIN or not is_worth_it or not packed(worst.type):
            return False
        spread = self._types.setdefault(worst.type, _Spread(now))
        if spread.next_hosts is not None or (spread.hosts and link not in spread.hosts):
            return False
        if not spread.hosts and not spread.width:
            told = "%s takes %.0f%% of the time of %s, and is to move to other actors."
            log.warning(told, worst.type, min(100 * worst.seconds / seconds, 100), link.name)
        hosts = len(spread.hosts)
        spread.width = max(hosts, min(max(2 * hosts, 2), len(self._nodes), worst.neurons * (hosts or 1)), 1)
        return spread.width > hosts

    def decide(self, capacity: Capacity, taken_names: Container[str]) -> list[HostLink]:
        """Start hosts and begin handovers. Returns the links that no neuron needs any more."""
        now = self._world.clock.elapsed()
        for neuron_type, spread in list(self._types.items()):
            if spread.next_hosts is None and now - spread.needed_at >= self._world.options.idle_after:
                spread.width, spread.next_hosts = 0, []
            elif spread.next_hosts is None and spread.width > len(spread.hosts):
                more = self._more_hosts(spread, capacity, taken_names)
                spread.next_hosts = spread.hosts + more if more else None
            if spread.next_hosts is not None and all(link.actor for link in spread.next_hosts):
                spread.givers = spread.givers or [
                    link for link in spread.hosts or self._pool.links if link.actor
                ]
                for link in spread.givers:
                    link.hand_over(neuron_type)
                self._finish(neuron_type)
        used = {
            link for spread in self._types.values() for link in (*spread.hosts, *(spread.next_hosts or ()))
        }
        keeping = {(link, type_of(neuron)): None for neuron, link in self._kept.items() if link not in used}
        for link, neuron_type in keeping:
            if link in self.links:
                link.hand_over(neuron_type)  # Its answer shows whether it still has work.
        unused = [link for link in self.links if link not in used and all(link is not k for k, _ in keeping)]
        for link in unused:
            self.remove(link)
        return unused

    @property
    def is_changing(self) -> bool:
        return any(spread.next_hosts is not None for spread in self._types.values())

    def handed_over(self, link: HostLink, neuron_type: str, kept: list[str]) -> None:
        self._kept = {n: at for n, at in self._kept.items() if at is not link or type_of(n) != neuron_type}
        self._kept |= dict.fromkeys(kept, link)
        if (spread := self._types.get(neuron_type)) and link in spread.givers:
            spread.givers.remove(link)
            self._finish(neuron_type)

    def stop_keeping(self, link: HostLink, neuron: str) -> bool:
        """Returns whether the neuron was kept there, and so must now follow its type."""
        return self._kept.get(neuron) is link and bool(self._kept.pop(neuron))

    def went_down(self, link: HostLink) -> None:
        """It has nothing left to hand over or to keep."""
        self._overloads.pop(link, None)
        for neuron_type in dict.fromkeys((*self._types, *map(type_of, self._kept))):
            self.handed_over(link, neuron_type, [])

    def remove(self, link: HostLink) -> None:
        self.links.remove(link)
        for spread in self._types.values():
            if spread.next_hosts and link in spread.next_hosts:
                spread.next_hosts.remove(link)
            if link in spread.hosts:
                spread.hosts.remove(link)
                for other in spread.hosts:
                    other.reshuffle()
        self.went_down(link)

    def _more_hosts(self, spread: _Spread, capacity: Capacity, taken_names: Container[str]) -> list[HostLink]:
        """New ones while there are CPUs to spare, and then those that serve the fewest types."""
        wanted, more = spread.width - len(spread.hosts), list[HostLink]()
        while len(more) < wanted and len(self.links) < len(self._nodes) and capacity.take():
            names = (f"busy-{n}" for n in count())
            name = next(
                n for n in names if n not in taken_names and all(n != link.name for link in self.links)
            )
            nodes = self._nodes.copy()
            for link in self.links:
                nodes.remove(link.node) if link.node in nodes else None
            more.append(link := self._start(name, nodes[0]))
            link.is_for_busy_types = True
            self.links.append(link)
        others = [link for link in self.links if link not in (*spread.hosts, *more)]
        others.sort(key=lambda link: sum(link in each.hosts for each in self._types.values()))
        return [*more, *others][:wanted]

    def _finish(self, neuron_type: str) -> None:
        spread = self._types[neuron_type]
        if not spread.givers and spread.next_hosts is not None:
            spread.hosts, spread.next_hosts = spread.next_hosts, None
            spread.width = len(spread.hosts)
            if not spread.hosts:
                del self._types[neuron_type]
                log.info("%s is back on the shared actors.", neuron_type)
