"""The time that a synapse takes by default. While a `Simulation` is open, that is the simulation's."""

from collections.abc import Callable
from datetime import UTC, datetime

clocks: list[Callable[[], datetime]] = [lambda: datetime.now(UTC)]


def now() -> datetime:
    return clocks[-1]()
