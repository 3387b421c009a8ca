"""Ten rolling deploys and a rollback, under steady asks and operations that take 5 s."""

from __future__ import annotations

import asyncio
import sys
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from itertools import count
from pathlib import Path

from benchmarks.bench import Bench, check, scalar
from benchmarks.jobs.deploys import box_office
from benchmarks.jobs.deploys.box_office import Order, Sell, Show, checkout
from benchmarks.postgres import postgres
from benchmarks.processes import LOOPBACK, free_ports
from benchmarks.results import at_most
from brain import AsyncBrain

_SHOWS = 20
_ASK_PAUSE_SECONDS = 0.05
_GAP_SECONDS_MAX = 1.0


async def on_sqlite(bench: Bench) -> None:
    await _deploy(bench, [])


async def on_postgres(bench: Bench) -> None:
    with postgres(bench) as server:
        await _deploy(bench, ["--database", server.new_database()])


class _Load:
    def __init__(self, brain: AsyncBrain, order: Order) -> None:
        self._brain, self._order = brain, order
        self.is_on = True
        self.sold = dict.fromkeys(range(_SHOWS), 0)
        self.releases = dict.fromkeys(range(_SHOWS), -1)  # That answered last.
        self.orders: list[str] = []
        self.slowest = 0.0

    async def ask(self, show: int) -> None:
        while self.is_on:
            began = time.perf_counter()
            sold = await self._brain.get(Show, str(show)).ask(Sell())
            self.slowest = max(self.slowest, time.perf_counter() - began)
            self.sold[show] += 1
            check("A ticket's number", sold.number, self.sold[show])
            self.releases[show] = sold.release
            await asyncio.sleep(_ASK_PAUSE_SECONDS)

    async def order(self) -> None:
        for name in map(str, count()):
            if not self.is_on:
                return
            await checkout.start(self._brain, self._order, name=name)
            self.orders.append(name)
            await asyncio.sleep(self._order.seconds / 10)


async def _deploy(bench: Bench, options: list[str]) -> None:
    folder, ports = bench.folder(), free_ports(2)
    deploys, seconds = bench.size((10, 5.0), (1, 2.0))
    order, gaps = Order(ledger=folder / "ledger", seconds=seconds), []
    async with AsyncExitStack() as stack:
        old = await stack.enter_async_context(_gateway(folder, 0, ports[0], options))
        urls = ",".join(f"http://{LOOPBACK}:{port}" for port in ports)
        token = (folder / "data/token").read_text().strip()
        brain = await stack.enter_async_context(AsyncBrain(url=urls, token=token))
        load = _Load(brain, order)
        async with asyncio.TaskGroup() as group:
            for work in (load.order(), *map(load.ask, range(_SHOWS))):
                group.create_task(work)
            for place, release in enumerate([*range(1, deploys + 1), deploys - 1], 1):
                load.slowest = 0.0
                new = await stack.enter_async_context(_gateway(folder, release, ports[place % 2], options))
                check("The releases beside a standby", release in load.releases.values(), False)
                old.terminate()
                check("The exit code of the old gateway", await old.wait(), 0)
                check("The releases after a deploy", set(load.releases.values()), {release})
                old, gaps = new, [*gaps, load.slowest]
            load.is_on = False
        async with asyncio.timeout(60):
            while await scalar(brain, "select count(*) from executions where state = 'running'"):
                await asyncio.sleep(0.2)
        states = await brain.sql("select state, attempts, count(*) from executions group by 1, 2")
        check("The Executions", [tuple(row) for row in states], [("succeeded", 1, len(load.orders))])
        charges = sorted(f"{name} {step}" for name in load.orders for step in ("deposit", "rest"))
        check("The charges", sorted(order.ledger.read_text().splitlines()), charges)
        check("Dead letters", await scalar(brain, "select count(*) from dead_letters"), 0)
    bench.add("The slowest ask of all", "s", [max(gaps)], at_most(_GAP_SECONDS_MAX))
    bench.add("The slowest ask of each deploy", "s", gaps)
    bench.note(
        f"{deploys} deploys and a rollback, each from the start of the new gateway to the end of the old. "
        f"{sum(load.sold.values()):,} asks of {_SHOWS} neurons and {len(charges):,} operations of "
        f"{seconds:g} s had no error, and none was doubled or uncertain."
    )


@asynccontextmanager
async def _gateway(
    folder: Path, release: int, port: int, options: list[str]
) -> AsyncIterator[asyncio.subprocess.Process]:
    """Each release but the first has a field that the one before lacks."""
    code = Path(box_office.__file__).read_text().replace("RELEASE = 0", f"RELEASE = {release}")
    added = "".join(f"\n    added{number}: int = 0" for number in range(release))
    (folder / "box_office.py").write_text(code.replace("seats: int = 1", f"seats: int = 1{added}"))
    arguments = ["up", "box_office.py", "--data", "data", "--port", str(port), "--standby", *options]
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-B", "-m", "brain", *arguments),
        cwd=folder,
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
    )
    try:
        assert process.stdout
        check("The first word of a gateway", (await process.stdout.readline()).split()[:1], [b"ready"])
        yield process
    finally:
        if process.returncode is None:
            process.terminate()
        await process.wait()
