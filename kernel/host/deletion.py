"""What a type's `on_delete` has to say about one of its neurons."""

from __future__ import annotations

from brain.kernel.catalog.stored import Stored, read_state
from brain.kernel.delivery import Delivery, from_system
from brain.kernel.log import log
from brain.kernel.store.turns.neurons import NeuronRow
from brain.kernel.world import World


def tell_of_deletion(world: World, row: NeuronRow) -> list[Delivery]:
    found = world.catalog.types.get(row.type)
    if not (found and found.state and row.state and (on_delete := found.cls.__on_delete__)):
        return []
    now, told = world.clock.now_us(), []
    try:
        for target, synapse in on_delete(
            read_state(found.state, Stored(row.state, row.version, row.zones), row.id)
        ):
            if world.catalog.knows(target):
                own_id = world.new_id()
                resolved = world.catalog.resolve(target, world.catalog.split(row.id)[0])
                told.append(from_system(synapse, own_id, resolved, row.id, row.id, now))
    except Exception:  # Deleting is the way out for a neuron whose state is broken.
        log.exception("on_delete failed for %s.", row.id)
    return told
