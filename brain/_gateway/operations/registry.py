"""The operations that a client calls by name."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypeVar

from brain._gateway.caller import Caller
from brain.contracts.core.errors import Refusal
from brain.kernel.log import log
from brain.kernel.store.sql import Stale, StoreUnavailable, Violation

FunctionT = TypeVar("FunctionT", bound=Callable[..., Awaitable[Any]])

OUTAGE_PAUSE_SECONDS = 0.25
OPERATIONS: dict[str, Callable[..., Awaitable[Any]]] = {}


def operation(function: FunctionT) -> FunctionT:
    """It shows only what its caller may see, and is safe to repeat, since a cut connection repeats it."""
    OPERATIONS[function.__name__] = function
    return function


async def perform(caller: Caller, name: str, arguments: Sequence[Any]) -> Any:
    """Raises only `Refusal`. It waits while the database is down, until the client's timeout cancels it."""
    if name not in OPERATIONS:
        raise Refusal("invalid", f"This brain does not know {name[:80]!r}.", fix="Upgrade it.")
    while True:
        try:
            await caller.check()
            return await OPERATIONS[name](caller, *arguments)
        except Refusal:
            raise
        except Violation as violation:
            raise Refusal("conflict", f"The database refused this: {violation}.") from None
        except (StoreUnavailable, Stale) as outage:
            log.warning("The database failed, so reads wait: %s", outage)
            await asyncio.sleep(OUTAGE_PAUSE_SECONDS)
        except Exception as error:
            log.exception("The operation %r failed.", name)
            raise Refusal("invalid", f"The arguments of {name} were not understood: {error!r}.") from None
