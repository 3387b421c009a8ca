"""Stored data outlives the code that wrote it. Upgrade functions carry it from one version to the next."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any, TypeVar

from pydantic import BaseModel
from pydantic_core import to_json

from brain.contracts.errors import BrainError

ModelT = TypeVar("ModelT", bound=type[BaseModel])


class Misfit(BrainError, ValueError):
    """Stored data that today's class cannot take."""

    def __init__(self, reason: str, *, fix: str = "Mend the class or give it @upgrades") -> None:
        super().__init__(reason)
        self.fix = fix


def upgrades(*steps: Callable[[dict[str, Any]], dict[str, Any]]) -> Callable[[ModelT], ModelT]:
    """Give a synapse, a state or a collection's value its history: a function for each change, oldest first.

    Each takes the fields of one version, as plain JSON data, and returns those of the next. A class is at
    version 1 with no function, and one higher with each. So add at the end, and never remove one.
    They run only for the outermost class, whose functions must also change the models inside it.
    """
    if not all(callable(step) and not isinstance(step, type) for step in steps):
        raise TypeError("Write @upgrades(first_change, second_change, ...), each a function of a dict.")

    def mark(model: Any) -> Any:
        if not (isinstance(model, type) and issubclass(model, BaseModel)):
            raise TypeError("@upgrades goes on a synapse or a pydantic model, such as a neuron's state.")
        if "__upgrades__" in vars(model):
            raise TypeError(f"{model.__name__} has @upgrades twice. List all its steps in one, oldest first.")
        model.__upgrades__, model.__version__ = steps, 1 + len(steps)  # type: ignore[attr-defined]
        return model

    return mark


def version_of(model: Any) -> int:
    return getattr(model, "__version__", 1)


def upgraded(model: Any, version: int, text: str) -> str:
    """JSON of that version, as JSON of the model's."""
    if version == (latest := version_of(model)):
        return text
    if version > latest:
        raise Misfit(f"it has version {version}, and this code knows only up to {latest}")
    fields = json.loads(text)
    for step in model.__upgrades__[version - 1 :]:
        name = getattr(step, "__name__", step)
        try:
            fields = step(fields)
        except Exception as error:
            raise Misfit(f"its upgrade {name} raised {error!r}") from error
        if not isinstance(fields, dict):
            raise Misfit(f"its upgrade {name} must return the fields, not {type(fields).__name__}")
    return to_json(fields).decode()
