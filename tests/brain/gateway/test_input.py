"""What scripts bring is checked at the entrance, and a refusal leaves nothing behind."""

import json
import math

import pytest
from notes import Note, Notebook, Read
from pydantic import BaseModel

from brain import DurableMap, HandlerFailed, Neuron, Refusal, Synapse, capability, handles


class Inner(BaseModel):
    size: float = 0


class Parcel(Synapse, alias="input.parcel"):
    inner: Inner = Inner()
    anything: object = None
    data: bytes = b""


class Dock(Neuron, alias="input.dock"):
    @handles
    def take(self, parcel: Parcel) -> None: ...


@pytest.fixture
def brain(simulate):
    return simulate(Notebook, Dock).client()


def nested(depth):
    value = []
    for _ in range(depth):
        value = [value]
    return value


@pytest.mark.parametrize(
    ("body", "told"),
    [
        ({"extra": 1}, "extra: Extra inputs.*Its fields are: inner, anything, data"),
        ({"inner": {"sise": 1}}, "inner.sise: Extra inputs"),
        ({"inner": {"size": "big"}}, "inner.size: Input should be a valid number"),
        ({"inner": {"size": "inf"}}, "inner.size is inf"),
        ({"anything": [math.nan]}, "anything.0 is nan"),
        ({"anything": {"a": "x\0"}}, "anything.a holds NUL"),
        ({"anything": {"\0": 1}}, "holds NUL"),
        ({"anything": "\udc80"}, "anything holds a lone surrogate"),
        ({"anything": nested(300)}, "anything is nested more than"),
        ({"anything": "x" * 300_000}, "the limit is 262,144"),
    ],
)
def test_a_bad_body_is_refused_by_field_name(brain, body, told):
    with pytest.raises(Refusal, match=told):
        brain.get(Dock, "d").send("input.parcel", body)
    assert brain.sql("select * from outbox") == brain.sql("select * from incoming") == []


@pytest.mark.parametrize(
    "value", ["\\u0000", "NaN null Infinity", "é\U0001f9e0", 2**70, -0.5, nested(50), None]
)
def test_an_odd_but_sound_body_round_trips(brain, value):
    parcel = Parcel(anything=value, data=bytes(range(256)))
    brain.get(Dock, "d").send(parcel)
    brain.settle()
    assert [entry.synapse for entry in brain.get(Dock, "d").incoming(Parcel)] == [parcel]
    assert brain.sql("select count(body -> 'data') from incoming") == [(1,)]


def test_the_size_limit_is_exact(brain):
    room = 256 * 1024 - len(Note().model_dump_json())
    book = brain.get(Notebook, "a")
    book.send(Note(text="x" * room))
    with pytest.raises(Refusal, match="262,145 bytes"):
        book.send(Note(text="x" * (room + 1)))


@pytest.mark.parametrize("name", ["Living room", "aa:bb:cc", "a/b", "'; drop table--", "é" * 128])
def test_any_printable_name_will_do(brain, name):
    brain.get(Notebook, name).ask(Read())
    assert brain.sql("select neuron, name from neurons") == [(f"notes.notebook/{name}", name)]


@pytest.mark.parametrize("name", ["", "a\nb", "a\0", "\ud800", "é" * 129, 42])
def test_a_bad_name_is_refused(brain, name):
    with pytest.raises(Refusal, match="invalid: A neuron's name"):
        brain.get(Notebook, name)


def test_names_are_compared_after_nfc(brain):
    brain.send_many([("notes.notebook/cafe\u0301", Note(text="x"))])
    assert brain.get(Notebook, "caf\u00e9").ask(Read()).texts == ["x"]


def test_unknown_types_and_aliases_get_the_near_match(brain):
    with pytest.raises(Refusal, match=r"not_found.*Did you mean notes.notebook"):
        brain.get("notes.notbook/a").send(Note())
    with pytest.raises(Refusal, match=r"unhandled.*Did you mean notes.read"):
        brain.get(Notebook, "a").ask("notes.red")
    with pytest.raises(Refusal, match="not a request"):
        brain.get(Notebook, "a").ask("notes.note")


def test_send_many_says_how_far_it_got(brain):
    pairs = [(Dock.at("d"), ("input.parcel", {"bad": 1} if number == 2500 else {})) for number in range(5000)]
    with pytest.raises(Refusal, match=r"Synapse 2,501: .* The first 2,000 were sent"):
        brain.send_many(pairs)
    brain.settle()
    assert brain.sql("select count(*) from incoming") == [(2000,)]


@pytest.mark.parametrize(
    "query",
    [
        "delete from _entries",
        "create table mine (x int)",
        "with gone as (select 1) update _neurons set turns = 0",
        "select 1; delete from _entries",
        "attach 'other.db' as other",
        "vacuum into 'copy.db'",
        "pragma journal_mode = delete",
    ],
)
def test_sql_cannot_write(brain, query, tmp_path):
    brain.get(Notebook, "a").ask(Read())
    with pytest.raises(Refusal):
        brain.sql(query)
    assert brain.sql("select turns, (select count(*) from incoming) from neurons") == [(1, 1)]
    assert list(tmp_path.iterdir()) == []


def test_sql_has_a_time_limit_and_takes_parameters(brain):
    endless = "with recursive n(i) as (select 1 union all select i + 1 from n) select count(*) from n"
    with pytest.raises(Refusal, match=r"more than 0.2 s"):
        brain.sql(endless, timeout=0.2)
    (row,) = brain.sql("select :text as said, '?%' as plain", {"text": "'); --"})
    assert (row[0], row["said"], dict(row)) == ("'); --", "'); --", {"said": "'); --", "plain": "?%"})
    assert brain.sql("select ? + ?", [1, 2]) == [(3,)]


ODD = {"nul": "a\0b", "surrogate": "a\udc80", "huge": 10**400, "nan": math.nan, "deep": nested(300)}


class Kept(BaseModel):
    value: object = None


class Scheduler(Neuron[Kept], alias="input.keeper"):
    by_key: DurableMap[str, int]

    @capability
    def use_as(self, part: str, case: str) -> None:
        if part == "state":
            self.state.value = ODD[case]
        elif part == "key":
            self.by_key[ODD[case]] = 1
        else:
            raise Refusal("conflict", ODD[case], fix=ODD[case])


@pytest.mark.parametrize("case", ["nul", "surrogate"])
def test_text_that_cannot_be_stored_is_refused_as_a_key_and_escaped_in_a_reason(simulate, case):
    brain = simulate(Scheduler).client()
    keeper = brain.get(Scheduler, "k")
    with pytest.raises(Refusal, match="An idempotency key must be printable"):
        keeper.options(idempotency_key=ODD[case])
    with pytest.raises(HandlerFailed, match="A key of by_key holds"):
        keeper.call(Scheduler.use_as, "key", case)
    with pytest.raises(Refusal, match=r"a\\(x00b|udc80)") as refused:
        keeper.call(Scheduler.use_as, "reason", case)
    assert brain.sql("select error from incoming where outcome = 'refused'") == [(refused.value.reason,)]
    with pytest.raises(Refusal, match="invalid"):
        brain.sql("select ?", [ODD[case]]) if case == "surrogate" else brain.sql(f"select '{ODD[case]}'")


def test_odd_state_round_trips_or_fails_its_turn_by_field_name(simulate):
    brain = simulate(Scheduler).client()
    keeper = brain.get(Scheduler, "k")
    keeper.call(Scheduler.use_as, "state", "huge")
    for case in ("nul", "surrogate", "nan", "deep"):
        with pytest.raises(HandlerFailed, match=r"The state of input.keeper: value"):
            keeper.call(Scheduler.use_as, "state", case)
    assert (
        keeper.state().value == json.loads(brain.sql("select state from neurons")[0][0])["value"] == 10**400
    )
