"""Streams a step through the model layer of Pydantic AI, which knows each provider's rules for messages."""

from __future__ import annotations

import asyncio
import os
from typing import Any, cast

import httpx2
from openai import AsyncOpenAI
from pydantic_ai import providers
from pydantic_ai.direct import model_request_stream
from pydantic_ai.exceptions import ModelAPIError
from pydantic_ai.messages import (
    ModelResponse,
    PartDeltaEvent,
    PartStartEvent,
    TextPart,
    TextPartDelta,
    ThinkingPart,
    ThinkingPartDelta,
    ToolCallPart,
    ToolCallPartDelta,
)
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.models.openai import OpenAIResponsesModel
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers.deepseek import DeepSeekProvider
from pydantic_ai.providers.ollama import OllamaProvider
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider
from pydantic_ai.settings import ModelSettings as RequestSettings
from pydantic_ai.tools import ToolDefinition

from brain import Refusal
from brain.modules.ai import context, failures, ollama
from brain.modules.ai.chat_completions import ChatCompletions, ChatStream
from brain.modules.ai.exchange import Exchange, NoStep, OnChunk, Step
from brain.modules.ai.messages import messages_of, step_of, written
from brain.modules.ai.settings import ModelSettings

_OWN_URLS = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}
_ANTHROPIC_TOKENS = 8192
# `options` are written for chat completions. The library knows where the Responses API takes these.
_RESPONSES_SETTINGS = {
    "reasoning_effort": "openai_reasoning_effort",
    "verbosity": "openai_text_verbosity",
    "max_completion_tokens": "max_tokens",
}


class _FoundOllama(Exception):
    """The answer is Ollama's, to a request that was not fitted to its context."""


class Provider:
    """One configured model. `take_step` blocks, and raises only `NoStep`."""

    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._key = _key_of(settings)
        self._url = settings.url or _OWN_URLS[settings.provider]
        self._ollama = ollama.Ollama(settings.url, self._key or "none") if settings.url else None
        self._proxied_ollama: ollama.ProxiedOllama | None = None
        self._needs_responses_api = False

    def take_step(self, exchange: Exchange, on_chunk: OnChunk) -> Step:
        try:
            return asyncio.run(self._take_step(exchange, on_chunk))
        except Exception as error:
            failure = failures.failure_of(error, self._settings)
        if self._key:  # Some servers quote a key that they refuse.
            failure.fault = failure.fault.replace(self._key, "(the key)")
        raise failure

    async def _take_step(self, exchange: Exchange, on_chunk: OnChunk) -> Step:
        settings = self._settings
        async with httpx2.AsyncClient(
            timeout=settings.silence_max,
            follow_redirects=True,
            event_hooks={"request": [self._require_own_host]},
        ) as http:
            ollama_tokens, sent = await self._fitted(http, exchange)
            uses_responses_api = self._needs_responses_api
            while True:
                try:
                    model = self._model(
                        http, is_ollama=bool(ollama_tokens), uses_responses_api=uses_responses_api
                    )
                    stops_at_ollama = not (ollama_tokens or ollama.is_in_the_cloud(settings.model))
                    response = await _stream(model, sent, on_chunk, stops_at_ollama=stops_at_ollama)
                    break
                except _FoundOllama:
                    self._proxied_ollama = ollama.ProxiedOllama(
                        self._url, self._key or "none", settings.model, settings.options
                    )
                    ollama_tokens, sent = await self._fitted(http, exchange)
                except ModelAPIError as error:
                    if failures.is_overflow(error):
                        sent = self._after_overflow(exchange, sent, error)
                    elif failures.needs_responses_api(error) and not uses_responses_api:
                        uses_responses_api = True
                    else:
                        raise
            if ollama_tokens and response.usage.total_tokens > ollama_tokens:
                # A measured size may be only a lower bound.
                ollama_tokens = await self._ollama_tokens(http, response.usage.total_tokens) or ollama_tokens
        self._needs_responses_api |= uses_responses_api
        # When the context fills up, Ollama forgets its start and writes on.
        has_overflowed = ollama_tokens is not None and response.usage.total_tokens > ollama_tokens
        is_cut = failures.was_cut_off(response) or has_overflowed
        if is_cut and response.tool_calls:
            if has_overflowed and self._proxied_ollama:
                self._proxied_ollama.forget()
            fix = ollama.FIX if has_overflowed else "Raise max_tokens, or the size of its context."
            raise NoStep(f"ran out of tokens in a step with tool calls, so those did not run. {fix}")
        return step_of(response, is_cut=is_cut)

    async def _require_own_host(self, request: httpx2.Request) -> None:
        """A redirect would take the conversation along, and Anthropic's header with the key."""
        if request.url.host != httpx2.URL(self._url).host:
            raise NoStep(f"redirects to the host {request.url.host}. If you trust that, put it into url")

    async def _ollama_tokens(self, http: httpx2.AsyncClient, wanted: int) -> int | None:
        told = await self._ollama.context_tokens(http, self._settings.model) if self._ollama else None
        if told is None and self._proxied_ollama:
            return await self._proxied_ollama.context_tokens(http, wanted)
        return told

    async def _fitted(self, http: httpx2.AsyncClient, exchange: Exchange) -> tuple[int | None, Exchange]:
        """The size of Ollama's context, if this is Ollama, and what to send."""
        size = context.tokens_of(exchange) if self._proxied_ollama else 0
        with_the_answer = size + 1 + max(size // 3, min(self._settings.max_tokens or 0, size))
        tokens = await self._ollama_tokens(http, with_the_answer)
        return tokens, self._fitted_to_ollama(exchange, tokens) if tokens else exchange

    def _fitted_to_ollama(self, exchange: Exchange, tokens: int) -> Exchange:
        for_the_answer = min(self._settings.max_tokens or tokens // 4, tokens // 2)
        if fitted := context.fitted(exchange, tokens - max(for_the_answer, tokens // 8)):
            return fitted
        # The estimate is high for most texts, so what cannot be shortened may use the answer's room.
        if (needed := context.tokens_of(least := context.smallest(exchange))) <= tokens:
            return least
        if self._proxied_ollama:  # The next try must see that the user has raised the size.
            self._proxied_ollama.forget()
        raise NoStep(f"has a context of {tokens:,} tokens, and this needs about {needed:,}. {ollama.FIX}")

    def _after_overflow(self, exchange: Exchange, sent: Exchange, error: ModelAPIError) -> Exchange:
        size = context.tokens_of(sent)
        smaller = context.fitted(exchange, size * 2 // 3) or context.smallest(exchange)
        if context.tokens_of(smaller) >= size:
            told = failures.failure_of(error, self._settings).fault
            raise NoStep(f"has too small a context for this, even with no history. It {told}")
        return smaller

    def _model(self, http: httpx2.AsyncClient, *, is_ollama: bool, uses_responses_api: bool) -> Model[Any]:
        settings, name = self._settings, self._settings.model
        # Our own pauses survive a restart, and the libraries' would not.
        client: dict[str, Any] = {
            "api_key": self._key or "none",
            "base_url": self._url,
            "timeout": settings.silence_max,
            "max_retries": 0,
            "http_client": http,
        }
        options = dict(settings.options)
        request: dict[str, Any] = {"extra_body": options}
        if settings.max_tokens:
            request["max_tokens"] = settings.max_tokens
        if settings.provider == "anthropic":
            from anthropic import AsyncAnthropic  # These take a second that other providers need not wait.
            from pydantic_ai.models.anthropic import AnthropicModel
            from pydantic_ai.providers.anthropic import AnthropicProvider

            request.setdefault("max_tokens", _ANTHROPIC_TOKENS)
            if options.keys() & {"temperature", "top_p", "top_k"}:
                # The current version of the API refuses these, so the library would leave them out.
                client["default_headers"] = {"anthropic-version": "2023-06-01"}
            anthropic = AnthropicProvider(anthropic_client=AsyncAnthropic(**client))
            return AnthropicModel(name, provider=anthropic, settings=cast(RequestSettings, request))
        if uses_responses_api:
            request |= {new: options.pop(old) for old, new in _RESPONSES_SETTINGS.items() if old in options}
            # OpenAI would store each response. The reasoning comes to us encrypted instead, and goes back.
            request |= {"openai_store": False, "openai_send_reasoning_ids": True}
            return OpenAIResponsesModel(
                name,
                provider=OpenAIProvider(openai_client=AsyncOpenAI(**client)),
                profile=OpenAIModelProfile(openai_supports_encrypted_reasoning_content=True),
                settings=cast(RequestSettings, request),
            )
        provider = self._chat_provider(AsyncOpenAI(**client), is_ollama)
        profile = OpenAIModelProfile(
            openai_chat_streaming_requires_finish_reason=True,
            # OpenAI has renamed `max_tokens`, and other servers have not.
            openai_chat_supports_max_completion_tokens=provider.name == "openai",
        )
        return ChatCompletions(
            name, provider=provider, profile=profile, settings=cast(RequestSettings, request)
        )

    def _chat_provider(self, client: AsyncOpenAI, is_ollama: bool) -> providers.Provider[AsyncOpenAI]:
        if is_ollama:
            return OllamaProvider(openai_client=client)
        if client.base_url.host == httpx2.URL(_OWN_URLS["openai"]).host:
            return OpenAIProvider(openai_client=client)
        # The name tells DeepSeek's thinking models behind a gateway.
        is_known = (DeepSeekProvider.model_profile(self._settings.model) or {}).get(
            "thinking_enabled_by_default"
        )
        if client.base_url.host == "api.deepseek.com" or is_known:
            return DeepSeekProvider(openai_client=client)
        return OpenAICompatibleProvider("openai-compatible", openai_client=client)


async def _stream(
    model: Model[Any], exchange: Exchange, on_chunk: OnChunk, *, stops_at_ollama: bool
) -> ModelResponse:
    tools = [
        ToolDefinition(name=name, description=about, parameters_json_schema=schema, strict=False)
        for name, about, schema in exchange.tools
    ]
    async with model_request_stream(
        model,
        messages_of(exchange, model.system),
        model_request_parameters=ModelRequestParameters(function_tools=tools),
        instrument=False,  # Or a user's module that traces its own agents would export members' chats too.
    ) as stream:
        async for event in stream:
            if (
                stops_at_ollama
                and isinstance(stream, ChatStream)
                and stream.fingerprint == ollama.FINGERPRINT
            ):
                raise _FoundOllama
            match event:
                case (
                    PartStartEvent(part=TextPart(content=text))
                    | PartDeltaEvent(delta=TextPartDelta(content_delta=text))
                ):
                    on_chunk(text, True)
                case (
                    PartStartEvent(part=ThinkingPart(content=thought))
                    | PartDeltaEvent(delta=ThinkingPartDelta(content_delta=thought))
                ):
                    on_chunk(thought or "", False)
                case (
                    PartStartEvent(part=ToolCallPart(args=given))
                    | PartDeltaEvent(delta=ToolCallPartDelta(args_delta=given))
                ):
                    on_chunk(written(given), False)
        return stream.get()


def _key_of(settings: ModelSettings) -> str:
    """Left to itself, a library would send the key in the environment to any server."""
    variable = f"{settings.provider.upper()}_API_KEY"
    key = settings.api_key.get_secret_value().strip() if settings.api_key else ""
    if not (key or settings.url or (key := os.environ.get(variable, "").strip())):
        fix = f"Set {variable}, or give the model an api_key, or the url of a local server."
        raise Refusal("unconfigured", f"There is no API key for {settings.model}.", fix=fix)
    if not (key.isascii() and key.isprintable()):  # The library's own error would quote it.
        raise Refusal("unconfigured", f"The API key for {settings.model} holds a character that no key has.")
    return key
