"""Each mistake stops the start, and the error names the file and the class."""

import sys
from itertools import count

import pytest

from brain import ModuleError
from brain.testing import Simulation

PREAMBLE = """\
import threading
from pydantic import Base64Bytes, BaseModel, ConfigDict, Field, Secret, SecretStr
from brain import *
class Ping(Synapse, alias="m.ping"): ...
class Pong(Synapse, alias="m.pong"): ...
class Ask(Request[Pong], alias="m.ask"): ...
"""
NEURON = 'class Bad(Neuron, alias="m.bad"):\n    '
STATE = 'class Bad(Neuron[State], alias="m.bad"): ...'
FIELD = 'class Bad(Synapse, alias="m.bad"):\n    field: '
UPGRADED = "@upgrades(lambda fields: fields)\nclass Line(BaseModel): ...\n"

numbers = count()


@pytest.fixture
def module_file(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))

    def write(text, name=None):
        path = tmp_path / f"{name or f'mistaken{next(numbers)}'}.py"
        path.write_text(text)
        return path

    return write


@pytest.mark.parametrize(
    ("code", "told"),
    [
        ('class Bad(Synapse, alias="m.ping"): ...', "m.ping is taken by .*: Ping"),
        ('class Good(Neuron, alias="m.n"): ...\nclass Bad(Neuron, alias="m.n"): ...', "taken by .*: Good"),
        ("class Bad(Neuron): ...", "no alias"),
        ('class Bad(Neuron, alias="My Neuron"): ...', "lower-case"),
        ('class Bad(Neuron, alias="m.bad", placement=Shared): ...', r"Shared\(\)"),
        (
            "class Bad(Synapse): ...\n"
            'class N(Neuron, alias="m.n"):\n    @handles\n    def on(self, x: Bad): ...',
            "no alias",
        ),
        (
            'class Bad(Request, alias="m.b"): ...\n'
            'class N(Neuron, alias="m.n"):\n    @handles\n    def on(self, x: Bad): ...',
            "Request\\[Reply\\]",
        ),
        (NEURON + "@handles\n    def on(self, ping): ...", "ping has no annotation"),
        (NEURON + "@handles\n    def on(self, ping: 'Missing'): ...", "Missing"),
        (NEURON + "@handles\n    def on(self, ping: dict): ...", "dict is not a Synapse"),
        (NEURON + "@handles\n    def on(self, a: Ping, b: Pong): ...", "one synapse"),
        (
            NEURON + "@handles\n    def on(self, ask: Ask) -> Ping: ...",
            "returns Ping, but the reply to Ask is Pong",
        ),
        (NEURON + "@handles\n    def on(self, ask: Ask) -> None: ...", "the reply to Ask is Pong"),
        (NEURON + "@handles\n    def on(self, ping: Ping) -> Pong: ...", "nobody awaits a reply"),
        (NEURON + "@handles\n    def on(self, ping: Ping): yield", "does not yield"),
        (NEURON + "@handles\n    def on(self, ping: Replied[Ping]): ...", "not a Request"),
        (
            NEURON + "@handles\n    def a(self, x: Ping): ...\n    @handles\n    def b(self, x: Ping): ...",
            "already",
        ),
        (NEURON + "@handles\n    def send(self, ping: Ping): ...", "hides self.send"),
        (NEURON + "@handles(batch=True)\n    def on(self, ping: Ping): ...", "list"),
        (NEURON + "@handles(batch=True)\n    def on(self, asks: list[Ask]): ...", "turn of its own"),
        (NEURON + "@handles(emits=Pong)\n    def on(self, ping: Ping): ...", "take a list"),
        (NEURON + "@capability\n    def on(self, key: SecretStr) -> None: ...", "takes holds a secret"),
        (NEURON + "@capability\n    def on(self) -> list[SecretStr]: ...", "returns holds a secret"),
        (
            "class State(BaseModel):\n    n: int = Field(0, serialization_alias='N')\n" + STATE,
            "store State.n as N, and not read it back",
        ),
        (
            "class Inner(BaseModel):\n    n: int = Field(0, validation_alias='N')\n"
            'class Bad(Synapse, alias="m.bad"):\n    inner: list[Inner]',
            "store Inner.n as n, and not read it back",
        ),
        (NEURON + "def refund(self, failed: Failed[Ping]): ...", "never hear of m.ping"),
        (NEURON + "def paid(self, replied: Replied[Ask]): ...", "never hear of m.ask"),
        (NEURON + "def review(self, restored: Restored): ...", "never hear db.restored"),
        (
            "from brain.modules.execution import Finished\n" + NEURON + "def on(self, x: Finished[int]): ...",
            "never hear .*Mark it with @handles",
        ),
        (
            "class Base(Neuron):\n    @handles\n    def on(self, ping: Ping): ...\n"
            'class Bad(Base, alias="m.bad"):\n    def on(self, ping): ...',
            "replaces that of Base",
        ),
        ("class State(BaseModel):\n    data: bytes = b''\n" + STATE, "bytes that State could not store"),
        (
            "class Half(BaseModel, ser_json_bytes='base64'):\n    data: list[bytes]\n" + FIELD + "Half",
            "bytes that Half could not store",
        ),
        ("class File(BaseModel):\n    data: Base64Bytes\n" + FIELD + "File", "encoded twice"),
        (FIELD + "bytes | str | None", "union of bytes and str"),
        ("class More(BaseModel):\n    n: int = 0\n" + FIELD + "More | Ping", "read Ping back as More"),
        (FIELD + "Secret[str]", "holds a secret"),
        (FIELD + "list[Ping | Pong]", "read Pong back as Ping"),
        (NEURON + "@capability\n    def on(self, a: int) -> Ping | Pong: ...", "read Pong back as Ping"),
        (NEURON + "seen: list[str] = []", "shared by an actor's neurons"),
        (NEURON + "cache = {}", "shared by an actor's neurons"),
        (NEURON + "state: Ping", r"as in Neuron\[Count\]"),
        (NEURON + "@capability\n    def on(self) -> DurableList[int]: ...", "on the neuron's class"),
        (NEURON + "rows: DurableMap[str, int] = {'a': 1}", "starts empty"),
        (
            UPGRADED + "class State(BaseModel):\n    lines: list[Line] = []\n" + STATE,
            "holds Line, whose @upg",
        ),
        (UPGRADED + NEURON + "rows: DurableMap[str, list[Line]]", "holds Line, whose @upgrades"),
        (UPGRADED + 'class Bad(Synapse, alias="m.bad"):\n    line: Line', "holds Line, whose @upgrades"),
        (NEURON + "@handles(tries=0)\n    def on(self, ping: Ping): ...", "tries must be"),
        (NEURON + "@handles(broadcast=True)\n    def on(self, ping: Ping): ...", "the instance that hears"),
        (NEURON + "@capability\n    def do(self, x) -> None: ...", "x has no type annotation"),
        (NEURON + "@capability\n    def do(self, x: int): ...", "no return annotation"),
        (NEURON + "def __init__(self): ...", "__init__"),
        (NEURON + "rows: DurableMap[float, int]", "str or int"),
        (NEURON + "rows: DurableList[threading.Thread]", "cannot be stored"),
        ("State = dict\n" + STATE, "must be a pydantic BaseModel"),
        ("class State(BaseModel):\n    size: int\n" + STATE, "needs a default: size"),
        ("class State(BaseModel):\n    best: float = float('inf')\n" + STATE, "best is inf"),
        ("class State(BaseModel):\n    key: SecretStr | None = None\n" + STATE, "secret"),
        (
            "class State(BaseModel, arbitrary_types_allowed=True):\n    t: threading.Thread | None = None\n"
            + STATE,
            "cannot be stored as JSON",
        ),
    ],
)
def test_a_mistake_in_a_class(module_file, code, told):
    path = module_file(PREAMBLE + code)
    with pytest.raises(ModuleError, match=told) as caught:
        Simulation(path)
    assert str(caught.value).startswith(f"{path}: Bad")


@pytest.mark.parametrize(
    ("code", "told"),
    [
        ('module = Module("m", requires=["billing"])', "requires billing"),
        ('module = Module("m", connections=[Connection("m.none/*", Ping, "m.none/x")])', "no neuron type"),
        ('module = Module("m", transforms=[len])', "transforms must be a dict"),
        ('module = Module("sensors")', "has that name too"),
        (
            'module = Module("m", connections=[Connection("time.timer/tea", Ping, "m.n/x")])\n'
            'class N(Neuron, alias="m.n"): ...',
            "~time.timer/tea for the workspace's",
        ),
        (
            NEURON + "@handles\n    def on(self, x: Ping): ...\n    @handles\n    def on(self, x: Pong): ...",
            "two methods named on",
        ),
        ("@upgrades(len)\n" + UPGRADED, "@upgrades twice"),
        ("import missing_package", "(?s)line 7.*missing_package"),
        ("def broken(:", "SyntaxError"),
    ],
)
def test_a_mistake_in_the_module(module_file, code, told):
    path = module_file(PREAMBLE + code)
    with pytest.raises(ModuleError, match=told) as caught:
        Simulation(path)
    assert str(path) in str(caught.value)


def test_a_view_that_does_not_work(module_file):
    path = module_file(PREAMBLE + 'module = Module("m", views={"sums": "select nothing from neurons"})')
    with pytest.raises(ModuleError, match="The view sums of module m"):
        Simulation(path)


def test_a_file_named_like_another_module(module_file):
    with pytest.raises(ModuleError, match=r"that name belongs to .*queue.py. Rename yours"):
        Simulation(module_file(PREAMBLE, "queue"))


def test_a_module_takes_what_it_defines_and_not_what_it_imports(module_file, simulate):
    module_file(
        PREAMBLE + 'class Far(Neuron, alias="m.far"): ...\nmodule = Module("far")', "imported_from_afar"
    )
    near = module_file('from imported_from_afar import *\nclass Near(Neuron, alias="m.near"): ...')
    status = simulate(near).client().status()
    assert [each["type"] for each in status["types"] if each["type"].startswith("m.")] == ["m.near"]
    assert "far" not in [module["name"] for module in status["modules"]]
