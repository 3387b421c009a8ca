"""Pydantic AI's model for chat completions, with the streams that it would misread put right."""

from __future__ import annotations

from collections.abc import AsyncIterator
from typing import Any

from openai.types.chat.chat_completion_chunk import ChatCompletionChunk, ChoiceDelta
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIStreamedResponse


class ChatStream(OpenAIStreamedResponse):
    fingerprint: str | None = None

    async def validate_chunks(self) -> AsyncIterator[ChatCompletionChunk]:
        latest: dict[Any, tuple[str | None, int]] = {}  # By the server's index: a call's id and our index.
        named: set[int] = set()
        count = 0
        async for chunk in super().validate_chunks():
            self.fingerprint = chunk.system_fingerprint or self.fingerprint
            for choice in chunk.choices or ():
                # The library skips the finish reason of a choice that has no delta.
                choice.delta = choice.delta or ChoiceDelta()
                for piece in choice.delta.tool_calls or ():
                    # Gemini gives every call the same index or none, and the library would merge them.
                    if piece.index not in latest or (piece.id and piece.id != latest[piece.index][0]):
                        latest[piece.index], count = (piece.id, count), count + 1
                    piece.index = latest[piece.index][1]
                    if piece.function and piece.index in named:  # Some repeat the name with each piece.
                        piece.function.name = None
                    elif piece.function and piece.function.name:
                        named.add(piece.index)
            yield chunk


class ChatCompletions(OpenAIChatModel):
    @property
    def streamed_response_cls(self) -> type[OpenAIStreamedResponse]:
        return ChatStream
