"""One device: its neuron and views in the brain, and the sender in a program."""
