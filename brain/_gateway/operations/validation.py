"""Checks what a client brings against the catalog, and stamps it with who brought it."""

from __future__ import annotations

import asyncio
from typing import Any

from pydantic import BaseModel, ValidationError

from brain._gateway.caller import Caller
from brain._gateway.operations.other_releases import keep_as_sent
from brain._gateway.operations.registry import OUTAGE_PAUSE_SECONDS
from brain._protocol import frames
from brain.contracts.core.bodies import BODY_BYTES_MAX, dump, explain
from brain.contracts.core.errors import Refusal
from brain.contracts.core.exact_json import quote_decimals, read_json, write_json
from brain.contracts.core.ids import SYNAPSE_ID, checked_name, new_id
from brain.contracts.core.outcomes import CAPABILITY_REQUESTED
from brain.contracts.core.storable import extra_for_input
from brain.contracts.core.synapse import Request, Synapse
from brain.contracts.core.versions import SchemaMismatch, upgraded
from brain.kernel.access.roles import require_right_to_send
from brain.kernel.catalog.neuron_types import NeuronType
from brain.kernel.delivery import ASK, EMIT, SEND, Delivery, Kind
from brain.kernel.host.dispatch import find_capability, find_synapse_handler
from brain.kernel.log import log
from brain.kernel.store.sql import StoreUnavailable


async def validate_patiently(caller: Caller, *submitted: Any) -> list[Delivery]:
    """It waits out an outage, since later input of the same client would move the mark past this."""
    while True:
        try:
            if caller.is_check_due:
                await caller.check()
            return validate(caller, *submitted)
        except Refusal:
            raise
        except StoreUnavailable:
            await asyncio.sleep(OUTAGE_PAUSE_SECONDS)
        except Exception as error:
            log.exception("Input could not be checked.")
            raise Refusal("invalid", f"Checking this input raised {error!r}.") from None


def validate(
    caller: Caller, sender: str, kind: Kind, items: list[Any], number: int, first_id: str, keys: Any
) -> list[Delivery]:
    """All of the items as deliveries, or a refusal and none."""
    world = caller.world
    size_max = frames.SUBMISSION_SYNAPSES_MAX if kind == SEND else 1
    if kind not in (SEND, ASK, EMIT) or not 1 <= len(items) <= size_max or not SYNAPSE_ID.fullmatch(first_id):
        raise ValueError("a submission's kind, size or id is wrong")
    if type(number) is not int or not 0 < number < 2**62 or (keys is not None and len(keys) != len(items)):
        raise ValueError("a submission's number or keys are wrong")
    catalog, now, source, actor = world.catalog, world.clock.now_us(), caller.client_neuron, caller.id
    deliveries, other_releases = [], caller.hub.peers.of_other_releases
    for place, (target, versioned_alias, body) in enumerate(items):
        alias, _, its_version = versioned_alias.partition(frames.VERSION_MARK)
        try:
            if len(body) > 4 * BODY_BYTES_MAX:
                raise Refusal("limit", f"{alias[:80]} is over the limit of {BODY_BYTES_MAX:,} bytes.")
            version, sent = int(its_version or 0), body
            if version and alias != CAPABILITY_REQUESTED and version != catalog.version_of(alias):
                body = _upgraded(catalog.synapse_named(alias), version, body, alias)
            if not its_version and alias in catalog.synapses:  # A typed synapse has its Decimals as text.
                body = sent = quote_decimals(catalog.synapses[alias], body)
            if kind == EMIT:
                target, synapse = source, catalog.synapse_named(alias)
                if issubclass(synapse, Request):
                    raise Refusal(
                        "invalid", f"{alias} is a request, which goes to one neuron.", fix="Use ask."
                    )
                body, version = _canonical(synapse, body), synapse.__version__
            else:
                target = caller.resolve(target)
                if kind == SEND and caller.role == "viewer" and catalog.split(target)[0] is None:
                    caller.require(to=f"send to the shared neuron {target}")
                receiver = catalog.types[target.partition("/")[0]]
                if alias == CAPABILITY_REQUESTED:
                    body, version = _canonical_call(receiver, body, version)
                else:
                    body, version = _checked_for(receiver, kind, alias, body)
            if alias in catalog.guarded:
                require_right_to_send(catalog.guarded[alias], version, body, caller.role, caller.may_decide)
            key = (
                None
                if keys is None
                else "\n".join(checked_name(part, "A key") for part in keys[place].split("\n", 1))
            )
        except Refusal as refusal:
            refusal._place = place
            raise
        synapse_id = new_id(now, world.random) if place else first_id
        delivery = Delivery(
            synapse_id, target, sender, kind, alias, version, body, synapse_id, source, 0, now, now,
            synapse_id, None, actor, 1, key,
        )  # fmt: skip
        delivery.number = number + place
        if other_releases and len(sent) <= BODY_BYTES_MAX // 4:
            keep_as_sent(other_releases, delivery, sent, int(its_version or 0))
        deliveries.append(delivery)
    return deliveries


def _upgraded(model: type[BaseModel], version: int, body: str, what: str) -> str:
    """A script may run other code than the brain does."""
    try:
        return quote_decimals(model, upgraded(model, version, body))
    except SchemaMismatch as mismatch:
        raise Refusal("invalid", f"This {what} cannot be taken: {mismatch}.") from None


def _checked_for(receiver: NeuronType, kind: Kind, alias: str, body: str) -> tuple[str, int]:
    handler = find_synapse_handler(receiver, alias)
    assert handler.synapse is not None
    if kind == ASK and handler.reply is None:
        raise Refusal("invalid", f"{alias} is not a request, so it has no reply.", fix="Use send.")
    return _canonical(handler.synapse, body), handler.synapse.__version__


def _canonical(synapse: type[Synapse], body: str) -> str:
    """Defaults are filled in here, once, so that SQL shows them and every rerun sees the same."""
    try:
        parsed = synapse.__pydantic_validator__.validate_json(body, extra=extra_for_input(synapse))
    except ValidationError as error:
        fields = ", ".join(field.alias or name for name, field in synapse.model_fields.items())
        reason = f"This is not a valid {synapse.__alias__}: {explain(error)}."
        raise Refusal(
            "invalid", reason, fix=f"Its fields are: {fields}." if fields else "It has no fields."
        ) from None
    return dump(synapse.__pydantic_serializer__, parsed, synapse.__alias__, checks_types=False)


def _canonical_call(receiver: NeuronType, body: str, version: int) -> tuple[str, int]:
    try:
        fields = read_json(body)
    except (ValueError, RecursionError):
        fields = None
    match fields:
        case {"method": str(method), **rest} if set(rest) <= {"arguments", "positional"}:
            named, positional = rest.get("arguments", {}), rest.get("positional", [])
            if isinstance(named, dict) and isinstance(positional, list):
                signature = find_capability(receiver, method).signature
                assert signature is not None
                taken = signature.arguments
                if version and version != taken.version:
                    named = read_json(_upgraded(taken.model, version, write_json(named), f"call of {method}"))
                return signature.request(positional, named, from_json=True), taken.version
    raise Refusal(
        "invalid", "This is not a call.", fix='Write it like {"method": "name", "arguments": {...}}.'
    )
