import inspect
import re
import subprocess
import sys

import pytest
from running import ROOT

import brain


def test_every_public_name_resolves_and_no_other():
    assert len({id(getattr(brain, name)) for name in brain.__all__}) == len(brain.__all__)
    with pytest.raises(AttributeError):
        brain.Nueron  # noqa: B018


@pytest.mark.parametrize(
    ("blocking", "awaited"), [(brain.Brain, brain.AsyncBrain), (brain.Handle, brain.AsyncHandle)]
)
def test_the_two_clients_have_the_same_methods(blocking, awaited):
    def methods(cls):
        public = inspect.getmembers(cls, callable)
        return {
            name: [(p.name, p.kind, p.default) for p in inspect.signature(method).parameters.values()]
            for name, method in public
            if not name.startswith("_")
        }

    assert methods(blocking) == methods(awaited)


TYPED = """
from typing import assert_type
from brain import AsyncBrain, Brain, DurableMap, Failed, Neuron, Replied, handles, resource
from collections.abc import Iterator
from notes import Archive, Note, Notebook, Noted, Pages, Read, Texts, Write

book = Brain().get(Notebook, "a")
assert_type(book.ask(Read()), Texts)
assert_type(book.options(timeout=1).state(), Pages)
assert_type(book.call(Notebook.repeat, "x", times=3), list[str])
assert_type(book.call(Notebook.nap, 1.0), int)
assert_type(next(book.outgoing(Noted)).synapse, Noted)
book.call(Notebook.repeat, 3)  # wrong
book.call(Notebook.repeat, "x", tims=3)  # wrong
book.call(Archive.pid)  # wrong
book.ask(Note())  # wrong
book.send(Pages())  # wrong
Note(text=1)  # wrong
from brain import Nueron  # wrong

@resource
def model() -> Iterator[bytes]:
    yield b""

class Typed(Neuron[Pages], alias="typed"):
    rows: DurableMap[str, Note]

    @handles(tries=2)
    async def on(self, replied: Replied[Write]) -> None:
        assert_type(replied.reply, Texts)
        assert_type(replied.original, Write)
        assert_type(self.state, Pages)
        assert_type(self.rows["a"], Note)
        assert_type(self.use(model), bytes)
        assert_type(await self.ask(Notebook.at("a"), Read()), Texts)
        assert_type(await self.call(Notebook.at("a"), Notebook.nap, 1), int)
        assert_type(await AsyncBrain().get(Notebook, "a").state(), Pages)
        await self.call(Notebook.at("a"), Notebook.nap, "long")  # wrong
        self.state.txets = []  # wrong
        self.emit("text")  # wrong
        self.rows[1] = Note()  # wrong

    @handles
    def failed(self, failed: Failed[Note]) -> None:
        assert_type(failed.original, Note)
"""


def test_a_checker_infers_replies_and_state_and_rejects_wrong_arguments(tmp_path):
    (tmp_path / "typed.py").write_text(TYPED)
    (tmp_path / "mypy.ini").write_text(
        f"[mypy]\nmypy_path = {ROOT}:{ROOT / 'tests/support'}\nfollow_imports = silent"
    )
    done = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "typed.py"], capture_output=True, text=True
    )
    rejected = {int(line) for line in re.findall(r"typed.py:(\d+): error", done.stdout)}
    wrong = {number for number, line in enumerate(TYPED.splitlines(), 1) if line.endswith("# wrong")}
    assert rejected == wrong, done.stdout
