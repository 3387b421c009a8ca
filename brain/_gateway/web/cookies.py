"""The cookie of a sign-in. It ends 14 days after its last use, give or take an hour."""

from __future__ import annotations

from functools import partial

from brain._gateway.operations.accounts import DAY_US
from brain._gateway.web.context import Visit
from brain.contracts.core.errors import Refusal
from brain.kernel.store.accounts import credentials
from brain.kernel.world import SECOND_US

LASTS_US = 14 * DAY_US
_RENEWED_AFTER_US = 3600 * SECOND_US


def cookie_header(visit: Visit, secret: str) -> str:
    """An empty secret removes it. It is Lax, so that a link from elsewhere finds its reader signed in."""
    age = LASTS_US // SECOND_US if secret else 0
    secure = "; Secure" if visit.is_secure else ""
    return f"{visit.cookie_name}={secret}; Max-Age={age}; Path=/; HttpOnly; SameSite=Lax{secure}"


async def renew_cookie(visit: Visit, cookies: dict[str, str]) -> str | None:
    held = None if isinstance(visit.holder, Refusal) else visit.holder.credential
    if held is None or held.kind != "cookie" or held.expires_at is None:
        return None
    world = visit.edge.gateway.hub.world
    until = world.clock.now_us() + LASTS_US
    if until - held.expires_at < _RENEWED_AFTER_US:
        return None
    await world.database.write(partial(credentials.prolong, credential_id=held.id, until_us=until))
    return cookie_header(visit, cookies[visit.cookie_name])
