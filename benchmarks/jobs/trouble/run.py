"""Runs each trouble on a new brain. One that cannot be measured fails the job, after the others have run."""

from __future__ import annotations

import asyncio
import os
import sys
import time
import traceback
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.bench import Bench, Missing, WrongResult
from benchmarks.jobs.trouble import in_database, in_journals, in_neurons, neurons
from benchmarks.jobs.trouble.bystander import ASK_SECONDS_MAX, asking
from benchmarks.jobs.trouble.database import session
from benchmarks.jobs.trouble.memory import MemoryWatch
from benchmarks.jobs.trouble.trial import Asked, Trial
from benchmarks.postgres import postgres
from benchmarks.processes import in_child
from benchmarks.results import at_most
from benchmarks.table import number, table
from brain import AsyncBrain

_TROUBLE_SECONDS_MAX = 300
_SLOWDOWN_MAX = at_most(3)
_BYSTANDERS = {
    neurons.Bystander.at("bystander"): Asked("a bystander", _SLOWDOWN_MAX),
    neurons.SharedBystander.at("bystander"): Asked("a shared bystander", None, has_own_actor=False),
}


@dataclass(frozen=True)
class Trouble:
    """`prepare` runs on an earlier brain with the same database, so that what it makes is not loaded."""

    bring_about: Callable[[Trial], Awaitable[None]]
    prepare: Callable[[Bench, AsyncBrain], Awaitable[None]] | None = None
    also_asked: Mapping[str, Asked] = field(default_factory=dict)
    needs_postgres: bool = False
    server_settings: Mapping[str, str] = field(default_factory=dict)


TROUBLES = {
    "big-states": Trouble(in_neurons.big_states, prepare=in_neurons.fill_carts),
    "failing-deliveries": Trouble(in_neurons.failing_deliveries),
    "backlog": Trouble(in_neurons.backlog),
    "followers": Trouble(in_journals.followers),
    "blocking-handlers": Trouble(in_neurons.blocking_handlers),
    "alarms": Trouble(in_journals.alarms),
    "delayed-send": Trouble(in_journals.delayed_send),
    "own-names": Trouble(in_neurons.own_names),
    "paused-consumer": Trouble(
        in_neurons.paused_consumer,
        also_asked={in_neurons.PRODUCER: Asked("the producer", _SLOWDOWN_MAX, amount=0)},
    ),
    "lock": Trouble(in_database.lock, needs_postgres=True),
    "max-connections": Trouble(
        in_database.few_connections,
        needs_postgres=True,
        server_settings={"max_connections": str(in_database.CONNECTIONS_MAX)},
    ),
    "open-reader": Trouble(in_database.open_reader),
}


async def on_sqlite(bench: Bench) -> None:
    await _run_all(bench, is_postgres=False)


async def on_postgres(bench: Bench) -> None:
    await _run_all(bench, is_postgres=True)


async def _run_all(bench: Bench, is_postgres: bool) -> None:
    names = [name for name in bench.only or TROUBLES if is_postgres or not TROUBLES[name].needs_postgres]
    if not names:
        raise Missing(f"{bench.only[0]} needs PostgreSQL. Run the job trouble-postgres.")
    bench.note(f"Figures are median asks. A call with no answer counts as {ASK_SECONDS_MAX:g} s.")
    host_mb, failed = {}, []
    for name in names:
        began = time.monotonic()
        try:
            host_mb[name] = await _run(bench, name, is_postgres)
        except Missing:
            raise
        except Exception as error:
            print(error if isinstance(error, WrongResult) else traceback.format_exc(), file=sys.stderr)
            failed.append(name)
        print(f"  {name} {'failed after' if name in failed else 'took'} {time.monotonic() - began:.0f} s.")
        sys.stdout.flush()
    if host_mb:
        worst = max(host_mb, key=host_mb.__getitem__)
        bench.add("The most private memory of one host", "MB", [host_mb[worst]], at_most(1000))
        each = ", ".join(f"{name} {number(mb)}" for name, mb in host_mb.items())
        bench.note(f"A host had the most memory in {worst}. In MB: {each}.")
    if failed:
        print(table({"unfinished": bench.result}), *bench.result.notes, sep="\n", flush=True)
        raise WrongResult(f"These troubles failed, for the reasons above: {', '.join(failed)}.")


async def _run(bench: Bench, name: str, is_postgres: bool) -> float:
    """Returns the most memory that a host had, in MB."""
    trouble, data = TROUBLES[name], bench.folder()
    asked = {**_BYSTANDERS, **trouble.also_asked}
    async with AsyncExitStack() as stack:
        url = None
        if is_postgres:
            url = stack.enter_context(postgres(bench, **trouble.server_settings)).new_database()
        if trouble.prepare:
            async with _watched_brain(bench, data, url) as (brain, _):
                await trouble.prepare(bench, brain)
        brain, memory = await stack.enter_async_context(_watched_brain(bench, data, url))
        database = url or data / "brain.db"
        sql = stack.enter_context(session(database))
        amounts = {neuron: each.amount for neuron, each in asked.items()}
        ask_all = await stack.enter_async_context(in_child(asking, data, amounts))
        trial = Trial(name, bench, brain, data, database, sql, asked, ask_all)
        # A server with few connections may leave none for the bystander's own actor.
        await trial.measure_quiet(may_be_packed="max_connections" in trouble.server_settings)
        await trouble.bring_about(trial)
    if not memory.host_mb_max:
        raise WrongResult("No host was found among the brain's processes, so its memory is unknown.")
    return memory.host_mb_max


@asynccontextmanager
async def _watched_brain(
    bench: Bench, data: Path, url: str | None
) -> AsyncIterator[tuple[AsyncBrain, MemoryWatch]]:
    """Its output goes to a file, since it can come to many megabytes. A failure shows the end of it."""
    log, memory, limit = bench.folder() / "brain.log", None, asyncio.timeout(_TROUBLE_SECONDS_MAX)
    try:
        async with AsyncExitStack() as stack:
            output = stack.enter_context(log.open("a", encoding="utf-8"))
            stack.enter_context(redirect_stdout(output))
            with _inherited_errors_to(output.fileno()):
                brain = await stack.enter_async_context(bench.brain(neurons, data, database=url))
            memory = MemoryWatch((await brain.status())["pid"])
            async with limit:
                yield brain, memory
    except Exception as error:
        if ending := log.read_text(encoding="utf-8", errors="replace")[-1500:]:
            print(f"The brain's output ended with:\n{ending}", file=sys.stderr)
        if memory and memory.has_ended_brain:
            raise WrongResult("The brain was ended, since the machine was running out of memory.") from error
        if limit.expired():
            raise WrongResult(f"The trouble was not over within {_TROUBLE_SECONDS_MAX} s.") from error
        raise
    finally:
        if memory:
            memory.close()


@contextmanager
def _inherited_errors_to(descriptor: int) -> Iterator[None]:
    """Sets the standard error of the processes that start within the block."""
    original = os.dup(2)
    os.dup2(descriptor, 2)
    try:
        yield
    finally:
        os.dup2(original, 2)
        os.close(original)
