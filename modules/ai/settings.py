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
    text: str = ""
    tool: str | None = None
    arguments: dict[str, Any] = {}


class ModelSettings(_Table):
    provider: Literal["openai", "anthropic", "scripted"] = "openai"
    model: str = ""
    url: str | None = Field(default=None, pattern=r"^https?://[^\s/@]+(/\S*)?$")
    api_key: SecretStr | None = None
    max_tokens: int | None = Field(default=None, ge=1)
    silence_max: Seconds = Field(default=120.0, le=3600)
    options: dict[str, Any] = {}
    script: list[ScriptedStep] = []

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if (self.provider == "scripted") != bool(self.script):
            raise ValueError('the provider "scripted" needs a script, and no other takes one')
        if not (self.script or self.model.strip()):
            raise ValueError("give model, the name by which the provider knows it")
        return self


class Settings(_Table):
    models: dict[str, ModelSettings] = {}
    default: str | None = None
    instructions: str = Field(default="", max_length=20_000)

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
