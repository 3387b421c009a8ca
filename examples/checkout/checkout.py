"""An order waits an hour for the payment service's webhook. README.md runs it."""

from brain import Connection, Module, Synapse
from brain.modules.execution import Run, worker


class Paid(Synapse, alias="checkout.paid"):
    cents: int


@worker(alias="checkout.order", receives=[Paid])
async def order(run: Run, cents: int) -> str:
    await run.operation("reserve", print, f"Reserved {run.name}")
    run.set_status("unpaid")
    paid = await run.receive(Paid, timeout="1h")
    if paid is None or paid.cents != cents:
        await run.operation("release", print, f"Released {run.name}")
        return "not paid"
    run.set_status("paid")
    await run.operation("ship", print, f"Shipped {run.name}")
    return "shipped"


module = Module(
    "checkout",
    connections=[
        Connection(
            "db.webhook/payments",
            "db.webhook.delivery-accepted",
            "~db.execution/{body.payload.order}",
            transform="to:checkout.paid{cents=payload.cents}",
        )
    ],
)
