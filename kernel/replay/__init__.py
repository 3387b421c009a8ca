"""Runs a neuron's retained input through today's code, off to the side. It writes nothing."""
