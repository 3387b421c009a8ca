"""Handing input to the hub, and firing any contract by its alias, for HTTP, MCP and clients alike."""

from __future__ import annotations

import asyncio
from typing import Any

from brain._gateway.caller import Caller
from brain._gateway.capabilities import METHOD_MARK, Capability
from brain._gateway.errors import TryLater
from brain._gateway.operations.other_releases import require_no_other_release_with
from brain._gateway.operations.registry import operation
from brain._gateway.operations.validation import validate
from brain._protocol import frames
from brain._protocol.fired import NOT_CONFIRMED, Fired, Unanswered
from brain.contracts.core.bodies import dump_plain, storable_text
from brain.contracts.core.errors import Refusal, Unavailable
from brain.contracts.core.exact_json import read_json
from brain.contracts.core.ids import WORKSPACE_MARK, Scope, address, checked_name, type_of
from brain.contracts.core.outcomes import CAPABILITY_REQUESTED, Outcome
from brain.kernel.access.roles import require_right_to_send
from brain.kernel.delivery import ASK, EMIT, SEND, Delivery, Kind
from brain.kernel.hub import Hub, Submission
from brain.kernel.store.sql import StoreUnavailable
from brain.kernel.store.turns import deduplication
from brain.kernel.store.turns.neurons import list_neurons

WAIT_SECONDS = 15.0
WAIT_SECONDS_MAX = 300.0
_STORING_SECONDS = 10.0
_READ_SECONDS = 1.0
_INSTANCES_SHOWN = 10


class Waiter:
    """Hands input to the hub, and waits for what becomes of it, for a caller in this process."""

    def __init__(self, hub: Hub, deliveries: list[Delivery]) -> None:
        self._hub = hub
        self._is_request = deliveries[0].kind != SEND
        self._is_stored = self._awaits_end = False
        self._woken: asyncio.Future[None] | None = None
        self._end: Outcome | Refusal | None = None
        self._submission = Submission(self, 0, deliveries, False)
        hub.submit(self._submission)

    async def wait(self, outcome_seconds: float, storing_seconds: float) -> Fired:
        submission = self._submission
        del self._submission  # It holds this waiter, and such a cycle would be left to the garbage collector.
        if submission.is_read:  # Its outcome cannot be fetched later, so no wait at all would be of no use.
            outcome_seconds, self._is_stored = outcome_seconds or _READ_SECONDS, True
        try:
            if self._is_request and self._end is None:
                await self._sleep(outcome_seconds, awaits_end=True)
            if not self._is_stored:
                await self._sleep(storing_seconds, awaits_end=False)
        finally:
            if self._is_request and self._end is None:
                self._hub.forget_one(submission)
        if isinstance(self._end, Refusal):
            raise self._end
        if submission.is_read and self._end is None:
            raise Unanswered
        if not self._is_stored:
            raise Unavailable(NOT_CONFIRMED)
        return Fired(submission.request_id, self._is_request, self._end)

    def accepted(self, submission: Submission) -> None:
        self._is_stored = True
        if not self._awaits_end:
            self._wake()

    def refused(self, submission: Submission, refusal: Refusal) -> None:
        self.answered(submission, refusal)

    def answered(self, submission: Submission, outcome: Outcome | Refusal) -> None:
        self._end, self._is_stored = outcome, True
        self._wake()

    async def _sleep(self, seconds_max: float, *, awaits_end: bool) -> None:
        loop = asyncio.get_running_loop()
        self._woken, self._awaits_end = loop.create_future(), awaits_end
        timer = loop.call_later(seconds_max, self._wake)
        try:
            await self._woken
        finally:
            timer.cancel()

    def _wake(self) -> None:
        if self._woken and not self._woken.done():
            self._woken.set_result(None)


async def fire_contract(
    caller: Caller,
    alias: str,
    payload: dict[str, Any],
    target: str | None,
    scope: Scope,
    emit: bool,
    key: str | None,
    wait_seconds: float,
) -> Fired:
    """What one member fires through this gateway reaches a neuron in order."""
    try:
        kind, item = await _item(caller, alias, payload, target, scope, emit)
    except Refusal:
        require_no_other_release_with(caller, alias)
        raise
    keys = None if key is None else [checked_name(key, "An idempotency key")]
    sender, number = caller.sender_for(caller.gateway.client_id), next(caller.gateway.fire_numbers)
    deliveries = validate(caller, sender, kind, [item], number, caller.world.new_id(), keys)
    if (receiver := deliveries[0].target) in caller.hub.congested and not caller.hub.is_read(deliveries[0]):
        raise TryLater(
            f"{receiver} has too many deliveries waiting, so this was not sent.", "Send more slowly."
        )
    return await Waiter(caller.hub, deliveries).wait(wait_seconds, _STORING_SECONDS)


@operation
async def fire(
    caller: Caller,
    alias: str,
    payload: str,
    target: str | None,
    scope: Scope,
    emit: bool,
    key: str,
    wait: float,
) -> Fired:
    """A client always gives a key, which makes it safe to repeat."""
    try:
        return await fire_contract(caller, alias, read_json(payload), target, scope, emit, key, wait)
    except Unanswered as slow:
        raise Refusal("limit", str(slow)) from None
    except Unavailable as slow:
        raise StoreUnavailable(str(slow)) from None


@operation
async def rehearse(caller: Caller, items: list[Any], keys: list[str]) -> list[int]:
    """Whether the key of each send is new, or the refusal that sending them would get. Nothing is stored."""
    deliveries = validate(caller, "", SEND, items, 1, "0" * 32, keys)
    used = await caller.world.database.scan(lambda sql: deduplication.find_used_keys(sql, deliveries))
    answers = {None: frames.KEY_IS_NEW, True: frames.KEY_REPEATS, False: frames.KEY_CONFLICTS}
    return [answers[used.get(delivery)] for delivery in deliveries]


@operation
async def count_keys(caller: Caller, target: str, is_of_type: bool, prefix: str) -> int:
    neuron = caller.resolve(target)
    targets = f"{type_of(neuron)}/" if is_of_type else neuron
    return await caller.gateway.scan(
        lambda sql: deduplication.count_keys(sql, targets, caller.id, storable_text(prefix))
    )


def congested_names(caller: Caller) -> dict[str, list[str]]:
    """Each way in which this caller could name a neuron that has too much waiting, with its reads."""
    catalog, spellings = caller.world.catalog, dict[str, list[str]]()
    for neuron in filter(caller.may_see, caller.hub.congested):
        alias, _, name = neuron.partition("/")
        owner, local = catalog.split(neuron)
        short = f"{alias}/{local}" if owner else f"{WORKSPACE_MARK}{alias}/{local}"
        reads = sorted(catalog.types[alias].read_only) if alias in catalog.types else []
        spellings |= dict.fromkeys([neuron, f"{alias}:{catalog.owner}/{name}", short], reads)
    return spellings


async def _item(
    caller: Caller, alias: str, payload: dict[str, Any], target: str | None, scope: Scope, emit: bool
) -> tuple[Kind, tuple[str, str, str]]:
    guarded = caller.world.catalog.guarded.get(alias)
    if guarded and guarded.__least_role__ == "system":
        require_right_to_send(guarded, 1, "", caller.role, True)
    contract = caller.gateway.capabilities.named(alias)
    if emit and (target is not None or contract.kind == "call"):
        raise Refusal("invalid", "Only a synapse with no target can be emitted.")
    if emit or (contract.kind == "fact" and target is None):
        return EMIT, ("", alias, dump_plain(payload, alias))
    neuron = await _target(caller, contract, target, scope)
    if contract.kind != "call":
        return ASK if contract.kind == "request" else SEND, (neuron, alias, dump_plain(payload, alias))
    neuron_type, _, method = alias.partition(METHOD_MARK)
    if caller.world.catalog.parse(neuron)[0].alias != neuron_type:
        raise Refusal("invalid", f"{alias} needs a target of the type {neuron_type}.")
    return ASK, (neuron, CAPABILITY_REQUESTED, dump_plain({"method": method, "arguments": payload}, alias))


async def _target(caller: Caller, contract: Capability, given: str | None, scope: Scope) -> str:
    types = [receiver["alias"] for receiver in contract.receivers]
    target = contract.default_target if given is None else given
    if target is not None and "/" not in target and len(types) == 1:
        target = f"{types[0]}/{target}"
    if target is not None and "/" in target:
        head, _, name = target.partition("/")
        return address(head, name, scope)
    listed = await caller.gateway.scan(
        lambda sql: [row for each in types for row in list_neurons(sql, each, 1000)]
    )
    known = [neuron for neuron, _ in listed if caller.may_see(neuron)]
    fix = f"Write it as {' or '.join(f'{each}/NAME' for each in types) or 'type/name'}."
    if known:
        fix += f" A new name makes a new neuron. These exist: {', '.join(known[:_INSTANCES_SHOWN])}."
    if contract.kind == "send":
        fix += " Or set emit, for connections to route it."
    raise Refusal("invalid", f"{contract.alias} needs a target.", fix=fix)
