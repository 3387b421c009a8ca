"""What a model neuron takes and answers. Models themselves are named in settings, and are no contracts."""

from __future__ import annotations

from typing import Literal

from pydantic import Field

from brain.contracts.core.parts import Part
from brain.contracts.core.synapse import Request, Synapse


class Utterance(Part):
    role: Literal["system", "user", "assistant"] = "user"
    text: str = Field(min_length=1)


class Generated(Synapse, alias="ai.generated"):
    """`truncated` says that the model ran into its limit of tokens."""

    model: str
    text: str
    truncated: bool = False


class Generate(Request[Generated], alias="ai.generate"):
    """Have a language model write a reply, with no tools: summarise, translate, classify or draft a text."""

    messages: tuple[Utterance, ...] = Field(min_length=1, max_length=1000)
    model: str | None = Field(default=None, max_length=128, description="By default the assistant's.")


__all__ = ["Generate", "Generated", "Utterance"]
