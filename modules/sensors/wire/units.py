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

# What people, meters and home automation write. UCUM would read some of these otherwise, such as pH as
# the picohenry and mph as the milliphot.
# fmt: off
_EVERYDAY = {
    "°C": "Cel", "degC": "Cel", "cel": "Cel", "°F": "[degF]", "°K": "K", "°": "deg", "hour": "h", "hr": "h",
    "sec": "s", "day": "d", "lux": "lx", "klux": "klx", "ppm": "[ppm]", "ppb": "[ppb]", "‰": "[ppth]",
    "%RH": "%", "pH": "[pH]", "ohm": "Ohm", "kohm": "kOhm",
    "mmHg": "mm[Hg]", "inHg": "[in_i'Hg]", "mmH2O": "mm[H2O]", "cmH2O": "cm[H2O]", "inH2O": "[in_i'H2O]",
    "Torr": "atm/760", "mph": "[mi_i]/h", "kph": "km/h", "kmh": "km/h", "kn": "[kn_i]", "mi": "[mi_i]",
    "yd": "[yd_i]", "ha": "har", "ac": "[acr_us]", "gal": "[gal_us]", "gpm": "[gal_us]/min",
    "cfm": "[cft_i]/min", "CCF": "100.[cft_i]", "MCF": "1000.[cft_i]", "lbs": "[lb_av]",
    "BTU": "[Btu_IT]", "Btu": "[Btu_IT]", "therm": "100000.[Btu_IT]",
    "kWh/100km": "kW.h/(100.km)", "Nm": "N.m",
    "bps": "bit/s", "kbps": "kbit/s", "Mbps": "Mbit/s", "Gbps": "Gbit/s",
    **{f"{prefix}B": f"{prefix}By" for prefix in ("k", "M", "G", "T", "Ki", "Mi", "Gi", "Ti")},
    **{
        prefix + name: prefix + code
        for prefix in ("", "m", "k", "M", "G", "T")
        for name, code in {
            "Wh": "W.h", "Ah": "A.h", "VA": "V.A", "VAh": "V.A.h",
            "VAr": "var", "VAR": "var", "varh": "var.h", "VArh": "var.h", "VARh": "var.h",
        }.items()
    },
    "dB(A)": "dBA", "dB(C)": "dBC", "lqi": "{lqi}", "LQI": "{lqi}", "mired": "{mired}", "AQI": "{AQI}",
    "aqi": "{AQI}", "UV index": "{UVI}", "UVI": "{UVI}", "Beaufort": "{Beaufort}", "NTU": "{NTU}",
}
# fmt: on
# UCUM has no codes for these, so each is a base unit of its own. Reactive power must not pass for watts.
_OWN_BASES = {
    **{level: Term(1.0, {level: 1}) for level in ("dBm", "dBW", "dBA", "dBC")},
    **{
        f"{prefix}var": Term(factor, {"var": 1})
        for prefix, factor in {"": 1.0, "m": 1e-3, "k": 1e3, "M": 1e6, "G": 1e9, "T": 1e12}.items()
    },
}
_LETTERS = str.maketrans(
    {
        "\N{GREEK SMALL LETTER MU}": "u",
        "\N{GREEK CAPITAL LETTER OMEGA}": "Ohm",
        "\N{MIDDLE DOT}": ".",
        "\N{DOT OPERATOR}": ".",
        "\N{MINUS SIGN}": "-",
        "^": "",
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


@lru_cache(maxsize=1024)
def unit_or_unknown(text: str) -> Unit:
    """As `unit_named`, but one that is not known has no base, and leaves values as they are."""
    try:
        return unit_named(text) if text else _OPAQUE
    except ValueError:
        return _OPAQUE


def normalized_unit(text: str) -> str:
    """Replaces µ, Ω, ² and the like with the letters that UCUM has for them."""
    # UCUM spells a power of ten as 10^3 too, and there the caret must not just go.
    text = text.replace("\N{MASCULINE ORDINAL INDICATOR}", "°").replace("10^", "10*")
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
    term = evaluate(text := usual_code(text), _symbol)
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
    return _OWN_BASES.get(symbol) or standard_symbol(symbol)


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
