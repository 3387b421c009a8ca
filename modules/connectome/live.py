"""Builds the console's live graph. Neurons are grouped by type, and traffic is counted incrementally."""

from __future__ import annotations

import asyncio
import heapq
import time
from collections import Counter, defaultdict
from collections.abc import Collection
from typing import Any

from brain import AsyncBrain
from brain.ids import type_of
from brain.modules.connectome.diff import BOTH, UNDECLARED, UNUSED
from brain.modules.connectome.links import Link, Links
from brain.modules.connectome.traffic import OWN_CONNECTIONS, Flow, flows_query, own_connections
from brain.modules.connectome.wiring import CLIENT, QUERIES, QUERY_SECONDS, Connection, Wiring

EXPANDED_MAX = 12
_LISTED_MAX = 50
# An incremental count misses entries that were trimmed or committed out of order, so it is redone at times.
_RECOUNT_SECONDS = 10.0
_RECOUNT_SHARE = 1 / 50


class Counts:
    """One gateway's count of all traffic. It does no work between requests."""

    def __init__(self) -> None:
        self._flows: dict[tuple[Any, ...], Flow] = {}
        self._own: list[Any] = []
        self._position = -1
        self._recount_at = 0.0
        self._turn = asyncio.Lock()

    async def read(self, brain: AsyncBrain) -> tuple[Wiring, list[Flow], list[Connection]]:
        async with self._turn:
            began = time.monotonic()
            is_afresh = began >= self._recount_at
            after = -1 if is_afresh else self._position
            rows = await brain.sql(*flows_query(after=after), timeout=QUERY_SECONDS)
            own = await brain.sql(f"{OWN_CONNECTIONS} AND position > ?", [after], timeout=QUERY_SECONDS)
            if is_afresh:
                self._flows, self._own, self._position = {}, [], 0
                self._recount_at = began + max(_RECOUNT_SECONDS, (time.monotonic() - began) / _RECOUNT_SHARE)
            self._own += own
            for flow in map(Flow._make, rows):
                self._position = max(self._position, flow.position)
                if earlier := self._flows.get(flow[:4]):
                    flow = flow._replace(
                        settled=flow.settled + earlier.settled, failed=flow.failed + earlier.failed
                    )
                self._flows[flow[:4]] = flow
            wiring = await read_wiring(brain)
            return wiring, list(self._flows.values()), own_connections(self._own, wiring)


async def read_wiring(brain: AsyncBrain) -> Wiring:
    return Wiring.of(*[await brain.sql(query, timeout=QUERY_SECONDS) for query in QUERIES])


def folded(links: Links, expand: Collection[str]) -> dict[str, Any]:
    """Each type is one node, but for the busiest neurons of the types in `expand`."""
    turns = links.wiring.turns
    ends = {*turns, *(end for key in links.by_key for end in key[:2])}
    by_type = defaultdict(list)
    for end in ends - {CLIENT}:
        by_type[type_of(end)].append(end)

    nodes: list[dict[str, Any]] = [{"id": "client", "kind": "client"}]
    drawn_as = {CLIENT: "client"}
    for neuron_type, members in sorted(by_type.items()):
        named = (each for each in members if "/" in each and neuron_type in expand)
        apart = set(heapq.nsmallest(EXPANDED_MAX, named, key=lambda each: (-turns.get(each, 0), each)))
        groups = {each: [each] for each in sorted(apart)}
        if rest := [each for each in members if each not in apart]:
            groups[neuron_type] = rest
        for name, group in groups.items():
            drawn_as |= dict.fromkeys(group, name)
            node = {"id": name, "kind": "neuron" if name in apart else "group", "type": neuron_type}
            count = 1 if name in apart else sum(each in turns for each in group)
            nodes.append(node | {"count": count, "turns": sum(turns.get(each, 0) for each in group)})

    bundles: dict[tuple[str, str], list[Link]] = defaultdict(list)
    for key, link in links.by_key.items():
        bundles[drawn_as[key.source], drawn_as[key.target]].append(link)
    edges = [{"from": start, "to": end} | _bundled(bundles[start, end]) for start, end in sorted(bundles)]
    drift = sum(not link.is_declared for link in links.by_key.values())
    return {"nodes": nodes, "edges": edges, "drift": drift}


def _bundled(links: list[Link]) -> dict[str, Any]:
    classes = Counter(
        UNDECLARED if not link.is_declared else BOTH if link.is_observed else UNUSED for link in links
    )
    return {
        "class": next(name for name in (UNDECLARED, BOTH, UNUSED) if name in classes),
        "classes": dict(classes),
        "weight": sum(link.weight for link in links),
        "failed": sum(link.failed for link in links),
        "last_at": max(link.last_at for link in links) or None,
        "aliases": sorted({alias for link in links for alias in link.aliases})[:_LISTED_MAX],
        "connections": sorted({route.connection_id for link in links for route in link.routes})[:_LISTED_MAX],
    }
