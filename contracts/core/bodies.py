"""Values to JSON and back. What comes out of `dump` can be stored and queried in SQL."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic_core import PydanticSerializationError, SchemaSerializer, to_json

from brain.contracts.core.errors import Refusal
from brain.contracts.core.exact_json import write_json
from brain.contracts.core.forms import explain as explain
from brain.contracts.core.forms import form_of
from brain.contracts.core.synapse import Synapse, imported_synapses

BODY_BYTES_MAX = 256 * 1024

# An even run of backslashes before "u0000" is text, not the escape.
_ESCAPED_NUL = re.compile(rb"(?<!\\)(?:\\\\)*\\u0000")
_SURROGATE = re.compile("[\ud800-\udfff]")


def dump(
    serializer: SchemaSerializer,
    value: Any,
    what: str,
    bytes_max: int = BODY_BYTES_MAX,
    *,
    checks_types: bool = True,
    is_plain: bool = False,
) -> str:
    """The value as JSON, or a refusal that names the field which cannot be stored.

    Checking its types takes longer than writing a small value, and one that is validated needs no check.
    """
    try:
        data = serializer.to_json(
            value,
            by_alias=True,
            round_trip=True,
            warnings="error" if checks_types and not is_plain else False,
        )
    except (PydanticSerializationError, ValueError) as error:
        _refuse_unstorable(value, what)
        raise Refusal("invalid", f"{what} cannot be stored: {' '.join(str(error).split())}") from None
    if len(data) > bytes_max:
        raise Refusal(
            "limit",
            f"{what} is {len(data):,} bytes, and the limit is {bytes_max:,}.",
            fix="Split it, or keep the bulk in a DurableMap.",
        )
    text = data.decode()  # Searching text is several times faster than searching bytes.
    if "\\u0000" in text and _ESCAPED_NUL.search(data):
        _refuse_unstorable(serializer.to_python(value, warnings=False), what)
        raise Refusal("invalid", f"{what} holds NUL, which cannot be stored.")
    if is_plain:
        return text
    # pydantic writes NaN and the infinities as null, which an optional field would read back as None.
    may_hide = "null" in text and b"null" in serializer.to_json(value, exclude_none=True, warnings=False)
    if may_hide or "NaN" in text or "Infinity" in text:
        plain = serializer.to_python(value, warnings=False)
        spelled = to_json(plain, inf_nan_mode="constants", bytes_mode="hex", serialize_unknown=True)
        if b"NaN" in spelled or b"Infinity" in spelled:
            _refuse_unstorable(plain, what)
    return text


def dump_synapse(synapse: Synapse) -> str:
    """Its JSON. Refuses one that would arrive with a field dropped."""
    if Synapse not in type(synapse).__mro__:  # pydantic makes isinstance slow.
        raise TypeError(f"Expected an instance of a Synapse class, not {synapse!r:.80}.")
    if not synapse.__alias__:
        raise TypeError(f'{type(synapse).__name__} has no alias. Declare it with alias="module.name".')
    text = dump(synapse.__pydantic_serializer__, synapse, synapse.__alias__)
    form_of(type(synapse)).require_whole(synapse, text, synapse.__alias__)
    return text


def dump_plain(value: Any, what: str) -> str:
    """JSON for a dict that a script gave in place of a synapse."""
    _refuse_unstorable(value, what)
    try:
        return write_json(value)
    except (PydanticSerializationError, ValueError) as error:
        raise Refusal("invalid", f"{what} cannot be written as JSON: {error}") from None


def load_synapse(alias: str, body: str, version: int | None = None) -> Any:
    """The typed synapse if its class has been imported, and otherwise a dict."""
    known = imported_synapses.get(alias)
    if known is None:
        return json.loads(body)
    return form_of(known).read(body, version, alias)


def storable_text(text: str, length_max: int = 2000) -> str:
    """Error text with NUL and lone surrogates escaped, since one of them would fail the whole commit."""
    return text[:length_max].replace("\0", "\\x00").encode(errors="backslashreplace").decode()


def _refuse_unstorable(value: Any, what: str) -> None:
    for path, leaf in _leaves(value, (), what):
        if isinstance(leaf, float) and not math.isfinite(leaf):
            fault = f"is {leaf}, and JSON has only finite numbers"
        elif isinstance(leaf, str) and "\0" in leaf:
            fault = "holds NUL, which cannot be stored"
        elif isinstance(leaf, str) and _SURROGATE.search(leaf):
            fault = "holds a lone surrogate, which is not Unicode text"
        else:
            continue
        raise Refusal("invalid", storable_text(f"{what}: {'.'.join(map(str, path)) or 'it'} {fault}."))


def _leaves(value: Any, path: tuple[Any, ...], what: str) -> Iterator[tuple[tuple[Any, ...], Any]]:
    if len(path) > 200:
        raise Refusal("limit", f"{what}: {path[0]} is nested more than 200 levels deep.")
    if hasattr(value, "__pydantic_fields_set__"):
        value = vars(value)
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield (*path, key), key
            yield from _leaves(inner, (*path, key), what)
    elif isinstance(value, list | tuple | set | frozenset):
        for index, inner in enumerate(value):
            yield from _leaves(inner, (*path, index), what)
    else:
        yield path, value
