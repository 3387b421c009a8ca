"""All that the kernel is handed. It reads no clock, draws no number and opens no file by itself."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import TYPE_CHECKING

from brain.contracts.core.ids import new_id
from brain.kernel.clock import Clock

if TYPE_CHECKING:
    from brain.kernel.catalog.catalog import Catalog
    from brain.kernel.options import Options
    from brain.kernel.store.database import Database


@dataclass(frozen=True)
class World:
    catalog: Catalog
    options: Options
    database: Database
    clock: Clock
    random: Random
    release: str = ""  # Differs between gateways that run different code.
    # How often an idle brain looks for work that nobody told it of. A simulation need hardly ever.
    idle_look_seconds: float = 2.0
    # How often a follower of a journal looks again, in case its hint was lost or its token revoked.
    follower_look_seconds: float = 1.0
    # For each type's blocking handlers. With none they run in place, so that a seed replays.
    threads_per_type: int = 64
    trusts_plain_data: bool = True  # See `PlainData`.
    # How often a turn may be under way at its host's death before it is taken for the cause.
    crashes_max: float = 3
    # Hears each error of a handler. In a test, that may be the Ctrl-C or the time limit that is to end it.
    on_handler_error: Callable[[BaseException], None] = lambda _: None

    def new_id(self) -> str:
        return new_id(self.clock.now_us(), self.random)
