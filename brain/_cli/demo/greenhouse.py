"""The module that `brain demo` runs: a thermostat for each greenhouse, which counts its readings."""

from pydantic import BaseModel

from brain import Connection, Module, Neuron, Request, Synapse, handles
from brain.contracts.sensors import Readings

LIMIT_KELVIN = 303.15


class TooHot(Synapse, alias="greenhouse.too-hot"):
    kelvin: float


class Peak(Synapse, alias="greenhouse.peak"):
    kelvin: float


class ReadPeak(Request[Peak], alias="greenhouse.read-peak"): ...


class Climate(BaseModel):
    readings: int = 0
    peak: float = 0.0


class Thermostat(Neuron[Climate], alias="greenhouse.thermostat"):
    @handles(emits=[TooHot])
    def watch(self, frame: Readings) -> None:
        for reading in frame.readings:
            self.state.readings += 1
            if reading.unit == "K":
                self.state.peak = max(self.state.peak, reading.value)
                if reading.value > LIMIT_KELVIN:
                    self.emit(TooHot(kelvin=reading.value))

    @handles
    def peak(self, request: ReadPeak) -> Peak:
        return Peak(kelvin=self.state.peak)


module = Module(
    "greenhouse", connections=[Connection("sensors.device/*", Readings, "greenhouse.thermostat/{name}")]
)
