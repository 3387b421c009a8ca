"""The table `[ai]` of brain.toml."""

from __future__ import annotations

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, SecretStr, model_validator

from brain import Refusal, Seconds
from brain.errors import choices


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)


class ScriptedStep(_Table):
    when: str = ""
    """A turn plays, in order, the steps whose `when` occurs in its message, ignoring case. If there are
    none, it plays the steps with no `when`.
    """
    text: str = ""
    """What the model says in this step."""
    tool: str | None = None
    """The tool that the model calls in this step, such as `fire`."""
    arguments: dict[str, Any] = {}
    """The arguments of that call."""


class ModelSettings(_Table):
    provider: Literal["openai", "anthropic", "scripted"] = "openai"
    """The API that the server speaks. `openai` also serves Gemini, DeepSeek, llama.cpp, Ollama and vLLM, and
    switches from chat completions to the Responses API, with `store` off, if a model needs that. `scripted`
    plays `script`, for tests.
    """
    model: str = ""
    """The model's name at the provider."""
    url: str | None = Field(default=None, pattern=r"^https?://[^\s/@]+(/\S*)?$")
    """The server's base URL, if it is not the provider's own. A redirect to another host fails the request.
    """
    api_key: SecretStr | None = None
    """The key for the server, best set as `BRAIN_AI__MODELS__NAME__API_KEY`. With no `url`, `OPENAI_API_KEY`
    or `ANTHROPIC_API_KEY` works too.
    """
    max_tokens: int | None = Field(default=None, ge=1)
    """The most tokens that the model may write in one step. The default is the server's, or 8,192 for
    Anthropic.
    """
    silence_max: Seconds = Field(default=120.0, le=3600)
    """How long the server may send nothing before the request is retried."""
    options: dict[str, Any] = {}
    """More fields for each request, such as `{ temperature = 0.2 }`. For the Responses API, Brain renames
    `reasoning_effort`, `verbosity` and `max_completion_tokens` to fit.
    """
    script: list[ScriptedStep] = []
    """The steps that the provider `scripted` plays."""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if (self.provider == "scripted") != bool(self.script):
            raise ValueError('the provider "scripted" needs a script, and no other takes one')
        if not (self.script or self.model.strip()):
            raise ValueError("give model, the name by which the provider knows it")
        return self


class Settings(_Table):
    models: dict[str, ModelSettings] = {}
    """The language models, each under a name that you choose."""
    default: str | None = None
    """The name of the model to use. It is required if there are several."""
    instructions: str = Field(default="", max_length=20_000)
    """Text that is added to the assistant's own instructions."""

    @model_validator(mode="after")
    def _has_a_default(self) -> Self:
        if self.default is None and len(self.models) > 1:
            raise ValueError(f"set default to one of {', '.join(self.models)}")
        if self.default is not None and self.default not in self.models:
            raise ValueError(
                f"default names no model. {choices(self.default, self.models).removesuffix('.')}"
            )
        return self

    def named(self, name: str | None) -> tuple[str, ModelSettings]:
        if not self.models:
            fix = 'Add a table such as [ai.models.local] to brain.toml, with model = "..." and url = "...".'
            raise Refusal("unconfigured", "No language model is configured.", fix=fix)
        name = name or self.default or next(iter(self.models))
        if name not in self.models:
            raise Refusal("not_found", f"There is no model {name!r}.", fix=choices(name, self.models))
        return name, self.models[name]
