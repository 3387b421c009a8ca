"""A real brain with its database and cluster, under the load of tellers and a sensor."""

from __future__ import annotations

import asyncio
import itertools
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from random import Random
from typing import Any, Self, TypeVar

import psutil

from benchmarks.chaos import bank
from benchmarks.chaos.checker import check
from benchmarks.chaos.cluster import Cluster, signal_all
from benchmarks.chaos.teller import Teller
from benchmarks.servers import Postgres, free_port
from brain import AsyncBrain, Brain, BrainError
from brain.native.codec import Encoder

T = TypeVar("T")

PATIENCE_SECONDS = 180
_TELLERS = 4
_DISK_SIZE = "2g"


def wait_until(holds: Callable[[], T | None], what: str, period_seconds: float = 0.02) -> T:
    give_up_at = time.monotonic() + PATIENCE_SECONDS
    while not (result := holds()):
        if time.monotonic() > give_up_at:
            raise TimeoutError(f"Waited in vain for {what}.")
        time.sleep(period_seconds)
    return result


class Rig:
    def __init__(
        self,
        database: str,
        nodes: int,
        seed: int,
        *modules: Path,
        settings: str = "",
        small_disk: bool = True,
    ) -> None:
        """With no `nodes`, the brain starts its own Ray. A long run's journals would fill a `small_disk`."""
        self._wants_small_disk = small_disk
        self.random = Random(seed)
        self.tellers = [Teller(f"teller-{n}", Random(f"{seed} {n}")) for n in range(_TELLERS)]
        self._plan = database, nodes
        self._settings = settings
        self._modules = [Path(bank.__file__), *modules]
        self._udp_port = free_port()
        self._is_over = threading.Event()
        self._orphans: list[psutil.Process] = []
        self.postgres: Postgres | None = None
        self.cluster: Cluster | None = None

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="brain-chaos-")))
            self.folder.chmod(0o755)
            keep_all = '[retention."*"]\nentries = "none"\nsize = "none"\n'
            self._start(stack, keep_all + self._settings)
            self._loading = threading.Thread(target=lambda: asyncio.run(self._load()), daemon=True)
            self._loading.start()
            stack.callback(self._is_over.set)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if error:
            error.add_note(f"The end of the brain's output:\n{self.output[-6000:]}")
        self._stack.close()

    @property
    def output(self) -> str:
        return (self.folder / "up.log").read_text(errors="replace")

    @property
    def acknowledged(self) -> int:
        return sum(len(teller.acknowledged) for teller in self.tellers)

    def start_gateway(self) -> None:
        command = [sys.executable, "-m", "brain", "up", *map(str, self._modules), "--port", "0"]
        command += ["--database", self.database, "--udp", str(self._udp_port)]
        environment = {name: value for name, value in os.environ.items() if not name.startswith("BRAIN_")}
        if self.cluster:
            command += ["--ray", self.cluster.address]
            environment |= {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": self.cluster.token}
        with (self.folder / "up.log").open("a") as log:
            starts = self.output.count("ready http")
            self.gateway = subprocess.Popen(
                command, cwd=self.folder, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        wait_until(lambda: self.output.count("ready http") > starts or self.gateway.poll(), "the start")
        if self.gateway.poll():
            raise RuntimeError(f"The brain did not start:\n{self.output[-4000:]}")

    def kill_gateway(self) -> None:
        with suppress(psutil.NoSuchProcess):
            self._orphans += psutil.Process(self.gateway.pid).children(recursive=True)
        self.gateway.kill()
        self.gateway.wait()

    def status(self) -> dict[str, Any]:
        return self._insist(self.brain.status)

    def wait_for_service(self) -> None:
        """Until every account has answered a request made from now on, and so has the sensors' path."""
        readings = self._count_readings()
        for account in bank.ACCOUNTS:
            self._insist(lambda: self.brain.get(account).ask(bank.Ping()))  # noqa: B023
        wait_until(lambda: self._count_readings() > readings + 1, "a reading")

    def wait_for_load(self, orders: int = 100) -> None:
        goal = self.acknowledged + orders
        wait_until(lambda: self.acknowledged >= goal, "the tellers")

    def finish(self) -> list[str]:
        """End the load, and return every breach of the promise."""
        self._is_over.set()
        self._loading.join()
        self.brain.settle()
        return check(lambda query: self.brain.sql(query, timeout=PATIENCE_SECONDS), self.tellers)

    def _start(self, stack: ExitStack, settings: str) -> None:
        database, nodes = self._plan
        self.disk = self.folder / "disk"
        self.disk.mkdir()
        self.has_own_disk = self._wants_small_disk and stack.enter_context(_small_disk(self.disk))
        self.database = str(self.disk / "brain.db")
        if database == "postgresql":
            self.postgres = stack.enter_context(Postgres(self.disk))
            self.database = self.postgres.new_database()
        if nodes:
            self.cluster = Cluster(nodes)
            stack.callback(lambda: self.cluster and self.cluster.close())
        (self.folder / "brain.toml").write_text(settings)
        stack.callback(self._end_gateway)
        self.start_gateway()
        self.brain = stack.enter_context(Brain(self.folder / ".brain", timeout=PATIENCE_SECONDS))

    def _connect(self, number: int) -> AsyncBrain:
        """The client of the teller with this number."""
        return AsyncBrain(self.folder / ".brain")

    def _sensor_addresses(self) -> list[tuple[str, int]]:
        return [("127.0.0.1", self._udp_port)]

    def _count_readings(self) -> int:
        rows = self._insist(lambda: self.brain.sql("SELECT turns FROM neurons WHERE type = 'sensors.device'"))
        return rows[0][0] if rows else 0

    def _insist(self, attempt: Callable[[], T]) -> T:
        def answer() -> list[T] | None:
            with suppress(BrainError):
                return [attempt()]
            return None

        return wait_until(answer, "an answer")[0]

    async def _load(self) -> None:
        async def work(number: int, teller: Teller) -> None:
            brain = self._connect(number)
            while not self._is_over.is_set():
                try:
                    await teller.serve(brain)
                except BrainError:  # Not acknowledged, so it may count once or not at all.
                    await asyncio.sleep(0.1)
            await brain.close()

        async def sense() -> None:
            with socket.socket(type=socket.SOCK_DGRAM) as device:
                addresses = itertools.cycle(self._sensor_addresses())
                while not self._is_over.is_set():
                    frame = Encoder(7).encode(time.time_ns() // 10**6, "n", "online", [("T", "ok", "K", 1)])
                    device.sendto(frame, next(addresses))
                    await asyncio.sleep(0.05)

        await asyncio.gather(sense(), *itertools.starmap(work, enumerate(self.tellers)))

    def _end_gateway(self) -> None:
        self.gateway.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.gateway.wait(30)
        self.kill_gateway()
        signal_all(self._orphans, signal.SIGKILL)


@contextmanager
def _small_disk(path: Path) -> Iterator[bool]:
    """A file system that can be filled without harm. Only root can mount one."""
    command = ["mount", "-t", "tmpfs", "-o", f"size={_DISK_SIZE}", "tmpfs", str(path)]
    is_mounted = os.geteuid() == 0 and subprocess.run(command, capture_output=True).returncode == 0
    try:
        yield is_mounted
    finally:
        if is_mounted:
            subprocess.run(["umount", "--lazy", str(path)], check=True)
