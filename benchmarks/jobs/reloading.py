"""From saving a file to the first answer of its code, beside a cold start."""

from __future__ import annotations

import asyncio
import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from benchmarks.bench import Bench, check
from benchmarks.results import at_most
from brain import AsyncBrain

_MODULE = """
from brain import Neuron, capability

class Greeter(Neuron, alias="bench.greeter"):
    @capability
    def greet(self) -> int:
        return {}
"""
# A person takes longer for an edit, and the next process is ready by then.
_EDIT_SECONDS = 8


async def save(bench: Bench) -> None:
    folder, version = bench.folder(), 0

    async def cold() -> float:
        began = time.perf_counter()
        async with _up(bench.folder()) as brain:
            check("The greeting", await brain.get("bench.greeter/a").call("greet"), 0)
            return time.perf_counter() - began

    async def saved() -> float:
        nonlocal version
        await asyncio.sleep(_EDIT_SECONDS)
        version, began = version + 1, time.perf_counter()
        (folder / "greeter.py").write_text(_MODULE.format(version))
        async with asyncio.timeout(60):
            while await reloading.get("bench.greeter/a").call("greet") != version:
                await asyncio.sleep(0.01)
        took = time.perf_counter() - began
        await asyncio.sleep(_EDIT_SECONDS / 2)
        return took

    async with _up(folder, "--reload") as reloading:
        await asyncio.sleep(_EDIT_SECONDS / 2)
        runs = await bench.interleave(5, {"cold": cold, "saved": saved})
    bench.compare(
        "From a save to its first answer", "s", runs["saved"], "a cold start", runs["cold"], at_most(1 / 3)
    )


@asynccontextmanager
async def _up(folder: Path, *options: str) -> AsyncIterator[AsyncBrain]:
    (folder / "greeter.py").write_text(_MODULE.format(0))
    command = (sys.executable, "-m", "brain", "up", "greeter.py", "--port", "0", *options)
    process = await asyncio.create_subprocess_exec(
        *command, cwd=folder, stdin=asyncio.subprocess.DEVNULL, stdout=asyncio.subprocess.PIPE
    )
    try:
        assert process.stdout
        check("The first word", (await process.stdout.readline()).split()[:1], [b"ready"])
        async with AsyncBrain(folder / ".brain") as brain:
            yield brain
    finally:
        process.terminate()
        await process.wait()
