"""Server-sent events. Those of a journal resume with no gap and no repeat."""

from __future__ import annotations

import asyncio
import json
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from typing import Annotated, Any

from fastapi import Depends, Header, Query
from fastapi.sse import KEEPALIVE_COMMENT, EventSourceResponse, format_sse_event

from brain._gateway.caller import Caller
from brain._gateway.http.dependencies import Calling
from brain._gateway.operations import follow, read
from brain._gateway.web.journals import entry_fields
from brain._gateway.web.problems import problem_of
from brain.contracts.core.entries import Direction
from brain.contracts.core.errors import Refusal
from brain.kernel.store.sql import StoreUnavailable

_PING_SECONDS = 15.0
_PAGE_ENTRIES = 200
# A sequence, and after a restore its generation.
_EVENT_ID = re.compile(r"([0-9]{1,18})(?:-([0-9]{1,18}))?")


class EventStreams:
    def __init__(self, caller: Caller, after: int, generation: int | None) -> None:
        self._caller = caller
        self._after = after
        self._generation = generation

    def of_journal(
        self,
        neuron: str,
        events: Mapping[str, str] | None = None,
        *,
        direction: Direction = "outgoing",
        with_payloads: bool = True,
        emits_only: bool = False,
    ) -> EventSourceResponse:
        """`events` picks aliases and names their events. Without it, each entry is the event `entry`.

        `emits_only` leaves out sends and replies, for a synapse that is both emitted and replied.
        """
        aliases = list(events or ())
        self._caller.resolve(neuron)  # A refusal is a status only until the stream has begun.

        async def next_events() -> bytes:
            cursor = self._after, self._generation
            page = await read.journal(
                self._caller, neuron, direction, [aliases], *cursor, _PAGE_ENTRIES, True
            )
            suffix = f"-{page.generation}" if page.generation else ""
            told = []
            if page.reset:
                start = page.entries[0].sequence - 1 if page.entries else page.resume_sequence
                told.append(_event("reset", page.reset, f"{start}{suffix}"))
            for entry in page.entries:
                if emits_only and entry.peer is not None:
                    continue
                name = events[entry.alias] if events else "entry"
                told.append(_event(name, entry_fields(entry, with_payloads), f"{entry.sequence}{suffix}"))
            self._after, self._generation = page.resume_sequence, page.generation
            return b"".join(told)

        return self._respond(next_events)

    def of_stream(self, name: str, event: str = "item") -> EventSourceResponse:
        """What services publish under this name from now on. It is not stored, so it cannot resume."""
        cursor = None
        follow.stream_name(self._caller, name)

        async def next_events() -> bytes:
            nonlocal cursor
            cursor, items = await follow.stream(self._caller, name, cursor)
            return b"".join(_event(event, item) for item in items)

        return self._respond(next_events)

    def _respond(self, next_events: Callable[[], Awaitable[bytes]]) -> EventSourceResponse:
        async def events() -> AsyncIterator[bytes]:
            reading = asyncio.ensure_future(next_events())
            try:
                yield format_sse_event(retry=1000)
                while True:
                    if not (await asyncio.wait([reading], timeout=_PING_SECONDS))[0]:
                        await self._caller.check()
                        yield KEEPALIVE_COMMENT
                        continue
                    if told := reading.result():
                        yield told
                    reading = asyncio.ensure_future(next_events())
            except (Refusal, StoreUnavailable) as error:
                yield _event("refusal", problem_of(error))
            finally:
                if not reading.cancel() and not reading.cancelled():
                    reading.exception()

        return EventSourceResponse(events(), headers={"X-Accel-Buffering": "no"})


def _event(name: str, data: Any, event_id: str | None = None) -> bytes:
    text = json.dumps(data, separators=(",", ":"), default=lambda value: value.hex())
    return format_sse_event(event=name, data_str=text, id=event_id)


async def _streams(
    caller: Calling,
    after_sequence: Annotated[int, Query(ge=0, lt=2**62)] = 0,
    generation: Annotated[int | None, Query(ge=0, lt=2**62)] = None,
    last_event_id: Annotated[str | None, Header(description="Counts in place of after_sequence.")] = None,
) -> EventStreams:
    if not last_event_id:
        return EventStreams(caller, after_sequence, generation)
    if not (found := _EVENT_ID.fullmatch(last_event_id)):
        raise Refusal("invalid", "Last-Event-ID must be the id of an event of this stream.")
    return EventStreams(caller, int(found[1]), int(found[2] or 0))


Events = Annotated[EventStreams, Depends(_streams)]
