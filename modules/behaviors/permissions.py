"""Validates a proposed script and manifest, and checks and describes what the manifest permits."""

from __future__ import annotations

import hashlib
import inspect
import json
import re
import textwrap
import unicodedata
from collections.abc import Iterator
from typing import Any

from brain import Actor, Refusal
from brain.contracts.behaviors import MANIFEST_BYTES_MAX, SOURCE_BYTES_MAX, Manifest
from brain.ids import ALIAS, checked_name
from brain.values import has_rank, imported_synapses

SOURCE_LINES_MAX = 2000
PERMISSIONS_MAX = 200

_SUMMARY_CHARACTERS_MAX = 120
_CONTRACT = re.compile(rf"{ALIAS.pattern}(:[\w.-]+)?")
_TARGET = re.compile(rf"~?{ALIAS.pattern}/[^*]*\*?")
# A pattern can take for ever, and a reference can lead anywhere.
_UNBOUNDED = {"pattern", "patternProperties", "$ref", "$dynamicRef", "$recursiveRef", "$schema"}
_SCHEMA_DEPTH_MAX = 20
_JOINERS = "\u200c\u200d"


def hash_of(source: str, manifest: Manifest) -> str:
    both = {"source": source, "manifest": manifest.model_dump(mode="json")}
    return hashlib.sha256(json.dumps(both, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def checked_source(given: str) -> str:
    """Normalises line endings, so that any editor gives the same hash, and refuses invisible characters."""
    source = given.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if not source.strip():
        raise Refusal("invalid", "The script is empty.")
    if (
        len(json.dumps(source, ensure_ascii=False).encode()) > SOURCE_BYTES_MAX
        or source.count("\n") > SOURCE_LINES_MAX
    ):
        raise Refusal(
            "limit", f"A script has at most {SOURCE_BYTES_MAX // 1024} KiB and {SOURCE_LINES_MAX:,} lines."
        )
    for number, line in enumerate(source.split("\n"), 1):
        if hidden := _hidden_in(line):
            reason = f"Line {number} holds {hidden!a}, which a reviewer cannot see."
            raise Refusal("invalid", reason, fix="Remove it, or write it as an escape.")
    return source


def check_manifest(manifest: Manifest) -> None:
    if len(manifest.model_dump_json().encode()) > MANIFEST_BYTES_MAX:
        raise Refusal("limit", f"A manifest has at most {MANIFEST_BYTES_MAX // 1024} KiB.")
    if len(permissions := permissions_of(manifest)) > PERMISSIONS_MAX:
        raise Refusal(
            "limit", f"A manifest grants at most {PERMISSIONS_MAX} things.", fix="A name may end in *."
        )
    if len(json.dumps(permissions, ensure_ascii=False).encode()) > 3 * MANIFEST_BYTES_MAX:
        raise Refusal("limit", "The manifest's names are too long to review.")
    for alias in (*manifest.fires, *manifest.emits, *(trigger.alias for trigger in manifest.triggers)):
        if not _CONTRACT.fullmatch(alias):
            raise Refusal("invalid", f"{alias[:80]!r} is not an alias.")
    for alias in (*manifest.fires, *manifest.emits):
        require_bounded(alias)
    for alias, targets in manifest.fires.items():
        if not targets:
            raise Refusal("invalid", f"fires gives {alias} no target.", fix="With none, list it under emits.")
    sources = (trigger.source for trigger in manifest.triggers)
    for target in (*(each for targets in manifest.fires.values() for each in targets), *sources):
        if not _TARGET.fullmatch(target):
            raise Refusal("invalid", f"{target[:80]!r} is not type/name.", fix="A name may end in *.")
        checked_name(target.partition("/")[2])
    if hidden := _hidden_in(manifest.description + "".join(permissions)):
        raise Refusal("invalid", f"The manifest holds {hidden!a}, which a reviewer cannot see.")
    _check_schema(manifest.input)


def require_bounded(alias: str) -> None:
    """Refuses a contract that no manifest can grant, as the contract itself says."""
    if (found := imported_synapses.get(alias)) is None:
        return  # A capability, or one that this brain lacks.
    if found.__least_role__ == "system" or found.__decision__ is True:
        raise Refusal("forbidden", f"No Behavior may fire {alias}, which is a decision or the brain's own.")
    if found.__open_ended__ is True:
        reason = f"No Behavior may fire {alias}, which would reach past its manifest."
        fix = "Connections go under triggers, and integrations under tools. Tell a member with ui.note."
        raise Refusal("forbidden", reason, fix=fix)


def is_open_ended(alias: str, payload: dict[str, Any]) -> bool:
    """Raises `ValidationError` if that depends on the payload, and it does not fit."""
    found = imported_synapses.get(alias)
    if found and callable(found.__open_ended__):
        return bool(found.__open_ended__(found.model_validate_json(json.dumps(payload))))
    return bool(found and found.__open_ended__)


def check_input(manifest: Manifest, given: Any) -> None:
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match

    if fault := best_match(Draft202012Validator(manifest.input).iter_errors(given)):
        where = ".".join(map(str, ("input", *fault.absolute_path)))
        fix = f"Its schema is {json.dumps(manifest.input)[:1000]}"
        raise Refusal("invalid", f"{where[:200]} does not fit: {fault.message[:300]}.", fix=fix)


def require_right_to_run(manifest: Manifest, actor: Actor | None) -> Actor:
    if actor is None or actor.role is None:
        raise Refusal("forbidden", "A Behavior runs with a member's rights, and never with the system's.")
    if not has_rank(actor.role, manifest.run_by):
        reason = f"Running it needs the {manifest.run_by.title()} role, and yours is {actor.role.title()}."
        raise Refusal("forbidden", reason)
    return actor


def may_fire(manifest: Manifest, alias: str, target: str) -> bool:
    target = unicodedata.normalize("NFC", target)
    patterns = (unicodedata.normalize("NFC", each) for each in manifest.fires.get(alias, ()))
    return any(target.startswith(each[:-1]) if each.endswith("*") else target == each for each in patterns)


def permissions_of(manifest: Manifest) -> list[str]:
    """Each permission gets one line, so that two manifests differ by whole lines."""
    return [
        *(
            f"fire {alias} at {target}{_meaning_of(alias)}"
            for alias, targets in sorted(manifest.fires.items())
            for target in targets
        ),
        *(f"emit {alias}{_meaning_of(alias)}" for alias in manifest.emits),
        *(
            f"call the tool {tool} of {key}"
            for key, tools in sorted(manifest.tools.items())
            for tool in tools
        ),
        *(f"start when {trigger.source} emits {trigger.alias}" for trigger in manifest.triggers),
        f"be run by the {manifest.run_by.title()} role and above",
        f"take input that fits {json.dumps(manifest.input, sort_keys=True)}"
        if manifest.input
        else "take any input",
        f"use {manifest.cpu_seconds:g} s of CPU",
        f"use {manifest.memory_mib} MiB of memory",
    ]


def _meaning_of(alias: str) -> str:
    """An alias alone may not tell a reviewer what it does."""
    found = imported_synapses.get(alias)
    summary = " ".join(inspect.cleandoc((found and found.__doc__) or "").partition("\n\n")[0].split())
    return summary and f": {textwrap.shorten(summary, _SUMMARY_CHARACTERS_MAX, placeholder=' ...')}"


def _hidden_in(text: str) -> str | None:
    """Joiners stay, since emoji and some scripts cannot be written without them."""
    for character in text:
        if unicodedata.category(character) in ("Cc", "Cf", "Zl", "Zp") and character not in f"\t{_JOINERS}":
            return character
    return None


def _check_schema(schema: dict[str, Any]) -> None:
    from jsonschema import Draft202012Validator, SchemaError

    if found := sorted(_UNBOUNDED.intersection(_keywords(schema, 0))):
        raise Refusal(
            "invalid", f"The input's schema may not use {found[0]}.", fix="Check that in the script."
        )
    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        raise Refusal("invalid", f"The input's schema is not a JSON Schema: {error.message[:300]}.") from None


def _keywords(schema: Any, depth: int) -> Iterator[str]:
    if depth > _SCHEMA_DEPTH_MAX:
        raise Refusal("limit", f"The input's schema is nested more than {_SCHEMA_DEPTH_MAX} levels deep.")
    if isinstance(schema, list):
        for each in schema:
            yield from _keywords(each, depth + 1)
    elif isinstance(schema, dict):
        for keyword, value in schema.items():
            yield keyword
            if keyword == "properties" and isinstance(value, dict):  # Its keys are the input's own.
                value = list(value.values())
            yield from _keywords(value, depth + 1)
