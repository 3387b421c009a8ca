"""Asks the module that offers it how near contracts are to an intent. Without it, keywords alone count."""

from __future__ import annotations

import asyncio
from collections.abc import Iterable
from contextlib import suppress

from brain._gateway.capabilities import Capability
from brain._gateway.gateway import Gateway
from brain._protocol.service_calls import pack_call, unpack_answer
from brain.contracts.core.bodies import storable_text
from brain.contracts.core.errors import BrainError
from brain.kernel.transport import ActorFailed

# A model that is still being fetched must not hold up the search.
_SECONDS_MAX = 3.0


async def similarities(gateway: Gateway, intent: str, among: Iterable[Capability]) -> dict[str, float] | None:
    """By gist."""
    catalog = gateway.hub.world.catalog
    method = next(filter(None, (module.similarity for module in catalog.modules.values())), None)
    if method and gateway.services and intent.strip():
        gists = [each.gist for each in among]
        call = pack_call(catalog.services, method, [storable_text(intent), gists], {})
        with suppress(TimeoutError, BrainError, ActorFailed):
            async with asyncio.timeout(_SECONDS_MAX):
                return dict(zip(gists, unpack_answer(await gateway.services.call(*call)), strict=True))
    return None
