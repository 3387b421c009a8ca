"""Restate's counter and workflow, each as the app that serves it fastest."""

from __future__ import annotations

import restate

from benchmarks.load import STEPS

counter = restate.VirtualObject("Counter")
# A caller's idempotency key is the id of a run, under which its result is kept.
steps = restate.Service("Steps")

# Without the type, each step would inspect its function's signature.
_STEP_OPTIONS = restate.RunOptions(type_hint=int)


@counter.handler()
async def increment(context: restate.ObjectContext, amount: int) -> int:
    total = (await context.get("total", type_hint=int) or 0) + amount
    context.set("total", total)
    return total


async def _add_one(number: int) -> int:
    return number + 1


@steps.handler()
async def run(context: restate.Context, number: int) -> int:
    for step in range(STEPS):
        number = await context.run_typed(str(step), _add_one, _STEP_OPTIONS, number)
    return number


# The counter gets its state with the request and awaits nothing, so it has no use for a stream.
counter_app = restate.app([counter], protocol="request_response")
steps_app = restate.app([steps], protocol="bidi")
