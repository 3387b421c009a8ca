"""The rig on several machines: the clients, PostgreSQL, Ray's head, and three nodes, two with a gateway."""

from __future__ import annotations

import asyncio
import os
import re
import secrets
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any
from unittest.mock import patch

from benchmarks.chaos import bank
from benchmarks.chaos.certificate import make_certificate
from benchmarks.chaos.network import SUBNET, Machine, Network, power_off
from benchmarks.chaos.rig import PATIENCE_SECONDS, Rig, wait_until
from benchmarks.servers import Postgres
from brain import AsyncBrain, Brain, BrainError

_HTTPS_PORT = 7443
_PROBE_PERIOD_SECONDS = 0.5
_PROBE_TIMEOUT_SECONDS = 2
_STATUS_SECONDS = 15


class _RemotePostgres(Postgres):
    def __init__(self, parent: Path, machine: Machine) -> None:
        (rules := parent / "pg_hba.conf").write_text(f"host all brain {SUBNET} trust\n")
        super().__init__(parent, listen_addresses=machine.ip, hba_file=str(rules))
        self._machine = machine

    def url(self, database: str = "postgres") -> str:
        return super().url(database).replace("127.0.0.1", self._machine.ip)

    def start(self) -> None:
        with self._machine.entered():
            super().start()


class _Program:
    """One start of `isolated_node.py` or `isolated_gateway.py` on a machine."""

    def __init__(self, machine: Machine, folder: Path, name: str, environment: dict[str, str]) -> None:
        self._command = machine.command(
            sys.executable, "-P", str(Path(__file__).with_name(f"isolated_{name}.py"))
        )
        self._environment = environment
        self._log = folder / machine.name / f"{name}.log"

    def run(self, *arguments: str) -> subprocess.Popen[bytes]:
        self._log.parent.mkdir(exist_ok=True)
        with self._log.open("ab") as log:
            self._offset = log.tell()
            self._process = subprocess.Popen(
                [*self._command, *arguments],
                cwd=self._log.parent,
                env=self._environment,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,  # Ctrl-C is for the rig, which then ends all in order.
            )
        return self._process

    def wait_until_ready(self) -> str:
        """Returns the address that it has printed."""

        def address() -> str | None:
            output = self._log.read_bytes()[self._offset :].decode(errors="replace")
            if self._process.poll() is not None:
                raise RuntimeError(f"The program of {self._log} did not start:\n{output[-4000:]}")
            found = re.search(r"^ready (\S+)\s", output, re.MULTILINE)
            return found[1] if found else None

        return wait_until(address, f"a start in {self._log}")


class NetworkRig(Rig):
    """The thread that enters it is on the clients' machine until it leaves."""

    def __init__(self, seed: int) -> None:
        super().__init__("postgresql", 0, seed)
        self.network = Network()
        # By account, when it answered a probe through either gateway.
        self.answered_at: dict[str, list[float]] = {account: [] for account in bank.ACCOUNTS}
        self._ray_nodes: dict[Machine, subprocess.Popen[bytes]] = {}
        self._gateways: dict[Machine, subprocess.Popen[bytes]] = {}
        self._head_address = ""

    @property
    def output(self) -> str:
        logs = sorted(self.folder.glob("*/*.log"))
        return "\n".join(f"{log}:\n{log.read_text(errors='replace')[-2000:]}" for log in logs)

    def leader(self) -> Machine:
        """Waits until the gateways agree on one."""
        return wait_until(self._find_leader, "one leader and one standby")

    def status(self) -> dict[str, Any]:
        return self._status_of(self.leader())

    def restart_ended(self) -> list[str]:
        """Restarts each machine whose node or gateway has ended, and returns their names."""
        restarted = []
        for machine in self.nodes:
            programs = [each[machine] for each in (self._ray_nodes, self._gateways) if machine in each]
            # A gateway ends when it has lost its node, which Ray may not have noticed there yet.
            if any(program.poll() is not None for program in programs):
                restarted.append(machine.name)
                power_off(machine)
                for program in programs:
                    program.communicate()
                self._start_nodes(machine)
                if machine in self._gateways:
                    self._start_gateway_on(machine)
        return restarted

    def is_whole(self) -> bool:
        """Whether one gateway leads, every node has a host, and no actor is missing."""
        leader = self._find_leader()
        actors = self._status_of(leader)["actors"] if leader else []
        used = {actor.get("node") for actor in actors if actor["actor"].startswith("shared-")}
        return len(used) == len(self.nodes) and all(actor["up"] for actor in actors)

    def describe_gateways(self) -> str:
        statuses = {machine.name: self._status_of(machine) for machine in self._gateways}
        return "\n".join(f"{name}: {each['role']}, {each['actors']}" for name, each in statuses.items())

    def _find_leader(self) -> Machine | None:
        roles = {self._status_of(machine)["role"]: machine for machine in self._gateways}
        return roles["leader"] if roles.keys() == {"leader", "standby"} else None

    def _status_of(self, machine: Machine) -> dict[str, Any]:
        brain = Brain(url=_url(machine), token=self._token, timeout=_STATUS_SECONDS)
        with suppress(BrainError, TimeoutError), brain:
            return brain.status()
        return {"role": None, "actors": []}

    def _start(self, stack: ExitStack, settings: str) -> None:
        # Ray's sockets need a short path.
        self._ray_folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="ray-", dir="/tmp"))
        stack.callback(self._reap)
        network = stack.enter_context(self.network)
        stack.enter_context(network.add_machine("clients").entered())
        self.database_machine, self.head = network.add_machine("database"), network.add_machine("head")
        self.nodes = [network.add_machine(f"node-{number}") for number in (1, 2, 3)]
        self.postgres = stack.enter_context(_RemotePostgres(self.folder, self.database_machine))
        self.database = self.postgres.new_database()

        certificate, key = make_certificate(self.folder, ips=[machine.ip for machine in self.nodes])
        (self.folder / "key").write_text(secrets.token_hex(32))
        stack.enter_context(patch.dict(os.environ, SSL_CERT_FILE=str(certificate), no_proxy="*"))
        self._environment = {
            name: value for name, value in os.environ.items() if not name.startswith("BRAIN_")
        }
        self._environment |= {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(32)}
        self._start_nodes(self.head)
        self._start_nodes(*self.nodes)
        settings += f'[sensors]\nallow_from = ["{SUBNET}"]\n'
        for machine in self.nodes[:2]:
            https = f'listen = "{machine.ip}:{_HTTPS_PORT}"\ncertificate = "{certificate}"\nkey = "{key}"\n'
            text = f'key_file = "{self.folder / "key"}"\n{settings}[https]\n{https}'
            (self.folder / machine.name / "brain.toml").write_text(text)
            self._start_gateway_on(machine)
        self._token = (self.folder / self.nodes[0].name / ".brain/token").read_text().strip()
        self.brain = stack.enter_context(
            Brain(url=self._urls(0), token=self._token, timeout=PATIENCE_SECONDS)
        )

    def _start_nodes(self, *machines: Machine) -> None:
        starts = []
        for machine in machines:
            folder, cpus = f"{self._ray_folder}/{machine.number}", "0" if machine == self.head else "1"
            starts += [start := _Program(machine, self.folder, "node", self._environment)]
            self._ray_nodes[machine] = start.run(folder, machine.ip, self._head_address, cpus)
        for start in starts:
            self._head_address = start.wait_until_ready()

    def _start_gateway_on(self, machine: Machine) -> None:
        arguments = [*map(str, self._modules), "--database", self.database, "--ray", self._head_address]
        arguments += ["--udp", f"{machine.ip}:{self._udp_port}"]
        start = _Program(machine, self.folder, "gateway", self._environment)
        self._gateways[machine] = start.run(machine.ip, "up", *arguments)
        start.wait_until_ready()

    def _reap(self) -> None:
        for process in (*self._ray_nodes.values(), *self._gateways.values()):
            process.communicate()

    def _urls(self, first: int) -> str:
        gateways = list(self._gateways)
        return ",".join(_url(gateways[(first + step) % len(gateways)]) for step in range(len(gateways)))

    def _connect(self, number: int) -> AsyncBrain:
        return AsyncBrain(url=self._urls(number), token=self._token)

    def _sensor_addresses(self) -> list[tuple[str, int]]:
        return [(machine.ip, self._udp_port) for machine in self._gateways]

    async def _load(self) -> None:
        await asyncio.gather(super()._load(), *map(self._probe, self._gateways))

    async def _probe(self, gateway: Machine) -> None:
        """Tellers wait for whichever account is stuck, so they cannot show which others still answer."""

        async def ping(account: str) -> None:
            while not self._is_over.is_set():
                with suppress(BrainError):
                    await brain.get(account).ask(bank.Ping())
                    self.answered_at[account].append(time.monotonic())
                await asyncio.sleep(_PROBE_PERIOD_SECONDS)

        brain = AsyncBrain(url=_url(gateway), token=self._token, timeout=_PROBE_TIMEOUT_SECONDS)
        await asyncio.gather(*map(ping, bank.ACCOUNTS))
        await brain.close()


def _url(gateway: Machine) -> str:
    return f"https://{gateway.ip}:{_HTTPS_PORT}"
