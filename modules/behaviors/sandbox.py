"""Runs a script in the Monty interpreter, which reaches the outside only by suspending for a host call.

The process runs only within `Process.start` and `answer`, each in a thread, so waiting costs no CPU.
"""

from __future__ import annotations

import asyncio
import os
import signal
import sys
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager, closing, suppress
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any

from brain import Refusal, resource
from brain.contracts.behaviors import Manifest
from brain.modules.behaviors.bubblewrap import launcher
from brain.modules.behaviors.settings import Settings
from brain.modules.execution import OperationFailed

PRINTED_CHARACTERS_MAX = 4000
_HOST_CALLS_MAX = 10_000
# A busy machine gives a script only part of a CPU. Past this much more real time, it is killed all the same.
_WALL_FACTOR, _WALL_SECONDS_MIN = 10, 30
_SCRIPT = "behavior.py"
_HALT = "raise ValueError  # Only the syntax is checked.\n"


@dataclass(frozen=True)
class HostCall:
    """A call of a function that the script has not defined, or of the operating system."""

    name: str
    is_system_call: bool = False
    args: tuple[Any, ...] = ()
    kwargs: dict[str, Any] = field(default_factory=dict)
    line: int = 0


@dataclass(frozen=True)
class Returned:
    value: Any


class Process:
    """One pass over one script. `start` and `answer` raise `OperationFailed` if the script does.

    It has a thread of its own, so that its closing comes after whatever it is doing.
    """

    def __init__(self, binary: str, source: str, manifest: Manifest, names: dict[str, Any]) -> None:
        self.printed = ""
        self._binary = binary
        self._source = source
        self._manifest = manifest
        self._names = names
        self._exits = ExitStack()
        self._pid: int | None = None
        self._snapshot: Any = None
        self._is_running = self._is_killed = False
        self._thread = ThreadPoolExecutor(1, "brain-behavior")

    async def start(self, given: Any) -> HostCall | Returned:
        return await asyncio.get_running_loop().run_in_executor(self._thread, self._start, given)

    async def answer(self, value: Any) -> HostCall | Returned:
        """Resumes the script with a host call's result. If that is an exception, the script raises it."""
        result = {"exception": value} if isinstance(value, Exception) else {"return_value": value}
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._thread, self._advance, lambda: self._snapshot.resume(result))

    def close(self) -> None:
        """A process that is running is killed. Any other is left for its thread to end."""
        self._is_killed = True
        if self._is_running and (pid := self._pid):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        self._thread.submit(self._end)
        self._thread.shutdown(wait=False)

    def _end(self) -> None:
        self._pid = self._snapshot = None
        with suppress(Exception):
            self._exits.close()

    def _start(self, given: Any) -> HostCall | Returned:
        from pydantic_monty import Monty

        seconds = self._manifest.cpu_seconds
        pool = Monty(
            binary_path=self._binary,
            min_processes=0,
            max_processes=1,
            max_checkouts_per_worker=1,
            execution_clock="cpu" if sys.platform == "linux" else "wall",
            request_timeout=max(seconds * _WALL_FACTOR, _WALL_SECONDS_MIN),
        )
        checkout = self._exits.enter_context(pool).checkout(
            script_name=_SCRIPT,
            limits={
                "max_feed_duration_secs": seconds,
                "max_memory": self._manifest.memory_mib * 2**20,
                "max_suspensions": _HOST_CALLS_MAX,
            },
            os_policy={"datetime": "call_host", "sleep": "call_host", "random_start": "call_host"},
        )
        session = self._exits.enter_context(checkout)
        self._pid = session.worker_pid
        return self._advance(
            lambda: session.feed_start(self._source, inputs={"input": given}, print_callback=self._print)
        )

    def _advance(self, resume: Callable[[], Any]) -> HostCall | Returned:
        import pydantic_monty as monty

        self._is_running = True
        try:
            if self._is_killed:
                raise ChildProcessError("The script's process was stopped.")
            snapshot = resume()
            while isinstance(snapshot, monty.NameLookupSnapshot):
                name = snapshot.variable_name
                snapshot = (
                    snapshot.resume(value=self._names[name]) if name in self._names else snapshot.resume()
                )
        except monty.MontyCrashedError as crash:
            if crash.timed_out:
                raise self._over("time") from None
            # Not the script's failure, so it gets another Attempt.
            raise ChildProcessError(f"The script's process has ended: {crash}") from None
        except monty.MontyError as error:
            raise self._failure(error) from None
        finally:
            self._is_running = False
        self._snapshot = snapshot
        if isinstance(snapshot, monty.MontyComplete):
            return Returned(snapshot.output)
        if not isinstance(snapshot, monty.FunctionSnapshot):
            raise OperationFailed("The script waits for something that cannot come.", code="script-error")
        line = self._source.encode()[: snapshot.position.start].count(b"\n") + 1
        return HostCall(snapshot.function_name, snapshot.is_os_function, snapshot.args, snapshot.kwargs, line)

    def _failure(self, error: Any) -> OperationFailed:
        inner, told = error.exception(), str(error)
        if isinstance(inner, TimeoutError) and "time limit exceeded" in told:
            return self._over("time")
        if isinstance(inner, MemoryError):
            return self._over("memory")
        frames = [frame for frame in getattr(error, "traceback", list)() if frame.filename != "<string>"]
        where = f"Line {frames[-1].line - self._source.startswith(_HALT)}: " if frames else ""
        is_unparsed = isinstance(inner, SyntaxError) or "syntax parser" in told
        return OperationFailed(f"{where}{told[:800]}", code="syntax" if is_unparsed else "script-error")

    def _over(self, what: str) -> OperationFailed:
        manifest = self._manifest
        limit = (
            f"{manifest.cpu_seconds:g} s of CPU" if what == "time" else f"{manifest.memory_mib} MiB of memory"
        )
        return OperationFailed(
            f"The script used up the {limit} that its manifest grants.", code=f"{what}-limit"
        )

    def _print(self, _: str, text: str) -> None:
        self.printed = (self.printed + text[-PRINTED_CHARACTERS_MAX:])[-PRINTED_CHARACTERS_MAX:]


class Sandbox:
    """The processes of one actor."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._slots = asyncio.Semaphore(settings.processes)
        self._exits = ExitStack()
        self._finding = asyncio.Lock()
        self._binary: str | None = None

    async def require(self) -> str:
        """Refuses if there is no sandbox. Only success is remembered, so installing one needs no restart."""
        async with self._finding:
            self._binary = self._binary or await asyncio.to_thread(self._find)
        return self._binary

    @asynccontextmanager
    async def process(self, source: str, manifest: Manifest, names: dict[str, Any]) -> AsyncIterator[Process]:
        async with self._slots:
            with closing(Process(await self.require(), source, manifest, names)) as process:
                yield process

    async def check_syntax(self, source: str, manifest: Manifest) -> None:
        """This takes no slot, since it runs nothing: all is parsed before the first line raises."""
        with closing(Process(await self.require(), _HALT + source, manifest, {})) as process:
            try:
                await process.start(None)
            except OperationFailed as failed:
                if failed.code != "script-error":
                    raise Refusal("invalid", f"The script cannot be read. {failed.reason}") from None

    def close(self) -> None:
        self._exits.close()

    def _find(self) -> str:
        if find_spec("pydantic_monty") is None:
            fix = "Install it: pip install 'durable-brain[behaviors]'"
            raise Refusal(
                "unconfigured", "Behaviors need a sandbox, and pydantic-monty is not installed.", fix=fix
            )
        from pydantic_monty._binary import find_monty_binary

        try:
            binary = os.path.realpath(find_monty_binary())
        except FileNotFoundError as error:
            raise Refusal("unconfigured", f"Behaviors need a sandbox, but {error}.") from None
        bubblewrap = self._settings.bubblewrap
        return binary if bubblewrap == "none" else self._exits.enter_context(launcher(bubblewrap, binary))


@resource
def sandbox(settings: Settings) -> Iterator[Sandbox]:
    with closing(Sandbox(settings)) as opened:
        yield opened
