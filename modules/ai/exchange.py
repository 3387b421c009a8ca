"""The provider-neutral types of a model's request and response. An Operation records a `Step`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from pydantic import AwareDatetime, BaseModel

# The limit includes reasoning and tool calls, so that a step fits into one Operation.
STEP_BYTES_MAX = 160 * 1024


class Call(BaseModel):
    """`arguments` is as the model wrote it, which need not be JSON."""

    name: str = ""
    arguments: str = ""


class Step(BaseModel):
    text: str = ""
    calls: list[Call] = []
    is_cut: bool = False
    reasoning: list[dict[str, str]] = []  # Signed blocks, which Anthropic wants back with the results.
    at: AwareDatetime | None = None  # When the assistant got it.


class ModelFailure(BaseModel):
    """Why a model gave no step. `is_passing` means transient, and `pause_seconds` is from Retry-After."""

    reason: str
    is_passing: bool
    pause_seconds: float = 0.0


class ChatMessage(NamedTuple):
    role: Literal["user", "assistant"]
    text: str


class CompletedStep(NamedTuple):
    """A step with the result of each of its calls."""

    step: Step
    results: Sequence[str]


class Tool(NamedTuple):
    name: str
    description: str
    schema: dict[str, Any]


@dataclass(frozen=True)
class Exchange:
    instructions: str
    messages: Sequence[ChatMessage]
    completed_steps: Sequence[CompletedStep] = ()
    tools: Sequence[Tool] = ()


# The callback gets each streamed chunk, and whether that is text to show. It may raise to stop the stream.
OnChunk = Callable[[str, bool], None]


class StreamTruncated(Exception):
    """The stream ended before the model did."""
