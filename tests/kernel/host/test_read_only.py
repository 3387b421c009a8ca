"""Requests that are answered from the last commit."""

import asyncio
from collections import OrderedDict, deque
from dataclasses import dataclass, field
from random import Random

import pytest
from pydantic import BaseModel, ConfigDict, PrivateAttr

from brain import (
    DurableMap,
    HandlerFailed,
    ModuleError,
    Neuron,
    Own,
    Refusal,
    Replied,
    Request,
    Retry,
    Synapse,
    capability,
    erase,
    handles,
    resource,
)
from brain.kernel.catalog import stored
from brain.kernel.catalog.neuron_types import read_type


class Sum(Synapse, alias="till.sum"):
    cents: int


class Look(Request[Sum], alias="till.look"): ...


class Pay(Synapse, alias="till.pay"):
    cents: int = 1
    seconds: float = 0


class Line(BaseModel):
    model_config = ConfigDict(validate_assignment=True)
    cents: int = 0


class Note(BaseModel, extra="allow"):
    _seen: int = PrivateAttr(0)


@dataclass(slots=True)
class Drawer:
    coins: list[int] = field(default_factory=list)


class Takings(BaseModel):
    cents: int = 0
    lines: list[Line] = [Line(), Line(cents=2)]
    by_day: dict[str, list[int]] = {"mon": [1]}
    tags: set[str] = {"a"}
    recent: deque[int] = deque([1, 2])
    order: OrderedDict[str, int] = OrderedDict(a=1, b=2)
    pair: tuple[list[int], int] = ([], 0)
    note: Note = Note()
    drawer: Drawer = Drawer()


CHANGES = {
    "field": lambda n: setattr(n.state, "cents", 5),
    "whole": lambda n: setattr(n, "state", Takings(cents=5)),
    "validated": lambda n: setattr(n.state.lines[1], "cents", 3),
    "append": lambda n: n.state.lines.append(Line()),
    "reverse": lambda n: n.state.lines.reverse(),
    "inner": lambda n: n.state.by_day["mon"].clear(),
    "key": lambda n: n.state.by_day.update(tue=n.state.by_day.pop("mon")),
    "set": lambda n: n.state.tags.add("b"),
    "deque": lambda n: n.state.recent.rotate(),
    "order": lambda n: n.state.order.move_to_end("a"),
    "tuple": lambda n: n.state.pair[0].append(1),
    "extra": lambda n: setattr(n.state.note, "more", 1),
    "dataclass": lambda n: n.state.drawer.coins.append(1),
    "collection": lambda n: n.parts.update(z=1),
    "send": lambda n: n.send(n.id, Pay()),
    "emit": lambda n: n.emit(Sum(cents=1)),
    "alarm": lambda n: n.set_alarm("a", Pay(), after=1),
    "cancel": lambda n: n.cancel_alarm("a"),
    "outside": lambda n: n.outside(),
    "erase": erase,
}


@resource
async def rates():
    await asyncio.sleep(1)
    yield 3


class Till(Neuron[Takings], alias="till.till"):
    parts: DurableMap[str, int]

    @handles
    async def pay(self, pay: Pay) -> None:
        self.state.cents += pay.cents
        self.parts["in"], self.parts["out"] = self.state.cents, -self.state.cents
        if pay.seconds:
            await asyncio.sleep(pay.seconds)

    @handles(read_only=True)
    def look(self, _: Look) -> Sum:
        return Sum(cents=self.state.cents)

    @capability(read_only=True)
    async def audit(self, seconds: float) -> list[int]:
        first = self.parts.get("in", 0)
        await asyncio.sleep(seconds)
        return [self.state.cents, first, -self.parts.get("out", 0)]

    @capability(read_only=True)
    def change(self, how: str) -> None:
        CHANGES[how](self)

    @capability(read_only=True)
    def remember(self) -> int:
        self.state.note._seen += 1
        return self.state.note._seen

    @capability(read_only=True)
    def at_least(self, cents: int) -> int:
        if cents < 0:
            raise Refusal("invalid", "That is no sum.")
        if self.state.cents < cents:
            raise Retry(after=1)
        return self.state.cents * self.use(rates)

    @capability(read_only=True)
    async def ask_other(self) -> None:
        await self.ask(Till.at("other"), Look())

    @capability
    async def through(self, clerk: str) -> int:
        self.state.cents += 1000
        return await self.call(clerk, Clerk.look_at, self.id, 3)


class OwnTill(Till, alias="till.own", placement=Own()): ...


class Seen(BaseModel):
    sums: list[int] = []


class Clerk(Neuron[Seen], alias="till.clerk"):
    @capability
    async def look_at(self, till: str, times: int = 1, pays: int = 0) -> int:
        if pays:
            self.send(till, Pay(cents=pays))
        return max([(await self.ask(till, Look())).cents for _ in range(times)])

    @capability
    def pay_and_look(self, till: str) -> None:
        for request in (Look(), Pay(cents=7), Look()):
            self.send(till, request)

    @capability
    async def change(self, till: str) -> None:
        await self.call(till, Till.change, "field")

    @handles
    def heard(self, replied: Replied[Look]) -> None:
        self.state.sums.append(replied.reply.cents)


def pass_seconds(simulation, seconds):
    """`advance` would also wait for the turns under way."""
    simulation._driver.run(asyncio.sleep(seconds))


def rows(brain):
    tables = ("_entries", "_deliveries", "_marks", "_receipts", "_neurons", "_dead")
    counts = [brain.sql(f"select count(*) from {table}")[0][0] for table in tables]
    return [*counts, brain.sql("select sum(revision) from _neurons")[0][0]]


@pytest.mark.parametrize(("cls", "gateways"), [(Till, 1), (OwnTill, 1), (Till, 2)])
def test_a_scripts_read_writes_nothing(simulate, cls, gateways):
    simulation = simulate(Till, OwnTill, gateways=gateways)
    brain = simulation.client()
    brain.get(cls, "a").send(Pay(cents=4))
    brain.settle()
    simulation.restart()
    before = rows(brain)
    assert brain.get(cls, "a").ask(Look()).cents == 4
    assert brain.get(cls, "a").options(idempotency_key="k").call(Till.audit, 3) == [4, 4, 4]
    assert brain.get(cls, "new").ask(Look()).cents == 0
    assert brain.fire("till.look", {}, target=cls.at("a"))["reply"] == {"cents": 4}
    assert rows(brain) == before


def test_a_standby_stores_a_read_that_needs_an_actor_of_its_own(simulate):
    simulation = simulate(OwnTill, gateways=2)
    tills = [simulation.client().get(OwnTill, "a") for _ in range(4)]
    for count, till in enumerate(tills, 1):
        till.send(Pay())
        assert till.ask(Look()).cents == count


def test_it_waits_behind_its_own_senders_input_alone(simulate):
    simulation = simulate(Till)
    payer, reader = (simulation.client().get(Till, "a") for _ in "ab")
    reader.send(Pay(cents=1))
    began = simulation.now
    payer.send(Pay(cents=10, seconds=20))
    payer.send(Pay(cents=100, seconds=20))
    assert reader.ask(Look()).cents == 1
    assert (simulation.now - began).total_seconds() < 1
    assert payer.ask(Look()).cents == 111
    assert 40 <= (simulation.now - began).total_seconds() < 41


def test_a_paused_or_congested_neuron_is_read_and_a_timeout_says_what_it_means(simulate):
    simulation = simulate(Till, settings={"backlog_max": 2})
    payer, reader = (simulation.client().get(Till, "a") for _ in "ab")
    payer.send(Pay())
    reader.ask(Look())
    payer.send_many([Pay(seconds=30)] + [Pay()] * 4)
    pass_seconds(simulation, 3)
    with pytest.raises(Refusal, match="too many deliveries"):
        reader.options(timeout=1).send(Pay())
    assert reader.ask(Look()).cents == 1
    simulation.advance(30)
    payer.pause()
    payer.send(Pay())
    assert reader.ask(Look()).cents == 6
    with pytest.raises(TimeoutError, match="read-only request was not answered"):
        payer.options(timeout=2).ask(Look())
    pass_seconds(simulation, 1)
    assert not simulation._gateway.hub._intake.reads._open
    payer.resume()
    assert payer.ask(Look()).cents == 7


@pytest.mark.parametrize("how", CHANGES)
def test_it_can_change_nothing(simulate, how):
    brain = simulate(Till).client()
    till = brain.get(Till, "a")
    till.ask(Look())
    before = rows(brain)
    for _ in range(2):  # What the first try did to the copy in memory would hide the second.
        with pytest.raises(HandlerFailed, match=r"Till\.change is read-only, so it cannot"):
            till.call(Till.change, how)
    assert (till.ask(Look()).cents, rows(brain)) == (0, before)


def test_it_calls_nobody_and_keeps_nothing_for_the_next(simulate):
    till = simulate(Till).client().get(Till, "a")
    with pytest.raises(HandlerFailed, match="is read-only"):
        till.call(Till.ask_other)
    assert [till.call(Till.remember) for _ in range(3)] == [1, 1, 1]


def test_an_unchanged_state_is_neither_parsed_nor_written_again(simulate, monkeypatch):
    till = simulate(Till).client().get(Till, "a")
    till.ask(Look())
    for name in ("store", "load", "fit"):
        monkeypatch.setattr(stored.StoredType, name, None)
    assert till.ask(Look()).cents == 0


def test_refusals_retries_and_resources(simulate):
    simulation = simulate(Till)
    till = simulation.client().get(Till, "a")
    with pytest.raises(Refusal, match="no sum"):
        till.call(Till.at_least, -1)
    simulation.client().get(Till, "a").send(Pay(cents=2, seconds=5))
    assert till.call(Till.at_least, 2) == 6
    assert [entry.alias for entry in till.incoming()] == ["till.pay"]


@pytest.mark.parametrize("method", ["plain", "awaiting"])
def test_a_slow_read_runs_once(simulate, method):
    runs = []

    class Slow(Neuron, alias="till.slow"):
        @capability(read_only=True)
        def plain(self, seconds: float) -> None:
            runs.append(seconds)
            simulation._clock.elapsed_us += int(seconds * 1e6)

        @capability(read_only=True)
        async def awaiting(self, seconds: float) -> None:
            runs.append(seconds)
            await asyncio.sleep(seconds)

    simulation, lengths = simulate(Slow), [0.5, 0.55, 0.6, 1.1, 3]
    for seconds in lengths:
        simulation.client().get(Slow, "a").call(method, seconds=seconds)
    simulation.advance(5)
    assert runs == lengths


def test_a_deletion_shows_at_once(simulate):
    till = simulate(Till).client().get(Till, "a")
    till.send(Pay(cents=2))
    assert till.ask(Look()).cents == 2
    till.delete()
    assert till.ask(Look()).cents == 0


def test_a_read_that_awaits_sees_one_commit_however_many_follow(simulate):
    simulation = simulate(Till)
    simulation.client().get(Till, "a").send_many([Pay(seconds=0.1)] * 300)
    till, began = simulation.client().get(Till, "a"), simulation.now
    pass_seconds(simulation, 1)
    cents, *others = till.call(Till.audit, 1)
    assert others == [cents, cents]
    assert cents > 0
    assert (simulation.now - began).total_seconds() < 6
    simulation.advance(40)
    assert till.ask(Look()).cents == 300


def test_a_neurons_read_is_journaled_and_waits_for_no_slow_turn(simulate):
    simulation = simulate(Till, Clerk)
    brain, began = simulation.client(), simulation.now
    brain.get(Till, "a").send_many([Pay(cents=1), Pay(cents=10, seconds=30)])
    clerk = brain.get(Clerk, "c")
    assert clerk.call(Clerk.look_at, Till.at("a"), 2) == 1
    clerk.call(Clerk.pay_and_look, Till.at("a"))
    pass_seconds(simulation, 1)
    assert clerk.state().sums == [1]
    assert (simulation.now - began).total_seconds() < 2
    simulation.advance(30)
    assert clerk.state().sums == [1, 18]
    entries = list(brain.get(Till, "a").incoming())
    assert [entry.alias[5:] for entry in entries] == ["pay", "look", "look", "look", "pay", "pay", "look"]
    assert [brain.get(Till, "a").state(at=n).cents for n in range(1, 8)] == [1, 1, 1, 1, 11, 18, 18]


def test_a_neuron_may_read_one_that_awaits_it(simulate):
    till = simulate(Till, Clerk).client().get(Till, "a")
    assert [till.call(Till.through, Clerk.at("c")) for _ in range(40)] == list(range(0, 40_000, 1000))


@pytest.mark.brain_allow_failures("is read-only")
def test_a_neurons_read_can_change_nothing_either(simulate):
    brain = simulate(Till, Clerk).client()
    with pytest.raises(HandlerFailed, match=r"cannot change self\.state\.cents"):
        brain.get(Clerk, "c").call(Clerk.change, Till.at("a"))
    assert brain.get(Till, "a").ask(Look()).cents == 0


class Diary(Till, alias="till.diary", private=True): ...


def test_rights_hold(simulate):
    simulation = simulate(Till, Diary)
    ann, bob = simulation.client("ann", role="builder"), simulation.client("bob", role="viewer")
    ann.get(Diary, "d").send(Pay(cents=3))
    ann.get(Till, "a").send(Pay(cents=5))
    ann.settle()
    assert [each.get(Diary, "d").ask(Look()).cents for each in (ann, bob)] == [3, 0]
    assert bob.get(Till, "a").ask(Look()).cents == 5
    ((diary,),) = simulation.client().sql("select id from _neurons where type = 'till.diary'")
    with pytest.raises(Refusal):
        bob.get(diary).ask(Look())


@pytest.mark.parametrize("seed", range(8))
def test_under_faults_a_script_reads_all_that_it_has_sent(simulate, seed):
    simulation, random = simulate(Till, Clerk, seed=seed, faults=True), Random(seed)
    mine, other = simulation.client(), simulation.client()
    till, paid = mine.get(Till, "a"), 0
    for _ in range(25):
        other.get(Till, "a").send(Pay(cents=1000, seconds=random.choice([0, 0.3])))
        till.send_many([Pay()] * (count := random.randint(1, 3)))
        paid += count
        assert till.ask(Look()).cents % 1000 == paid
        cents, *others = till.call(Till.audit, 0.05)
        assert (cents % 1000, others) == (paid, [cents, cents])
        other.get(Till, "a").send(Pay(cents=1000, seconds=0.3))
        assert mine.get(Clerk, "c").call(Clerk.look_at, Till.at("a")) % 1000 == paid
    assert till.ask(Look()).cents <= 50_000 + paid
    mine.settle(600)
    assert till.ask(Look()).cents == 50_000 + paid


def test_mistakes_show_at_the_start():
    class Plain(Neuron, alias="till.plain"):
        @handles(read_only=True)
        def pay(self, _: Pay) -> None: ...

    class Loud(Neuron, alias="till.loud"):
        @capability(read_only=True, emits=[Sum])
        def tell(self) -> None: ...

    for cls, words in ((Plain, "takes a Request"), (Loud, "neither emit")):
        with pytest.raises(ModuleError, match=words):
            read_type(cls)
