"""Mistakes in a neuron class that would raise no error, and lose something."""

from __future__ import annotations

import inspect
from collections.abc import MutableMapping, MutableSequence, MutableSet
from contextlib import suppress
from typing import Any, ClassVar, Protocol, get_args, get_origin, get_type_hints

from brain.contracts.core.synapse import Failed, Replied, Synapse
from brain.kernel.api.handlers import marking_of


class ReadClass(Protocol):
    """What has been read of the class so far."""

    cls: Any
    synapses: Any
    collections: Any
    replied: Any
    failed: Any


def check_member(found: ReadClass, name: str, member: Any) -> None:
    """Once all of the class's handlers are known."""
    if inspect.isfunction(member):
        if not marking_of(member):
            _check_hides_no_handler(found, name)
            _check_outcomes_are_heard(found, name, member)
    elif isinstance(member, MutableSequence | MutableMapping | MutableSet) and not member:
        hint = get_type_hints(found.cls).get(name)
        is_meant = ClassVar in (hint, get_origin(hint)) or name.startswith("_") or name in found.collections
        if not is_meant:
            raise TypeError(
                "what is put in it would be shared by an actor's neurons, and lost at a restart. "
                f"Keep it in the state or a DurableMap, or call it _{name} if it is only a cache."
            )


def _check_hides_no_handler(found: ReadClass, name: str) -> None:
    for base in found.cls.__mro__[1:]:
        if marking := marking_of(vars(base).get(name)):
            mark = "@capability" if marking.capability else "@handles"
            raise TypeError(
                f"it replaces that of {base.__name__}, and would never be called. Mark it with {mark} too, "
                f"or write {name} = None to do without."
            )


def _check_outcomes_are_heard(found: ReadClass, name: str, method: Any) -> None:
    """An outcome or a notice with no handler is only journaled, so a refund would never be made."""
    hints: dict[str, Any] = {}
    with suppress(Exception):  # A helper may name what is imported only for type checkers.
        hints = get_type_hints(method)
    hints.pop("return", None)
    for hint in hints.values():
        if (handlers := {Replied: found.replied, Failed: found.failed}.get(get_origin(hint))) is not None:
            about = getattr(get_args(hint)[0], "__alias__", None)
            if about and about not in handlers:
                raise TypeError(f"it would never hear of {about}. Mark it with @handles.")
        elif len(hints) == 1 and name[0] != "_" and _is_unheard_notice(found, hint):
            fix = f"Mark it with @handles, or call it _{name} if it is a helper."
            raise TypeError(f"it would never hear {hint.__alias__}. {fix}")


def _is_unheard_notice(found: ReadClass, hint: Any) -> bool:
    is_notice = isinstance(hint, type) and issubclass(hint, Synapse) and hint.__least_role__ == "system"
    return is_notice and bool(hint.__alias__) and not any(issubclass(each, hint) for each in found.synapses)
