"""Sends, asks, calls or emits any contract by its alias, for HTTP, MCP and clients alike."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from brain._gateway.caller import Caller
from brain._gateway.capabilities import METHOD_MARK, Capability
from brain._gateway.operations.validation import check_in
from brain.contracts.core.bodies import dump_plain
from brain.contracts.core.errors import Refusal, Unavailable
from brain.contracts.core.ids import Scope, address, checked_name
from brain.contracts.core.outcomes import CAPABILITY_REQUESTED, Outcome
from brain.kernel.access.roles import require_right_to_send
from brain.kernel.delivery import ASK, EMIT, SEND, Kind
from brain.kernel.hub.intake import Submission
from brain.kernel.store.turns.neurons import list_neurons

if TYPE_CHECKING:
    from brain._gateway.gateway import Gateway

WAIT_SECONDS = 15.0
WAIT_SECONDS_MAX = 300.0
_STORING_SECONDS = 10.0
_INSTANCES_SHOWN = 10


class Congested(Refusal):
    """Unlike other refusals, it passes with time."""


class _Listener:
    """Hears what becomes of one submission."""

    def __init__(self) -> None:
        self.is_stored = asyncio.Event()
        self.has_ended = asyncio.Event()
        self.end: Outcome | Refusal | None = None

    def accepted(self, submission: Submission) -> None:
        self.is_stored.set()

    def refused(self, submission: Submission, refusal: Refusal) -> None:
        self._end_with(refusal)

    def answered(self, submission: Submission, outcome: Outcome) -> None:
        self._end_with(outcome)

    def _end_with(self, end: Outcome | Refusal) -> None:
        self.end = end
        self.is_stored.set()
        self.has_ended.set()


class Firing:
    """Each member is one sender, so what they fire through this gateway reaches a neuron in order."""

    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._id = f"{gateway.hub.world.random.getrandbits(80):020x}"
        self._count = 0

    async def fire(
        self,
        caller: Caller,
        alias: str,
        payload: dict[str, Any],
        target: str | None,
        *,
        scope: Scope = "private",
        emit: bool = False,
        key: str | None = None,
        wait_seconds: float = WAIT_SECONDS,
    ) -> tuple[str, bool, Outcome | None]:
        """Once it is stored: its id, whether it has an outcome to wait for, and that if it came in time."""
        hub = self._gateway.hub
        kind, item = self._item(caller, alias, payload, target, scope, emit)
        keys = None if key is None else [checked_name(key, "An idempotency key")]
        self._count += 1
        sender = f"{(caller.id or '')[-8:]}{self._id}"
        deliveries = check_in(hub.world, caller, sender, kind, [item], self._count, hub.world.new_id(), keys)
        if (receiver := deliveries[0].target) in hub.pressure.congested:
            reason = f"{receiver} has too many deliveries waiting, so this was not sent."
            raise Congested("limit", reason, fix="Send more slowly.")
        submission = Submission(listener := _Listener(), 0, deliveries, False)
        hub.intake.submit(submission)
        hub.keeper.look_soon()
        try:
            if kind != SEND:
                await _wait(listener.has_ended, wait_seconds)
            await _wait(listener.is_stored, _STORING_SECONDS)
        finally:
            if kind != SEND and listener.end is None:
                hub.intake.forget(listener)
        if isinstance(listener.end, Refusal):
            raise listener.end
        if not listener.is_stored.is_set():
            raise Unavailable(
                "The brain could not store this in time. It takes effect once or not at all. "
                "To try again safely, use an idempotency key."
            )
        return submission.request_id, kind != SEND, listener.end

    def _item(
        self,
        caller: Caller,
        alias: str,
        payload: dict[str, Any],
        target: str | None,
        scope: Scope,
        emit: bool,
    ) -> tuple[Kind, tuple[str, str, str]]:
        guarded = self._gateway.hub.world.catalog.guarded.get(alias)
        if guarded and guarded.__least_role__ == "system":
            require_right_to_send(guarded, 1, "", caller.role, True)
        contract = self._gateway.capabilities.named(alias)
        if emit and (target is not None or contract.kind == "call"):
            raise Refusal("invalid", "Only a synapse with no target can be emitted.")
        if emit or (contract.kind == "fact" and target is None):
            return EMIT, ("", alias, dump_plain(payload, alias))
        neuron = self._target(caller, contract, target, scope)
        if contract.kind != "call":
            return ASK if contract.kind == "request" else SEND, (neuron, alias, dump_plain(payload, alias))
        neuron_type, _, method = alias.partition(METHOD_MARK)
        if self._gateway.hub.world.catalog.parse(neuron)[0].alias != neuron_type:
            raise Refusal("invalid", f"{alias} needs a target of the type {neuron_type}.")
        return ASK, (
            neuron,
            CAPABILITY_REQUESTED,
            dump_plain({"method": method, "arguments": payload}, alias),
        )

    def _target(self, caller: Caller, contract: Capability, given: str | None, scope: Scope) -> str:
        types = [receiver["alias"] for receiver in contract.receivers]
        target = contract.default_target if given is None else given
        if target is not None and "/" not in target and len(types) == 1:
            target = f"{types[0]}/{target}"
        if target is not None and "/" in target:
            head, _, name = target.partition("/")
            return address(head, name, scope)
        sql = self._gateway.hub.world.database.reader
        known = [
            neuron for each in types for neuron, _ in list_neurons(sql, each, 1000) if caller.may_see(neuron)
        ]
        fix = f"Write it as {' or '.join(f'{each}/NAME' for each in types) or 'type/name'}."
        if known:
            fix += f" A new name makes a new neuron. These exist: {', '.join(known[:_INSTANCES_SHOWN])}."
        if contract.kind == "send":
            fix += " Or set emit, for connections to route it."
        raise Refusal("invalid", f"{contract.alias} needs a target.", fix=fix)


async def _wait(event: asyncio.Event, seconds: float) -> None:
    if not event.is_set():
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await event.wait()
