"""Watches the cluster's nodes. If the cluster itself is gone, it ends this process."""

from __future__ import annotations

import asyncio
import os
import threading
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Self

import ray

from brain.contracts.core.errors import Unavailable
from brain.kernel.log import log

_PERIOD_SECONDS = 1.0
_ALONE_SECONDS = 4.0  # With one node there is no other to fail over to.
_SILENT_PERIODS_MAX = 15


class Nodes:
    """On threads, because Ray's calls block for a minute when its head does not answer."""

    def __init__(self, *, may_spread: bool) -> None:
        self.may_spread = may_spread
        self.own = ray.get_runtime_context().get_node_id()
        self.address: str = ray.get_runtime_context().gcs_address
        self.memory_bytes = 0
        self._alive = self._read()
        self._silent_periods = 0
        self._is_over = threading.Event()
        self._asking = threading.Thread(target=self._ask, name="ray-nodes", daemon=True)
        if len(self._alive) > 1 and not may_spread:
            raise Unavailable(
                f"This Ray cluster has {len(self._alive)} nodes, and SQLite is safe on one only. "
                "Use --database postgresql://..., after `brain copy` if you have data."
            )

    def __enter__(self) -> Self:
        self._asking.start()
        threading.Thread(target=self._judge, name="ray-head", daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._is_over.set()
        self._asking.join(5)

    @property
    def working(self) -> dict[str, int]:
        """The CPUs of each node. A head with none is asking to be left alone."""
        return {node: cpus for node, cpus in self._alive.items() if cpus} or self._alive

    async def changes(self) -> AsyncIterator[dict[str, int]]:
        told = None
        while True:
            if (alive := self._alive) != told:
                told = alive
                if self.may_spread:
                    yield self.working
                else:
                    if len(alive) > 1:
                        log.warning(
                            "The cluster's other nodes are not used, since SQLite is safe on one only."
                        )
                    yield {self.own: alive[self.own]}
            await asyncio.sleep(_PERIOD_SECONDS)

    def _ask(self) -> None:
        while not self._is_over.wait(_PERIOD_SECONDS if len(self._alive) > 1 else _ALONE_SECONDS):
            with suppress(Exception):
                if self.own in (alive := self._read()):
                    self._alive, self._silent_periods = alive, 0

    def _judge(self) -> None:
        # Counted, not timed: this process may itself have been stopped for a while.
        while not self._is_over.wait(_PERIOD_SECONDS):
            self._silent_periods += 1
            if self._silent_periods > _SILENT_PERIODS_MAX:
                log.critical(
                    "Ray's head or this node is gone. Nothing is lost: run `brain up` again to go on."
                )
                os._exit(1)

    def _read(self) -> dict[str, int]:
        nodes = {node["NodeID"]: node["Resources"] for node in ray.nodes() if node["Alive"]}  # type: ignore[no-untyped-call]
        self.memory_bytes = int(sum(each.get("memory", 0) for each in nodes.values()))
        return {node: int(each.get("CPU", 0)) for node, each in nodes.items()}
