"""Machines on one switch, each a network namespace. None has a way out or touches the real network."""

from __future__ import annotations

import ctypes
import os
import secrets
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, Self

from benchmarks.servers import NotInstalled

SUBNET = "192.0.2.0/24"  # Reserved for documentation, so no real machine has such an address.
_NOBODYS_MAC = "02:00:00:00:ff:ff"
_CLONE_NEWNET = 0x40000000
_ARRIVAL_SECONDS = 0.2
_ESTABLISHED = "01"


class Machine(NamedTuple):
    name: str
    namespace: str
    number: int

    @property
    def ip(self) -> str:
        return SUBNET.replace("0/24", str(self.number))

    @property
    def mac(self) -> str:
        return f"02:00:00:00:00:{self.number:02x}"

    def command(self, *words: str) -> list[str]:
        return [_find_ip(), "netns", "exec", self.namespace, *words]

    @contextmanager
    def entered(self) -> Iterator[None]:
        """Moves this thread here. The sockets, threads and processes that it makes meanwhile stay here."""
        with open("/proc/thread-self/ns/net") as home, open(f"/run/netns/{self.namespace}") as here:
            _set_namespace(here.fileno())
            try:
                yield
            finally:
                _set_namespace(home.fileno())

    def reaches(self, other: Machine) -> bool:
        """Whether a datagram arrives. A network that refuses it, and so is not silent, raises `OSError`."""
        with other.entered():
            receiver = socket.socket(type=socket.SOCK_DGRAM)
        with receiver, self.entered(), socket.socket(type=socket.SOCK_DGRAM) as sender:
            receiver.bind((other.ip, 0))
            receiver.settimeout(_ARRIVAL_SECONDS)
            sender.connect(receiver.getsockname())
            sender.send(b"?")
            with suppress(TimeoutError):
                return receiver.recv(1) == b"?"
            sender.send(b"?")  # An ICMP error shows at the next call.
            return False

    def count_connections(self, other: Machine) -> int:
        peer = socket.inet_aton(other.ip)[::-1].hex().upper()
        with self.entered():
            tables = [table.read_text() for table in Path("/proc/thread-self/net").glob("tcp*")]
        rows = (line.split() for table in tables for line in table.splitlines()[1:])
        return sum(f"{peer}:" in remote and state == _ESTABLISHED for _, _, remote, state, *_ in rows)


class Network:
    """Leaving it kills what still runs on its machines, and removes them."""

    def __init__(self) -> None:
        check_requirements()
        self._prefix = f"brain-chaos-{os.getpid()}-{secrets.token_hex(2)}"
        self._stack = ExitStack()
        self.machines: list[Machine] = []

    def __enter__(self) -> Self:
        with self._stack:
            self._switch = self._add_namespace("switch")
            _ip(f"-n {self._switch} link add name switch up type bridge")
            self._stack = self._stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def add_machine(self, name: str) -> Machine:
        machine = Machine(name, self._add_namespace(name), len(self.machines) + 1)
        peer = f"peer name eth0 address {machine.mac} netns {machine.namespace}"
        _ip(f"-n {self._switch} link add name port{machine.number} up master switch type veth {peer}")
        _ip(f"-n {machine.namespace} address add {machine.ip}/24 dev eth0")
        for device in ("lo", "eth0"):
            _ip(f"-n {machine.namespace} link set dev {device} up")
        self.machines.append(machine)
        return machine

    @contextmanager
    def partitioned(self, one: Machine, others: list[Machine]) -> Iterator[float]:
        """Both sides address their frames to nobody, so no sender gets an error. Yields when that began."""
        ways = [way for other in others for way in ((one, other), (other, one))]

        def address(is_cut: bool) -> None:
            for sender, receiver in ways:
                mac = _NOBODYS_MAC if is_cut else receiver.mac
                _ip(f"-n {sender.namespace} neighbour replace {receiver.ip} lladdr {mac} dev eth0")

        def verify(is_cut: bool) -> None:
            with ThreadPoolExecutor(len(ways)) as threads:
                arrivals = list(threads.map(lambda way: way[0].reaches(way[1]), ways))
            for (sender, receiver), has_arrived in zip(ways, arrivals, strict=True):
                if has_arrived == is_cut:
                    fault = "is not cut off from" if is_cut else "does not reach"
                    raise RuntimeError(f"{sender.name} {fault} {receiver.name}.")

        verify(is_cut=False)
        try:
            cut_at = time.monotonic()
            address(is_cut=True)
            verify(is_cut=True)
            yield cut_at
        finally:
            address(is_cut=False)
        verify(is_cut=False)

    def _add_namespace(self, name: str) -> str:
        _ip(f"netns add {(namespace := f'{self._prefix}-{name}')}")
        self._stack.callback(_ip, f"netns delete {namespace}")
        self._stack.callback(_kill_all, namespace)
        return namespace


def check_requirements() -> None:
    _find_ip()
    if os.geteuid() != 0:
        raise PermissionError("Only root can make network namespaces. Run this as root.")


def power_off(machine: Machine) -> None:
    _kill_all(machine.namespace)


def _kill_all(namespace: str) -> None:
    """Only this run starts processes there."""
    while pids := {int(pid) for pid in _ip(f"netns pids {namespace}").split()} - {os.getpid()}:
        for pid in pids:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)


def _find_ip() -> str:
    if found := shutil.which("ip") or shutil.which("ip", path="/usr/sbin:/sbin"):
        return found
    raise NotInstalled("ip is not installed. It is in the package iproute2.")


def _ip(arguments: str) -> str:
    done = subprocess.run([_find_ip(), *arguments.split()], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"`ip {arguments}` failed: {done.stderr.strip()}")
    return done.stdout


def _set_namespace(descriptor: int) -> None:
    # Python has os.setns only from 3.12.
    if ctypes.CDLL(None, use_errno=True).setns(descriptor, _CLONE_NEWNET):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
