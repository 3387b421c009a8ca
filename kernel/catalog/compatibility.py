"""Compares two manifests. A field may be added with a default; any other change needs a new version."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from brain.contracts.core.synapse import has_rank

Manifest = list[dict[str, Any]]
Schema = dict[str, Any]

_WORDING = {"title", "description", "examples", "deprecated", "$defs", "discriminator"}
_ONE_SCHEMA = {"items", "additionalProperties", "propertyNames", "contentSchema"}


def without_wording(value: Any, is_by_name: bool = False) -> Any:
    """What a snapshot keeps, so that it changes only when a contract does."""
    if isinstance(value, list):
        return [without_wording(each) for each in value]
    if not isinstance(value, dict):
        return value
    return {
        key: each
        if not is_by_name and key in ("default", "const", "enum")
        else sorted(each)
        if not is_by_name and key == "accepts"
        else without_wording(each, not is_by_name and key in ("properties", "$defs", "collections"))
        for key, each in value.items()
        if is_by_name or key not in ("title", "description", "examples")
    }


def breaking_changes(saved: Manifest, current: Manifest) -> list[str]:
    faults: list[str] = []
    for kind, compare in (("synapses", _synapse_changes), ("neurons", _neuron_changes)):
        now = _by_alias(current, kind)
        for alias, before in _by_alias(saved, kind).items():
            found = compare(before, now[alias]) if alias in now else ["it was removed or renamed"]
            faults += [f"{alias}: {fault}" for fault in found]
    return faults


def _by_alias(manifest: Manifest, kind: str) -> dict[str, Any]:
    return {each["alias"]: each for module in manifest for each in module[kind]}


def _synapse_changes(before: Schema, after: Schema) -> Iterator[str]:
    if before["reply"] != after["reply"]:
        yield f"its reply was {before['reply'] or 'none'}, and is {after['reply'] or 'none'}"
    if not has_rank(before["least_role"], after["least_role"]):
        yield f"its least role rose from {before['least_role']} to {after['least_role']}"
    if before["decision"] != after["decision"]:
        yield f"it was {before['decision']} a decision, and is {after['decision']} one"
    yield from _versioned_changes(before, after, "")


def _neuron_changes(before: Schema, after: Schema) -> Iterator[str]:
    if before["scope"] != after["scope"]:
        yield f"it was {before['scope']}, and is {after['scope']}"
    if before["default_instance"] not in (None, after["default_instance"]):
        yield f"its default instance is no longer {before['default_instance']}"
    for verb in ("accepts", "emits"):
        yield from (f"it no longer {verb} {alias}" for alias in before[verb] if alias not in after[verb])
    methods = {method["name"]: method for method in after["methods"]}
    for method in before["methods"]:
        if (name := method["name"]) not in methods:
            yield f"its capability {name} was removed or renamed"
            continue
        for part in ("arguments", "result"):
            yield from _Comparison(method[part], methods[name][part]).changes(f"{name}.{part}")
    stored = {"state": after["state"], **after["collections"]}
    for name, was in {"state": before["state"], **before["collections"]}.items():
        if was and not stored.get(name):
            yield f"its {name} was removed, and with it what is stored there"
        elif was:
            yield from _versioned_changes(was, stored[name], name)


def _versioned_changes(before: Schema, after: Schema, path: str) -> Iterator[str]:
    was, now = before["schema_version"], after["schema_version"]
    if now < was:
        yield f"the version of {path or 'its schema'} fell from {was} to {now}"
    elif now == was:
        yield from _Comparison(before["schema"], after["schema"]).changes(path)


class _Comparison:
    """References are followed, so the names of classes do not count."""

    def __init__(self, before: Schema, after: Schema) -> None:
        self._roots = before, after
        self._entered: set[tuple[int, int]] = set()

    def changes(self, path: str) -> Iterator[str]:
        return self._compare(*self._roots, path)

    def _compare(self, before: Any, after: Any, path: str) -> Iterator[str]:
        if not (isinstance(before, dict) and isinstance(after, dict)):
            if before != after:
                yield _changed(path, "schema", before, after)
        elif (pair := (id(before), id(after))) not in self._entered:
            self._entered.add(pair)
            yield from self._compare_keys(
                _followed(before, self._roots[0]), _followed(after, self._roots[1]), path
            )
            self._entered.remove(pair)

    def _compare_keys(self, before: Schema, after: Schema, path: str) -> Iterator[str]:
        if _kind_of(before) != _kind_of(after):
            yield _changed(path, "type", _kind_of(before), _kind_of(after))
            return
        yield from self._compare_fields(before, after, path)
        for key in sorted({*before, *after} - _WORDING - {"properties", "required"}):
            was, now = before.get(key), after.get(key)
            if key in _ONE_SCHEMA:
                yield from self._compare(was, now, f"{path}[]")
            elif key in ("anyOf", "oneOf") and was and now:
                for option in was:
                    kind = _kind_of(_followed(option, self._roots[0]))
                    akin = [other for other in now if _kind_of(_followed(other, self._roots[1])) == kind]
                    yield from min(
                        (list(self._compare(option, other, path)) for other in akin or now), key=len
                    )
            elif key == "prefixItems" and was and now and len(was) == len(now):
                for place, pair in enumerate(zip(was, now, strict=True)):
                    yield from self._compare(pair[0], pair[1], f"{path}[{place}]")
            elif key == "enum" and was and now and sorted(map(repr, was)) == sorted(map(repr, now)):
                continue
            elif (
                key == "default" and isinstance(was, dict) and isinstance(now, dict) and "properties" in after
            ):
                # A model's default grows with the model's fields.
                if any(now.get(name) != value for name, value in was.items()):
                    yield _changed(path, key, was, now)
            elif was != now:
                yield _changed(path, key, was, now)

    def _compare_fields(self, before: Schema, after: Schema, path: str) -> Iterator[str]:
        was, now = before.get("properties", {}), after.get("properties", {})
        for name in {**was, **now}:
            place = f"{path}.{name}" if path else name
            was_required, is_required = (name in each.get("required", ()) for each in (before, after))
            if name not in now:
                yield f"the field {place} was removed or renamed"
            elif name not in was:
                if is_required:
                    yield f"the field {place} was added with no default"
            elif was_required != is_required:
                yield f"the field {place} {'lost its' if is_required else 'was given a'} default"
            else:
                yield from self._compare(was[name], now[name], place)


def _followed(schema: Schema, root: Schema) -> Schema:
    if "$ref" not in schema:
        return schema
    beside = {key: value for key, value in schema.items() if key != "$ref"}
    return {**root["$defs"][schema["$ref"].rpartition("/")[2]], **beside}


def _kind_of(schema: Schema) -> str:
    options = schema.get("anyOf") or schema.get("oneOf")
    return (
        " or ".join(sorted(each.get("type", "object") for each in options))
        if options
        else schema.get("type", "any")
    )


def _changed(path: str, what: str, before: Any, after: Any) -> str:
    was, now = (
        "none" if each is None else each if what == "type" else json.dumps(each) for each in (before, after)
    )
    return f"the {what} of {path or 'the whole'} changed from {was:.80} to {now:.80}"
