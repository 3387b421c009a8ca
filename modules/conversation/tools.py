"""The MCP tools. Models read the docstrings."""

from typing import Annotated, Any

from pydantic import Field

from brain import AsyncBrain
from brain.contracts.chat import Place, ReadTranscript, SendMessage, Text
from brain.modules.conversation.client import click, wait_for_turn
from brain.modules.conversation.conversation import Conversation


async def send_chat_message(
    brain: AsyncBrain,
    text: Text,
    idempotency_key: Annotated[str, Field(description="New for each message. Repeat it to go on waiting.")],
    chat_name: str = "main",
    timeout_seconds: Annotated[float, Field(ge=1, le=300)] = 60,
) -> Any:
    """Say something to the brain's assistant. Gives its answer and cards, or the status if it is not done."""
    chat = brain.get(Conversation, chat_name)
    accepted = await chat.options(idempotency_key=idempotency_key).ask(SendMessage(text=text))
    return await wait_for_turn(chat, accepted.turn_id, timeout_seconds)


async def activate_chat_button(brain: AsyncBrain, offer_id: str, button_id: str) -> Any:
    """Click a button of a card. Its action becomes the next message in the conversation that offered it."""
    return await click(brain, offer_id, button_id)


async def read_chat_transcript(
    brain: AsyncBrain,
    chat_name: str = "main",
    after_sequence: Place = 0,
    limit: Annotated[int, Field(ge=1, le=1000)] = 50,
) -> Any:
    """Read a page of a conversation's messages, oldest first. Go on from resume_sequence."""
    chat = brain.get(Conversation, chat_name)
    return await chat.ask(ReadTranscript(after_sequence=after_sequence, limit=limit))
