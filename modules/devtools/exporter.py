"""Follows the feed of committed entries from an actor of its own, so no turn ever waits for the panel."""

from __future__ import annotations

import asyncio
import logging
import time
from importlib.metadata import version
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, field_validator

from brain import Entry, ModuleError, Own, Service
from brain.contracts.graph import GRAPH
from brain.ids import CAPABILITY_REQUESTED
from brain.modules.connectome.wiring import QUERIES, Wiring, is_client
from brain.modules.devtools import protocols
from brain.modules.devtools.activity import Activity, Record
from brain.modules.devtools.topology import Topology
from brain.values import to_microseconds

if TYPE_CHECKING:
    from websockets.asyncio.client import ClientConnection

_ROUND_SECONDS = 0.2
_REDIAL_SECONDS = 1.0
_ENTRIES_AT_ONCE = 1000
# The panel is for watching, so an exporter that is further behind than this skips to the present.
_BEHIND_MAX = 20_000
_TOPOLOGY_SHARE = 1 / 10
_INCOMING_BYTES_MAX = 256 * 2**20  # A server of protocol 1 sends its answers for the panel to everyone.

log = logging.getLogger("brain")


class Settings(BaseModel):
    url: str | None = Field(None, pattern=r"^wss?://[^\s/]+\S*$")
    """The DevTools server: `wss://`, or `ws://` on loopback."""
    protocol: int = Field(2, ge=1, le=2)
    """2 for `@cnstra/devtools-server` 2.0.0, or 1 for version 1.1.1. Versions 1.1.2 and 1.2.0 speak
    neither."""
    app_id: str = Field("brain", min_length=1, max_length=100)
    """The application's name in the panel, which starts each id."""
    payloads: bool = False
    """Also send bodies of up to 4 KiB, and the reasons of errors."""

    @field_validator("url")
    @classmethod
    def _is_private(cls, url: str | None) -> str | None:
        if url and url.startswith("ws:") and urlsplit(url).hostname not in ("127.0.0.1", "::1", "localhost"):
            raise ValueError("it carries every member's neuron names, so beyond 127.0.0.1 use wss://")
        return url


class Exporter(Service, alias="devtools.exporter", placement=Own()):
    async def start(self) -> None:
        self._settings = self.use(Settings)
        if self._settings.url is None:
            raise ModuleError(
                'devtools needs a server. Add to brain.toml: [devtools] url = "ws://127.0.0.1:3141"'
            )
        self._topology = Topology(self._settings.app_id, await self._read_wiring())
        self._activity = Activity(self._topology)
        self._position = await self._last_position()

    async def run(self) -> None:
        from websockets.asyncio.client import connect
        from websockets.exceptions import WebSocketException

        was_up = True
        while True:
            try:
                async with connect(
                    str(self._settings.url), proxy=None, max_size=_INCOMING_BYTES_MAX
                ) as socket:
                    was_up = True
                    self.count("devtools.connects")
                    await self._serve(socket)
            except* (OSError, WebSocketException) as errors:
                if was_up:
                    log.warning(
                        "DevTools cannot be reached, and is tried each second: %r", errors.exceptions[0]
                    )
                was_up = False
            await asyncio.sleep(_REDIAL_SECONDS)

    async def _serve(self, socket: ClientConnection) -> None:
        arrived: asyncio.Queue[Entry[Any]] = asyncio.Queue(_ENTRIES_AT_ONCE)
        async with asyncio.TaskGroup() as group:
            group.create_task(self._follow(arrived))
            group.create_task(self._export(socket, arrived))
            while True:
                if answer := protocols.answer_to(await socket.recv(), self._topology):
                    await socket.send(answer)

    async def _follow(self, arrived: asyncio.Queue[Entry[Any]]) -> None:
        after = await self._caught_up(self._position)
        while True:
            count = 0
            async for entry in self.feed(after):
                await arrived.put(entry)
                count += 1
                if (
                    count % _BEHIND_MAX == 0
                    and (after := await self._caught_up(entry.position)) > entry.position
                ):
                    break

    async def _caught_up(self, position: int) -> int:
        last = await self._last_position()
        if last - position <= _BEHIND_MAX:
            return position
        self.count("devtools.skipped_entries", last - position)
        return last

    async def _export(self, socket: ClientConnection, arrived: asyncio.Queue[Entry[Any]]) -> None:
        topology, activity, protocol = self._topology, self._activity, self._settings.protocol
        topology.rewire(await self._read_wiring())
        sent = await self._send_topology(socket)
        while True:
            entries = [] if activity.is_holding else [await arrived.get()]
            if not arrived.full():
                await asyncio.sleep(_ROUND_SECONDS)
            entries += [arrived.get_nowait() for _ in range(arrived.qsize())]
            began = time.monotonic()
            if any(self._may_rewire(entry) for entry in entries):
                topology.rewire(await self._read_wiring())
            rewiring_seconds = time.monotonic() - began
            for entry in entries:
                activity.take(self._record(entry))
                self._position = entry.position
            runs, steps = activity.drain()
            rows = await self.brain.sql(*protocols.waiting_query(runs)) if runs else []
            waiting = protocols.waiting_of(rows, topology)
            began = time.monotonic()
            if topology.revision != sent:
                sent = await self._send_topology(socket)
            rewiring_seconds += time.monotonic() - began
            for frame in protocols.frames(protocols.activity_items(protocol, runs, steps, waiting, topology)):
                await socket.send(frame)
            self.count("devtools.steps", len(steps))
            # A fleet's topology is large, and changes with each new device.
            await asyncio.sleep(rewiring_seconds / _TOPOLOGY_SHARE)

    def _may_rewire(self, entry: Entry[Any]) -> bool:
        return entry.neuron == GRAPH or not (
            entry.neuron in self._topology.neurons or is_client(entry.neuron)
        )

    def _record(self, entry: Entry[Any]) -> Record:
        shows = self._settings.payloads
        return Record(
            entry.neuron,
            entry.direction == "incoming",
            entry.sequence,
            to_microseconds(entry.at) // 1000,
            entry.body["method"] if entry.alias == CAPABILITY_REQUESTED else entry.alias,
            entry.source,
            entry.synapse_id,
            entry.correlation_id,
            entry.causation_id,
            entry.outcome,
            entry.error if shows else None,  # A reason may quote the payload.
            protocols.payload_of(entry.body) if shows else None,
        )

    async def _send_topology(self, socket: ClientConnection) -> int:
        about = {
            "appName": self._settings.app_id,
            "version": version("durable-brain"),
            "timestamp": int(time.time() * 1000),
        }
        revision = self._topology.revision
        for frame in protocols.frames(
            [protocols.topology_item(self._settings.protocol, self._topology, about)]
        ):
            await socket.send(frame)
        return revision

    async def _read_wiring(self) -> Wiring:
        return Wiring.of(*[await self.brain.sql(query, timeout=60) for query in QUERIES])

    async def _last_position(self) -> int:
        queries = (
            f"SELECT position FROM {view} ORDER BY position DESC LIMIT 1" for view in ("incoming", "outgoing")
        )
        return max([row[0] for query in queries for row in await self.brain.sql(query)], default=0)
