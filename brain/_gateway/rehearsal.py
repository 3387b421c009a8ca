"""What would become of keyed sends, found out without storing them."""

from __future__ import annotations

from typing import Any

from brain._gateway.caller import Caller
from brain._gateway.operations.validation import check_in
from brain._protocol import frames
from brain.kernel.delivery import SEND
from brain.kernel.store.turns.deduplication import find_used_keys
from brain.kernel.world import World


def rehearse(world: World, caller: Caller, items: list[Any], keys: list[str]) -> list[int]:
    """How each one's key stands, or the refusal that sending them would get."""
    deliveries = check_in(world, caller, "", SEND, items, 1, "0" * 32, keys)
    used = find_used_keys(world.database.reader, deliveries)
    standings = {None: frames.KEY_IS_NEW, True: frames.KEY_REPEATS, False: frames.KEY_CONFLICTS}
    return [standings[used.get(delivery)] for delivery in deliveries]
