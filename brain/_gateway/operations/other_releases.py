"""Input that comes while gateways run different code, as in a rolling deploy."""

from __future__ import annotations

import json
from contextlib import suppress

from brain._gateway.caller import Caller
from brain._gateway.capabilities import METHOD_MARK
from brain._gateway.errors import TryLater
from brain._protocol import frames
from brain.contracts.core.ids import WORKSPACE_MARK, type_of
from brain.contracts.core.outcomes import CAPABILITY_REQUESTED
from brain.kernel.delivery import CLIENT, Delivery, subject_of
from brain.kernel.store.gateways import GatewayRow
from brain.kernel.store.sql import StoreUnavailable


async def is_for_another(caller: Caller, item: tuple[str, str, str], *, has_tried_another: bool) -> bool:
    """Whether another gateway may take what this one has refused."""
    target, versioned_alias, body = item
    alias, _, version = versioned_alias.partition(frames.VERSION_MARK)
    neuron_type = target.partition("/")[0].partition(":")[0].removeprefix(WORKSPACE_MARK) or CLIENT
    with suppress(StoreUnavailable, ValueError, LookupError, TypeError, RecursionError):
        subject, wanted = subject_of(alias, body), int(version or 1)
        if not (peers := caller.hub.peers).of_other_releases:
            await peers.read()
        if any(row.version_of(neuron_type, subject) >= wanted for row in peers.of_other_releases):
            # With the same version, it may have a new field, or simply be wrong.
            known = caller.world.catalog.understood.get(neuron_type, {}).get(subject, 0)
            return known < wanted or not has_tried_another
    return False


def require_no_other_release_with(caller: Caller, contract: str) -> None:
    """HTTP has no connection to move, so its client is told to come again."""
    neuron_type, _, method = contract.partition(METHOD_MARK)
    wanted = (neuron_type, f"{method}()") if method else (CLIENT, contract)
    is_known = wanted[1] in caller.world.catalog.understood.get(wanted[0], ())
    if not is_known and any(row.version_of(*wanted) for row in caller.hub.peers.of_other_releases):
        raise TryLater(
            f"Only another gateway's release has {contract}.", "Send it there, or after the deploy."
        )


def keep_as_sent(others: list[GatewayRow], delivery: Delivery, body: str, version: int) -> None:
    """Upgraded and with this code's defaults filled in, it would not fit the other release."""
    if delivery.alias == CAPABILITY_REQUESTED and json.loads(body).keys() != {"method", "arguments"}:
        return
    version, subject = version or delivery.version, subject_of(delivery.alias, body)
    if any(version <= row.version_of(type_of(delivery.target), subject) for row in others):
        delivery.body, delivery.version = body, version
