"""A device's link through a brain's gateway. It needs no listener, and neither loses nor doubles a frame."""

from __future__ import annotations

from typing import TYPE_CHECKING

from brain.contracts.sensors import Frames
from brain.modules.sensors.device.neuron import DeviceNeuron
from brain.modules.sensors.transports import Link
from brain.native.codec import device_of

if TYPE_CHECKING:
    from brain import Brain


class BrainLink(Link):
    has_replies = False

    def __init__(self, brain: Brain, timeout: float) -> None:
        self._brain = brain
        self._timeout = timeout

    def send(self, message: bytes) -> None:
        neuron = self._brain.get(DeviceNeuron, str(device_of(message)))
        neuron.options(timeout=self._timeout).send(Frames(frames=[message]))

    def receive(self, timeout: float) -> None:
        return None

    def close(self) -> None:
        """The brain's client is its caller's to close."""
