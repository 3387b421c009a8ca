"""The table `[memory]` of brain.toml."""

from __future__ import annotations

from pydantic import BaseModel, ConfigDict, Field, SecretStr


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    model: str = Field(default="Xenova/all-MiniLM-L6-v2", min_length=1, max_length=400)
    """The embedding model: a name on Hugging Face or a folder, with `tokenizer.json` and `onnx/model.onnx`,
    whose token vectors Brain averages. With `url`, it is the model's name at that server.
    """
    url: str | None = Field(default=None, pattern=r"^https?://[^\s/@]+(/\S*)?$")
    """The base URL of an OpenAI-compatible server to use in place of a local model, such as
    `http://127.0.0.1:11434/v1`. The server gets whole texts, up to 100 per request, and decides how much of
    each to read.
    """
    api_key: SecretStr | None = None
    """The key for the server at `url`."""
    max_tokens: int = Field(default=256, ge=8, le=32768)
    """A local model reads a long text in overlapping parts of this size, where 256 is about 200 words. An
    entry gets the score of its best part, and a long query counts as the mean of its parts.
    """
    loaded_entries_max: int = Field(default=1_000_000, ge=1)
    """How many entries the search indexes keep in memory, with each part of a long text counted as one. Past
    that, the least recently searched indexes are unloaded until their next search.
    """
