"""State and collections' values. They come back as they were, whatever code wrote them, or not at all."""

from __future__ import annotations

import json
from typing import Any, NamedTuple

from pydantic import ValidationError
from pydantic_core import to_json

from brain.contracts.core.bodies import dump, explain
from brain.contracts.core.forms import Form, Lossy, form_of, refuse
from brain.contracts.core.losses import Comparison
from brain.contracts.core.storable import check_storable
from brain.contracts.core.versions import SchemaMismatch
from brain.contracts.core.zones import Zoned, find_zones, put_zones
from brain.kernel.api import PlainData

STATE_BYTES_MAX = 8 * 2**20


class Stored(NamedTuple):
    text: str
    version: int
    zones: str | None = None


class Carried(NamedTuple):
    """The fields of a state that today's class does not know, as after a rollback."""

    text: str
    zones: list[Zoned]

    def added_to(self, stored: Stored) -> Stored:
        text = self.text if stored.text == "{}" else f"{stored.text[:-1]},{self.text[1:]}"
        return Stored(text, stored.version, _dump_zones([*_load_zones(stored), *self.zones]))


class StoredType(Form):
    def __init__(self, annotation: Any, what: str) -> None:
        check_storable(annotation, what, is_versioned=True)
        super().__init__(annotation)
        self._serializer = self.adapter.serializer
        self._is_plain = isinstance(annotation, type) and issubclass(annotation, PlainData)
        # Not pydantic's default, which is the same: only a model that says so may drop what it does not know.
        self._may_drop = getattr(annotation, "model_config", {}).get("extra") == "ignore"

    def schema(self) -> dict[str, Any]:
        return self.adapter.json_schema()

    def load(self, stored: Stored) -> Any:
        """Load a value that today's code has written."""
        value = self._validate(stored.text)
        return put_zones(value, _load_zones(stored))[0] if stored.zones else value

    def store(
        self, value: Any, what: str, *, is_exact: bool = True, trusts: bool = False
    ) -> tuple[Any, Stored]:
        """What a reload would give, and what to write. Refuses a value that would come back changed."""
        if trusts and self._is_plain:
            return value, Stored(
                dump(self._serializer, value, what, STATE_BYTES_MAX, is_plain=True), self.version
            )
        text = dump(self._serializer, value, what, STATE_BYTES_MAX, checks_types=not is_exact)
        try:
            loaded = self._validate(text)
        except ValidationError as error:
            raise Lossy("invalid", f"{what} would not load again: {explain(error)}.") from None
        comparison = Comparison(self.traits, is_exact=is_exact)
        refuse(comparison.first_loss(value, loaded), what)
        if is_exact and not comparison.has_zones:
            return loaded, Stored(text, self.version)
        loaded, zones = put_zones(loaded, find_zones(value), may_have_moved=bool(self.traits.validated))
        return loaded, Stored(text, self.version, _dump_zones(zones))

    def fit(self, stored: Stored, what: str) -> tuple[Any, Stored]:
        """The value, and the same as today's code writes it. Raises `SchemaMismatch`."""
        try:
            text = self.upgraded(stored.text, stored.version)
            value, zones = self._validate(text), _load_zones(stored)
            if zones:
                value, zones = put_zones(value, zones, may_have_moved=True)
            again = dump(self._serializer, value, what, STATE_BYTES_MAX, checks_types=False)
        except Exception as error:
            cause = explain(error) if isinstance(error, ValidationError) else str(error)
            raise SchemaMismatch(f"{what} does not fit its class: {cause.rstrip('.')}.") from None
        if again != text and not self._may_drop and (lost := next(self.mismatches(text, value), None)):
            raise SchemaMismatch(f"{what} does not fit its class, which has no field {lost.first}.")
        return value, Stored(again, self.version, _dump_zones(zones))

    def fit_state(self, stored: Stored, what: str) -> tuple[Any, Stored, Carried | None]:
        """Unknown fields are set aside, unless one of the class's is missing: that may be a rename."""
        try:
            return *self.fit(stored, what), None
        except SchemaMismatch:
            fields = json.loads(stored.text)
            declared = {
                field.serialization_alias or name: name
                for name, field in self.annotation.model_fields.items()
                if not field.exclude
            }
            if (
                stored.version != self.version
                or not isinstance(fields, dict)
                or not declared.keys() < fields.keys()
            ):
                raise
        zones: dict[bool, list[Zoned]] = {True: [], False: []}
        for zoned in _load_zones(stored):
            zones[zoned.path.split(".")[1] in declared.values()].append(zoned)
        known = to_json({key: fields.pop(key) for key in declared}).decode()
        fitted = self.fit(Stored(known, stored.version, _dump_zones(zones[True])), what)
        return *fitted, Carried(to_json(fields).decode(), zones[False])


def read_state(cls: type, stored: Stored, what: str) -> Any:
    """For a script, whose class may be of another version than the brain's."""
    value = form_of(cls).read(stored.text, stored.version, what)
    return put_zones(value, _load_zones(stored), may_have_moved=True)[0] if stored.zones else value


def _load_zones(stored: Stored) -> list[Zoned]:
    return [Zoned(*each) for each in json.loads(stored.zones)] if stored.zones else []


def _dump_zones(zones: list[Zoned]) -> str | None:
    return to_json(zones).decode() if zones else None
