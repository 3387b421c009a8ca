"""Test modules against the real kernel, in one process and on a clock that you move."""

from brain.testing._failures import UnseenFailureWarning
from brain.testing._simulation import Simulation

__all__ = ["Simulation", "UnseenFailureWarning"]
