"""Adapters that stream one step from each kind of provider. They block, so each runs on a thread."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import groupby
from typing import Any

from brain import Refusal
from brain.modules.ai.exchange import Call, ChatMessage, Exchange, OnChunk, Step, StreamTruncated
from brain.modules.ai.settings import ModelSettings
from brain.values import Number, parse_number

_ANTHROPIC_TOKENS = 8192


Provider = Callable[[Exchange, OnChunk], Step]


def open_provider(settings: ModelSettings, exits: ExitStack) -> Provider:
    if settings.provider == "scripted":
        return partial(_take_scripted_step, settings)
    try:
        return (OpenAI if settings.provider == "openai" else Anthropic)(settings, exits).take_step
    except ImportError as missing:
        fix = "Install it: pip install 'durable-brain[ai]'"
        raise Refusal("unconfigured", f"The package {missing.name} is missing.", fix=fix) from None


class OpenAI:
    """Chat completions, which llama.cpp, Ollama and vLLM speak too."""

    def __init__(self, settings: ModelSettings, exits: ExitStack) -> None:
        import openai

        self._settings = settings
        options = _client_options(settings, "OPENAI_API_KEY", "https://api.openai.com/v1")
        self._client = exits.enter_context(openai.OpenAI(**options))

    def take_step(self, exchange: Exchange, on_chunk: OnChunk) -> Step:
        settings = self._settings
        request: dict[str, Any] = {"model": settings.model, "messages": list(self._messages(exchange))}
        if exchange.tools:
            request["tools"] = [
                {"type": "function", "function": {"name": name, "description": about, "parameters": schema}}
                for name, about, schema in exchange.tools
            ]
        if settings.max_tokens:
            # OpenAI has renamed it, and other servers have not.
            request["max_tokens" if settings.url else "max_completion_tokens"] = settings.max_tokens
        step, ending = Step(), None
        latest: dict[Any, tuple[str | None, Call]] = {}
        with self._client.chat.completions.create(
            **request, stream=True, extra_body=settings.options
        ) as chunks:
            for choice in (choice for chunk in chunks for choice in chunk.choices or ()):
                ending = choice.finish_reason or ending
                if choice.delta is None:
                    continue
                on_chunk(text := choice.delta.content or choice.delta.refusal or "", True)
                step.text += text
                for piece in choice.delta.tool_calls or ():
                    # Some servers give every call the same index, and tell them apart by id.
                    if piece.index not in latest or (piece.id and piece.id != latest[piece.index][0]):
                        step.calls.append(call := Call())
                        latest[piece.index] = piece.id, call
                    call = latest[piece.index][1]
                    if piece.function:
                        given = piece.function.arguments or ""
                        on_chunk(written := given if isinstance(given, str) else json.dumps(given), False)
                        call.name = call.name or piece.function.name or ""
                        call.arguments += written
        if ending is None:
            raise StreamTruncated
        step.is_cut = ending == "length"
        return step

    def _messages(self, exchange: Exchange) -> Iterator[dict[str, Any]]:
        if exchange.instructions:
            yield {"role": "system", "content": exchange.instructions}
        yield from _alternating(exchange)
        for number, (step, results) in enumerate(exchange.completed_steps):
            calls = [
                {
                    "id": _call_id(number, place),
                    "type": "function",
                    "function": {
                        "name": _echoed_name(call),
                        "arguments": json.dumps(_echoed_arguments(call)),
                    },
                }
                for place, call in enumerate(step.calls)
            ]
            yield {"role": "assistant", "content": step.text, "tool_calls": calls}
            for place, result in enumerate(results):
                yield {"role": "tool", "tool_call_id": _call_id(number, place), "content": result}


class Anthropic:
    def __init__(self, settings: ModelSettings, exits: ExitStack) -> None:
        import anthropic

        self._settings = settings
        options = _client_options(settings, "ANTHROPIC_API_KEY", "https://api.anthropic.com")
        self._client = exits.enter_context(anthropic.Anthropic(**options))

    def take_step(self, exchange: Exchange, on_chunk: OnChunk) -> Step:
        settings = self._settings
        request: dict[str, Any] = {"model": settings.model, "messages": list(self._messages(exchange))}
        request["max_tokens"] = settings.max_tokens or _ANTHROPIC_TOKENS
        if exchange.instructions:
            request["system"] = exchange.instructions
        if exchange.tools:
            request["tools"] = [
                {"name": name, "description": about, "input_schema": schema}
                for name, about, schema in exchange.tools
            ]
        step, ending = Step(), None
        with self._client.messages.create(**request, stream=True, extra_body=settings.options) as events:
            for event in events:
                if event.type == "content_block_start":
                    self._begin(step, event.content_block)
                elif event.type == "content_block_delta":
                    self._extend(step, event.delta, on_chunk)
                elif event.type == "message_delta":
                    ending = event.delta.stop_reason or ending
        if ending is None:
            raise StreamTruncated
        step.is_cut = ending == "max_tokens"
        return step

    @staticmethod
    def _begin(step: Step, block: Any) -> None:
        if block.type == "tool_use":
            step.calls.append(Call(name=block.name or ""))
        elif block.type == "thinking":
            step.reasoning.append({"type": block.type, "thinking": "", "signature": ""})
        elif block.type == "redacted_thinking":
            step.reasoning.append({"type": block.type, "data": block.data})

    @staticmethod
    def _extend(step: Step, delta: Any, on_chunk: OnChunk) -> None:
        if delta.type == "text_delta":
            on_chunk(delta.text, True)
            step.text += delta.text
        elif delta.type == "input_json_delta":
            on_chunk(delta.partial_json, False)
            step.calls[-1].arguments += delta.partial_json
        elif delta.type in ("thinking_delta", "signature_delta"):
            field = delta.type.removesuffix("_delta")
            on_chunk(getattr(delta, field), False)
            step.reasoning[-1][field] += getattr(delta, field)

    def _messages(self, exchange: Exchange) -> Iterator[dict[str, Any]]:
        yield from _alternating(exchange)
        for number, (step, results) in enumerate(exchange.completed_steps):
            said = [{"type": "text", "text": step.text}] if step.text.strip() else []
            calls = [
                {"type": "tool_use", "id": _call_id(number, place), "name": _echoed_name(call)}
                | {"input": _echoed_arguments(call)}
                for place, call in enumerate(step.calls)
            ]
            yield {"role": "assistant", "content": [*step.reasoning, *said, *calls]}
            answers = [
                {"type": "tool_result", "tool_use_id": _call_id(number, place), "content": result}
                for place, result in enumerate(results)
            ]
            yield {"role": "user", "content": answers}


def _take_scripted_step(settings: ModelSettings, exchange: Exchange, on_chunk: OnChunk) -> Step:
    """Gives steps in order, from the first in each turn: those whose `when` is in the message, if any are."""
    message = exchange.messages[-1].text.casefold()
    lines = [each for each in settings.script if each.when and each.when.casefold() in message]
    if not (lines := lines or [each for each in settings.script if not each.when]):
        return Step(text="(The script has no step for this message.)")
    line = lines[min(len(exchange.completed_steps), len(lines) - 1)]
    on_chunk(line.text, True)
    calls = [Call(name=line.tool, arguments=json.dumps(line.arguments))] if line.tool else []
    return Step(text=line.text, calls=calls)


def _client_options(settings: ModelSettings, key_variable: str, own_url: str) -> dict[str, Any]:
    """Left to itself, a library would send the key in the environment to any server."""
    key = settings.api_key.get_secret_value().strip() if settings.api_key else ""
    if not (key := key or ("none" if settings.url else os.environ.get(key_variable, "").strip())):
        fix = f"Set {key_variable}, or give the model an api_key, or the url of a local server."
        raise Refusal("unconfigured", f"There is no API key for {settings.model}.", fix=fix)
    if not (key.isascii() and key.isprintable()):  # The library's own error would quote it.
        raise Refusal("unconfigured", f"The API key for {settings.model} holds a character that no key has.")
    # Our own pauses survive a restart, and the library's would not.
    return {
        "api_key": key,
        "base_url": settings.url or own_url,
        "timeout": settings.silence_max,
        "max_retries": 0,
    }


def _alternating(exchange: Exchange) -> Iterator[dict[str, Any]]:
    """Many chat templates want the user first, and then each side in turn."""
    messages = [each for each in exchange.messages if each.text.strip()]
    if messages and messages[0].role != "user":
        messages.insert(0, ChatMessage("user", "…"))
    for role, run in groupby(messages, lambda each: each.role):
        yield {"role": role, "content": "\n\n".join(each.text for each in run)}


def _call_id(step: int, place: int) -> str:
    """A model may omit or repeat its call ids, so we make our own. Some servers want 9 letters and digits."""
    return f"call{step:02}{place:03}"


def _echoed_name(call: Call) -> str:
    """A provider refuses a history that holds a malformed call, so that goes back in a harmless form."""
    return (
        call.name if call.name.isascii() and call.name.isidentifier() and len(call.name) <= 64 else "unknown"
    )


def _echoed_arguments(call: Call) -> dict[str, Any]:
    try:
        arguments = json.loads(call.arguments, parse_float=_echoed_number)
        json.dumps(arguments, allow_nan=False, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        return {}
    return arguments if isinstance(arguments, dict) else {}


def _echoed_number(text: str) -> float | str:
    """The libraries write only floats, and a model that saw its amount rounded would repeat it so."""
    return text if isinstance(number := parse_number(text), Number) else number
