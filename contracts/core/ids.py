"""Aliases, neuron ids and synapse ids."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from random import Random
from typing import Literal

from brain.contracts.core.errors import Refusal

NAME_BYTES_MAX = 256
ALIAS = re.compile(r"[a-z][a-z0-9_-]*(\.[a-z0-9][a-z0-9_-]*)*")
SYNAPSE_ID = re.compile(r"[0-9a-f]{32}")

Scope = Literal["private", "workspace"]

# Put before an id by `scope="workspace"`. No alias starts with it.
WORKSPACE_MARK = "~"

# Stands in place of a principal's id for the shared neuron of a private type.
WORKSPACE = "workspace"
_PREFIX = re.compile(rf"([0-9a-f]{{32}}|{WORKSPACE})\.(?=.)")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def checked_name(name: object, what: str = "A neuron's name") -> str:
    """The name in NFC, so that two spellings of one text are one neuron."""
    if not isinstance(name, str):
        raise Refusal("invalid", f"{what} must be text, not {type(name).__name__}.", fix="Pass str(...).")
    if found := _UNPRINTABLE.search(name):
        raise Refusal("invalid", f"{what} must be printable, and {name[:40]!a} holds {found[0]!a}.")
    name = unicodedata.normalize("NFC", name)
    if not 1 <= (size := len(name.encode())) <= NAME_BYTES_MAX:
        raise Refusal("invalid", f"{what} must have 1 to {NAME_BYTES_MAX} bytes, not {size}.")
    return name


def check_id(text: object) -> None:
    if not isinstance(text, str) or not SYNAPSE_ID.fullmatch(text):
        raise Refusal("invalid", f"{text!a:.80} is not an id, which has 32 hex digits.")


def address(alias: str, name: str, scope: Scope) -> str:
    """A neuron's id, as `Neuron.at` makes it."""
    if scope not in ("private", "workspace"):
        raise ValueError(f'scope is "private" or "workspace", not {scope!r}.')
    return f"{WORKSPACE_MARK if scope == 'workspace' else ''}{alias}/{checked_name(name)}"


def type_of(neuron: str) -> str:
    return neuron.partition("/")[0]


def new_id(now_us: int, random: Random) -> str:
    """32 hex digits that start with the time, so an index on them grows at its end."""
    return (now_us << 76 | random.getrandbits(76)).to_bytes(16).hex()


def time_of(synapse_id: str) -> int:
    """When the synapse was made, in microseconds since 1970."""
    return int(synapse_id[:13], 16)


def choices(wanted: str, known: Iterable[str]) -> str:
    """The fix for a name that is not among the known ones."""
    from difflib import get_close_matches

    names = sorted(known)
    if not names:
        return "There are none."
    near = get_close_matches(wanted[:NAME_BYTES_MAX], names, n=1, cutoff=0.7)
    listed = ", ".join(names[:30]) + (f" and {len(names) - 30} more" if len(names) > 30 else "")
    return (f"Did you mean {near[0]}? " if near else "") + f"Choose from: {listed}."


def split_private(name: str) -> tuple[str | None, str]:
    """The prefix of a private type's name, if it has one, and the local name."""
    found = _PREFIX.match(name)
    return (found[1], name[found.end() :]) if found else (None, name)
