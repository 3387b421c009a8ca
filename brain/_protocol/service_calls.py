"""A call to a service's method, as it travels."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import msgpack

from brain.contracts.core.errors import HandlerFailed, Refusal


def pack_call(
    services: Mapping[str, type], method: Any, positional: Any, named: Any
) -> tuple[str, str, bytes]:
    """The service's alias, the method's name and its arguments."""
    owners = [alias for alias, cls in services.items() if getattr(cls, method.__name__, None) is method]
    if len(owners) != 1:
        raise TypeError(f"{method.__qualname__} must be a method of exactly one service that a module lists.")
    try:
        return owners[0], method.__name__, msgpack.packb([positional, named])
    except TypeError as error:
        fix = "Pass only None, numbers, text, bytes, lists and dicts, and a time as text."
        raise TypeError(f"{method.__qualname__} cannot be called: {error}. {fix}") from None


def unpack_answer(answer: bytes) -> Any:
    error, result = msgpack.unpackb(answer, strict_map_key=False)
    if error:
        raise HandlerFailed(error) if isinstance(error, str) else Refusal(error[0], error[1], fix=error[2])
    return result
