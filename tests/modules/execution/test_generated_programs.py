"""Programs of races, timeouts, signals, children and cancels, under every fault and with replays all along.

Each effect is given all that its function has seen so far. So a replay that decided otherwise shows as an
effect whose past is not the past of the end.
"""

import asyncio
import logging
from collections import Counter, defaultdict
from contextlib import suppress
from itertools import count
from random import Random

import pytest

from brain import Refusal, Retry, Synapse
from brain.modules.execution import (
    ExecutionFailed,
    ExecutionHandle,
    OperationFailed,
    Run,
    TriesExhausted,
    worker,
)
from brain.testing import Simulation

TIMES = [0, 0.01, 0.5, 3, 20, 400]
ENDED = ("succeeded", "failed", "cancelled")


class Ping(Synapse, alias="generated.ping"):
    number: int


class World:
    def __init__(self, seed):
        self.random = Random(seed)
        self.calls = Counter()  # Of those that are not safe to repeat.
        self.pasts = defaultdict(list)

    async def act(self, name: str, key: str, is_safe: bool, past: list[str]) -> str:
        self.pasts[name].append(past)
        if (luck := self.random.random()) < 0.1:
            raise Retry(1)
        if luck < 0.2 and key[0] == "o":
            raise OperationFailed("No.")
        self.calls[name, key] += not is_safe
        await asyncio.sleep(self.random.choice(TIMES[:5]))
        if luck > 0.93:
            raise ConnectionResetError
        return key


world = World(0)


def generate(random, times, keys, depth):
    leaves = ["operation"] * 4 + ["sleep", "asyncio sleep", "receive", "approval", "guarded"]
    branches = [
        "sequence",
        "gather",
        "race",
        "as completed",
        "timeout",
        "wait for",
        "group",
        "finally",
        "child",
    ]
    kind = random.choice(branches if depth == 3 else leaves + branches * bool(depth))
    parts = (
        [generate(random, times, keys, depth - 1) for _ in range(random.randint(2, 3))]
        if kind in branches
        else []
    )
    return [kind, str(next(keys)), random.choice(times), random.random() < 0.4, parts]


class Interpreter:
    def __init__(self, run):
        self.run, self.past = run, []

    def effect(self, key, is_safe=False, tries=3):
        arguments = self.run.name, key, is_safe, list(self.past)
        return self.run.options(tries=tries).operation(key, world.act, *arguments, safe_to_repeat=is_safe)

    async def do(self, node):
        try:
            seen = await self.evaluate(*node)
        except (OperationFailed, TriesExhausted, ExecutionFailed, TimeoutError) as error:
            seen = type(error).__name__
        self.past.append(f"{node[0]} {node[1]}: {seen}")
        return node[1]

    async def evaluate(self, kind, key, seconds, flag, parts):
        run = self.run
        match kind:
            case "operation":
                return await self.effect(f"o{key}", flag)
            case "guarded":
                async with asyncio.timeout(seconds):
                    return await self.effect(f"g{key}")
            case "sleep":
                return await run.sleep(seconds)
            case "asyncio sleep":
                return await asyncio.sleep(seconds)
            case "receive":
                return await run.receive(Ping, timeout=seconds)
            case "approval":
                return (await run.wait_for_approval(key, expires_in=2000)).by
            case "sequence":
                return [await self.do(part) for part in parts]
            case "gather":
                return await asyncio.gather(*map(self.do, parts), return_exceptions=flag)
            case "as completed":
                return [await each for each in asyncio.as_completed(map(self.do, parts))]
            case "race":
                tasks = [asyncio.create_task(self.do(part)) for part in parts]
                done, rest = await asyncio.wait(
                    tasks, timeout=seconds * 9, return_when=asyncio.FIRST_COMPLETED
                )
                for task in rest if flag else ():
                    task.cancel()
                return [task.cancelled() or task.result() for task in done]
            case "timeout":
                async with asyncio.timeout(seconds):
                    return [await self.do(part) for part in parts]
            case "wait for":
                return await asyncio.wait_for(self.do(parts[0]), seconds)
            case "group":
                async with asyncio.TaskGroup() as group:
                    return len([group.create_task(self.do(part)) for part in parts])
            case "finally":
                await self.effect(f"take {key}", tries=50)
                try:
                    return await self.do(parts[0])
                finally:
                    await self.effect(f"release {key}", tries=50)
            case "child":
                child = await generated.start(run, parts[0])
                if flag:
                    await child.send(Ping(number=-int(key)))
                return (await child.result())[-1]


@worker(alias="generated.program", receives=[Ping], tries=50, backoff=0.1)
async def generated(run: Run, program: list) -> list[str]:
    await (interpreter := Interpreter(run)).do(program)
    return interpreter.past


def attend(simulation, random, pings):
    """As people and scripts would. An uncertain Operation is checked against the world's books."""
    brain = simulation.client()
    for name, state in brain.sql("select name, state from executions order by 1"):
        if state in ENDED:
            continue
        snapshot = (execution := ExecutionHandle(brain, name)).snapshot()
        blocker, luck = snapshot.blocker, random.random()
        assert not (blocker and blocker.kind == "review-required"), blocker.text
        with suppress(Refusal):  # It has moved on meanwhile.
            if blocker and blocker.kind == "outcome-uncertain":
                # An actor that was given up for dead may still be at work, and a person is slower than that.
                simulation.advance(10)
                is_done = world.calls[name, key := snapshot.uncertain[0]]
                execution.resolve(key, *(["completed", key] if is_done else ["permit-retry"]))
            elif blocker and blocker.kind == "approval-required" and luck < 0.7:
                execution.unblock(luck > 0.07)
            elif luck > 0.97:
                execution.cancel()
            elif luck > 0.6:
                execution.send(Ping(number=next(pings)))


def on_one_machine(simulation, random):
    simulation.advance(random.choice([0.2, 2, 10, 60, 400]))
    if random.random() < 0.3:
        simulation.restart()


def in_a_cluster(simulation, random):
    simulation.advance(random.choice([0, 0.2, 2]))
    match random.randrange(5):
        case 0:
            simulation.fail_over()
        case 1:
            simulation.fail_over(partition=8)
        case 2:
            simulation.deploy()
        case _:
            simulation.advance(10)


@pytest.mark.seeds(12)
def test_no_effect_is_doubled_and_no_replay_decides_otherwise(brain_seed, caplog):
    caplog.set_level(logging.CRITICAL)
    run_programs(brain_seed, on_one_machine, TIMES)


@pytest.mark.seeds(3)
def test_the_same_through_failovers_and_deploys(brain_seed, caplog):
    caplog.set_level(logging.CRITICAL)
    # Gateways renew their lease each second, so long waits would cost real time.
    run_programs(brain_seed, in_a_cluster, TIMES[:4], nodes=2, gateways=2)


def run_programs(seed, disturb, times, **cluster):
    random, pings = Random(seed), count(1)
    world.__init__(seed)
    with Simulation(generated, seed=seed, faults=True, **cluster) as simulation:
        brain = simulation.client()
        for number in range(4):
            generated.start(brain, generate(random, times, count(1), 3), name=str(number))
        for _ in range(300):
            if all(state in ENDED for (state,) in brain.sql("select state from executions")):
                break
            disturb(simulation, random)
            attend(simulation, random, pings)
        snapshots = {
            n: ExecutionHandle(brain, n).snapshot() for (n,) in brain.sql("select name from executions")
        }
        assert brain.sql("select * from dead_letters") == []

    assert max(world.calls.values(), default=1) <= 1
    for name, snapshot in snapshots.items():
        assert snapshot.is_finished
        assert not snapshot.failure or snapshot.failure.code in ("denied", "blocker-expired")
        pasts = sorted([*world.pasts[name], snapshot.result or []], key=len)
        assert all(past == pasts[-1][: len(past)] for past in pasts)
        for line in pasts[-1]:
            kind, _, rest = line.partition(" ")
            if kind == "guarded" and rest.endswith("TimeoutError"):
                assert not world.calls[name, f"g{rest.partition(':')[0]}"]
        received = [
            int(line.rpartition("=")[2]) for line in pasts[-1] if line.startswith("receive") and "=" in line
        ]
        assert len(set(received)) == len(received)
        assert [each for each in received if each > 0] == sorted(each for each in received if each > 0)
    for name, key in +world.calls:
        assert not key.startswith("take") or world.calls[name, key.replace("take", "release")] == 1
