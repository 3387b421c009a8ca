"""Lengths of time and sizes, which people write with a unit, such as "10m" or "256MiB"."""

from __future__ import annotations

import re
from collections.abc import Mapping
from datetime import timedelta
from fractions import Fraction
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

Duration = float | timedelta | str

_SECONDS_MAX = 1000 * 365 * 86400
_SECONDS: dict[str, Fraction | int] = {
    "ms": Fraction(1, 1000),
    "s": 1,
    "m": 60,
    "h": 3600,
    "d": 86400,
    "w": 604800,
}
_BYTES = {"B": 1, "kB": 10**3, "KB": 10**3, "MB": 10**6, "GB": 10**9, "TB": 10**12}
_BYTES |= {"KiB": 2**10, "MiB": 2**20, "GiB": 2**30, "TiB": 2**40}
_MEASURE = re.compile(r"\s*(\d{1,20}(?:\.\d+)?)\s*([A-Za-z]*)\s*")


def seconds(duration: Duration, what: str) -> float:
    """Raises a `ValueError` that names `what`."""
    try:
        value = _in_seconds(duration)
    except ValueError as error:
        raise ValueError(f"{what} is {duration!r:.40}: {error}.") from None
    if not isinstance(value, int | float) or not 0 <= value <= _SECONDS_MAX:
        forms = 'seconds, a timedelta or text such as "10m"'
        raise ValueError(f"{what} must be {forms}, from 0 to 1,000 years, not {value!r:.40}.")
    return value


def _in_seconds(given: Any) -> Any:
    if isinstance(given, timedelta):
        return given.total_seconds()
    return float(_amount(given, _SECONDS, "90d")) if isinstance(given, str) else given


def _in_bytes(given: Any) -> Any:
    return int(_amount(given, _BYTES, "256MiB")) if isinstance(given, str) else given


def _amount(text: str, units: Mapping[str, Fraction | int], example: str) -> Fraction:
    """As a float, 4.1MB would come to a byte less."""
    found = _MEASURE.fullmatch(text)
    if not found or (found[2] and found[2] not in units):
        raise ValueError(f'write it like "{example}", in one of {", ".join(units)}')
    return Fraction(found[1]) * units.get(found[2], 1)


# For the fields of settings.
Seconds = Annotated[float, Field(gt=0, le=_SECONDS_MAX), BeforeValidator(_in_seconds)]
Bytes = Annotated[int, Field(gt=0), BeforeValidator(_in_bytes)]
