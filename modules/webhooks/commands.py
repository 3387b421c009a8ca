"""The command `brain webhooks`, which lists, adds and removes subscriptions."""

from __future__ import annotations

import argparse
import asyncio
import json
import sys
from typing import Any, get_args

from brain import AsyncBrain
from brain.commands import add_options
from brain.contracts.webhooks import Provider, Unsubscribe
from brain.files import read_text
from brain.modules.webhooks.subscription import Subscription, check_name, no_such_webhook, register_webhook


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser("brain webhooks", description="List, add and remove signed webhooks.")
    parser.add_argument("action", nargs="?", choices=["list", "add", "remove"], default="list")
    parser.add_argument("name", nargs="?", help="the last part of its URL")
    parser.add_argument("--provider", choices=get_args(Provider), default="standard", help="who signs")
    parser.add_argument("--secret-stdin", action="store_true", help="read the secret, instead of making one")
    add_options(parser)
    options = parser.parse_intermixed_args(arguments)
    if options.action != "list" and options.name is None:
        parser.error(f"say which: brain webhooks {options.action} NAME")
    rows = asyncio.run(_run(options))
    for row in rows:
        print(json.dumps(row) if options.json else "  ".join(map(str, row.values())))
    if not rows and not options.json:
        print("No webhooks. Add one: brain webhooks add NAME")
    return 0


async def _run(options: argparse.Namespace) -> list[dict[str, Any]]:
    async with AsyncBrain(options.data) as brain:
        if options.action == "add":
            given = read_text(sys.stdin.buffer.read()).strip() if options.secret_stdin else None
            return [await register_webhook(brain, options.name, options.provider, given)]
        if options.action == "remove":
            check_name(options.name)
            if not (await brain.get(Subscription, options.name).ask(Unsubscribe())).removed:
                raise no_such_webhook(options.name)
            return [{"status": "removed", "subscription_id": options.name}]
        names = [neuron.partition("/")[2] for neuron in await brain.neuron_ids(Subscription)]
        return [
            {"subscription_id": name, "provider": terms.provider, "path": f"/webhooks/{name}"}
            for name in names
            if (terms := await brain.get(Subscription, name).state()).secret
        ]
