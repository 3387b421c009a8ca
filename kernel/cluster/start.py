"""The one place where Ray is started or joined.

Left alone, Ray listens on every interface, and calls cloud metadata and usage servers. Most of what
prevents that is read when Ray is imported, so nothing may import `ray` before `ray_running` has.
"""

from __future__ import annotations

import logging
import os
import socket
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from brain.contracts.core.errors import Unavailable
from brain.kernel.cluster.log_files import sweeping

NAMESPACE = "brain"

# Batches are passed inline. Ray's default would reserve 30% of the machine's memory.
_OBJECT_STORE_BYTES = 512 * 2**20
_NO_TPU = {"TPU": 0.0}  # Looking for TPUs calls a metadata server.

_OBITUARIES = ("A worker died or was killed", "has been marked dead")
_LOG_LEVEL = "RAY_BACKEND_LOG_LEVEL"

_LOG_BYTES = "RAY_ROTATION_MAX_BYTES"

_ENVIRONMENT = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "",
    # A stray Ray call would otherwise start a cluster with none of these settings.
    "RAY_ENABLE_AUTO_CONNECT": "0",
    # Under `uv run`, Ray would copy the working folder and start each worker through uv.
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    # Every line that a handler prints, not a sample of them.
    "RAY_DEDUP_LOGS": "0",
    # At Ray's default of 15, any busy process, even a script that sends, would starve the hosts.
    "RAY_worker_niceness": "0",
    # This process logs pages for each actor that comes and goes. Workers get more, in `_start_terse`.
    _LOG_BYTES: str(16 * 2**10),
    "RAY_ROTATION_BACKUP_COUNT": "2",
    # Ray counts the whole machine's memory, and would kill actors for what other programs use.
    "RAY_memory_monitor_refresh_ms": "0",
    # Only the dashboard reads these, and keeping them slows each call.
    "RAY_event_stats": "0",
    "RAY_enable_metrics_collection": "0",
    "RAY_task_events_report_interval_ms": "0",
    # This process logs pages of statistics so often. The -1 that should mean never makes Ray spin.
    "RAY_event_stats_print_interval_ms": str(24 * 3600 * 1000),
    # Ray closes the files of ended workers only when it has this many open.
    "RAY_LOG_MONITOR_MAX_OPEN_FILES": "32",
}
# Despite its name it applies on Linux too, and it is the only thing that keeps Ray on loopback.
_ON_LOOPBACK = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


def prepare_environment(token: str | None, address: str | None = None) -> None:
    """For a process that will import Ray by itself, such as one that runs a user's module.

    A cluster that is joined has its own token, which Ray finds where it always does.
    """
    is_local = address is None or address.startswith(("127.", "localhost:"))
    wanted = _ENVIRONMENT | (_ON_LOOPBACK if is_local else {})
    if "ray" in sys.modules and any(os.environ.get(name) != value for name, value in wanted.items()):
        raise RuntimeError("Ray was imported before Brain could keep it on loopback. Import it later.")
    os.environ.update(wanted | ({"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": token} if token else {}))
    os.environ.setdefault("RAY_COLOR_PREFIX", "1" if sys.stdout.isatty() else "0")


@contextmanager
def ray_running(
    token: str | None, *, folder: Path | None = None, address: str | None = None
) -> Iterator[None]:
    """Start a private Ray that keeps its files in `folder`, or join the one at `address`.

    Call it on the main thread: Linux ends Ray's processes when the thread that started them ends.
    """
    _tame(token, address)
    import ray

    try:
        if address:
            _join(address)
        else:
            ray.init(
                "local",
                namespace=NAMESPACE,
                logging_level=logging.ERROR,
                include_dashboard=False,
                object_store_memory=_OBJECT_STORE_BYTES,
                resources=_NO_TPU,
                _temp_dir=str(folder),
            )
        with nullcontext() if address else sweeping(Path(str(folder), "session_latest", "logs")):
            yield
    finally:
        ray.shutdown(wait_for_processes=True)


@contextmanager
def loopback_cluster(token: str, folder: Path) -> Iterator[Callable[[], Any]]:
    """Several nodes on this machine, for fault tests. Yields what adds one; the first is the head."""
    os.environ["RAY_TMPDIR"] = str(folder)
    _tame(token, None)
    from ray.cluster_utils import Cluster

    cluster = Cluster()
    try:
        yield partial(cluster.add_node, include_dashboard=False, resources=_NO_TPU)
    finally:
        for node in cluster.list_all_nodes():  # type: ignore[no-untyped-call]
            node.kill_all_processes(check_alive=False, allow_graceful=False, wait=True)


@contextmanager
def isolated_node(token: str, folder: Path, ip: str, head: str | None, cpus: int) -> Iterator[str]:
    """One node of a test cluster, which with no `head` is its head. Yields the head's address.

    It listens on every interface, so it starts only in a network namespace that has no way out.
    """
    routes = [line.split() for line in Path("/proc/self/net/route").read_text().splitlines()[1:]]
    if os.readlink("/proc/self/ns/net") == os.readlink(f"/proc/{os.getppid()}/ns/net") or any(
        gateway != "00000000" or mask == "00000000" for _, _, gateway, _, _, _, _, mask, *_ in routes
    ):
        raise Unavailable("A test node needs a network namespace of its own, with no route to a gateway.")
    os.environ["RAY_TMPDIR"] = str(folder)
    # As on loopback, or Ray would look for a route to a public name server to learn the address it is given.
    _tame(token, None)
    from ray._private.node import Node
    from ray._private.parameter import RayParams

    settings = RayParams(
        node_ip_address=ip,
        gcs_address=head,
        num_cpus=cpus,
        temp_dir=str(folder),  # Nodes that shared the head's would race for the names of sockets.
        resources=_NO_TPU,
        include_dashboard=False,
        object_store_memory=_OBJECT_STORE_BYTES,
    )
    node = Node(settings, head=head is None)
    try:
        yield node.gcs_address
    finally:
        node.kill_all_processes(check_alive=False, allow_graceful=False, wait=True)


def _tame(token: str | None, address: str | None) -> None:
    prepare_environment(token, address)
    from ray._private import services, worker
    from ray._private.node import Node

    # This process probes cloud metadata at every start, and no setting turns that off.
    Node.start_api_server = lambda *_, **__: None  # type: ignore[method-assign]
    # The autoscaler has nothing to scale on one machine.
    Node.start_monitor = lambda *_, **__: None  # type: ignore[method-assign]
    services.start_ray_process = partial(_start_terse, services.start_ray_process)
    services.get_node = partial(_get_node_promptly, services.get_node)
    worker.print_to_stdstream = partial(_print_unless_noise, worker.print_to_stdstream)


def _start_terse(start: Any, *arguments: Any, env_updates: Any = None, **options: Any) -> Any:
    """Ray's own processes log only warnings. Given that level, this one would say so on the terminal."""
    logging_of_its_own = {_LOG_LEVEL: os.environ.get(_LOG_LEVEL, "warning"), _LOG_BYTES: str(8 * 2**20)}
    return start(*arguments, env_updates=logging_of_its_own | (env_updates or {}), **options)


def _get_node_promptly(get_node: Any, gcs_address: str, node_id: str) -> Any:
    """Ray looks for its new node only once a second."""
    from ray._raylet import GcsClient  # type: ignore[attr-defined]

    head, give_up_at = GcsClient(address=gcs_address), time.monotonic() + 5
    while not head.get_all_node_info(timeout=30) and time.monotonic() < give_up_at:
        time.sleep(0.02)
    return get_node(gcs_address, node_id)


def _join(address: str) -> None:
    import ray

    try:
        if address != "auto":  # Ray would keep trying for minutes.
            host, _, port = address.rpartition(":")
            socket.create_connection((host.strip("[]"), int(port)), timeout=5).close()
        ray.init(address, namespace=NAMESPACE, logging_level=logging.ERROR)
    except Exception as error:
        raise Unavailable(
            f"The Ray cluster at {address} cannot be joined: {' '.join(str(error).split())[:500]}\n"
            "Run `brain up` on one of its nodes, with the same Ray, Python and RAY_AUTH_TOKEN."
        ) from None


def _print_unless_noise(print_lines: Any, data: dict[str, Any], ignore_prefix: bool) -> None:
    if data.get("pid") == "raylet":
        # Each worker announces its log level.
        data = data | {"lines": [line for line in data["lines"] if _LOG_LEVEL not in line]}
        # The hub reports a dead actor in one line, and replaces it. Ray's page of guesses adds nothing.
        if not data["lines"] or any(words in data["lines"][0] for words in _OBITUARIES):
            return
    # With the actor's name before it, a line of a JSON log would be no JSON.
    for is_json, lines in groupby(data["lines"], lambda line: line.startswith('{"time": ')):
        print_lines(data | {"lines": list(lines)}, ignore_prefix or is_json)
