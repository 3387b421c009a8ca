"""Retries and redrives see what has changed, and repeat nothing that has taken effect."""

import asyncio
import sys

import pytest
from pydantic import BaseModel

from brain import Failed, HandlerFailed, Neuron, Refusal, Retry, Synapse, capability, handles

broken, seen = set(), []


class Credit(Synapse, alias="reruns.credit"): ...


class Run(Synapse, alias="reruns.run"):
    plan: str


class Books(BaseModel):
    cents: int = 0
    is_open: bool = False


class Account(Neuron[Books], alias="reruns.account"):
    @capability
    def open(self) -> None:
        self.state.is_open = True

    @capability
    def look(self) -> bool:
        seen.append((self.name, self.uuid()))
        return self.state.is_open

    @capability
    def require_open(self) -> None:
        if not self.state.is_open:
            raise Refusal("conflict", "Closed.")

    @capability
    async def look_at(self, other: str, *, adds: bool = False) -> bool:
        if adds:
            await self.call(Account.at(other), Account.add)
        return await self.call(Account.at(other), Account.look)

    @capability
    def add(self) -> None:
        if self.name in broken:
            seen.append("failed")
            raise OSError("It broke.")
        self.state.cents += 1

    @capability
    async def add_to(self, other: str) -> None:
        await self.call(Account.at(other), Account.add)

    @handles(tries=1)
    def credit(self, _: Credit) -> None:
        self.add()

    @capability
    def pay(self) -> None:
        self.state.cents -= 1
        self.send(Account.at("b"), Credit())

    @capability
    def delegate(self, plan: str) -> None:
        self.state.cents -= 1
        self.send(Account.at("runner"), Run(plan=plan))

    @handles(tries=2)
    async def run(self, run: Run) -> None:
        await PLANS[run.plan](self)
        self.state.is_open = True


class Refunding(Account, alias="reruns.refunding"):
    @handles
    def refund(self, failed: Failed[Credit | Run]) -> None:
        self.state.cents += 1


A, B, C = map(Account.at, "abc")


async def poll(self):
    await self.call(A, Account.look)
    await self.call(A, Account.add)
    if not await self.call(C, Account.look_at, "b"):
        raise Retry(60)


async def poll_while_adding(self):
    is_open, _ = await asyncio.gather(self.call(B, Account.look), self.call(A, Account.add))
    if not is_open:
        raise Retry(60)


async def poll_refusals(self):
    try:
        await self.call(B, Account.require_open)
    except Refusal:
        raise Retry(60) from None


async def poll_with_effects(self):
    await self.call(C, Account.look_at, "b", adds=True)
    raise Retry(60)


async def look_and_fail(self):
    await self.call(B, Account.look)
    raise OSError("It broke.")


async def add_patiently(self):
    try:
        await self.call(B, Account.add)
    except HandlerFailed:
        raise Retry(60) from None


async def add_or_give_up(self):
    await asyncio.gather(self.call(B, Account.add), return_exceptions=True)


async def add_elsewhere(self):
    try:
        await self.call(B, Account.add)
    except HandlerFailed:
        await self.call(C, Account.add)
    if "b" in broken:
        raise Retry(60)


async def add_both(self):
    await asyncio.gather(self.call(B, Account.add), self.call(C, Account.add))


async def add_through(self):
    await self.call(C, Account.add_to, "b")


async def add_and_wait(self):
    await self.call(B, Account.add)
    if "runner" in broken:
        raise Retry(86400)


PLANS = {name: plan for name, plan in list(globals().items()) if asyncio.iscoroutinefunction(plan)}


@pytest.fixture
def simulation(simulate):
    broken.clear(), seen.clear()
    return simulate(sys.modules[__name__])


@pytest.fixture
def brain(simulation):
    return simulation.client()


def state(brain, name):
    return brain.get(Account, name).state()


def letters(brain):
    """By the name of the neuron that each is for."""
    rows = brain.sql("select target, delivery, told from dead_letters")
    return {target.partition("/")[2]: (delivery, told) for target, delivery, told in rows}


def start(simulation, plan):
    simulation.client().get(Account, "runner").send(Run(plan=plan))
    simulation.advance(150)


def test_retry_asks_its_last_reads_again_with_the_same_uuids(simulation, brain):
    start(simulation, "poll")
    brain.get(B).call("open")
    simulation.advance(60)
    assert state(brain, "runner").is_open
    assert state(brain, "a").cents == 1
    assert [name for name, _ in seen] == ["a", "b", "b", "b", "b"]
    assert len(set(seen)) == 2
    start(simulation, "poll")
    assert len(set(seen)) == 4


def test_retry_asks_a_read_again_that_ran_beside_a_change(simulation, brain):
    start(simulation, "poll_while_adding")
    brain.get(B).call("open")
    simulation.advance(60)
    assert (state(brain, "runner").is_open, state(brain, "a").cents) == (True, 1)


def test_retry_asks_a_refused_call_again(simulation, brain):
    start(simulation, "poll_refusals")
    brain.get(B).call("open")
    simulation.advance(60)
    assert state(brain, "runner").is_open


def test_a_call_whose_own_call_changed_something_is_not_asked_again(simulation, brain):
    start(simulation, "poll_with_effects")
    assert (state(brain, "b").cents, len(seen)) == (1, 1)


@pytest.mark.brain_allow_failures("It broke")
def test_after_an_error_nothing_is_asked_again(simulation):
    start(simulation, "look_and_fail")
    assert len(seen) == 1


def test_an_abandoned_call_is_not_asked_again_and_its_redrive_answers_it(simulation, brain):
    broken.add("b")
    start(simulation, "add_patiently")
    ((delivery, told),) = letters(brain).values()
    assert (seen, told) == (["failed"] * 3, None)
    broken.clear()
    brain.redrive(delivery)
    simulation.advance(60)
    assert (state(brain, "runner").is_open, state(brain, "b").cents) == (True, 1)


@pytest.mark.parametrize("order", [["b", "runner"], ["runner", "b"]])
def test_a_caller_and_its_call_are_redriven_in_any_order(simulation, brain, order):
    broken.add("b")
    start(simulation, "add_both")
    broken.clear()
    for name in order:
        brain.redrive(letters(brain)[name][0])
    simulation.advance(5)
    assert (state(brain, "runner").is_open, state(brain, "b").cents, state(brain, "c").cents) == (True, 1, 1)
    assert brain.sql("select count(*) from _calls") == [(0,)]


@pytest.mark.parametrize("plan", ["add_or_give_up", "add_elsewhere"])
def test_a_call_is_not_redriven_once_its_caller_has_gone_on(simulation, brain, plan):
    broken.add("b")
    start(simulation, plan)
    delivery, told = letters(brain)["b"]
    assert told == "reruns.account/runner"
    with pytest.raises(Refusal, match=f"told to {told}"):
        brain.redrive(delivery)
    broken.clear()
    brain.redrive(delivery, force=True)
    simulation.advance(60)
    assert (state(brain, "runner").is_open, state(brain, "b").cents) == (True, 1)


def test_a_refund_far_up_a_chain_of_calls_holds_back_each_redrive(simulation, brain):
    broken.add("b")
    brain.get(Refunding, "payer").call("delegate", "add_through")
    simulation.advance(60)
    found = letters(brain)
    assert {name: told for name, (_, told) in found.items()} == dict.fromkeys(
        ["b", "c", "runner"], "reruns.refunding/payer"
    )
    for delivery, _ in found.values():
        with pytest.raises(Refusal, match="force"):
            brain.redrive(delivery)


def test_a_forced_redrive_that_fails_again_is_not_refunded_again(simulation, brain):
    broken.add("b")
    payer = brain.get(Refunding, "payer")
    payer.call("pay")
    brain.settle()
    with pytest.raises(Refusal, match=f"told to {payer.id}"):
        brain.redrive(letters(brain)["b"][0])
    brain.redrive(letters(brain)["b"][0], force=True)
    brain.settle()
    assert (payer.state().cents, letters(brain)["b"][1]) == (0, payer.id)


def test_a_sender_with_no_handler_was_not_told_and_will_not_be(simulation, brain):
    class Mended(Refunding, alias="reruns.account"): ...

    broken.add("b")
    brain.get(B).pause()
    brain.get(A).call("pay")
    brain.get(A).pause()
    brain.get(B).resume()
    brain.settle()
    broken.clear()
    simulation.restart(Mended)
    brain.redrive(letters(brain)["b"][0])
    brain.get(A).resume()
    brain.settle()
    assert (state(brain, "a").cents, state(brain, "b").cents) == (-1, 1)


def test_records_last_as_long_as_the_input_that_they_guard(simulation, brain):
    broken.add("runner")
    runner = brain.get(Account, "runner").options(idempotency_key="once")
    runner.send(Run(plan="add_and_wait"))
    simulation.advance(days=33)
    runner.send(Run(plan="add_and_wait"))
    broken.clear()
    simulation.advance(days=2)
    assert (state(brain, "runner").is_open, state(brain, "b").cents) == (True, 1)


def test_a_discarded_caller_leaves_no_record_and_counts_as_told(simulation, brain):
    broken.add("b")
    start(simulation, "add_both")
    brain.discard(letters(brain)["runner"][0])
    assert letters(brain)["b"][1] == "reruns.account/runner"
    assert brain.sql("select count(*) from _calls") == [(0,)]


@pytest.mark.seeds(4)
def test_polling_under_faults_changes_each_thing_once(simulate):
    broken.clear(), seen.clear()
    simulation = simulate(Account, faults=True)
    brain = simulation.client()
    start(simulation, "poll")
    simulation.advance(600)
    brain.get(B).call("open")
    simulation.advance(300)
    assert (state(brain, "runner").is_open, state(brain, "a").cents, len(set(seen))) == (True, 1, 2)
