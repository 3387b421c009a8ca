"""Replays against the database of a simulation. The manual's page on history tests the command."""

import asyncio
import time
from dataclasses import replace
from datetime import timedelta
from random import Random
from uuid import UUID, uuid4

import pytest
from notes import Archive, Note, Notebook, Noted, Write
from pydantic import BaseModel, Field

from brain import (
    Clients,
    DurableList,
    DurableMap,
    Failed,
    Neuron,
    Refusal,
    Replied,
    Request,
    Shared,
    Synapse,
    Vault,
    handles,
    resource,
    upgrades,
)
from brain._runtime.settings import configure
from brain.kernel.catalog.loading import load_in_process
from brain.kernel.replay.loop import ReplayClock, ReplayLoop
from brain.kernel.replay.recording import read_present, read_recording
from brain.kernel.replay.replayer import Replayer
from brain.kernel.replay.turns import side_environment
from brain.modules.execution import Run, worker


def replay(simulation, neuron, *modules, since=None, overrides=None):
    catalog, clock = configure(load_in_process(modules), {}, isolated=True).catalog, ReplayClock(ReplayLoop())
    world = replace(simulation._world, catalog=catalog, clock=clock)
    environment, sql = side_environment(world, overrides or {}), world.database.reader
    on_replay = catalog.types[neuron.partition("/")[0]].cls.__on_replay__
    replayer = Replayer(
        environment, read_present(sql, neuron) if on_replay else read_recording(sql, neuron, since)
    )
    with asyncio.Runner(loop_factory=lambda: clock.loop) as runner:
        runner.run(replayer.check_present(on_replay) if on_replay else replayer.run())
    return replayer


def lines_of(report):
    return {finding.entry.sequence: finding.lines for finding in report.findings}


class Do(Synapse, alias="again.do"):
    seed: int


class Many(Synapse, alias="again.many"):
    seed: int


class Ring(Synapse, alias="again.ring"):
    text: str


class Seen(BaseModel):
    log: list[str] = []


class Everything(Neuron[Seen], alias="again.everything", placement=Shared()):
    """Its data depends on all that a turn can see."""

    queue: DurableList[str]
    counts: DurableMap[int, list[str]]

    def see(self, *seen):
        self.state.log = [*self.state.log[-5:], repr((seen, self.now, self.uuid(), self.envelope))]

    @handles(tries=2, emits=[Noted], sends=[Write, Note])
    async def do(self, do: Do) -> None:
        random = Random(do.seed)
        self.see(self.is_heard(Noted), len(self.queue), list(self.counts))
        for _ in range(3):
            match random.randrange(13):
                case 0 | 1:
                    self.queue.append(str(self.uuid()))
                case 2 if self.queue:
                    self.see(self.queue.pop(random.choice([0, -1, len(self.queue) // 2])))
                case 3:
                    self.counts.setdefault(random.randrange(25), []).append(str(self.uuid()) * 3)
                case 4:
                    self.counts.pop(
                        random.randrange(25), None
                    ) if random.random() < 0.9 else self.counts.clear()
                case 5:
                    self.emit(Noted(text=str(self.uuid())))
                case 6:
                    self.send(
                        Notebook.at("sent"),
                        Write(text=random.choice(["refuse", "x"])),
                        after=random.choice([None, 2]),
                    )
                case 7:
                    self.set_alarm(
                        "a", Ring(text="x" * random.choice([1, 500])), after=random.choice([1, 50])
                    )
                case 8:
                    self.set_alarm("b", Ring(text=""), at=self.now + timedelta(seconds=3))
                case 9:
                    self.cancel_alarm("a")
                case 10:
                    asks = (self.ask(Notebook.at(name), Write(text=name)) for name in ("asked", "refuse"))
                    self.see(
                        [repr(each)[:60] for each in await asyncio.gather(*asks, return_exceptions=True)]
                    )
                case 11:
                    self.see(len(await self.call(Notebook.at("called"), Notebook.repeat, "x", 1)))
                case 12 if random.random() < 0.4:
                    raise random.choice([Refusal("conflict", "No."), RuntimeError()])

    @handles(batch=5)
    def many(self, batch: list[Many]) -> None:
        self.see([each.seed for each in batch])

    @handles
    def ring(self, ring: Ring) -> None:
        self.see(len(ring.text))

    @handles
    def hear(self, outcome: Replied[Write] | Failed[Write]) -> None:
        self.see(type(outcome).__name__, outcome.original)


@pytest.mark.seeds(5)
@pytest.mark.brain_allow_failures(r"again\.do .*: RuntimeError$")
def test_the_same_code_does_the_same_under_faults_and_trimming(simulate, brain_seed):
    modules = Everything, Notebook, Archive
    simulation = simulate(
        *modules, faults=True, settings={"retention": {"again.everything": {"entries": 70}}}
    )
    brain, random = simulation.client(), Random(brain_seed)
    for place in range(8):
        sender = simulation.client("ann", role=random.choice(["builder", "admin"])).get(Everything, "a")
        sender.options(idempotency_key=str(place)).send(Do(seed=-place))
        for kind in (Do, Many, Do):
            sender.send_many([kind(seed=random.getrandbits(40)) for _ in range(random.randrange(1, 9))])
        if place == 4:
            brain.connect(Everything.at("a"), Noted, Archive.at("a"))
        simulation.advance(20)
        report = replay(simulation, Everything.at("a"), *modules).report
        assert (lines_of(report), report.at_the_end, report.stop) == ({}, [], None)
    assert report.turns > 20 and "been trimmed" in report.why_no_earlier


class Add(Synapse, alias="again.add"):
    amount: int


class Total(Synapse, alias="again.total"):
    total: int


class Read(Request[Total], alias="again.read"): ...


class Sum(BaseModel):
    total: int = 0


def adder(also=lambda self, add: None, state=Sum):
    class Adder(Neuron[state], alias="again.adder", placement=Shared()):
        amounts: DurableList[int]

        @handles(tries=1, emits=[Total])
        async def add(self, add: Add) -> None:
            self.amounts.append(add.amount)
            self.state.total += 100 // add.amount
            if asyncio.iscoroutine(more := also(self, add)):
                await more

        @handles
        def read(self, _: Read) -> Total:
            return Total(total=self.state.total)

    return Adder


@pytest.fixture
def added(simulate):
    """Entries 1 to 3 add, 4 is a dead letter and 5 a script's ask."""
    simulation = simulate(adder(), Notebook)
    handle = simulation.client().get("again.adder/a")
    for amount in (1, 2, 4, 0):
        handle.send(Add(amount=amount))
        simulation.advance(60)
    handle.ask(Read())
    assert len(simulation.client().sql("select * from dead_letters")) == 1
    return simulation


def when_two(act):
    return adder(lambda self, add: act(self) if add.amount == 2 else None)


def fail(_):
    raise KeyError("missing")


def refuse(_):
    raise Refusal("invalid", "Two is wrong.")


@pytest.mark.parametrize(
    ("act", "told"),
    [
        (lambda self: self.emit(Total(total=2)), 'now:  emits again.total {"total":2}'),
        (lambda self: self.send(Notebook.at("n"), Note(), after=5), "to notes.notebook/n after 5 s"),
        (lambda self: self.set_alarm("soon", Add(amount=1), after=5), "now:  sets the alarm soon"),
        (lambda self: self.cancel_alarm("soon"), "now:  cancels the alarm soon"),
        (lambda self: self.ask(Notebook.at("n"), Write(text="x")), "now:  calls notes.write"),
        (fail, "KeyError: 'missing'"),
        (refuse, "It was handled, and is now refused (invalid: Two is wrong.)"),
    ],
)
def test_what_others_would_have_seen_is_found_and_nothing_is_sent(added, act, told):
    before = added.client().sql("select count(*) from _entries")
    report = replay(added, "again.adder/a", when_two(act), Notebook).report
    first = report.findings[0]
    assert (first.entry.sequence, first.is_outward, told in "\n".join(first.lines)) == (2, True, True)
    added.advance(60)
    assert added.client().sql("select count(*) from _entries") == before


def test_a_difference_in_data_is_shown_where_it_begins_and_at_the_end(added):
    def double(self):
        self.state.total *= 2
        self.amounts[0] = 7

    report = replay(added, "again.adder/a", when_two(double)).report
    assert lines_of(report)[2] == ["state.total was 150, and is now 300", "amounts[0] was 1, and is now 7"]
    assert list(lines_of(report)) == [2, 5] and not any(finding.is_outward for finding in report.findings)
    assert report.at_the_end == ["state.total was 175, and is now 325", "amounts[0] was 1, and is now 7"]
    since = int((added.now - timedelta(seconds=150)).timestamp() * 1e6)
    later = replay(added, "again.adder/a", when_two(double), since=since).report
    assert (later.first.sequence, later.differs) == (3, False)


def test_a_dead_letter_is_tried_and_takes_no_effect(added):
    class Mended(adder(), alias="again.adder"):
        @handles
        def add(self, add: Add) -> None:
            self.amounts.append(add.amount)
            self.state.total += 100 // (add.amount or 1)

    for cls, told in ((adder(), "ZeroDivisionError"), (Mended, "It would now be handled.")):
        report = replay(added, "again.adder/a", cls).report
        assert (report.differs, told in report.dead_letters[0].lines[-1]) == (False, True)


def test_a_new_field_and_an_upgrade_are_no_difference(added):
    @upgrades(lambda old: old | {"unit": "cents"})
    class Upgraded(Sum):
        unit: str = "cents"

    class Wider(Sum):
        note: str = ""

    for state in (Upgraded, Wider):
        assert not replay(added, "again.adder/a", adder(state=state)).report.differs


OPENED = []


@resource
def mailer():
    OPENED.append(True)
    yield None


@pytest.mark.parametrize("wanted", [mailer, Clients, Vault])
def test_a_resource_is_refused_even_if_the_handler_catches_that_unless_it_has_a_stand_in(added, wanted):
    def use(self):
        try:
            assert self.use(wanted) == "stand-in"
        except BaseException:
            self.state.total = 0

    with pytest.raises(Refusal, match="--overrides"):
        replay(added, "again.adder/a", when_two(use))
    assert not replay(added, "again.adder/a", when_two(use), overrides={wanted: "stand-in"}).report.differs
    assert not OPENED


def test_a_replaced_state_is_one_entry_whose_past_can_be_read(added):
    def double(self):
        self.state.total *= 2
        self.amounts[0] = 7

    brain, fixed = added.client(), when_two(double)
    handle = brain.get("again.adder/a")
    handle.pause()
    replayer = replay(added, handle.id, fixed)
    row, items = replayer.buffer.row, [(*key, item) for key, item in replayer.items.items()]
    act = (handle.id, row.revision, replayer.held.whole, row.extents, items)
    with pytest.raises(Refusal, match="may not replace"):
        added.client("ann", role="admin")._read("replace_state", brain._new_id(), *act)
    with pytest.raises(Refusal, match="runs other code"):
        brain._read("replace_state", brain._new_id(), *act[:2], ('{"total":"x"}', 1, None), *act[3:])
    for act_id in [brain._new_id()] * 2:
        brain._read("replace_state", act_id, *act)
    with pytest.raises(Refusal, match="changed or resumed"):
        brain._read("replace_state", brain._new_id(), *act)
    handle.resume()
    assert [entry.alias for entry in handle.incoming(after=5)] == ["db.pause", "db.replace", "db.resume"]
    assert (handle.state()["total"], handle.state(at=6)["total"]) == (325, 175)
    handle.send(Add(amount=100))
    brain.settle()
    after = replay(added, handle.id, fixed).report
    assert (after.turns, after.differs, "replaced at entry 7" in after.why_no_earlier) == (1, False, True)
    assert replay(added, handle.id, fixed, since=0).report.at_the_end == []


class Mixed(BaseModel):
    token: UUID = Field(default_factory=uuid4)
    tags: set[str] = set()
    recent: dict[str, int] = {}
    flag: int | bool = 0
    slow: list[bool] = []


def mixed(*, moves=False, flag=1, patience=5.0, reason="No.", actor="same", waits=False):
    class Mix(Neuron[Mixed], alias="again.mix", placement=Shared()):
        @handles
        async def add(self, add: Add) -> None:
            state, key = self.state, str(add.amount % 3)
            state.tags |= {f"{add.amount} {n}" for n in range(9)}
            state.tags -= {f"{add.amount - 1} {n}" for n in range(8)}
            _ = moves and state.recent.pop(key, None)
            state.recent[key], state.flag = 0, flag
            nap = asyncio.ensure_future(self.call(Notebook.at("n"), Notebook.nap, 10 * add.amount))
            state.slow.append(not (await asyncio.wait([nap], timeout=patience))[0])
            await nap
            if waits:
                await asyncio.to_thread(time.sleep, 0.01)
                await (await asyncio.create_subprocess_exec("sleep", "0.01")).wait()
            if actor != "same":
                self.act_for(actor)
            self.send(self.id, Read())

        @handles
        def read(self, _: Read) -> Total:
            raise Refusal("limit", reason)

    return Mix


@pytest.mark.parametrize(
    ("change", "told", "is_outward"),
    [
        ({}, None, False),
        ({"waits": True}, None, False),
        ({"moves": True}, "state.recent had its keys in the order", False),
        ({"flag": True}, "state.flag was 1, and is now true", False),
        ({"patience": 15}, "state.slow[1] was true, and is now false", False),
        ({"reason": "Never."}, "is now refused (limit: Never.)", True),
        ({"actor": None}, "to again.mix/a for the system", True),
    ],
)
def test_sets_made_defaults_and_waits_are_as_they_were_and_small_changes_show(
    simulate, change, told, is_outward
):
    simulation = simulate(mixed(), Notebook)
    simulation.client().get("again.mix/a").send_many([Add(amount=amount) for amount in range(4)])
    simulation.advance(300)
    report = replay(simulation, "again.mix/a", mixed(**change), Notebook).report
    found = [finding for finding in report.findings if told in "".join(finding.lines)] if told else []
    assert (report.differs, [each.is_outward for each in found[:1]]) == (
        bool(told),
        [is_outward] * bool(told),
    )


def test_it_begins_after_the_turns_whose_outputs_are_gone(simulate):
    def emit(self, add):
        for _ in range(add.amount):
            self.emit(Total(total=0))

    simulation = simulate(adder(emit), settings={"retention": {"again.adder": {"entries": 10}}})
    simulation.client().get("again.adder/a").send_many([Add(amount=amount) for amount in (1, 30, 2)])
    simulation.advance(1)
    report = replay(simulation, "again.adder/a", adder(emit)).report
    assert (report.first.sequence, report.differs, "sent has been trimmed" in report.why_no_earlier) == (
        3,
        False,
        True,
    )


def test_two_replays_of_a_handler_that_draws_numbers_disagree(added):
    def draw(self):
        self.amounts[0] = uuid4().int % 2**50

    for act, count in ((draw, 1), (lambda self: self.amounts.clear(), 0)):
        first, second = (replay(added, "again.adder/a", when_two(act)) for _ in range(2))
        assert len(first.compare_with(second)) == count


class Goal(BaseModel):
    name: str = ""


EFFECTS = []


def effect(name: str) -> str:
    EFFECTS.append(name)
    return name


def shipping(*steps, fails=False):
    @worker(alias="again.ship")
    async def ship(run: Run, goal: Goal) -> None:
        if fails:
            raise KeyError("early")
        for step in steps:
            await run.operation(step, effect, step)
        await run.sleep("1d")

    return ship


@pytest.mark.parametrize(
    ("changed", "told"),
    [
        (lambda: [shipping("pay", "pack")], None),
        (lambda: [shipping("pay", "insure", "pack")], None),
        (lambda: [shipping("pay")], "does not come to the Operation 'pack'"),
        (lambda: [shipping("pay", "pack", fails=True)], "fails before the end of its history"),
        (list, "does not have"),
    ],
)
def test_an_execution_under_way_is_checked_against_its_history_with_no_effect(simulate, changed, told):
    simulation = simulate(first := shipping("pay", "pack"))
    handle = first.start(simulation.client(), Goal(), name="7")
    simulation.advance(60)
    EFFECTS.clear()
    report = replay(simulation, handle.snapshot().execution_id, *changed()).report
    assert (report.turns, EFFECTS) == (1, [])
    assert told in report.at_the_end[0] if told else not report.differs


def test_a_refused_call_to_itself_is_refused_again(simulate):
    class Vain(Neuron, alias="again.vain"):
        @handles
        async def read(self, request: Read) -> Total:
            return await self.ask(self.id, request)

    simulation = simulate(Vain)
    with pytest.raises(Refusal, match="wait for each other"):
        simulation.client().get(Vain, "a").ask(Read())
    assert not replay(simulation, "again.vain/a", Vain).report.differs
