"""For a neuron whose work goes on in its actor between turns. See docs/modules.md."""

from brain.kernel.api import NEXT_START, Background, Outside, PlainData, Started, TurnControl

__all__ = ["NEXT_START", "Background", "Outside", "PlainData", "Started", "TurnControl"]
