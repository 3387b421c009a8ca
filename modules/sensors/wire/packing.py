"""Packs a program's readings into frames, and refuses anything that the wire would lose or change."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

from brain.modules.sensors.wire.readings import SURE_DIGITS
from brain.modules.sensors.wire.units import Unit, normalized_unit, table, unit_named, unit_of, usual_code
from brain.native.codec import Encoder, scaled

WIRE_DECIMALS = 4
PRECISION_MAX = 15
FULL_EVERY = 64
# A unit cannot be made smaller without end.
_MORE_DECIMALS_MAX = 99
# A hub reads a smaller `ts` as seconds, and a larger one as no time at all.
_WALL_MS = range(10**11, 253_402_300_800_000)
# The wire drops each https:// of an address, and a hub puts one back in front.
_CHANGED_URL = re.compile(r"\A(?!https://)[A-Za-z][A-Za-z0-9+.-]*://|.https://", re.DOTALL)

# By sensor, (value, unit); or rows of (sensor, value, unit) or (sensor, state, value, unit).
Measured = Mapping[str, Sequence[Any]] | Iterable[Sequence[Any]]


class _Spelling(NamedTuple):
    """A value times `factor`, plus `offset`, is the number that goes with `token`."""

    token: str
    factor: float = 1.0
    offset: float = 0.0


class Packer:
    """One device's frames, in the order in which they are to be sent.

    By default each is FULL, since a hub cannot tell that a DIFF was lost, and values keep their digits.
    """

    def __init__(
        self,
        aid: int,
        name: str,
        *,
        convert_units: bool = True,
        precision: int | None = None,
        full_every: int = 1,
    ) -> None:
        if precision is not None and (type(precision) is not int or not 0 <= precision <= PRECISION_MAX):
            raise ValueError(
                f"precision is a count of decimals from 0 to {PRECISION_MAX}, not {precision!r}."
            )
        self._encoder = Encoder(aid, full_every=full_every)
        self._name = name
        self._converts = convert_units
        self._precision = precision
        self._latest_ms = 0

    def pack(self, readings: Measured, at_ms: int, state: str = "online", **extras: str | None) -> bytes:
        """`at_ms` is 0 for no clock. What cannot be sent raises `ValueError`, and changes nothing."""
        if at_ms and at_ms not in _WALL_MS:
            raise ValueError("The wire holds times from March 1973 to the year 9999. Correct the time.")
        if (url := extras.get("url")) and _CHANGED_URL.search(url):
            raise ValueError(
                f"The url {url[:80]!r} would not arrive as it is. The wire holds one https address: "
                "percent-encode any other in it, or send it as the message."
            )
        slots = [self._slot(*row) for row in _rows(readings)]
        if len({slot[0] for slot in slots}) < len(slots):
            sensors = [slot[0] for slot in slots]
            twice = next(sensor for sensor in sensors if sensors.count(sensor) > 1)
            raise ValueError(f"The sensor {twice!r} is there twice. Send its readings one by one.")
        # A hub drops a frame that is stale or repeats an earlier one. So one that is not the latest is
        # FULL, and no DIFF builds on it.
        is_behind = 0 < at_ms <= self._latest_ms
        if is_behind:
            self._encoder.repeat_full()
        frame = self._encoder.encode(at_ms, self._name, state, slots, **extras)
        if is_behind:
            self._encoder.repeat_full()
        self._latest_ms = max(self._latest_ms, at_ms)
        return frame

    def repeat_full(self) -> None:
        self._encoder.repeat_full()

    def _slot(self, sensor: str, state: str, value: Any, unit: Any) -> tuple[str, str, str, int]:
        precision = self._precision
        try:
            text = unit if isinstance(unit, str) else _joined(unit)
            if not hasattr(value, "__float__") or isinstance(value, str):
                raise ValueError(f"Its value must be a number, not {value!r:.40}.")
            if precision is None:
                precision = _decimals_needed(float(value), text, self._converts)
            token, factor, offset = _spelling(text, self._converts, max(precision - WIRE_DECIMALS, 0))
            number = float(value) * factor + offset
            n = scaled(number if precision >= WIRE_DECIMALS else round(number, precision))
        except (ValueError, OverflowError) as fault:
            raise ValueError(f"Sensor {sensor!r:.40}: {fault}") from None
        if not n and value and not offset:
            fix = (
                "Give it in a smaller unit" if self._precision is None else "Raise the precision, or set none"
            )
            raise ValueError(
                f"Sensor {sensor!r:.40}: {value} {text} would arrive as 0, with {precision} decimals. {fix}."
            )
        return sensor, state, token, n


def _decimals_needed(value: float, unit: str, converts: bool) -> int:
    more = 0
    # A smaller unit may be spelled in another way, which needs more decimals still.
    while more < _MORE_DECIMALS_MAX:
        _, factor, offset = _spelling(unit, converts, more)
        number = value * factor + offset
        sure = SURE_DIGITS - 1 - Decimal(max(abs(number), abs(offset))).adjusted()
        decimals = len(f"{number:.{max(sure, 0)}f}".partition(".")[2].rstrip("0"))
        if decimals <= WIRE_DECIMALS:
            break
        more = min(more + decimals - WIRE_DECIMALS, _MORE_DECIMALS_MAX)
    return WIRE_DECIMALS + more


def _rows(readings: Measured) -> Iterable[Sequence[Any]]:
    given: Iterable[Any] = readings.items() if isinstance(readings, Mapping) else readings
    for row in given:
        match row:
            case (sensor, (value, unit)) | (sensor, value, unit):
                yield sensor, "ok", value, unit
            case (_, _, _, _):
                yield row
            case _:
                raise ValueError(
                    f'{row!r:.60} is not a reading. Write {{"T1": (21.5, "Cel")}}, or a list of '
                    "(sensor, value, unit) or (sensor, state, value, unit)."
                )


def _joined(units: Any) -> str:
    """OpenSynaptic's lists: a later unit of the first one's quantity multiplies, and any other divides."""
    if not (isinstance(units, list | tuple) and units and all(isinstance(each, str) for each in units)):
        raise ValueError(f'Its unit must be text, not {units!r:.40}. A plain number has the unit "1".')
    base = unit_named(units[0]).base
    return "".join([units[0], *(("." if unit_named(u).base == base else "/") + u for u in units[1:])])


@lru_cache(maxsize=1024)
def _spelling(text: str, converts: bool, more_decimals: int) -> _Spelling:
    if symbol := table()["commands"].get(text):
        # Nothing tells a receiver that a command's number was scaled.
        return _Spelling(symbol)
    unit, code = unit_named(text), usual_code(normalized_unit(text))
    quantity = next((token for token, base in table()["py_tokens"].items() if base == unit.base), None)
    in_base = (Unit(unit.base), unit.factor, unit.offset)
    as_given = (unit, 1.0, 0.0)
    # The wire's scale is fixed, so more decimals go as a smaller unit, which any hub can tell.
    scale = f"10*-{more_decimals}." if more_decimals else ""
    ways = []
    if converts and quantity:
        ways.append((f"{scale}{unit.base}" if scale else quantity, in_base))
    if not scale:
        symbols = [each["symbol"] for each in table()["units"] if code in (each["key"], each["ucum"])]
        ways += [(symbol, as_given) for symbol in symbols]
    # Brackets keep UCUM's C, the coulomb, from being read as the wire's C, which is percent.
    ways += [(scale + code, as_given), (f"{scale}({code})", as_given), (f"{scale}({unit.base})", in_base)]
    for token, (meant, factor, offset) in ways:
        read, times = unit_of(token, True), 10**more_decimals
        is_same_size = math.isclose(read.factor * times, meant.factor, rel_tol=1e-12)
        if (read.base, read.offset) == (meant.base, meant.offset) and is_same_size:
            return _Spelling(token, factor * times, offset * times)
    raise ValueError(f"The wire has no way to spell the unit {text!r}. Write it shorter.")
