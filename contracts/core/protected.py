"""A secret or a large body never travels in a synapse. A reference to it does."""

from __future__ import annotations

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field


class Protected(BaseModel):
    """Stands for a text in encrypted storage. Holding it gives no right to read the text."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    id: str = Field(pattern=r"^[0-9a-f]{32}$")
    expires_at: AwareDatetime | None = None
