"""Sends one actor's requests to the configured models. Any failed request gives a `ModelFailure`."""

from __future__ import annotations

import asyncio
import math
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

from pydantic_core import to_json

from brain import resource
from brain.errors import storable_text
from brain.modules.ai.exchange import STEP_BYTES_MAX, Exchange, ModelFailure, Step, StreamTruncated
from brain.modules.ai.providers import Provider, open_provider
from brain.modules.ai.settings import ModelSettings, Settings

TRIES = 5
PAUSE_SECONDS_MAX = 300.0

_REQUESTS_AT_ONCE = 64
# Text is passed on in pieces, since a stream keeps only its latest 1,000 items.
_BATCH_SECONDS = 0.03
_PIECE_CHARACTERS_MAX = 8000
_TRANSIENT_STATUSES = (200, 408, 409, 429)  # With 200, the error came inside the stream.


class _Stopped(Exception):
    """Nobody waits for this step any more."""


class _TooLong(Exception):
    pass


class Models:
    """Requests run on threads. Importing a client library alone would hold up the actor for a second."""

    def __init__(self, settings: Settings, exits: ExitStack) -> None:
        self._settings = settings
        self._exits = exits
        self._threads = ThreadPoolExecutor(_REQUESTS_AT_ONCE, "brain-model")
        exits.callback(self._threads.shutdown, wait=False, cancel_futures=True)
        self._providers: dict[str, Provider] = {}
        self._opening = threading.Lock()

    async def take_step(
        self, name: str | None, exchange: Exchange, show: Callable[[str], None]
    ) -> Step | ModelFailure:
        """Raises a `Refusal` if the model is not configured."""
        name, settings = self._settings.named(name)
        loop, unshown, size, is_wanted = asyncio.get_running_loop(), list[str](), 0, True

        def flush() -> None:
            text = _storable("".join(unshown))
            unshown.clear()
            for start in range(0, len(text) if is_wanted else 0, _PIECE_CHARACTERS_MAX):
                show(text[start : start + _PIECE_CHARACTERS_MAX])

        def gather(text: str) -> None:
            if not unshown:
                loop.call_later(_BATCH_SECONDS, flush)
            unshown.append(text)

        def on_chunk(piece: str, is_text: bool) -> None:
            nonlocal size
            if not is_wanted:
                raise _Stopped
            if (size := size + len(piece)) > STEP_BYTES_MAX:
                raise _TooLong
            if is_text and piece:
                loop.call_soon_threadsafe(gather, piece)

        def request() -> Step | ModelFailure:
            provider = self._provider(name, settings)
            try:
                return _checked(provider(exchange, on_chunk))
            except Exception as error:
                return _failure_of(error, name, settings)

        try:
            outcome = await loop.run_in_executor(self._threads, request)
            await asyncio.sleep(0)  # If the thread had ended before that await, its pieces are still queued.
            flush()
            return outcome
        finally:
            is_wanted = False

    def _provider(self, name: str, settings: ModelSettings) -> Provider:
        with self._opening:
            if name not in self._providers:
                self._providers[name] = open_provider(settings, self._exits)
            return self._providers[name]


@resource
def models(settings: Settings) -> Iterator[Models]:
    with ExitStack() as exits:
        yield Models(settings, exits)


def pause_after(failure: ModelFailure, tries: int) -> float | None:
    """How long to wait before the next try, or None if there is to be none."""
    if not failure.is_passing or tries >= TRIES or failure.pause_seconds > PAUSE_SECONDS_MAX:
        return None
    return failure.pause_seconds or 2.0 ** (tries - 1)


def _storable(text: str) -> str:
    # The round trip through UTF-16 joins a surrogate pair that two chunks had split.
    return text.replace("\0", "").encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _checked(step: Step) -> Step:
    step.text = _storable(step.text)
    for call in step.calls:
        call.name, call.arguments = _storable(call.name), _storable(call.arguments)
    step.reasoning = [{field: _storable(text) for field, text in block.items()} for block in step.reasoning]
    if len(to_json(step)) > STEP_BYTES_MAX:
        raise _TooLong
    return step


def _failure_of(error: Exception, name: str, settings: ModelSettings) -> ModelFailure:
    status: int | None = getattr(error, "status_code", None)
    pause_seconds, is_passing = 0.0, True
    if isinstance(error, _TooLong):
        fault, is_passing = f"wrote more than {STEP_BYTES_MAX // 1024} KiB in one step", False
    elif isinstance(error, StreamTruncated):
        fault = "broke off its answer"
    elif status is not None:
        pause_seconds = _asked_pause(error.response.headers.get("retry-after", ""))  # type: ignore[attr-defined]
        fault = f"answered with status {status}: {_message_in(getattr(error, 'body', None))}"
        fault += f" It asks for a pause of {math.ceil(pause_seconds):,} s" if pause_seconds else ""
        is_passing = status in _TRANSIENT_STATUSES or status >= 500
    elif "Timeout" in type(error).__name__:
        fault = f"was silent for {settings.silence_max:g} s"
    else:
        cause = error.__cause__ or error
        fault = f"at {settings.url or settings.provider} failed: {type(cause).__name__}: {cause}"
    if settings.api_key and (key := settings.api_key.get_secret_value().strip()):
        fault = fault.replace(key, "(the key)")  # Some servers quote a key that they refuse.
    reason = storable_text(f"The model {name} {fault}", 600).rstrip(". ") + "."
    return ModelFailure(reason=reason, is_passing=is_passing, pause_seconds=pause_seconds)


def _message_in(body: Any) -> str:
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        body = inner
    return " ".join(str(body or "it gave no reason").split()).rstrip(".") + "."


def _asked_pause(retry_after: str) -> float:
    """A Retry-After header holds either seconds or a date."""
    with suppress(ValueError):
        return max(0.0, seconds) if math.isfinite(seconds := float(retry_after)) else 0.0
    with suppress(ValueError, TypeError):
        return max(0.0, (parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds())
    return 0.0
