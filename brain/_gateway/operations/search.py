"""Capability search, over the contracts and over what modules offer at run time."""

from __future__ import annotations

import asyncio
import pkgutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any, get_type_hints

from brain._client.asynchronous import AsyncBrain
from brain._gateway.caller import Caller
from brain._gateway.capabilities import INTENT_LENGTH_MAX, Capability
from brain._gateway.gateway import Gateway
from brain._gateway.operations.local_client import open_client
from brain._gateway.operations.registry import operation
from brain._protocol.service_calls import pack_call, unpack_answer
from brain.contracts.core.bodies import storable_text
from brain.contracts.core.errors import BrainError, Refusal
from brain.kernel.log import log
from brain.kernel.transport import ActorFailed

# A model that is still being fetched must not hold up the search.
_SECONDS_MAX = 3.0


@operation
async def find_capabilities(caller: Caller, intent: str, limit: int) -> list[dict[str, Any]]:
    if not isinstance(intent, str) or len(intent) > INTENT_LENGTH_MAX:
        raise Refusal("invalid", f"An intent is a text of at most {INTENT_LENGTH_MAX:,} characters.")
    capabilities = caller.gateway.capabilities.with_offers(await _gather_offers(caller))
    near = await _similarities(caller.gateway, intent, capabilities)
    found = capabilities.search(intent, caller.role, caller.may_decide, max(1, limit), near)
    return [each.describe() for each in found]


async def _gather_offers(caller: Caller) -> list[Capability]:
    """A module whose offers fail takes no other's with it."""
    catalog, offered = caller.world.catalog, []
    for module in catalog.modules.values():
        if (given := module.offers) is None:
            continue
        try:
            function = pkgutil.resolve_name(given) if isinstance(given, str) else given
            hints = get_type_hints(function, localns={"AsyncBrain": AsyncBrain})
            settings = {
                name: catalog.settings[hint] for name, hint in hints.items() if hint in catalog.settings
            }
            async with open_client(caller) as brain:
                offered += [_narrowed(caller.gateway, offer) for offer in await function(brain, **settings)]
        except Exception:
            log.exception("The offers of module %s failed, so they are left out.", module.name)
    return offered


def _narrowed(gateway: Gateway, offer: dict[str, Any]) -> Capability:
    given = {name: offer[name] for name in ("schema", "least_role") if name in offer}
    contract = gateway.capabilities.named(offer["alias"])
    return replace(contract, target=offer["target"], description=offer["description"], **given)


async def _similarities(
    gateway: Gateway, intent: str, among: Iterable[Capability]
) -> dict[str, float] | None:
    """How near each capability's gist is to the intent. None if no module offers that in time."""
    catalog = gateway.world.catalog
    method = next(filter(None, (module.similarity for module in catalog.modules.values())), None)
    if method and gateway.services and intent.strip():
        gists = [each.gist for each in among]
        call = pack_call(catalog.services, method, [storable_text(intent), gists], {})
        with suppress(TimeoutError, BrainError, ActorFailed):
            async with asyncio.timeout(_SECONDS_MAX):
                return dict(zip(gists, unpack_answer(await gateway.services.call(*call)), strict=True))
    return None
