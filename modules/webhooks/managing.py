"""Subscribing, for the route and the command alike."""

from __future__ import annotations

from typing import TYPE_CHECKING

from brain import Refusal
from brain.contracts.webhooks import Provider, Subscribe
from brain.modules.webhooks.signatures import new_secret
from brain.modules.webhooks.subscription import Subscription, check_name

if TYPE_CHECKING:
    from brain import AsyncBrain


async def subscribe(brain: AsyncBrain, name: str, provider: Provider, given: str | None) -> dict[str, str]:
    """The answer holds the secret only if it was made here."""
    check_name(name)
    if given is None and provider == "stripe":
        raise Refusal("invalid", "Stripe chooses the secret, so it must be given.")
    secret = new_secret() if given is None else given
    reference = await brain.protect(secret)
    try:
        await brain.get(Subscription, name).ask(Subscribe(provider=provider, secret=reference))
    except Refusal:
        await brain.forget(reference)
        raise
    made = {"secret": secret} if given is None else {}
    return {"subscription_id": name, "provider": provider, "path": f"/webhooks/{name}"} | made
