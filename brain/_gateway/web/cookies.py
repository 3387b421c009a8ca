"""The cookie of a sign-in. It ends 14 days after its last use, give or take an hour."""

from __future__ import annotations

from functools import partial

from brain._gateway.web.context import RequestContext
from brain.contracts.core.errors import Refusal
from brain.kernel.access.tokens import COOKIE_LASTS_US
from brain.kernel.clock import SECOND_US
from brain.kernel.store.accounts import credentials

_RENEWED_AFTER_US = 3600 * SECOND_US


def cookie_header(context: RequestContext, secret: str) -> str:
    """An empty secret removes it. It is Lax, so that a link from elsewhere finds its reader signed in."""
    age = COOKIE_LASTS_US // SECOND_US if secret else 0
    secure = "; Secure" if context.is_secure else ""
    return f"{context.cookie_name}={secret}; Max-Age={age}; Path=/; HttpOnly; SameSite=Lax{secure}"


async def renew_cookie(context: RequestContext, cookies: dict[str, str]) -> str | None:
    held = None if isinstance(context.holder, Refusal) else context.holder.credential
    if held is None or held.kind != "cookie" or held.expires_at is None:
        return None
    world = context.gateway.world
    until = world.clock.now_us() + COOKIE_LASTS_US
    if until - held.expires_at < _RENEWED_AFTER_US:
        return None
    await world.database.write(partial(credentials.prolong, credential_id=held.id, until_us=until))
    return cookie_header(context, cookies[context.cookie_name])
