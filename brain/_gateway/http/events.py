"""Server-sent events. Those of a journal resume with no gap and no repeat."""

from __future__ import annotations

import asyncio
import json
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from typing import Annotated, Any

from fastapi import Depends, Header, Query
from fastapi.sse import KEEPALIVE_COMMENT, EventSourceResponse, format_sse_event

from brain._gateway.web.context import Here, Visit
from brain._gateway.web.journals import entry_fields
from brain._gateway.web.problems import problem_of
from brain.contracts.core.entries import Direction
from brain.contracts.core.errors import Refusal
from brain.kernel.store.sql import StoreUnavailable

_PING_SECONDS = 15.0
_ENTRIES_AT_ONCE = 200
# A sequence, and after a restore its generation.
_EVENT_ID = re.compile(r"([0-9]{1,18})(?:-([0-9]{1,18}))?")


class EventStreams:
    def __init__(self, visit: Visit, after: int, generation: int | None) -> None:
        self._visit = visit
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
        verbs, aliases = self._visit.verbs, list(events or ())
        self._visit.caller.resolve(neuron)  # A refusal is a status only until the stream has begun.

        async def next_events() -> bytes:
            page = await verbs.journal(
                neuron, direction, aliases, self._after, self._generation, _ENTRIES_AT_ONCE, True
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
        verbs, cursor = self._visit.verbs, None
        verbs._stream_name(name)

        async def next_events() -> bytes:
            nonlocal cursor
            cursor, items = await verbs.stream(name, cursor)
            return b"".join(_event(event, item) for item in items)

        return self._respond(next_events)

    def _respond(self, next_events: Callable[[], Awaitable[bytes]]) -> EventSourceResponse:
        async def follow() -> AsyncIterator[bytes]:
            reading = asyncio.ensure_future(next_events())
            try:
                yield format_sse_event(retry=1000)
                while True:
                    if not (await asyncio.wait([reading], timeout=_PING_SECONDS))[0]:
                        self._visit.caller.check()
                        yield KEEPALIVE_COMMENT
                        continue
                    self._visit.caller.check(lazily=True)
                    if told := reading.result():
                        yield told
                    reading = asyncio.ensure_future(next_events())
            except (Refusal, StoreUnavailable) as error:
                yield _event("refusal", problem_of(error))
            finally:
                if not reading.cancel() and not reading.cancelled():
                    reading.exception()

        return EventSourceResponse(follow(), headers={"X-Accel-Buffering": "no"})


def _event(name: str, data: Any, event_id: str | None = None) -> bytes:
    text = json.dumps(data, separators=(",", ":"), default=lambda value: value.hex())
    return format_sse_event(event=name, data_str=text, id=event_id)


async def _streams(
    visit: Here,
    after_sequence: Annotated[int, Query(ge=0, lt=2**62)] = 0,
    generation: Annotated[int | None, Query(ge=0, lt=2**62)] = None,
    last_event_id: Annotated[str | None, Header(description="Counts in place of after_sequence.")] = None,
) -> EventStreams:
    if not last_event_id:
        return EventStreams(visit, after_sequence, generation)
    if not (found := _EVENT_ID.fullmatch(last_event_id)):
        raise Refusal("invalid", "Last-Event-ID must be the id of an event of this stream.")
    return EventStreams(visit, int(found[1]), int(found[2] or 0))


Events = Annotated[EventStreams, Depends(_streams)]
