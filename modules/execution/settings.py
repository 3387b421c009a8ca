"""The table `[execution]` of brain.toml."""

from __future__ import annotations

from pydantic import BaseModel, ConfigDict, Field

from brain import Seconds


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    lease: Seconds = Field(default=15.0, ge=1, le=86400)
    kept: Seconds = 30 * 86400.0
    drain: Seconds = Field(default=25.0, le=3600)
    threads: int = Field(default=64, ge=1, le=10_000)
