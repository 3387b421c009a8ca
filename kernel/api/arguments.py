"""A function's parameters as a pydantic model, which checks and describes them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from inspect import Parameter
from typing import Any

from pydantic import ConfigDict, Field, create_model
from pydantic_core import to_json

from brain.contracts.core.forms import form_of
from brain.contracts.core.versions import version_of


class Arguments:
    def __init__(
        self, title: str, parameters: Sequence[Parameter], hints: Mapping[str, Any], config: ConfigDict
    ) -> None:
        # Numbered, because a parameter may be called `json` or `copy`, as pydantic's methods are.
        self.names = {f"field{place}": each.name for place, each in enumerate(parameters)}
        fields: dict[str, Any] = {
            field: (hints[p.name], Field(... if p.default is p.empty else p.default, alias=p.name))
            for field, p in zip(self.names, parameters, strict=True)
        }
        self.model = create_model(title, __config__=config, **fields)
        self.version = version_of(self.model)

    def load(self, given: Mapping[str, Any], version: int = 0) -> dict[str, Any]:
        """From plain JSON data to keyword arguments of the annotated types. Version 0 is unknown."""
        arguments = form_of(self.model).take(to_json(given).decode(), version or self.version)
        return {name: getattr(arguments, field) for field, name in self.names.items()}
