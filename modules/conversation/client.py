"""Client-side helpers that follow a conversation. The routes, the MCP tools and the command share them."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from typing import Any

from brain import AsyncBrain, AsyncHandle, Refusal, Unavailable
from brain.contracts import ui
from brain.contracts.chat import ENDED, Noted, ReadTranscript, ReadTurn, TurnLifecycle, TurnRead
from brain.modules.conversation.conversation import Conversation

OnDelta = Callable[[dict[str, Any]], None]


async def journal_end(chat: AsyncHandle[Conversation]) -> int:
    """Take this cursor before reading, so that a change in between is seen twice and never missed."""
    return int((await chat.tally())["last_sequence"])


async def wait_for_turn(chat: AsyncHandle[Conversation], turn_id: str, seconds: float | None) -> TurnRead:
    """Waits until the turn has ended or shows a card that needs a person, or the time has run out."""
    cursor = await journal_end(chat)
    turn = await chat.ask(ReadTurn(turn_id=turn_id))
    if turn.status in ENDED or (turn.status == "waiting" and turn.cards):
        return turn
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            async for entry in chat.outgoing(TurnLifecycle, Noted, after=cursor, follow=True):
                event = entry.synapse
                if event.turn_id == turn_id and (isinstance(event, Noted) or event.status in ENDED):
                    break
    return await chat.ask(ReadTurn(turn_id=turn_id))


async def follow_drafts(brain: AsyncBrain, chat: AsyncHandle[Conversation], on_delta: OnDelta) -> None:
    """Calls `on_delta` with what each turn's responder streams, until it is cancelled."""
    following: dict[str, asyncio.Task[None]] = {}
    try:
        async for turn in _lifecycles(chat):
            if turn.status in ENDED and turn.turn_id in following:
                following.pop(turn.turn_id).cancel()
            elif turn.status not in ENDED and turn.execution_id and turn.turn_id not in following:
                following[turn.turn_id] = asyncio.create_task(_follow_draft(brain, turn, on_delta))
    finally:
        for task in following.values():
            task.cancel()


async def _lifecycles(chat: AsyncHandle[Conversation]) -> AsyncIterator[TurnLifecycle]:
    cursor = await journal_end(chat)
    if cursor:  # Asking would create a conversation that does not exist.
        for turn in (await chat.ask(ReadTranscript(before_sequence=0))).turns:
            yield turn
    async for entry in chat.outgoing(TurnLifecycle, after=cursor, follow=True):
        yield entry.synapse


async def _follow_draft(brain: AsyncBrain, turn: TurnLifecycle, on_delta: OnDelta) -> None:
    assert turn.execution_id
    known_attempt = None
    with suppress(Refusal, Unavailable):  # The journal's reader meets the same, and reports it.
        async for item in brain.stream(turn.execution_id):
            if isinstance(item, str):  # The mark of its end.
                continue
            attempt, chunk = item
            text, activity = (chunk, None) if isinstance(chunk, str) else ("", _activity_in(chunk))
            if text or activity is not None:
                restart, known_attempt = attempt != known_attempt or activity is not None, attempt
                on_delta({"turn_id": turn.turn_id, "text": text, "restart": restart, "activity": activity})


def _activity_in(chunk: Any) -> str | None:
    return str(chunk["activity"]) if isinstance(chunk, dict) and "activity" in chunk else None


async def click(brain: AsyncBrain, offer_id: str, button_id: str) -> ui.ButtonActivated:
    clicked = {"offer_id": offer_id, "button_id": button_id}
    # The request is sent by alias, so that bad input comes back as a refusal.
    answer = await brain.get("ui.button", offer_id).ask(ui.ButtonClicked.__alias__, clicked)
    return ui.ButtonActivated.model_validate(answer)
