"""A trip is a flight, a hotel and a car, or none of them. README.md runs it."""

from contextlib import AsyncExitStack

from brain.modules.execution import OperationFailed, Run, worker


def book(part: str, city: str) -> str:
    if (part, city) == ("car", "Venice"):
        raise OperationFailed("Venice has no cars.")
    return f"{part} in {city}"  # A call to a travel service goes here.


def cancel(booking: str) -> None:
    print("Cancelled:", booking)


@worker(alias="trip.plan")
async def plan(run: Run, city: str) -> list[str]:
    bookings = []
    # A no, a denial, the expiry or a cancel each undo what has been booked, the latest first.
    async with AsyncExitStack() as undo:
        for part in ("flight", "hotel", "car"):
            bookings.append(await run.operation(part, book, part, city))
            undo.push_async_callback(run.operation, f"cancel {part}", cancel, bookings[-1])
        await run.wait_for_approval(f"Keep the trip to {city}?", expires_in="2d")
        undo.pop_all()
    return bookings
