"""Asks Ollama how large a model's context is. Other servers refuse a longer request, but Ollama cuts it."""

from __future__ import annotations

import time
from typing import Any

import httpx2
from pydantic import BaseModel, ValidationError
from pydantic_ai.exceptions import ModelHTTPError

_DEFAULT_TOKENS = 4096
_PROBE_SECONDS = 10.0
_BUSY_STATUSES = (408, 429, 500, 502, 503, 504)
_SMALLEST_DEFAULT_TOKENS = 2048
# Ollama drops whole messages, so this many show the size to within a 32nd. The last must be the user's.
_FILLER_MESSAGES = 33
# Ollama may be restarted with another size.
_MEASUREMENT_KEPT_SECONDS = 1800.0

FINGERPRINT = "fp_ollama"
FIX = "Start Ollama with a larger OLLAMA_CONTEXT_LENGTH, or give the model a larger num_ctx."


class _Loaded(BaseModel):
    name: str
    context_length: int = 0


class _Running(BaseModel):
    models: list[_Loaded]


class _Loading(BaseModel):
    done_reason: str = ""


class _Usage(BaseModel):
    prompt_tokens: int = 0


class _Completion(BaseModel):
    usage: _Usage | None = None


def is_in_the_cloud(model: str) -> bool:
    return model.endswith(("-cloud", ":cloud"))


class Ollama:
    """The server at a configured URL, which may turn out to be another kind."""

    def __init__(self, url: str, key: str) -> None:
        self._api = url.rstrip("/").removesuffix("/v1") + "/api"
        self._headers = {"Authorization": f"Bearer {key}"}
        self._is_ollama: bool | None = None

    async def context_tokens(self, http: httpx2.AsyncClient, model: str) -> int | None:
        """None if this is no Ollama, or if it does not run that model itself."""
        if self._is_ollama is None:
            await self._probe(http)
        if not self._is_ollama or is_in_the_cloud(model):
            return None
        # A request with no prompt loads the model as a chat would. Only then is the size settled.
        loading = await http.post(f"{self._api}/generate", json={"model": model}, headers=self._headers)
        if loading.status_code in _BUSY_STATUSES:  # If the chat went ahead, it might be cut.
            raise ModelHTTPError(loading.status_code, model, loading.text, headers=loading.headers)
        if not loading.is_success or _Loading.model_validate_json(loading.content).done_reason != "load":
            return None
        running = await http.get(f"{self._api}/ps", headers=self._headers)
        names = model.casefold(), f"{model.casefold()}:latest"
        loaded = _Running.model_validate_json(running.raise_for_status().content).models
        return (
            next((each.context_length for each in loaded if each.name.casefold() in names), 0)
            or _DEFAULT_TOKENS
        )

    async def _probe(self, http: httpx2.AsyncClient) -> None:
        """A server that is down or busy is probed again before the next step."""
        try:
            answer = await http.get(
                f"{self._api}/ps",
                headers=self._headers,
                timeout=min(_PROBE_SECONDS, http.timeout.read or _PROBE_SECONDS),
            )
        except httpx2.TransportError:
            return
        if answer.status_code in _BUSY_STATUSES:
            return
        try:
            _Running.model_validate_json(answer.content)
            self._is_ollama = True
        except ValidationError:
            self._is_ollama = False


class ProxiedOllama:
    """Measures the context of an Ollama whose own API is hidden, by how much of a filler it reads.

    Its answer to a real request shows no cut, since it counts only the tokens that it kept, and our
    estimate of those that were sent is too rough to compare. The filler's number of tokens is known.
    """

    def __init__(self, url: str, key: str, model: str, options: dict[str, Any]) -> None:
        self._url = url.rstrip("/") + "/chat/completions"
        self._headers = {"Authorization": f"Bearer {key}"}
        self._model, self._options = model, options
        self.forget()

    def forget(self) -> None:
        self._tokens, self._is_whole_size = _SMALLEST_DEFAULT_TOKENS, False
        self._expires = time.monotonic() + _MEASUREMENT_KEPT_SECONDS

    async def context_tokens(self, http: httpx2.AsyncClient, wanted: int) -> int:
        """The size, or a lower bound of at least `wanted`, since reading a large context takes minutes."""
        if time.monotonic() > self._expires:
            self.forget()
        tokens, is_whole_size = self._tokens, self._is_whole_size  # Other threads may measure too.
        while tokens < wanted and not is_whole_size:
            sent = 2 * tokens
            read = await self._tokens_read(http, sent)
            tokens, is_whole_size = read or _DEFAULT_TOKENS, read < sent
            self._tokens, self._is_whole_size = tokens, is_whole_size
        return tokens

    async def _tokens_read(self, http: httpx2.AsyncClient, sent: int) -> int:
        text = "a " * (sent // (_FILLER_MESSAGES - 1))  # Each such word is one token.
        messages = [{"role": ("user", "assistant")[n % 2], "content": text} for n in range(_FILLER_MESSAGES)]
        body = self._options | {"model": self._model, "messages": messages, "max_tokens": 1, "stream": False}
        # The filler can be several times as long as the request for which `silence_max` was chosen.
        timeout = http.timeout.read and 4 * http.timeout.read
        answer = await http.post(self._url, json=body, headers=self._headers, timeout=timeout)
        if not answer.is_success:
            raise ModelHTTPError(answer.status_code, self._model, answer.text, headers=answer.headers)
        usage = _Completion.model_validate_json(answer.content).usage
        return usage.prompt_tokens if usage else 0
