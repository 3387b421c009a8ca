"""The table `[execution]` of brain.toml."""

from __future__ import annotations

from pydantic import BaseModel, ConfigDict, Field

from brain import Seconds


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    lease: Seconds = Field(default=15.0, ge=1, le=86400)
    """How long an actor may be silent about a running Operation. It renews the lease three times in each
    period. If it dies, Operations that are safe to repeat are retried after half a lease, and the others
    are uncertain after a whole lease."""
    kept: Seconds = 30 * 86400.0
    """How long finished Executions and earlier rounds are kept, with their Operations."""
    drain: Seconds = Field(default=25.0, le=3600)
    """How long a stopping brain waits for running Operations. It begins no new one, and treats one that
    takes longer as crashed."""
    threads: int = Field(default=64, ge=1, le=10_000)
    """How many plain functions run at once in one actor."""
