"""The capabilities that exist only at run time, such as a member's integrations, as modules offer them."""

from __future__ import annotations

import pkgutil
from dataclasses import replace
from typing import Any, get_type_hints

from brain._client.asynchronous import AsyncBrain
from brain._gateway.caller import Caller
from brain._gateway.capabilities import Capability
from brain._gateway.gateway import Gateway
from brain.kernel.world import log


async def gather_offers(gateway: Gateway, caller: Caller) -> list[Capability]:
    """A module whose offers fail takes no other's with it."""
    from brain._gateway.socket.session import local_line  # It needs the verbs, which need this.

    catalog, offered = gateway.hub.world.catalog, []
    for module in catalog.modules.values():
        if (given := module.offers) is None:
            continue
        try:
            function = pkgutil.resolve_name(given) if isinstance(given, str) else given
            hints = get_type_hints(function, localns={"AsyncBrain": AsyncBrain})
            settings = {
                name: catalog.settings[hint] for name, hint in hints.items() if hint in catalog.settings
            }
            async with AsyncBrain._over(local_line(gateway, caller)) as brain:
                offered += [_narrowed(gateway, offer) for offer in await function(brain, **settings)]
        except Exception:
            log.exception("The offers of module %s failed, so they are left out.", module.name)
    return offered


def _narrowed(gateway: Gateway, offer: dict[str, Any]) -> Capability:
    given = {name: offer[name] for name in ("schema", "least_role") if name in offer}
    contract = gateway.capabilities.named(offer["alias"])
    return replace(contract, target=offer["target"], description=offer["description"], **given)
