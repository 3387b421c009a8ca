"""Protected texts."""

from __future__ import annotations

from brain._gateway.caller import Caller
from brain._gateway.operations.registry import operation
from brain.contracts.core.entries import to_datetime
from brain.contracts.core.protected import Protected
from brain.contracts.core.synapse import Actor


@operation
async def protect(caller: Caller, text: str, expires_at_us: int | None, member: str | None) -> str:
    if member is not None:
        caller.require(to="protect a text for another member")
    holder = Actor(member, "") if member else _actor(caller)
    expires_at = None if expires_at_us is None else to_datetime(expires_at_us)
    return (await caller.gateway.vault.protect(text, holder, expires_at=expires_at)).model_dump_json()


@operation
async def reveal(caller: Caller, reference: str) -> str:
    return await caller.gateway.vault.reveal_off_loop(
        Protected.model_validate_json(reference), _actor(caller)
    )


@operation
async def forget(caller: Caller, reference: str) -> None:
    await caller.gateway.vault.forget(Protected.model_validate_json(reference), _actor(caller))


def _actor(caller: Caller) -> Actor | None:
    return Actor(caller.id, caller.username) if caller.id else None
