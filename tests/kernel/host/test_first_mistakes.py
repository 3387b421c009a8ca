"""What a beginner gets wrong at run time is named, with its fix."""

import asyncio
import sys
from datetime import datetime, timedelta, timezone
from functools import cached_property
from typing import ClassVar

import pytest
from pydantic import BaseModel

from brain import DurableMap, Failed, HandlerFailed, Neuron, Refusal, Synapse, capability, handles


class Add(Synapse, alias="first.add"): ...


class Count(BaseModel):
    total: int = 0


class Counter(Neuron[Count], alias="first.counter"):
    rows: DurableMap[str, int]

    def add(self, add: Add) -> None: ...

    @cached_property
    def worked_out(self) -> int:
        return 1

    @capability
    def assign(self, name: str) -> None:
        setattr(self, name, self.worked_out)

    @capability
    def forget_to_await(self) -> None:
        self.state.total += 1
        self.call(Counter.at("b"), Counter.assign, "_scratch")

    @capability
    def send_to_class(self) -> None:
        self.send(Counter, Add())


class Event(BaseModel, extra="allow"): ...


class Got(Synapse, alias="first.got"):
    event: Event


class Inbox(Neuron, alias="first.inbox"):
    @handles
    def got(self, got: Got) -> None: ...

    @capability
    def refuse(self, event: Event) -> None:
        raise Refusal("conflict", f"Not {event.colour}.")

    @capability
    async def pass_on(self, event: Event) -> None:
        async with asyncio.TaskGroup() as group:
            group.create_task(self.call(Inbox.at("b"), Inbox.refuse, event))


class Stateless(Neuron, alias="first.stateless"):
    LIMITS: ClassVar[dict[str, int]] = {}

    @capability
    def keep(self) -> None:
        self.state = Count(total=1)

    @handles
    def hear(self, failed: Failed[Add]) -> None:
        self.describe(failed)

    def describe(self, failed: Failed[Add]) -> None: ...


@pytest.fixture
def brain(simulate):
    return simulate(sys.modules[__name__]).client()


def fix_for(mistake):
    with pytest.raises(Refusal) as refused:
        mistake()
    return refused.value.fix


@pytest.mark.parametrize(("name", "told"), [("total", "self.state.total"), ("rows", "Clear it")])
def test_what_a_turn_would_lose_with_its_instance_fails_it(brain, name, told):
    counter = brain.get(Counter, "a")
    counter.call(Counter.assign, "_scratch")
    with pytest.raises(HandlerFailed, match=told):
        counter.call(Counter.assign, name)


def test_refusals_name_the_fix(brain):
    counter = brain.get(Counter, "a")
    assert "@handles" in fix_for(lambda: counter.send(Add()))
    assert 'Counter.at("name")' in fix_for(lambda: counter.call(Counter.send_to_class))
    assert 'get(Counter, "name")' in fix_for(lambda: brain.get(Counter))
    assert fix_for(lambda: brain.sql("select * from reading")).startswith("Did you mean readings? Choose")


def test_a_misspelt_option_is_named():
    with pytest.raises(TypeError, match=r"no option emit\. Did you mean emits"):
        handles(emit=[Add])


def test_a_call_that_is_never_awaited_fails_its_turn(brain):
    with pytest.raises(HandlerFailed, match="never awaited"):
        brain.get(Counter, "a").call(Counter.forget_to_await)
    assert brain.get(Counter, "a").state().total == 0


def test_a_scripts_wrong_arguments_are_named(brain):
    for mistake, told in (
        (lambda: brain.get(Count, "a"), "not a Neuron class"),
        (lambda: brain.get(Counter, "a").send(Add(), {"total": 1}), "a synapse alone"),
        (lambda: brain.send_many([Add()]), "pairs"),
        (lambda: brain.send_many([(Counter, Add())]), "not a neuron's id"),
        (lambda: brain.connect(Counter, Add, Counter.at("a")), "not a neuron's id"),
        (lambda: brain.settle("soon"), "timeout is 'soon'"),
        (lambda: brain.sql("select ?", "text"), "a list or a dict"),
        (lambda: brain.sql("select ?", [datetime(2026, 1, 1)]), "time zone"),
    ):
        with pytest.raises((Refusal, TypeError, ValueError), match=told):
            mistake()


def test_a_query_takes_times_and_dates(brain):
    brain.get(Counter, "a").options(timeout="1m").call(Counter.assign, "_scratch")
    start = datetime(2026, 1, 1, 2, tzinfo=timezone(timedelta(hours=2)))
    since = [start, start + timedelta(minutes=1), start.date(), start.date() + timedelta(days=1)]
    counts = [brain.sql("select count(*) from incoming where at >= ?", [each])[0][0] for each in since]
    assert counts == [1, 0, 1, 0]


def test_a_state_that_was_never_declared_is_not_dropped_in_silence(brain):
    with pytest.raises(HandlerFailed, match=r"Neuron\[Count\]"):
        brain.get(Stateless, "a").call(Stateless.keep)


def test_an_inner_model_that_allows_unknown_fields_keeps_them(brain):
    inbox = brain.get(Inbox, "a")
    inbox.send(Got(event=Event(colour="red")))
    brain.settle()
    assert next(inbox.incoming()).synapse.event.colour == "red"
    with pytest.raises(Refusal, match="Not red"):
        inbox.call("refuse", event={"colour": "red"})


def test_a_refusal_inside_a_task_group_is_the_turns_refusal(brain):
    with pytest.raises(Refusal, match="Not red"):
        brain.get(Inbox, "a").call(Inbox.pass_on, Event(colour="red"))
