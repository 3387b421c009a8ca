"""Starts the other durable runtimes, each at its fastest. Their clients run in a child process."""

from __future__ import annotations

import asyncio
import json
import os
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.load import Ask, Asker, Starter
from benchmarks.machine import ROOT, cores
from benchmarks.peers import installed
from benchmarks.postgres import postgres
from benchmarks.processes import LOOPBACK, free_ports, in_child, serving


@asynccontextmanager
async def restate_counters(bench: Bench) -> AsyncIterator[Ask]:
    async with _restate(bench, "counter_app") as ingress:
        from benchmarks.http_client import Post, caller

        bench.note("Its counters are virtual objects with eager state, served in request-response mode.")
        async with in_child(caller, Asker, Post(f"{ingress}/Counter/<number>/increment", "1")) as ask:
            yield ask


@asynccontextmanager
async def restate_workflows(bench: Bench) -> AsyncIterator[Ask]:
    async with _restate(bench, "steps_app") as ingress:
        from benchmarks.http_client import Post, caller

        bench.note("Its workflow is a streaming service of `ctx.run` steps, called with an idempotency key.")
        post = Post(f"{ingress}/Steps/run", "<number>", {"Idempotency-Key": "<number>"})
        async with in_child(caller, Starter, post) as ask:
            yield ask


@asynccontextmanager
async def dbos_counters(bench: Bench) -> AsyncIterator[Ask]:
    async with _dbos(bench, "asker") as ask:
        bench.note("Its counters are durable objects, called directly under a lock each, with no queue.")
        yield ask


@asynccontextmanager
async def dbos_workflows(bench: Bench) -> AsyncIterator[Ask]:
    async with _dbos(bench, "starter") as ask:
        bench.note("Its workflows are called directly, with no queue.")
        yield ask


@asynccontextmanager
async def temporal_counters(bench: Bench) -> AsyncIterator[Ask]:
    async with _temporal(bench, "asker") as ask:
        bench.note("Its counters are workflows that take updates.")
        yield ask


@asynccontextmanager
async def temporal_workflows(bench: Bench) -> AsyncIterator[Ask]:
    async with _temporal(bench, "starter") as ask:
        bench.note("Its workflows start eagerly, and their steps are local activities, committed together.")
        yield ask


@asynccontextmanager
async def _restate(bench: Bench, app: str) -> AsyncIterator[str]:
    """Yields the URL of the ingress."""
    server, uvloop, handlers = installed.restate()
    folder = bench.folder()
    # Server, handlers and client share the cores. On two, a second partition or worker is slower.
    partitions = workers = max(1, cores() // 2)
    node, admin, ingress, service = free_ports(4)
    (folder / "restate.toml").write_text(
        f"""
        disable-telemetry = true
        listen-mode = "tcp"
        bind-ip = "{LOOPBACK}"
        advertised-host = "{LOOPBACK}"
        bind-address = "{LOOPBACK}:{node}"
        base-dir = {json.dumps(str(folder / "data"))}
        log-filter = "warn"
        default-num-partitions = {partitions}
        admin = {{ bind-address = "{LOOPBACK}:{admin}", disable-web-ui = true }}
        ingress = {{ bind-address = "{LOOPBACK}:{ingress}" }}
        """
    )
    granian = [
        *(sys.executable, "-m", "granian", "--host", LOOPBACK, "--port", service, "--workers", workers),
        *("--interface", "asginl", "--http", "2", "--no-ws", "--loop", "uvloop"),
        f"benchmarks.peers.restate_services:{app}",
    ]
    async with (
        serving([server, "--config-file", "restate.toml"], ingress, folder, {"DO_NOT_TRACK": "true"}),
        serving(granian, service, folder, {"PYTHONPATH": f"{ROOT}{os.pathsep}{uvloop}"}),
    ):
        await _register(f"http://{LOOPBACK}:{admin}", f"http://{LOOPBACK}:{service}")
        bench.note(f"{_version(server)} (partitions: {partitions}), and {handlers} (workers: {workers}).")
        yield f"http://{LOOPBACK}:{ingress}"


async def _register(admin_url: str, service_url: str) -> None:
    import aiohttp

    async with aiohttp.ClientSession(raise_for_status=True) as session:
        # Its ports open before it is ready.
        for tries_left in reversed(range(120)):
            try:
                async with session.post(f"{admin_url}/deployments", json={"uri": service_url}):
                    pass
                # A query of this table needs every partition to be up.
                query = {"query": "select count(*) from sys_invocation"}
                async with session.post(f"{admin_url}/query", json=query) as response:
                    await response.read()
                return
            except aiohttp.ClientError:
                if not tries_left:
                    raise
                await asyncio.sleep(0.5)


@asynccontextmanager
async def _dbos(bench: Bench, opener: str) -> AsyncIterator[Ask]:
    library = installed.package("dbos")
    from benchmarks.peers import dbos_workflows as client

    with postgres(bench) as server:
        async with in_child(getattr(client, opener), server.new_database()) as ask:
            bench.note(
                f"{library} runs on {client.THREADS} threads of its caller, so it pays for no network hop."
            )
            yield ask


@asynccontextmanager
async def _temporal(bench: Bench, opener: str) -> AsyncIterator[Ask]:
    server, sdk = installed.temporal_server(), installed.package("temporalio")
    from benchmarks.peers import temporal_client as client

    folder = bench.folder()
    port, http, metrics = free_ports(3)
    command = [
        *(server, "server", "start-dev", "--headless", "--db-filename", "temporal.db"),
        *("--ip", LOOPBACK, "--port", port, "--http-port", http, "--metrics-port", metrics),
        *("--sqlite-pragma", "journal_mode=WAL", "--sqlite-pragma", "synchronous=FULL"),
        *("--dynamic-config-value", "system.enableEagerWorkflowStart=true"),
        *("--dynamic-config-value", "frontend.enableServerVersionCheck=false"),
    ]
    async with (
        serving(command, port, folder, {"TEMPORAL_VERSION_CHECK_DISABLED": "1"}),
        in_child(getattr(client, opener), f"{LOOPBACK}:{port}") as ask,
    ):
        bench.note(f"{_version(server)}, the dev server on SQLite, with {sdk} and no sandbox.")
        yield ask


def _version(program: Path) -> str:
    return subprocess.run([program, "--version"], capture_output=True, text=True, check=True).stdout.strip()
