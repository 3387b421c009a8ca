"""The shared hosts: some on each node, each with its share of the neurons."""

from __future__ import annotations

import hashlib
import itertools
import zlib
from collections.abc import Callable, Iterable

from brain.kernel.hub.placement.link import HostLink
from brain.kernel.transport import shared_host

_SLOTS = 512


class Pool:
    def __init__(self, hosts_per_node: int, start: Callable[[str, str], HostLink]) -> None:
        self._hosts_per_node = hosts_per_node
        self._start = start
        self.links: list[HostLink] = []
        self._slots: list[HostLink] = []

    def serving(self, neuron: str) -> HostLink:
        return self._slots[slot_of(neuron)]

    def cover(self, nodes: Iterable[str]) -> list[HostLink]:
        """Start hosts on the nodes that have none. Returns the links to the nodes that are gone."""
        nodes = list(nodes)
        gone = [link for link in self.links if link.node not in nodes]
        taken = {link.name for link in self.links}
        names = (name for name in map(shared_host, itertools.count()) if name not in taken)
        self.links = [link for link in self.links if link.node in nodes]
        for node in nodes:
            if all(link.node != node for link in self.links):
                self.links += [self._start(next(names), node) for _ in range(self._hosts_per_node)]
        self.deal()
        return gone

    def deal(self) -> None:
        """Share the neurons among the hosts that are up. When one comes or goes, only its share moves."""
        links = [link for link in self.links if link.actor] or self.links
        by_name = {link.name: link for link in links}
        slots = [by_name[name] for name in deal_slots(list(by_name))]
        if slots != self._slots:
            self._slots = slots
            for link in links:
                link.reshuffle()


def slot_of(neuron: str) -> int:
    return zlib.crc32(neuron.encode()) % _SLOTS


def deal_slots(hosts: list[str]) -> list[str]:
    return hosts * _SLOTS if len(hosts) < 2 else [_drawn(slot, hosts) for slot in range(_SLOTS)]


def _drawn(slot: int, hosts: list[str]) -> str:
    return max(hosts, key=lambda host: hashlib.md5(f"{slot} {host}".encode(), usedforsecurity=False).digest())
