"""100 counters that answer each request after its commit. One peer is up at a time, beside a new brain."""

from __future__ import annotations

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from benchmarks import counters, workloads
from benchmarks.bench import Bench, check, check_totals, wait_for_placement
from benchmarks.counters import Counter, Increment
from benchmarks.duels import Opener, duels
from benchmarks.load import COUNTERS, IN_FLIGHT, Ask, Asker, Round, brain_asker, counter_ids
from benchmarks.peers import installed, runtimes
from benchmarks.processes import in_child
from benchmarks.results import at_least, at_most
from benchmarks.workloads import OwnCounter, PlainCounter

RATE_SECONDS = 2.0
_LATENCY_SECONDS = 1.5
_OWN_ACTORS = 4

_RESTATE: dict[str, Opener] = {"Restate": runtimes.restate_counters}
_PEERS: dict[str, Opener] = {
    **_RESTATE,
    "DBOS": runtimes.dbos_counters,
    "Temporal": runtimes.temporal_counters,
}


async def throughput(bench: Bench) -> None:
    targets = {"Restate": at_least(6), "DBOS": at_least(20)}
    async for duel in duels(bench, {"Brain": packed}, _PEERS, {IN_FLIGHT: RATE_SECONDS}):
        duel.report(f"100 counters, {IN_FLIGHT} in flight", "asks/s", "per_second", IN_FLIGHT, targets)


async def over_http(bench: Bench) -> None:
    client = installed.package("aiohttp")
    async for duel in duels(bench, {"Brain": _behind_http}, _RESTATE, {IN_FLIGHT: RATE_SECONDS}):
        name = f"100 counters over HTTP, {IN_FLIGHT} in flight"
        duel.report(name, "asks/s", "per_second", IN_FLIGHT, {"Restate": at_least(2)})
    bench.note(f"The same client, on {client}, calls `POST /fire` with a token, and Restate's ingress.")


async def latency(bench: Bench) -> None:
    async for duel in duels(bench, {"Brain": packed}, _PEERS, {1: _LATENCY_SECONDS}):
        duel.report("One at a time, p50", "ms", "p50_ms", 1, {"Restate": at_most(0.5)})
        duel.report("One at a time, p99", "ms", "p99_ms", 1, {"Restate": at_most(1)})


async def own_actors(bench: Bench) -> None:
    ours, baselines = {"Brain": _partly_own}, {"all packed": packed}
    async for duel in duels(bench, ours, _RESTATE, {IN_FLIGHT: RATE_SECONDS}, baselines):
        duel.report(f"{_OWN_ACTORS} of 100 counters in their own actors", "asks/s", "per_second", IN_FLIGHT)


@asynccontextmanager
async def packed(bench: Bench) -> AsyncIterator[Ask]:
    async with bench.brain(counters) as brain:
        ask = brain_asker(brain, counter_ids())
        await ask(COUNTERS, 0.1)
        await wait_for_placement(brain)
        yield ask
        await check_totals(brain, Counter.__alias__, sum(ask.totals))


@asynccontextmanager
async def _behind_http(bench: Bench) -> AsyncIterator[Ask]:
    from benchmarks.http_client import Post, caller  # It needs aiohttp, which other jobs do without.

    async with bench.brain(counters) as brain:
        url, token = brain.url_and_token()
        target = f"{Counter.__alias__}/<number>"
        body = json.dumps({"alias": Increment.__alias__, "target": target, "payload": {"amount": 1}})
        post = Post(f"{url}/fire", body, {"Authorization": f"Bearer {token}"}, ("reply", "total"))
        rounds: list[Round] = []
        async with in_child(caller, Asker, post) as ask_child:

            async def ask(in_flight: int, seconds: float) -> Round:
                rounds.append(await ask_child(in_flight, seconds))
                return rounds[-1]

            await ask(COUNTERS, 0.1)
            await wait_for_placement(brain)
            yield ask
        await check_totals(brain, Counter.__alias__, sum(each.asks for each in rounds))


@asynccontextmanager
async def _partly_own(bench: Bench) -> AsyncIterator[Ask]:
    async with bench.brain(workloads) as brain:
        own = counter_ids(_OWN_ACTORS, OwnCounter)
        ask = brain_asker(brain, own + counter_ids(COUNTERS - _OWN_ACTORS, PlainCounter))
        await ask(COUNTERS, 0.1)
        await wait_for_placement(brain)
        yield ask
        actors = [actor["actor"] for actor in (await brain.status())["actors"]]
        check("Counters with an actor", sorted(actor for actor in actors if actor.startswith("bench.")), own)
        await check_totals(brain, OwnCounter.__alias__, sum(ask.totals[:_OWN_ACTORS]))
        await check_totals(brain, PlainCounter.__alias__, sum(ask.totals[_OWN_ACTORS:]))
