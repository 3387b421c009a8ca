"""Canonical JSON: equal values have equal bytes. It refuses what it cannot write, and repairs nothing."""

from __future__ import annotations

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from json.encoder import encode_basestring
from typing import Any

from brain import Refusal

ALGORITHMS = ("sha256", "sha384", "sha512")
SCHEMA_VERSION = 3
DEPTH_MAX = 100
# Converting a number takes time that grows with the square of its length.
DIGITS_MAX = 100_000

_SURROGATE = re.compile("[\ud800-\udfff]")


def invalid(reason: str, fix: str | None = None) -> Refusal:
    return Refusal("invalid", reason, fix=fix)


def shown(value: object) -> str:
    """Describes a value briefly, for an error message."""
    if type(value) is int:
        return str(Decimal(value))[:120]
    if isinstance(value, str):
        return repr(value[:120])
    return repr(value) if isinstance(value, bool | float | None) else f"a {type(value).__name__}"


def one_of(value: object, allowed: Iterable[str], what: str) -> str:
    if not isinstance(value, str) or value not in allowed:
        raise invalid(f"{what} is {shown(value)}.", f"It must be one of {', '.join(allowed)}.")
    return value


def by_code_unit(text: str) -> bytes:
    return text.encode("utf-16-be")


def normal_text(text: object, what: str) -> str:
    if not isinstance(text, str):
        raise invalid(f"{what} must be a string, not {shown(text)}.")
    if text.isascii():
        return text
    if _SURROGATE.search(text):
        raise invalid(f"{what} is ill-formed Unicode: {text[:120]!a}.")
    return unicodedata.normalize("NFC", text)


def normal_object(value: object, what: str, member: str) -> dict[str, Any]:
    """An object in the grammar of labels, in NFC and with its keys in order. Errors name the top `member`."""
    if not isinstance(value, dict):
        raise invalid(f"{what} must be an object, not {shown(value)}.")
    return {
        key: _normal(value[given], f"The {member} {key[:120]!r} of {what[0].lower()}{what[1:]}", 1)
        for key, given in _keys(value, what)
    }


def _keys(value: dict[Any, Any], what: str) -> list[tuple[str, str]]:
    keys: dict[str, str] = {}
    for given in value:
        if (key := normal_text(given, f"A key in {what[0].lower()}{what[1:]}")) in keys:
            raise invalid(f"{what} has two keys that are both {shown(key)} after NFC.")
        keys[key] = given
    return sorted(keys.items(), key=lambda pair: by_code_unit(pair[0]))


def _normal(value: object, what: str, depth: int) -> Any:
    if isinstance(value, str):
        return normal_text(value, what)
    if value is None or isinstance(value, int):
        return value
    if depth > DEPTH_MAX:
        raise Refusal("limit", f"{what} is nested more than {DEPTH_MAX} deep.")
    if isinstance(value, list):
        return [_normal(each, what, depth + 1) for each in value]
    if isinstance(value, dict):
        return {key: _normal(value[given], what, depth + 1) for key, given in _keys(value, what)}
    fix = "Use strings, integers, true, false, null, arrays and objects. Write a fraction as a string."
    raise invalid(f"{what} holds {'the float ' if isinstance(value, float) else ''}{shown(value)}.", fix)


def write(value: Any) -> str:
    """Members stay in the order that they have."""
    try:
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    except ValueError:  # An integer with more digits than Python likes to print.
        if isinstance(value, dict):
            return (
                "{" + ",".join(f"{encode_basestring(key)}:{write(each)}" for key, each in value.items()) + "}"
            )
        return "[" + ",".join(map(write, value)) + "]" if isinstance(value, list) else str(Decimal(value))


def parse(text: str | bytes) -> Any:
    """Parses any JSON, canonical or not, in any Unicode encoding."""
    try:
        return json.loads(text, object_pairs_hook=_without_repeats, parse_int=_integer)
    except json.JSONDecodeError as error:
        raise invalid(f"It is not JSON: {error.msg} at line {error.lineno}, column {error.colno}.") from None
    except UnicodeError:
        raise invalid("It is not Unicode text.", "Save it as UTF-8.") from None
    except RecursionError:
        raise Refusal("limit", f"It is nested more than {DEPTH_MAX} deep.") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise invalid(f"An object has the key {shown(key)} twice.")
        found[key] = value
    return found


def _integer(digits: str) -> int:
    if len(digits) > DIGITS_MAX:
        raise Refusal("limit", f"An integer has more than {DIGITS_MAX:,} digits.")
    return int(digits) if len(digits) < 100 else int(Decimal(digits))


def members(
    value: object, required: Iterable[str], what: str, optional: Iterable[str] = ()
) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise invalid(f"{what} must be an object, not {shown(value)}.")
    for name in required:
        if name not in value:
            raise invalid(f"{what} has no member {name!r}.")
    for name in value:
        if name not in required and name not in optional:
            raise invalid(f"{what} has the member {shown(name)}.", f"Its members are {', '.join(required)}.")
    return value


def array(value: object, what: str) -> list[Any]:
    if not isinstance(value, list):
        raise invalid(f"{what} must be an array, not {shown(value)}.")
    return value


def version_of(document: object) -> int:
    if not isinstance(document, dict) or "schema_version" not in document:
        raise invalid("It is not a connectome, which is an object with a schema_version.")
    if type(version := document["schema_version"]) is not int or not 1 <= version <= SCHEMA_VERSION:
        raise invalid(f"Its schema_version is {shown(version)}.", "Versions 1, 2 and 3 can be read.")
    return version


def algorithm_of(document: Any) -> str:
    version = version_of(document)
    if ("algorithm" in document) != (version == SCHEMA_VERSION):
        raise invalid(
            f"Version {version} must {'' if version == SCHEMA_VERSION else 'not '}name an algorithm."
        )
    return one_of(document.get("algorithm", ALGORITHMS[0]), ALGORITHMS, "The algorithm")


def digest(data: bytes, algorithm: str) -> str:
    return hashlib.new(algorithm, data).hexdigest()
