"""Named Ray actors, each of which holds one object: a host, or a service.

Ray never restarts them. Their owner does, the same way whether one crashed, froze or was killed on purpose.

No spare is kept warm: Ray names an actor at its creation, and makes none of a worker that has run a task.
"""

from __future__ import annotations

import asyncio
import importlib
import os
import pkgutil
import threading
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Coroutine, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import count
from typing import Any, NamedTuple, cast

import ray
from ray._common.utils import get_system_memory
from ray._private.utils import get_used_memory
from ray.exceptions import RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from brain.kernel.cluster import local_calls
from brain.kernel.cluster.nodes import Nodes
from brain.kernel.transport import ActorFailed, ActorLost, shared_host

_HOST_BYTES = 200 * 2**20
# What stays free is for the hosts that run to grow into.
_MEMORY_SHARE_MAX = 0.9
_MEMORY_BYTES_KEPT = 500 * 2**20
_PULSE_SECONDS = 2.0
_TICK_SECONDS = 0.5
_START_SECONDS = 60.0
_LOCKED_SILENCE_SECONDS = 1.0
# Ray takes over a minute to give up a frozen node, and goes on placing actors there meanwhile.
_SHUNNED_SECONDS = 90.0
_NODE_ID_LENGTH = 12


class _Wrapper:
    def __init__(self, name: str, imports: Sequence[str]) -> None:
        self._name = name
        self._held: Any = None
        threading.Thread(target=_end_with_node, args=[os.getppid()], name="node", daemon=True).start()
        for module in imports:
            importlib.import_module(module)

    def __repr__(self) -> str:
        """Ray puts this before each line that the actor prints."""
        return self._name

    @ray.method(concurrency_group="pulse")
    def pulse(self) -> dict[str, Any]:
        """On a thread of its own, so it answers while a handler works, but not in a frozen process."""
        return {"pid": os.getpid(), "node": ray.get_runtime_context().get_node_id()[:_NODE_ID_LENGTH]}


class ServiceActor(_Wrapper):
    """On Ray's event loop, where any number of calls may wait."""

    async def open(self, factory: str, spec: bytes) -> None:
        self._held = await pkgutil.resolve_name(factory)(spec)

    async def call(self, method: bytes, *arguments: Any) -> Any:
        return await getattr(self._held, method.decode())(*arguments)


class HostActor(_Wrapper):
    """On an event loop of its own. A call then changes threads twice less, and takes a fifth less time."""

    def open(self, factory: str, spec: bytes) -> None:
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, name="host", daemon=True).start()
        self._held = self._wait_for(pkgutil.resolve_name(factory)(spec))

    def call(self, method: bytes, *arguments: Any) -> Any:
        return self._wait_for(getattr(self._held, method.decode())(*arguments))

    def answer_calls(self, path: str) -> None:
        self._wait_for(local_calls.answer_calls(path, self._held))

    def _wait_for(self, work: Coroutine[Any, Any, Any]) -> Any:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()


def _remote(wrapper: type[_Wrapper], calls_at_once: int) -> Any:
    return ray.remote(max_concurrency=calls_at_once, concurrency_groups={"pulse": 1})(wrapper)  # type: ignore[call-overload]


# Under way are two exchanges, one each of read, listen, fetch and close, and an offer from each standby.
_HOST = _remote(HostActor, 16)
# Ray's own limit would make the thousand-and-first waiting call block the rest.
_SERVICE = _remote(ServiceActor, 10_000)


class ActorFactory(NamedTuple):
    factory: str  # Names an async function that builds the held object from the spec.
    spec: bytes


class RayActor:
    def __init__(self, handle: Any) -> None:
        self._handle = handle
        self._calls: set[asyncio.Future[Any]] = set()
        self._verdict: str | None = None
        self.watching: asyncio.Task[None] | None = None
        self.description: dict[str, Any] = {}
        self._local: local_calls.CallingEnd | None = None

    async def call_locally(self) -> None:
        # An actor of another user or container cannot reach the socket, and is still called through Ray.
        with suppress(OSError, ActorFailed):
            lost = partial(self.kill, "Its process has ended.")
            self._local = await local_calls.connect(partial(self.invoke, "answer_calls"), lost)

    async def call(self, method: str, *arguments: Any) -> Any:
        if self._local and not self._verdict:
            return await self._await(self._local.call(method, arguments))
        return await self.invoke("call", method.encode(), *arguments)  # Ray pickles all but bytes.

    async def invoke(self, method: str, *arguments: Any) -> Any:
        if self._verdict:
            raise ActorLost(self._verdict)
        return await self._await(
            asyncio.wrap_future(getattr(self._handle, method).remote(*arguments).future())
        )

    async def _await(self, answer: asyncio.Future[Any]) -> Any:
        self._calls.add(answer)
        try:
            return await answer
        except RayTaskError as error:
            cause = error.cause
            raise ActorFailed(f"{type(cause).__name__}: {cause}", str(error), cause) from None
        except RayError as error:
            raise ActorLost(_first_line(error)) from None
        except asyncio.CancelledError:
            if self._verdict and not cast("asyncio.Task[Any]", asyncio.current_task()).cancelling():
                raise ActorLost(self._verdict) from None
            raise
        finally:
            self._calls.discard(answer)

    def kill(self, verdict: str = "It was ended.") -> None:
        if self._verdict is None:
            self._verdict = verdict
            for waiting in (*self._calls, *filter(None, [self.watching])):
                waiting.cancel()
            if self._local:
                self._local.close()
            with suppress(RayError, ValueError):
                ray.kill(self._handle)


class Beginnings(NamedTuple):
    """What a gateway has of Ray before it knows its modules."""

    nodes: Nodes
    namespace: str
    hosts: dict[str, Any]  # Actors by name that exist, and hold nothing yet.


def begin_first_host(namespace: str, node: str, imports: Sequence[str]) -> dict[str, Any]:
    """Its process imports these while the gateway gets ready."""
    return {shared_host(0): _create(_HOST, namespace, shared_host(0), {}, node, imports)}


class RayTransport:
    def __init__(
        self, begun: Beginnings, host: ActorFactory, silence_max: float, blocks_all: Callable[[int], bool]
    ) -> None:
        """`blocks_all` says whether a process must not stall at all."""
        self._nodes, self._namespace, self._begun = begun
        self.place = [ray.get_runtime_context().get_session_name(), self._namespace]
        self._host = host
        self._silence_max = silence_max
        self._blocks_all = blocks_all
        self._starts = count()
        self._silences: Counter[str] = Counter()
        self._silent_at: dict[str, float] = {}  # By node, when an actor there was last given up.

    def nodes(self) -> AsyncIterator[dict[str, int]]:
        return self._nodes.changes()

    def spare_hosts(self, running: int) -> int:
        if self._nodes.may_spread and len(self._nodes.working) > 1:
            return self._nodes.memory_bytes // _HOST_BYTES - running  # Other nodes' use is not known here.
        used: int = get_used_memory()  # type: ignore[no-untyped-call]
        return int(_MEMORY_SHARE_MAX * get_system_memory() - _MEMORY_BYTES_KEPT - used) // _HOST_BYTES

    async def start_host(self, name: str, ray_options: Mapping[str, Any], node: str | None) -> RayActor:
        if name in self._begun:
            with suppress(ActorLost):  # It may have waited long, for the next reload.
                return await self._open(RayActor(self._begun.pop(name)), name, self._host)
        return await self._start(_HOST, name, ray_options, self._host, node)

    def reaches(self, place: Any) -> bool:
        return bool(place[0] == self.place[0])

    async def find_host(self, place: Any, name: str) -> RayActor:
        try:
            return RayActor(await asyncio.to_thread(ray.get_actor, name, place[1]))
        except (RayError, ValueError) as error:
            raise ActorLost(_first_line(error)) from None

    async def start_service(
        self, name: str, ray_options: Mapping[str, Any], factory: ActorFactory
    ) -> RayActor:
        return await self._start(_SERVICE, name, ray_options, factory, None)

    async def _start(
        self, wrapper: Any, name: str, ray_options: Mapping[str, Any], factory: ActorFactory, node: str | None
    ) -> RayActor:
        node = node if self._nodes.may_spread else self._nodes.own
        if node is None and not ray_options:  # One with options may fit on no other node.
            node = self._choose_node()
        try:
            handle = await asyncio.to_thread(_create, wrapper, self._namespace, name, ray_options, node)
        except (RayError, ValueError, TypeError) as error:
            raise ActorLost(_first_line(error)) from None
        return await self._open(RayActor(handle), name, factory, node)

    async def _open(
        self, actor: RayActor, name: str, factory: ActorFactory, node: str | None = None
    ) -> RayActor:
        try:
            async with asyncio.timeout(_START_SECONDS):
                actor.description = await self._first_pulse(actor, node)
            actor.watching = asyncio.create_task(self._watch(name, actor))
            await actor.invoke("open", *factory)
            if factory is self._host and self._nodes.own.startswith(actor.description["node"]):
                await actor.call_locally()
        except BaseException as error:
            actor.kill()
            if isinstance(error, ActorFailed | TimeoutError):
                raised = error.raised if isinstance(error, ActorFailed) else None
                raise ActorLost(str(error) or "Ray has found no node with room for it.") from raised
            raise
        return actor

    async def _first_pulse(self, actor: RayActor, node: str | None) -> Any:
        began, pulse = time.monotonic(), _pulse(actor)
        while not (await asyncio.wait([pulse], timeout=_TICK_SECONDS))[0]:
            if node and self._silent_at.get(node[:_NODE_ID_LENGTH], 0) > began:
                raise ActorLost("Its node has fallen silent.")
        return pulse.result()

    def _choose_node(self) -> str:
        """In turn. Ray would also choose a node that is silent, and a head with no CPUs."""
        since, working = time.monotonic() - _SHUNNED_SECONDS, sorted(self._nodes.working)
        nodes = [n for n in working if self._silent_at.get(n[:_NODE_ID_LENGTH], since) <= since] or working
        return nodes[next(self._starts) % len(nodes)]

    async def _watch(self, name: str, actor: RayActor) -> None:
        # A handler that keeps the interpreter's lock looks frozen too, so each verdict doubles the patience.
        patience = self._silence_max * 2 ** min(self._silences[name], 4)
        while True:
            await asyncio.sleep(_PULSE_SECONDS)
            pulse, silence = _pulse(actor), 0.0
            # Counted, not timed: this process may itself have been stopped for a while.
            while not (await asyncio.wait([pulse], timeout=_TICK_SECONDS))[0]:
                silence += _TICK_SECONDS
                if silence >= _LOCKED_SILENCE_SECONDS and self._blocks_all(actor.description["pid"]):
                    return actor.kill("It stalled in a commit, and kept all others from writing.")
                if silence >= patience:
                    self._silences[name] += 1
                    self._silent_at[actor.description["node"]] = time.monotonic()
                    return actor.kill(f"It showed no sign of life for {patience:g} s.")
            # A process that a handler has forked may hold its socket open.
            if not pulse.cancelled() and isinstance(lost := pulse.exception(), ActorLost):
                return actor.kill(str(lost))


def _pulse(actor: RayActor) -> asyncio.Future[Any]:
    pulse = asyncio.ensure_future(actor.invoke("pulse"))
    pulse.add_done_callback(lambda done: done.cancelled() or done.exception())
    return pulse


def node_folder() -> str:
    """Where Ray keeps this cluster's files on this node."""
    node: Any = ray._private.worker.global_worker.node
    return str(node.get_session_dir_path())


def _end_with_node(raylet: int) -> None:
    """Left to Ray, the actors of a killed node would work on for a minute, beside their successors."""
    while os.getppid() == raylet:
        time.sleep(_PULSE_SECONDS)
    os._exit(1)


def _create(
    wrapper: Any,
    namespace: str,
    name: str,
    ray_options: Mapping[str, Any],
    node: str | None,
    imports: Sequence[str] = (),
) -> Any:
    options = {"num_cpus": 0, "enable_task_events": False, "scheduling_strategy": "SPREAD", **ray_options}
    options |= {"name": name, "namespace": namespace, "max_restarts": 0, "max_task_retries": 0}
    if node:
        options["scheduling_strategy"] = NodeAffinitySchedulingStrategy(node, soft=False)
    # A predecessor may still hold the name. It is given up already, and its commits are fenced.
    with suppress(ValueError):
        ray.kill(ray.get_actor(name, namespace))
    return wrapper.options(**options).remote(name, imports)


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
