"""Which host serves each neuron, and the hub's links to the hosts."""
