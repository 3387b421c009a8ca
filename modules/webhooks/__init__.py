"""Signed webhooks in, `db.webhook.delivery-accepted` out, once for each delivery."""

from brain import Module
from brain.modules.webhooks.subscription import Subscription

module = Module(
    "webhooks",
    routes="brain.modules.webhooks.routes:router",
    open_routes="brain.modules.webhooks.routes:open_router",
    commands={"webhooks": "brain.modules.webhooks.commands:main"},
)

__all__ = ["Subscription", "module"]
