"""The table `[conversation]` of brain.toml."""

from __future__ import annotations

from pydantic import BaseModel, ConfigDict, Field


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    responder: str = Field(default="ai.assistant", min_length=1, max_length=128)
    """The worker that answers in a conversation that has not bound another. If there is no such worker, a
    turn fails as `unconfigured`.
    """
