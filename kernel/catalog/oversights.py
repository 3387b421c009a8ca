"""Mistakes in a neuron class that would raise no error, and lose something."""

from __future__ import annotations

import inspect
from collections.abc import MutableMapping, MutableSequence, MutableSet
from contextlib import suppress
from typing import TYPE_CHECKING, Any, ClassVar, get_args, get_origin, get_type_hints

from brain.contracts.synapse import Failed, Replied

if TYPE_CHECKING:
    from brain.kernel.catalog.neuron_types import NeuronType


def check_member(found: NeuronType, name: str, member: Any) -> None:
    """Once all of the class's handlers are known."""
    if inspect.isfunction(member):
        _check_outcomes_are_heard(found, member)
    elif isinstance(member, MutableSequence | MutableMapping | MutableSet) and not member:
        hint = get_type_hints(found.cls).get(name)
        is_meant = ClassVar in (hint, get_origin(hint)) or name.startswith("__") or name in found.collections
        if not is_meant:
            raise TypeError(
                "what is put in it would be shared by an actor's neurons, and lost at a restart. "
                "Keep it in the state or a DurableMap, or annotate it with ClassVar if that is meant."
            )


def _check_outcomes_are_heard(found: NeuronType, method: Any) -> None:
    """An outcome with no handler is only journaled, so a refund would never be made."""
    hints: dict[str, Any] = {}
    with suppress(Exception):  # A helper may name what is imported only for type checkers.
        hints = get_type_hints(method)
    for parameter, hint in hints.items():
        handlers = {Replied: found.replied, Failed: found.failed}.get(get_origin(hint))
        if parameter != "return" and handlers is not None:
            about = getattr(get_args(hint)[0], "__alias__", None)
            if about and about not in handlers:
                raise TypeError(f"it would never hear of {about}. Mark it with @handles.")
