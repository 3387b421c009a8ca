"""All that can be fired or listened to, and a search over it: by keywords, and by meaning if given."""

from __future__ import annotations

import json
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from copy import copy
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, Literal

from brain.contracts.core.errors import Refusal
from brain.contracts.core.ids import choices
from brain.contracts.core.synapse import has_rank

INTENT_LENGTH_MAX = 1000
METHOD_MARK = ":"  # Between a neuron type and a capability's name. No alias holds it.

_WORDS_MAX = 32
# Beside a similarity from -1 to 1: what the best keyword match adds, and what counts with no keyword.
_KEYWORD_SHARE = 0.25
_SIMILARITY_MIN = 0.2
_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W_A-Z]+|[A-Z][^\W_A-Z]*")
_FILLERS = re.compile(
    "a|an|and|are|at|be|by|can|do|for|from|how|i|in|is|it|its|me|my|of|on|or|please|that|the|this|to|want|what|with"
)


@dataclass(frozen=True, eq=False)
class Capability:
    """A `send` has no reply. A `fact` is only emitted, so its use is as the start of a connection."""

    alias: str
    kind: Literal["request", "send", "call", "fact"]
    module: str
    description: str
    schema: dict[str, Any]
    reply: str | None
    reply_schema: dict[str, Any] | None
    receivers: list[dict[str, Any]]
    emitted_by: list[str]
    least_role: str = "viewer"
    is_decision: bool = False
    target: str | None = None  # Of one that a module offers at run time.

    @property
    def default_target(self) -> str | None:
        if self.target:
            return self.target
        if len(self.receivers) == 1 and (name := self.receivers[0]["default_instance"]):
            return f"{self.receivers[0]['alias']}/{name}"
        return None

    @property
    def gist(self) -> str:
        """What an intent is compared with for its meaning."""
        return f"{' '.join(re.split('[-_.:]', self.alias))}. {self.description}"[:1000]

    def is_open_to(self, role: str, may_decide: bool) -> bool:
        if self.kind == "fact":
            return True
        is_shared_only = all(receiver["scope"] == "shared" for receiver in self.receivers)
        if role == "viewer" and self.kind == "send" and is_shared_only:
            return False
        return has_rank(role, self.least_role) and (may_decide or not self.is_decision)

    def describe(self) -> dict[str, Any]:
        answer = self.reply or (self.reply_schema and _type_text(self.reply_schema))
        return {
            "alias": self.alias,
            "kind": self.kind,
            "module": self.module,
            "description": self.description,
            "signature": f"{self.alias}({_fields_text(self.schema)})" + (f" -> {answer}" if answer else ""),
            "target_types": [receiver["alias"] for receiver in self.receivers],
            "default_target": self.default_target,
            "emitted_by": self.emitted_by,
            "least_role": self.least_role,
            "schema": self.schema,
        }


class Capabilities:
    def __init__(self, manifest: list[dict[str, Any]]) -> None:
        self.manifest = manifest
        self.by_alias = {each.alias: each for each in _capabilities(manifest)}
        self._index({each: _weigh(each) for _, each in sorted(self.by_alias.items())})

    def __iter__(self) -> Iterator[Capability]:
        return iter(self._weights)

    def with_offers(self, offers: list[Capability]) -> Capabilities:
        """For one search, since offers differ from caller to caller."""
        if not offers:
            return self
        (widened := copy(self))._index(self._weights | {each: _weigh(each) for each in offers})
        return widened

    def named(self, alias: str) -> Capability:
        if alias not in self.by_alias:
            usable = [each.alias for each in self.by_alias.values() if each.least_role != "system"]
            raise Refusal("invalid", f"There is no contract {alias[:80]!r}.", fix=choices(alias, usable))
        return self.by_alias[alias]

    def search(
        self, intent: str, role: str, may_decide: bool, limit: int, near: Mapping[str, float] | None = None
    ) -> list[Capability]:
        """Best first. With no intent, all of them by alias. `near` holds each gist's similarity to it."""
        usable = [each for each in self if each.is_open_to(role, may_decide)]
        if not intent.strip():
            return usable[:limit]
        wanted = [self._readings(word) for word in list(dict.fromkeys(_words(intent)))[:_WORDS_MAX]]

        def score(each: Capability) -> float:
            weights = self._weights[each]
            total = sum(
                max((fit * self._rarity[word] * weights.get(word, 0) for word, fit in readings), default=0)
                for readings in wanted
            )
            return total * (0.7 if each.kind == "fact" else 1) + 100 * (each.alias == intent.strip())

        scores = {each: points for each in usable if (points := score(each))}
        if near and intent.strip() not in self.by_alias:
            top = max(scores.values(), default=1)
            scores = {
                each: near.get(each.gist, 0) * (0.85 if each.kind == "fact" else 1)
                + _KEYWORD_SHARE * scores.get(each, 0) / top
                for each in usable
                if each in scores or near.get(each.gist, 0) >= _SIMILARITY_MIN
            }
        return sorted(scores, key=lambda each: -scores[each])[:limit]

    def _index(self, weights: dict[Capability, dict[str, float]]) -> None:
        found_in = Counter(word for words in weights.values() for word in words)
        self._weights = weights
        self._rarity = {word: math.log(1 + len(weights) / count) for word, count in found_in.items()}

    def _readings(self, word: str) -> list[tuple[str, float]]:
        """The known words that it may stand for, and how well each fits."""
        akin = [
            (known, 1.0 if known == word else 0.6)
            for known in self._rarity
            if known == word
            or (min(len(known), len(word)) >= 4 and (known.startswith(word) or word.startswith(known)))
        ]
        return akin or [(known, 0.5) for known in get_close_matches(word[:40], self._rarity, n=2, cutoff=0.8)]


def _capabilities(manifest: list[dict[str, Any]]) -> Iterator[Capability]:
    neurons = [neuron for module in manifest for neuron in module["neurons"]]
    schemas = {each["alias"]: each["schema"] for module in manifest for each in module["synapses"]}
    replies = {each["reply"] for module in manifest for each in module["synapses"]}
    for module in manifest:
        for synapse in module["synapses"]:
            alias, is_sendable = synapse["alias"], synapse["least_role"] != "system"
            receivers = [neuron for neuron in neurons if alias in neuron["accepts"] and is_sendable]
            emitters = [neuron["alias"] for neuron in neurons if alias in neuron["emits"]]
            if receivers or emitters or (is_sendable and alias not in replies and not synapse["reply"]):
                yield Capability(
                    alias,
                    "fact" if not receivers else "request" if synapse["reply"] else "send",
                    module["name"],
                    synapse["description"] or next((each["accepts"][alias] for each in receivers), ""),
                    synapse["schema"],
                    synapse["reply"],
                    schemas.get(synapse["reply"]),
                    receivers,
                    emitters,
                    synapse["least_role"],
                    synapse["decision"] == "always",
                )
        for neuron in module["neurons"]:
            for method in neuron["methods"]:
                alias = f"{neuron['alias']}{METHOD_MARK}{method['name']}"
                about, arguments, result = method["description"], method["arguments"], method["result"]
                yield Capability(alias, "call", module["name"], about, arguments, None, result, [neuron], [])


def _weigh(each: Capability) -> dict[str, float]:
    fields = each.schema.get("properties", {})
    texts = (
        (0.5, " ".join(f"{one['alias']} {one['description']}" for one in each.receivers)),
        (
            0.5,
            " ".join([*each.emitted_by, each.reply or "", *(each.reply_schema or {}).get("properties", ())]),
        ),
        (1.0, " ".join(f"{name} {field.get('description', '')}" for name, field in fields.items())),
        (1.5, each.description),
        (2.0, f"{each.alias} {(each.target or '').partition('/')[2]}"),
        (3.0, re.split("[.:]", each.alias)[-1]),
    )
    return {word: weight for weight, text in texts for word in _words(text)}


def _words(text: str) -> Iterator[str]:
    for found in _WORD.findall(text):
        if not _FILLERS.fullmatch(word := found.casefold()):
            stem = re.sub("(ies|ing|ed|es|s|e|y)$", "", word)
            yield stem if len(stem) >= 3 else word


def _fields_text(schema: dict[str, Any]) -> str:
    if "$ref" in schema:  # A model that holds itself.
        schema = schema["$defs"][schema["$ref"].rpartition("/")[2]]
    return ", ".join(
        f"{name}{'' if name in schema.get('required', ()) else '?'}: {_type_text(field)}"
        for name, field in schema.get("properties", {}).items()
    )


def _type_text(schema: dict[str, Any]) -> str:
    if "$ref" in schema:
        return str(schema["$ref"].rpartition("/")[2])
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return " | ".join(map(_type_text, options))
    if "enum" in schema or "const" in schema:
        return " | ".join(map(json.dumps, schema.get("enum") or [schema["const"]]))
    if isinstance(schema.get("items"), dict):
        return f"[{_type_text(schema['items'])}]"
    return str(schema.get("format") or schema.get("type") or "any")
