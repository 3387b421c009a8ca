"""Loads state and collections' values that other code may have written, and never loses a field by it."""

from __future__ import annotations

import json
from typing import Any

from pydantic import ValidationError

from brain.contracts.bodies import dump, explain
from brain.contracts.storable import check_storable
from brain.contracts.versions import Misfit, upgraded, version_of

STATE_BYTES_MAX = 8 * 2**20


class StoredType:
    def __init__(self, annotation: Any, what: str) -> None:
        self._annotation = annotation
        self._adapter = check_storable(annotation, what, is_versioned=True)
        self.version = version_of(annotation)
        # Not pydantic's default, which is the same: only a model that says so may drop what it does not know.
        self._may_drop = getattr(annotation, "model_config", {}).get("extra") == "ignore"
        self.load = self._adapter.validator.validate_json

    def schema(self) -> dict[str, Any]:
        return self._adapter.json_schema()

    def dump(self, value: Any, what: str) -> str:
        return dump(self._adapter.serializer, value, what, STATE_BYTES_MAX)

    def fit(self, text: str, version: int, what: str) -> tuple[Any, str]:
        """The value, and its JSON as today's code writes it. Raises `Misfit`."""
        try:
            text = upgraded(self._annotation, version, text)
            value = self.load(text)
            again = self.dump(value, what)
        except Exception as error:
            cause = explain(error) if isinstance(error, ValidationError) else str(error)
            raise Misfit(f"{what} does not fit its class: {cause.rstrip('.')}.") from None
        if (
            again != text
            and not self._may_drop
            and (lost := _first_lost(json.loads(text), json.loads(again)))
        ):
            raise Misfit(f"{what} does not fit its class, which has no field {'.'.join(lost)}.")
        return value, again


def _first_lost(stored: Any, loaded: Any) -> list[str] | None:
    if isinstance(stored, list) and isinstance(loaded, list):
        stored, loaded = (dict(enumerate(each[: len(loaded)])) for each in (stored, loaded))
    if isinstance(stored, dict) and isinstance(loaded, dict):
        for key, value in stored.items():
            if key not in loaded:
                return [str(key)]
            if lost := _first_lost(value, loaded[key]):
                return [str(key), *lost]
    return None
