"""From what a script passes to what travels, and back."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, date, datetime
from typing import Any

from brain._client.terminal import text_of
from brain._protocol.frames import VERSION_MARK
from brain.contracts.core.bodies import dump_plain, dump_synapse
from brain.contracts.core.errors import Refusal
from brain.contracts.core.forms import form_of
from brain.contracts.core.outcomes import CAPABILITY_REQUESTED, Outcome
from brain.contracts.core.synapse import Synapse, reply_type

# A synapse, or for a script without the class, its alias and fields.
Sendable = Synapse | tuple[str, Mapping[str, Any]]
Decode = Callable[[Outcome], Any]


def alias_of(synapse: type[Synapse] | str) -> str:
    return synapse if isinstance(synapse, str) else synapse.__alias__


def target_of(given: Any) -> str:
    """The neuron's id, whether an id or a handle is given."""
    if isinstance(target := getattr(given, "_target", given), str):
        return target
    fix = 'Write it as "type/name", Type.at("name") or brain.get(Type, "name").'
    raise Refusal("invalid", f"{given!r:.80} is not a neuron's id.", fix=fix)


def sql_parameters(given: Any) -> Any:
    """With times and dates as the views give them."""

    def plain(value: Any) -> Any:
        if not isinstance(value, datetime):
            return value.isoformat() if isinstance(value, date) else value
        if value.utcoffset() is None:
            raise Refusal("invalid", "A time in a query must have a time zone.")
        return text_of(value.astimezone(UTC))

    if isinstance(given, Mapping):
        return {name: plain(value) for name, value in given.items()}
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise Refusal("invalid", "A query's parameters are a list or a dict, even if there is only one.")
    return [plain(value) for value in given]


def encode(synapse: Sendable | str, body: Mapping[str, Any] | None = None) -> tuple[str, str]:
    if isinstance(synapse, tuple) and len(synapse) == 2:
        synapse, body = synapse
    if isinstance(synapse, str):
        return synapse, dump_plain({} if body is None else body, synapse)
    if body is not None:
        raise TypeError("Give a synapse alone, or else its alias and a body.")
    text = dump_synapse(synapse)
    return f"{synapse.__alias__}{VERSION_MARK}{synapse.__version__}", text


def reply_decoder(request: Synapse | str) -> Decode:
    if isinstance(request, str):
        return lambda outcome: json.loads(outcome.reply() or "null")
    reply = reply_type(type(request))
    if reply is None:
        raise TypeError(f"{type(request).__name__} is not a Request, so it has no reply. Use send.")
    read = form_of(reply).read
    return lambda outcome: read(outcome.reply(), outcome.version, "The request took effect, but its reply")


def encode_call(method: Any, positional: Any, named: Any) -> tuple[tuple[str, str], Decode]:
    if isinstance(method, str):
        fields = {"method": method, "arguments": named} | ({"positional": positional} if positional else {})
        return (CAPABILITY_REQUESTED, dump_plain(fields, method)), lambda told: json.loads(told.reply())[
            "result"
        ]
    from brain.kernel.api.signatures import signature_of

    signature = signature_of(method)
    alias = f"{CAPABILITY_REQUESTED}{VERSION_MARK}{signature.arguments.version}"
    return (alias, signature.request(positional, named)), signature.result


def decode_state(cls: Any, stored: Any, neuron: str) -> Any:
    """As the state's class if the neuron's is given, and otherwise as a dict."""
    if cls is None or stored is None:
        return stored and json.loads(stored[0])
    from brain.kernel.api.neuron import state_class
    from brain.kernel.catalog.stored import Stored, read_state

    return read_state(state_class(cls), Stored(*stored), f"The state of {neuron}")
