"""The table `[behaviors]` of brain.toml."""

from __future__ import annotations

from pydantic import BaseModel, ConfigDict, Field


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    bubblewrap: str = Field(default="bwrap", min_length=1)
    """The name or path of the bubblewrap program. With `none`, as on macOS, the interpreter is the sandbox's
    only layer.
    """
    processes: int = Field(default=8, ge=1, le=1000)
    """How many scripts may run at once in one actor. The others wait."""
