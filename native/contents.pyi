"""Tells whether a value has been changed in place, in far less time than writing it as JSON takes."""

from collections.abc import Callable
from typing import Any

# What an object is, by its class.
IMMUTABLE: int
MODEL: int  # Of pydantic.
DATACLASS: int
MAPPING: int
COLLECTION: int
UNKNOWN: int

class Contents:
    """Notes which object is in each place of a tree of objects."""

    def __init__(self, value: Any, kind_of: Callable[[type], int]) -> None: ...
    def are_the_same(self) -> bool:
        """False if a place has another object, even an equal one, or if the tree holds an unknown kind."""
