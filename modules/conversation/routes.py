"""The routes that read a conversation. What changes one goes through POST /fire."""

import asyncio
import json
from collections.abc import AsyncIterator
from typing import Annotated, Any

from fastapi import APIRouter, Query
from fastapi.sse import format_sse_event
from pydantic import BaseModel, Field
from starlette.responses import Response

from brain.contracts.chat import (
    MessagesDeleted,
    Noted,
    Place,
    ReadTranscript,
    Responded,
    TranscriptRead,
    TurnLifecycle,
    UserMessaged,
)
from brain.http import Client, Events
from brain.modules.conversation.client import follow_drafts, journal_end
from brain.modules.conversation.conversation import Conversation

router = APIRouter()

_EVENTS = {
    each.__alias__: "chat-turn" for each in (UserMessaged, TurnLifecycle, Responded, Noted, MessagesDeleted)
}
_UNSENT_DELTAS_MAX = 10_000


class NamedPage(BaseModel):
    name: str
    after_sequence: Place = 0
    before_sequence: Place | None = None
    limit: int = Field(default=50, ge=1, le=1000)


class WatchedTranscript(TranscriptRead):
    events_after_sequence: int


@router.get("/chats/{name:path}/events", response_class=Response)
async def follow_chat(brain: Client, events: Events, name: str) -> Any:
    """Server-sent events. `chat-turn` carries each emit, and resumes. `chat-delta` has `turn_id`, `text` to
    append, `restart` to clear the draft first, and `activity`. It is not stored, and may follow its answer.
    """
    response = events.of_journal(Conversation.at(name), _EVENTS)
    stored: Any = response.body_iterator

    async def merged() -> AsyncIterator[bytes]:
        unsent: asyncio.Queue[bytes | None] = asyncio.Queue()

        def on_delta(delta: dict[str, Any]) -> None:
            if unsent.qsize() < _UNSENT_DELTAS_MAX:
                unsent.put_nowait(format_sse_event(event="chat-delta", data_str=json.dumps(delta)))

        async def pass_on() -> None:
            try:
                async for told in stored:
                    unsent.put_nowait(told)
                    await unsent.join()  # A slow reader holds up the journal, instead of filling memory.
            finally:
                unsent.put_nowait(None)

        drafts = follow_drafts(brain, brain.get(Conversation, name), on_delta)
        tasks = [asyncio.create_task(each) for each in (pass_on(), drafts)]
        try:
            while (told := await unsent.get()) is not None:
                yield told
                unsent.task_done()
        finally:
            for task in tasks:
                if not task.cancel() and not task.cancelled():
                    task.exception()

    response.body_iterator = merged()
    return response


@router.get("/chats/{name:path}")
async def read_chat(brain: Client, name: str, page: Annotated[ReadTranscript, Query()]) -> WatchedTranscript:
    """A page of your conversation of that name, with the cursor from which to follow its events."""
    chat = brain.get(Conversation, name)
    cursor = await journal_end(chat)
    found = await chat.ask(page) if cursor else TranscriptRead(messages=(), resume_sequence=0)
    return WatchedTranscript(**dict(found), events_after_sequence=cursor)


# A path cannot hold every name: a/events is another route, and a browser takes .. for a step up.


@router.get("/chat-events", response_class=Response, tags=["console"])
async def follow_named_chat(brain: Client, events: Events, name: str) -> Any:
    """As `/chats/{name}/events`, for any name."""
    return await follow_chat(brain, events, name)


@router.get("/chat-transcript", tags=["console"])
async def read_named_chat(brain: Client, page: Annotated[NamedPage, Query()]) -> WatchedTranscript:
    """As `/chats/{name}`, for any name."""
    return await read_chat(brain, page.name, ReadTranscript(**page.model_dump(exclude={"name"})))
