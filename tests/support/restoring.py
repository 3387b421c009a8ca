"""Restores a simulation to a backup taken just now."""

from brain.contracts.core.entries import to_microseconds
from brain.kernel.store.maintenance.restoring import mark_restored


def restore(simulation, lost_seconds=0):
    now = to_microseconds(simulation.now)
    with simulation._database.altering() as db_connection:
        mark_restored(db_connection, now + lost_seconds * 10**6, now)
    simulation.restart(downtime=lost_seconds)
