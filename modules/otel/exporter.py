"""Follows the feed of committed entries, so it never delays a turn and never tells of one that was undone."""

from __future__ import annotations

import asyncio
import logging
import time
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from brain import Entry, ModuleError, Neuron, Own, Service, Shared, Synapse, handles

_ENTRIES_AT_ONCE = 1000
_BATCH_SECONDS = 0.2
_BOOKMARK_SECONDS = 5.0
_PAUSE_SECONDS_MAX = 30.0

log = logging.getLogger("brain")


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    # Without it, the SDK's OTEL_EXPORTER_OTLP_* variables count.
    endpoint: str | None = Field(None, pattern=r"^https?://\S+$")
    service_name: str = "brain"
    sample: float = Field(1.0, ge=0, le=1)


class Exported(Synapse, alias="db.otel.exported", least_role="system"):
    position: int


class Bookmark(BaseModel):
    position: int | None = None


class Progress(Neuron[Bookmark], alias="db.otel", placement=Shared()):
    """How far spans have been exported, so that a restart loses none."""

    @handles
    def note(self, exported: Exported) -> None:
        self.state.position = exported.position


class Exporter(Service, alias="otel.exporter", placement=Own()):
    async def start(self) -> None:
        try:
            from brain.modules.otel.spans import Spans
        except ImportError as error:
            raise ModuleError(f'otel needs an extra: pip install "durable-brain[otel]" ({error})') from None
        settings = self.use(Settings)
        self._spans = Spans(settings.endpoint, settings.service_name, settings.sample)
        self._progress = self.brain.get(Progress, "main")
        self._sent = self._noted = (await self._progress.state()).position
        self._noted_at = time.monotonic()
        if self._sent is None:
            # The first start begins at the present, and this entry marks where that is.
            await self._progress.send(Exported(position=-1))
        if self._sent in (None, -1):
            self._sent = (await anext(self._progress.incoming(follow=True))).position

    async def run(self) -> None:
        waiting: asyncio.Queue[Entry[Any]] = asyncio.Queue(2 * _ENTRIES_AT_ONCE)
        async with asyncio.TaskGroup() as group:
            group.create_task(self._export(waiting))
            async for entry in self.feed(self._sent or 0):
                if entry.neuron != self._progress.id:  # Exporting a bookmark would cause another.
                    await waiting.put(entry)

    async def stop(self) -> None:
        await self._note()

    async def _export(self, waiting: asyncio.Queue[Entry[Any]]) -> None:
        while True:
            entries = [await waiting.get()]
            if waiting.qsize() < _ENTRIES_AT_ONCE:
                await asyncio.sleep(_BATCH_SECONDS)
            entries += [waiting.get_nowait() for _ in range(min(waiting.qsize(), _ENTRIES_AT_ONCE))]
            spans, pause = self._spans.of(entries), 1.0
            while spans and not await asyncio.to_thread(self._spans.export, spans):
                self.count("otel.failed_exports")
                log.warning(
                    "The collector did not take %d spans. They are sent again in %g s.", len(spans), pause
                )
                await asyncio.sleep(pause)
                pause = min(2 * pause, _PAUSE_SECONDS_MAX)
            self.count("otel.spans", len(spans))
            self._sent = entries[-1].position
            if time.monotonic() - self._noted_at > _BOOKMARK_SECONDS:
                await self._note()

    async def _note(self) -> None:
        if self._sent is not None and self._sent != self._noted:
            self._noted, self._noted_at = self._sent, time.monotonic()
            await self._progress.send(Exported(position=self._sent))
