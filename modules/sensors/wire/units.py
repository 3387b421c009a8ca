"""What a unit means, as a person writes it and as a token on the wire.

The wire's own table comes first, so `ft` is the foot and not UCUM's femtotonne. UCUM adds the rest.
"""

from __future__ import annotations

import json
import re
import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from brain.modules.sensors.wire.ucum import Term, evaluate, standard_symbol

UNIT_CHARACTERS_MAX = 64

_NO_UNIT = {"NA", "Z", "Unknown", ""}
# Within this, no 64-bit value turns into infinity or 0.
_FACTOR_MAX = 1e250
_DIGITS = re.compile(r"[0-9]+")
# UCUM reads a word in braces as the number 1, but the word is all that tells what was measured.
_WORD = re.compile(r"(?:10\*-[0-9]+\.)?(\{[^{}]+\})")

# What people write. UCUM would read three of these as the picohenry, the milliphot and the kilophot.
# fmt: off
_EVERYDAY = {
    "°C": "Cel", "degC": "Cel", "cel": "Cel", "°F": "[degF]", "°": "deg", "hour": "h", "sec": "s",
    "lux": "lx", "ppm": "[ppm]", "ppb": "[ppb]", "%RH": "%", "pH": "[pH]", "mmHg": "mm[Hg]", "ohm": "Ohm",
    "Wh": "W.h", "kWh": "kW.h", "MWh": "MW.h", "Ah": "A.h", "mAh": "mA.h", "VA": "V.A", "kVA": "kV.A",
    "mph": "[mi_i]/h", "kph": "km/h", "Torr": "atm/760",
}
# fmt: on
_LETTERS = str.maketrans(
    {
        "\N{GREEK SMALL LETTER MU}": "u",
        "\N{GREEK CAPITAL LETTER OMEGA}": "Ohm",
        "\N{MIDDLE DOT}": ".",
        "\N{MINUS SIGN}": "-",
    }
)


class Unit(NamedTuple):
    """A value as sent, times `factor`, plus `offset`, is in `base`."""

    base: str | None
    factor: float = 1.0
    offset: float = 0.0


_OPAQUE = Unit(None)


def unit_named(text: str) -> Unit:
    """A unit as a person writes it. Case matters. One that is not known raises `ValueError`."""
    try:
        return _named(normalized_unit(text))
    except ValueError as fault:
        raise ValueError(
            f"The unit {text[:UNIT_CHARACTERS_MAX]!r} is not known: {fault}. Write a UCUM code, such as "
            "Cel, m/s or kW.h, and mind its case. Put what UCUM lacks in braces, as in {rssi}."
        ) from None


def normalized_unit(text: str) -> str:
    """Replaces µ, Ω, ² and the like with the letters that UCUM has for them."""
    return unicodedata.normalize("NFKC", text).translate(_LETTERS).strip()


@lru_cache(maxsize=1024)
def unit_of(token: str, has_aid_prefix: bool) -> Unit:
    """What a token means. Senders spell units in several ways, and the first that fits wins.

    `has_aid_prefix` tells the Python senders, whose `A` is kelvin, from firmware, whose `A` is ampere.
    """
    if token in _NO_UNIT or len(token) > UNIT_CHARACTERS_MAX:
        return _OPAQUE
    codes = _codes(has_aid_prefix)
    try:
        return codes.get(token) or _compound(token, codes) or _named(_without_symbols(normalized_unit(token)))
    except ValueError:
        return _OPAQUE


def _compound(token: str, codes: dict[str, Unit]) -> Unit | None:
    """Codes joined by `/`, each with an optional power. Offsets are left out: Cel/s is K/s."""
    bases, factor = ["1"] if token.startswith("1/") else [], 1.0
    for part in token.removeprefix("1/").split("/"):
        if not (found := _code_and_power(part, codes)):
            return None
        code, power = found
        factor *= codes[code].factor ** (-int(power) if bases else int(power))
        bases.append(f"{codes[code].base}{'' if power == '1' else power}")
        if not 1 / _FACTOR_MAX < factor < _FACTOR_MAX:
            return None
    return Unit("/".join(bases), factor)


def _code_and_power(part: str, codes: dict[str, Unit]) -> tuple[str, str] | None:
    code, power = (part, "1") if part in codes else (part[:-1], part[-1:])
    return (code, power) if code in codes and "1" <= power <= "9" else None


def _without_symbols(token: str) -> str:
    """The Rust core replaces only the parts that it knows, so that km/h travels as `km/B02`."""
    keys, parts = _keys_by_symbol(), token.split("/")
    for place, part in enumerate(parts):
        if (found := _code_and_power(part, _codes(False))) and found[0] in keys:
            parts[place] = "".join((keys[found[0]], found[1]))
        elif part != "1" and _DIGITS.fullmatch(part):
            raise ValueError("a number on the wire is a code, not a factor")
    return "/".join(parts)


@lru_cache(maxsize=1024)
def _named(text: str) -> Unit:
    if unit := _table_unit(text):
        return unit
    if len(text) > UNIT_CHARACTERS_MAX:
        raise ValueError(f"it has more than {UNIT_CHARACTERS_MAX} characters")
    term = evaluate(text, _symbol)
    if not 1 / _FACTOR_MAX < term.factor < _FACTOR_MAX:
        raise ValueError("it is too large or too small")
    # Rounding drops what the arithmetic added, as in 9.999999999999999e-05.
    word = _WORD.fullmatch(text)
    return Unit(word[1] if word else term.base, float(f"{term.factor:.15g}"), term.offset)


def _symbol(symbol: str) -> Term | None:
    if (unit := _table_unit(symbol)) and unit.base:
        return Term(unit.factor, {unit.base: 1}, unit.offset)
    if symbol in _EVERYDAY:
        return evaluate(_EVERYDAY[symbol], _symbol)
    return standard_symbol(symbol)


def _table_unit(text: str) -> Unit | None:
    """The unit, if it is one of the wire's own."""
    return _names().get(usual_code(text))


def usual_code(text: str) -> str:
    """The UCUM code for an everyday name, such as lx for lux. Other text stays."""
    return _EVERYDAY.get(text, text)


@cache
def _codes(has_aid_prefix: bool) -> dict[str, Unit]:
    """The three-character symbols, and the Python core's names for quantities."""
    # Pa and atm share a symbol. The earlier entry, Pa, wins.
    codes = {unit["symbol"]: _unit(unit) for unit in reversed(table()["units"])}
    if has_aid_prefix:
        codes |= {token: Unit(base) for token, base in table()["py_tokens"].items()}
    return codes


@cache
def _keys_by_symbol() -> dict[str, str]:
    return {unit["symbol"]: unit["key"] for unit in reversed(table()["units"]) if "/" not in unit["key"]}


@cache
def _names() -> dict[str, Unit]:
    """Keys and UCUM codes, bare or with a prefix. Bare ones win: `cd` is the candela."""
    spellings = [(name, unit) for unit in table()["units"] for name in (unit["ucum"], unit["key"])]
    prefixed = {
        prefix + name: _unit(unit, factor)
        for prefix, factor in table()["prefixes"].items()
        for name, unit in spellings
        if unit["prefixable"]
    }
    return prefixed | {name: _unit(unit) for name, unit in spellings}


def _unit(entry: dict[str, Any], prefix_factor: float = 1.0) -> Unit:
    return Unit(entry["base"], entry["factor"] * prefix_factor, entry["offset"])


@cache
def table() -> Any:
    return json.loads(Path(__file__).with_name("units.json").read_bytes())
