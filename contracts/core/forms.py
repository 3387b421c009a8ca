"""One annotation's JSON: written so that nothing is lost, and read whatever code has written it."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from pydantic import ValidationError

from brain.contracts.core.errors import Refusal
from brain.contracts.core.losses import Comparison, Loss
from brain.contracts.core.storable import adapter_for, extra_for_input, traits_of
from brain.contracts.core.synapse import Synapse
from brain.contracts.core.versions import SchemaMismatch, upgraded, version_of


class Lossy(Refusal):
    """In a handler it is the code's fault and not the sender's, so it fails the turn."""


class Mismatch(NamedTuple):
    """One object of some JSON that has fields which its class does not know."""

    path: tuple[str, ...]
    unknown: list[str]
    missing: list[str]

    @property
    def first(self) -> str:
        return ".".join((*self.path, self.unknown[0]))


class Form:
    def __init__(self, annotation: Any) -> None:
        self.annotation = annotation
        self.adapter = adapter_for(annotation)
        self.version = version_of(annotation)
        is_synapse = isinstance(annotation, type) and issubclass(annotation, Synapse)
        self.traits = traits_of(self.adapter, exactly=annotation if is_synapse else None)
        self._may_lose = self.traits.is_ambiguous or bool(self.traits.uninitialised)
        self._extra: Literal["forbid"] | None = extra_for_input(annotation)
        self._validate = self.adapter.validator.validate_json

    def require_whole(self, message: Any, text: str, what: str) -> None:
        """Refuses a message whose JSON would arrive with a field dropped or a class swapped."""
        traits = self.traits
        if self._may_lose or (traits.classes and any(map(type.__subclasses__, traits.classes))):
            try:
                loaded = self.take(text, self.version)
            except ValidationError as error:
                raise Lossy("invalid", f"{what} would not load again: {explain(error)}.") from None
            refuse(Comparison(traits, is_exact=False).first_loss(message, loaded), what)

    def upgraded(self, text: str, version: int | None) -> str:
        """With no version, it is taken to be today's."""
        return text if not version or version == self.version else upgraded(self.annotation, version, text)

    def take(self, text: str, version: int) -> Any:
        """For a turn, which would lose a field that the class does not know."""
        text = self.upgraded(text, version)
        try:
            return self._validate(text, extra=self._extra)
        except ValidationError:
            # A serializer of the user's, or a dataclass, may write what it does not read.
            value = self._validate(text, extra="ignore" if self._extra else None)
            if next(self.mismatches(text, value), None):
                raise
            return value

    def read(self, text: str, version: int | None, what: str) -> Any:
        """For a reader, who may pass over an added field, but must not take a default for a renamed one."""
        try:
            text = self.upgraded(text, version)
            if self._extra:
                try:
                    return self._validate(text, extra=self._extra)
                except ValidationError:
                    pass
            value = self._validate(text, extra="ignore" if self._extra else None)
            for mismatch in self.mismatches(text, value):
                if mismatch.missing:
                    raise SchemaMismatch(f"it has {mismatch.first}, and no {mismatch.missing[0]}")
        except (SchemaMismatch, ValidationError) as error:
            cause = explain(error) if isinstance(error, ValidationError) else error
            fix = "Run the same version of the module here as in the brain."
            raise SchemaMismatch(f"{what} does not fit this program's class: {cause}. {fix}") from None
        return value

    def mismatches(self, text: str, value: Any) -> Iterator[Mismatch]:
        """Where the JSON has more than the value that was loaded from it."""
        again = self.adapter.serializer.to_json(value, by_alias=True, round_trip=True, warnings=False)
        return _mismatches(json.loads(text), json.loads(again), ())


form_of: Callable[[type], Form] = lru_cache(4096)(Form)


def refuse(loss: Loss | None, what: str) -> None:
    if loss:
        raise Lossy("invalid", loss.describe(what), fix=loss.fix)


def explain(error: ValidationError) -> str:
    """Which fields are wrong and why, without their values, which may be private."""
    faults = error.errors(include_url=False, include_input=False)
    told = [f"{'.'.join(map(str, fault['loc'])) or 'the body'}: {fault['msg']}" for fault in faults[:5]]
    return "; ".join(told) + (f"; and {len(faults) - 5} more" if len(faults) > 5 else "")


def _mismatches(stored: Any, loaded: Any, path: tuple[str, ...]) -> Iterator[Mismatch]:
    if isinstance(stored, list) and isinstance(loaded, list):
        stored, loaded = (dict(enumerate(each[: min(len(stored), len(loaded))])) for each in (stored, loaded))
    if isinstance(stored, dict) and isinstance(loaded, dict) and stored != loaded:
        if unknown := [key for key in stored if key not in loaded]:
            yield Mismatch(path, unknown, [key for key in loaded if key not in stored])
        for key in stored:
            if key in loaded:
                yield from _mismatches(stored[key], loaded[key], (*path, str(key)))
