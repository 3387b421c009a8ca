"""`brain new`: a folder with a module, its test and its settings."""

from __future__ import annotations

import importlib.util
import keyword
import re
from argparse import Namespace
from pathlib import Path
from shlex import quote

from brain._runtime.settings import Settings
from brain.contracts.core.errors import Refusal
from brain.kernel.catalog.loading import built_ins

_MODULE = '''\
"""A counter that remembers, whatever crashes."""

from pydantic import BaseModel

from brain import Neuron, Request, Synapse, handles


class Add(Synapse, alias="{name}.add"):
    amount: int = 1


class Total(Synapse, alias="{name}.total"):
    total: int


class ReadTotal(Request[Total], alias="{name}.read-total"): ...


class Count(BaseModel):
    total: int = 0


class Counter(Neuron[Count], alias="{name}.counter"):
    @handles
    def add(self, add: Add) -> None:
        self.state.total += add.amount

    @handles
    def read(self, request: ReadTotal) -> Total:
        return Total(total=self.state.total)
'''

_TEST = """\
from brain.testing import Simulation

import {name}


def test_the_total_survives_a_crash():
    with Simulation({name}) as simulation:
        counter = simulation.client().get({name}.Counter, "first")
        counter.send({name}.Add(amount=2))
        simulation.restart()
        assert counter.ask({name}.ReadTotal()).total == 2
"""

_SETTINGS = """\
# What `brain up` runs when it is given no module.
modules = ["{name}.py"]
"""


def run(options: Namespace) -> None:
    folder = Path(options.name)
    name = re.sub(r"[-. ]+", "_", folder.resolve().name.lower())
    if not re.fullmatch("[a-z][a-z0-9_]{0,63}", name) or keyword.iskeyword(name):
        fix = "Start with a letter, and use letters, digits, - and _."
        raise Refusal("invalid", f"{folder.resolve().name!r} cannot name a Python module.", fix=fix)
    taken = importlib.util.find_spec(name)
    if (taken and taken.origin) or name in built_ins() or name in Settings.model_fields:
        raise Refusal("conflict", f"The name {name} is in use by Python or Brain.", fix=f"Try my_{name}.")
    files = {f"{name}.py": _MODULE, f"test_{name}.py": _TEST, "brain.toml": _SETTINGS}
    if present := [file for file in files if (folder / file).exists()]:
        raise Refusal("conflict", f"{folder / present[0]} exists, so nothing was written.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for file, template in files.items():
            (folder / file).write_text(template.format(name=name))
    except OSError as error:
        raise Refusal("invalid", f"{folder} cannot be written: {error.strerror}.") from None
    print(f"""Created {", ".join(files)} in {folder}. Next:

  cd {quote(str(folder))}
  brain up    # and in a second terminal:
  brain send {name}.counter/first {name}.add '{{"amount": 2}}'
  brain ask {name}.counter/first {name}.read-total""")
