"""What all contracts are made of: synapses, ids, errors, bodies and versions. Only `brain` offers it."""
