"""What trouble in one place costs a neuron that has no part in it. `run.py` lists the troubles."""
