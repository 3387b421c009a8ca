"""A JSON number keeps its digits on the way to a Decimal, through each edge of a real brain."""

import asyncio
import json
from collections import OrderedDict, deque
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum
from typing import Annotated, Any, Literal, NamedTuple

import httpx2
import pytest
from ledgers import EXACT, LONG, WRITTEN, Book, Booked, Ledger
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from pydantic import (
    AfterValidator,
    AliasChoices,
    AliasPath,
    BaseModel,
    ConfigDict,
    Field,
    RootModel,
    ValidationError,
    WithJsonSchema,
    create_model,
)
from pydantic_core import to_json
from running import PACKED, SUPPORT, Up, run_brain
from serving import Served
from typing_extensions import TypedDict

from brain.commands import json_argument
from brain.contracts.core.exact_json import quote_decimals, read_json, with_decimals, write_json

pytestmark = pytest.mark.real_brain

D = Decimal
JSON = {"Content-Type": "application/json"}


class Pair(NamedTuple):
    rate: float
    amount: Decimal


@dataclass
class Priced:
    amount: Decimal


class Keyed(TypedDict):
    amount: Decimal


class Tree(BaseModel):
    amount: Decimal
    parts: list["Tree"] = []


class Renamed(BaseModel):
    model_config = ConfigDict(validate_by_name=True)
    amount: Decimal = Field(validation_alias=AliasChoices("sum", "total", AliasPath("sums", 1)))


class Open(BaseModel):
    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Decimal]
    memo: Any


class Kind(Enum):
    CASH = "cash"


class Cash(BaseModel):
    kind: Literal["cash"]
    value: Decimal


class Remark(BaseModel):
    kind: Literal["remark"]
    value: Any


class Gauge(BaseModel):
    unit: str
    value: float


TAGGED = Annotated[Cash | Remark, Field(discriminator="kind")]
CASES = [
    (Decimal, LONG, D(LONG)),
    (Decimal, "1.10", D("1.10")),
    (Decimal, "2.0", D("2.0")),
    (Decimal, "-0.10", D("-0.10")),
    (Decimal, "1e2", D("1E+2")),
    (Decimal, "1E-400", D("1E-400")),
    (Decimal, "0.10000000000000001", D("0.10000000000000001")),
    (Decimal, "9007199254740993", D(9007199254740993)),
    (Decimal | None, "1.10", D("1.10")),
    (Decimal | None, "null", None),
    (int | Decimal, LONG, D(LONG)),
    (int | Decimal, "9007199254740993", 9007199254740993),
    (float | Decimal, "1.10", D("1.10")),
    (float | Decimal, "9007199254740993", D(9007199254740993)),
    (list[float | Decimal], "[1.5, 2.0, 1e-7, 0.00001]", [1.5, 2.0, 1e-7, 1e-5]),
    (Annotated[Decimal, Field(strict=True, decimal_places=2)], LONG, D(LONG)),
    (Annotated[Decimal, AfterValidator(Decimal.copy_abs), WithJsonSchema({})], "-1.10", D("1.10")),
    (dict[str, list[Decimal]], '{"a": [1.10, 2]}', {"a": [D("1.10"), D(2)]}),
    (OrderedDict[int, Decimal], '{"1": 1.10}', OrderedDict({1: D("1.10")})),
    (Sequence[Decimal], "[1.10]", [D("1.10")]),
    (deque[Decimal], "[1.10]", deque([D("1.10")])),
    (frozenset[Decimal], "[1.10]", frozenset([D("1.10")])),
    (tuple[Decimal, ...], "[1.10, 2.20]", (D("1.10"), D("2.20"))),
    (tuple[Any, Decimal, float, int], "[1.10, 1.10, 1.10, 2.0]", (1.1, D("1.10"), 1.1, 2)),
    (Pair, "[1.10, 1.10]", Pair(1.1, D("1.10"))),
    (Pair, '{"rate": 1.10, "amount": 1.10}', Pair(1.1, D("1.10"))),
    (Priced, '{"amount": 1.10}', Priced(D("1.10"))),
    (Keyed, '{"amount": 1.10}', {"amount": D("1.10")}),
    (RootModel[list[Decimal]], "[1.10]", RootModel[list[Decimal]]([D("1.10")])),
    (Tree, '{"amount": 1, "parts": [{"amount": 1.10}]}', Tree(amount=1, parts=[Tree(amount="1.10")])),
    (Renamed, '{"total": 1.10}', Renamed(amount="1.10")),
    (Renamed, '{"amount": 1.10}', Renamed(amount="1.10")),
    (Renamed, '{"sums": [0, 1.10]}', Renamed(amount="1.10")),
    (Open, '{"memo": 1.10, "tax": 2.0}', Open(memo=1.1, tax="2.0")),
    (TAGGED, '{"kind": "cash", "value": 2.0}', Cash(kind="cash", value="2.0")),
    (TAGGED, '{"kind": "remark", "value": 1.10}', Remark(kind="remark", value=1.1)),
    (Remark | Cash, '{"kind": "remark", "value": 1.10}', Remark(kind="remark", value=1.1)),
    (Gauge | Cash, '{"kind": "cash", "value": 2.0}', Cash(kind="cash", value="2.0")),
    (tuple[int, Decimal] | Gauge, "[1, 2.0]", (1, D("2.0"))),
    (list[Decimal] | dict[str, float], "[2.0]", [D("2.0")]),
    (list[float] | dict[str, Decimal], '{"a": 2.0}', {"a": D("2.0")}),
    (tuple[Decimal, str, Any], '[1.10, "1.10]", {"a": [1.10]}]', (D("1.10"), "1.10]", {"a": [1.1]})),
]


@pytest.mark.parametrize(("annotation", "written", "expected"), CASES)
def test_a_number_is_exact_in_a_decimal_and_a_float_elsewhere(annotation, written, expected):
    model, body = create_model("Holder", it=(annotation, ...)), f'{{"it": {written}}}'
    passed_on = quote_decimals(model, write_json(read_json(body)))
    assert repr(model.model_validate_json(passed_on).it) == repr(expected)
    assert repr(model.model_validate(with_decimals(model, read_json(body))).it) == repr(expected)


@pytest.mark.parametrize(
    "body",
    [
        '{"amount": 1.10,',
        '{"amount": 1e-99999999999999999999}',
        '{"amount": 1.10, "rate": NaN}',
        '{"amount": 1.10, "rate": 1e999}',
        r'{"amount": 1.10, "memo": "\ud800"}',
        '{"amount": 1.10, "lines": {"a": 1.10}}',
        '{"amount": 1.10, "memo": ' + "[" * 5000 + "]" * 5000 + "}",
    ],
    ids=range(7),
)
def test_a_bad_body_is_left_for_validation_to_refuse(body):
    with pytest.raises(ValidationError):
        Book.model_validate_json(quote_decimals(Book, body))


def test_what_surrounds_a_number_is_written_as_pydantic_writes_it():
    data = {1: (read_json("1.10"), b"\xff", Kind.CASH), 'a"é': {None: D(5)}, "b": []}
    assert write_json(data) == to_json(data, bytes_mode="base64").decode().replace("1.1", "1.10")


def test_a_commands_argument_makes_an_exact_synapse():
    assert Book(**json_argument(WRITTEN)).model_dump(mode="json", by_alias=True) == EXACT


def test_a_float_that_a_typed_client_sends_for_a_union_stays_a_float():
    model = create_model("Holder", it=(list[float | Decimal], ...))
    sent = model(it=[2.0, 1e-7, 1e-5, 1e15, 1e16, 0.1 + 0.2, -0.0, 5e-324, D("1.10")])
    assert repr(model.model_validate_json(quote_decimals(model, sent.model_dump_json()))) == repr(sent)


@pytest.fixture(scope="module")
def brain(tmp_path_factory):
    with Up(tmp_path_factory.mktemp("decimals"), SUPPORT / "ledgers.py", *PACKED) as up:
        yield Served(up)


def last_of(brain, name):
    brain.settle()
    return brain.operator.get("/brain/state", neuron=f"ledgers.ledger/{name}")["state"]["last"]


def test_from_the_commands(brain):
    def command(*arguments, **options):
        done = run_brain(*arguments, cwd=brain.up.folder, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert json.loads(command("ask", "ledgers.ledger/asked", "ledgers.book", WRITTEN)) == EXACT
    assert json.loads(command("call", "ledgers.ledger/called", "echo", WRITTEN)) == EXACT
    command("send", "ledgers.ledger/sent", "ledgers.booked", "-", input=WRITTEN)
    with brain.up.client() as script:
        script.connect("db.client/*", Booked, "ledgers.ledger/emitted")
    command("emit", "ledgers.booked", WRITTEN)
    assert last_of(brain, "sent") == last_of(brain, "emitted") == EXACT


@pytest.mark.parametrize("alias", ["ledgers.book", "ledgers.ledger:echo"])
def test_from_http(brain, alias):
    post = brain.operator.http.post
    whole = f'\ufeff{{"alias": "{alias}", "target": "http", "payload": {WRITTEN}}}'
    assert post("/fire", content=whole, headers=JSON).json()["reply"] == EXACT
    assert post(f"/fire/{alias}?target=http", content=WRITTEN).json()["reply"] == EXACT


def test_from_a_modules_routes(brain):
    def post(path, body):
        return brain.operator.http.post(f"/ledgers/{path}", content=body, headers=JSON).json()

    assert post("entry", WRITTEN) == {"entry": EXACT, "memo": "3.5", "body": WRITTEN}
    assert post("amount", LONG) == LONG
    assert post("parts", WRITTEN) == [LONG, "1.10"]
    assert "body.amount" in post("entry", '{"amount": [1.10]}')["reason"]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_from_mcp(brain, mode):
    class Writing(httpx2.AsyncHTTPTransport):
        """The official client writes only floats, so the numbers are put in on the way."""

        async def handle_async_request(self, request):
            body = (await request.aread()).replace(b'{"written":true}', WRITTEN.encode())
            headers = {name: value for name, value in request.headers.items() if name != "content-length"}
            written = httpx2.Request(request.method, request.url, headers=headers, content=body)
            return await super().handle_async_request(written)

    async def converse():
        async with (
            httpx2.AsyncClient(headers=brain.operator.headers, transport=Writing(), trust_env=False) as http,
            Client(streamable_http_client(f"{brain.url}/mcp", http_client=http), mode=mode) as client,
        ):
            firing = {"contract": "ledgers.book", "target": "mcp", "arguments": {"written": True}}
            assert (await client.call_tool("fire", firing)).structured_content["reply"] == EXACT
            assert (await client.call_tool("echo_entry", {"written": True})).structured_content == EXACT

    asyncio.run(converse())


def test_from_the_literals_of_a_mapping(simulate):
    brain = simulate(Ledger).client()
    mapping = f"to:ledgers.booked{{amount={LONG}, rate=2.50, memo=3.50}}"
    brain.connect("db.client/script", Booked, "ledgers.ledger/a", transform=mapping)
    brain.emit(Booked(amount=0, lines=[{"unitPrice": "1.10"}]))
    brain.settle()
    assert brain.get(Ledger, "a").state().last.model_dump(mode="json", by_alias=True) == EXACT
