"""What a beginner gets wrong at run time is named, with its fix."""

import sys
from functools import cached_property

import pytest
from pydantic import BaseModel

from brain import DurableMap, HandlerFailed, Neuron, Refusal, Synapse, capability, handles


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
    def send_to_class(self) -> None:
        self.send(Counter, Add())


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
