"""Handlers that take their whole process with them."""

import os
import time

from pydantic import BaseModel

from brain import Neuron, Shared, Synapse, handles


class Dose(Synapse, alias="crashing.dose"):
    effect: str = "none"


class Doses(BaseModel):
    count: int = 0


class Crasher(Neuron[Doses], alias="crashing.taster", placement=Shared()):
    @handles(batch=True, timeout=2)
    def taste(self, doses: list[Dose]) -> None:
        for dose in doses:
            if dose.effect == "exit":
                os._exit(1)
            if dose.effect == "block":
                time.sleep(3600)
            self.state.count += 1
