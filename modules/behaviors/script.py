"""The worker. It checks each request of a script against the manifest, and makes it a step of the Execution.

Steps are known by their place. After a wait or a crash the script runs from its first line in a new process,
and gets what each step has recorded.
"""

from __future__ import annotations

import hashlib
import inspect
import json
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from brain import AsyncBrain, Clients, HandlerFailed, Pending, Protected, Refusal, Request, Vault
from brain.contracts.behaviors import RUNNER, Consented, Manifest, Ran
from brain.contracts.execution import RESPONSE_BYTES_MAX
from brain.contracts.integrations import INTEGRATION, CallConsentedTool, CallTool, ToolReturned
from brain.errors import explain, storable_text
from brain.modules.behaviors.json_values import bounded_json
from brain.modules.behaviors.permissions import is_open_ended, may_fire
from brain.modules.behaviors.sandbox import HostCall, Returned, sandbox
from brain.modules.execution import OperationFailed, Run, worker

T = TypeVar("T")

_REPLY_SECONDS = 60.0
_RANDOM_BYTES_MAX = 65536


class PinnedRevision(BaseModel):
    """All that a run needs, so that no later change to the Behavior can reach it."""

    behavior: str
    revision: str
    source: str
    manifest: Manifest
    input: Any


class ReadConsent(Request[Consented], alias="behavior.read-consent", least_role="system"):
    revision: str


class _Stopped(OperationFailed):
    """The script may not catch it."""


# The script's functions. They give their signatures, and never run.
def fire(alias: str, payload: Any = None, target: str | None = None) -> None: ...
def emit(alias: str, payload: Any = None) -> None: ...
def call_tool(provider: str, tool: str, arguments: Any = None, **rows: Any) -> None: ...


_FUNCTIONS: dict[str, Callable[..., None]] = {"fire": fire, "emit": emit, "call_tool": call_tool}


# Only crashes use up its tries. It is unloaded at each wait, in which it would hold its process.
@worker(alias="behavior.script", internal=True, tries=32, keep_loaded=0)
async def run_script(run: Run, goal: PinnedRevision) -> Ran:
    """Runs one revision of a Behavior."""
    host = _HostFunctions(run, goal)
    async with (await run.use(sandbox)).process(goal.source, goal.manifest, _FUNCTIONS) as process:
        pending = await process.start(goal.input)
        while isinstance(pending, HostCall):
            pending = await process.answer(await host.serve(pending))
    return host.finish(pending, process.printed)


class _HostFunctions:
    def __init__(self, run: Run, goal: PinnedRevision) -> None:
        self._run = run.options(abandon_on_cancel=True)
        self._goal = goal
        self._manifest = goal.manifest
        self._steps = 0

    async def serve(self, request: HostCall) -> Any:
        """What the call returns in the script, or the exception that it raises there."""
        try:
            if request.is_system_call:
                return await self._system_call(request)
            if request.name not in _FUNCTIONS:
                return NameError(f"name {request.name!r} is not defined")
            try:
                args, kwargs = bounded_json([request.args, request.kwargs])
                bound = inspect.signature(_FUNCTIONS[request.name]).bind(*args, **kwargs)
            except (TypeError, ValueError) as error:
                return TypeError(f"{request.name}() cannot take this: {error}")
            return await getattr(self, f"_{request.name}")(*bound.args, **bound.kwargs)
        except _Stopped as stopped:
            raise OperationFailed(f"Line {request.line}: {stopped.reason}", code=stopped.code) from None
        except OperationFailed as failed:
            return RuntimeError(f"{failed.code}: {failed.reason}")

    def finish(self, returned: Returned, printed: str) -> Ran:
        try:
            result = bounded_json(returned.value)
        except ValueError as error:
            raise OperationFailed(
                f"The script's result cannot be kept: {error}.", code="script-error"
            ) from None
        shown = printed.replace("\0", "\ufffd")
        return Ran(execution_id=self._run.id, revision=self._goal.revision, result=result, printed=shown)

    async def _fire(self, alias: Any, payload: Any = None, target: Any = None) -> Any:
        targets = self._manifest.fires.get(alias, ()) if isinstance(alias, str) else ()
        if not targets:
            raise _forbidden(f"fire {alias!r:.80}")
        if target is None and len(targets) == 1 and not targets[0].endswith("*"):
            target = targets[0]
        if not isinstance(target, str):
            return TypeError(f"fire() needs a target for {alias}: {', '.join(targets)}")
        if not may_fire(self._manifest, alias, target):
            raise _forbidden(f"fire {alias} at {target!r:.300}")
        return await self._deliver(alias, payload, target)

    async def _emit(self, alias: Any, payload: Any = None) -> Any:
        if alias not in self._manifest.emits:
            raise _forbidden(f"emit {alias!r:.80}")
        return await self._deliver(alias, payload, None)

    async def _deliver(self, alias: str, payload: Any, target: str | None) -> Any:
        if not isinstance(payload, dict | None):
            return TypeError(f"The payload of {alias} must be a dict.")
        try:
            if is_open_ended(alias, payload or {}):
                raise _forbidden(f"send this {alias}, which chooses what else is done for the member")
        except ValidationError as error:
            return RuntimeError(f"invalid: This is not a valid {alias}: {explain(error)}.")
        run = self._run
        assert run.actor
        brain = (await run.use(Clients)).acting_for(run.actor, f"behavior.{self._goal.behavior}")
        key = f"{run.name} {self._steps + 1}"
        return await self._record(deliver, brain, key, alias, payload, target)

    async def _call_tool(self, provider: Any, tool: Any, arguments: Any = None, **rows: Any) -> Any:
        run, goal = self._run, self._goal
        if not isinstance(provider, str) or tool not in self._manifest.tools.get(provider, ()):
            raise _forbidden(f"call the tool {tool!r:.130} of {provider!r:.80}")
        if (alias := rows.get("fire_rows_as")) is not None and alias not in self._manifest.emits:
            raise _forbidden(f"emit {alias!r:.80}")
        try:
            call = CallTool(**{**rows, "tool": tool, "arguments": {} if arguments is None else arguments})
        except ValidationError as error:
            return TypeError(f"call_tool() cannot take this: {explain(error)}")
        runner = f"{RUNNER}/{goal.behavior}"
        if (await run.ask(self._next(), runner, ReadConsent(revision=goal.revision), as_module=True)).granted:
            call = CallConsentedTool(**dict(call))
        started = await run.ask(self._next(), f"{INTEGRATION}/{provider}", call, as_module=True)
        finished = await run.join(started.execution_id, text=f"Calling {tool} of {provider}.", cancels=True)
        if finished.state != "succeeded":
            failure = finished.failure
            raise OperationFailed(
                failure.reason if failure else "It was cancelled.",
                code=failure.code if failure else "cancelled",
            )
        returned = ToolReturned.model_validate(finished.result)
        if call.fire_rows_as:
            return {"fired_rows": returned.fired_rows, "truncated": returned.truncated}
        return _parsed(await self._record(read_result, run, returned.content)) if returned.content else None

    async def _system_call(self, request: HostCall) -> Any:
        first = request.args[0] if request.args else None
        match request.name:
            case "time.time":
                return (await self._now()).timestamp()
            case "datetime.now":
                now = await self._now()
                return now.astimezone(first) if first else now.replace(tzinfo=None)
            case "date.today":
                return (await self._now()).date()
            case "time.sleep" | "asyncio.sleep":
                return await self._run.sleep(first or 0)
            case "os.urandom" if isinstance(first, int) and 0 <= first <= _RANDOM_BYTES_MAX:
                return hashlib.shake_256((await self._record(draw_seed)).encode()).digest(first)
            case "os.urandom":
                return ValueError(f"os.urandom gives at most {_RANDOM_BYTES_MAX:,} bytes.")
            case "import":
                reason = f"The sandbox has no module {first!r:.80}. It has no files, network or processes."
                raise _Stopped(reason, code="not-permitted")
            case "os.environ" | "os.getenv":
                raise _Stopped("A script may not read the environment.", code="not-permitted")
        reason = f"A script may not use files, as with {request.name} on {storable_text(str(first), 200)}."
        raise _Stopped(reason, code="not-permitted")

    async def _now(self) -> datetime:
        return (await self._record(self._run.now)).astimezone(UTC)

    async def _record(self, function: Callable[..., Awaitable[T]], *arguments: Any) -> T:
        return await self._run.operation(self._next(), function, *arguments, safe_to_repeat=True)

    def _next(self) -> str:
        self._steps += 1
        return f"step {self._steps:04}"


async def deliver(brain: AsyncBrain, key: str, alias: str, payload: Any, target: str | None) -> Any:
    """Its key makes it safe to repeat. It goes through the gateway, so it has only the member's rights."""
    async with brain:
        while True:
            try:
                fired = await brain.fire(
                    alias, payload, target, emit=target is None, idempotency_key=key, timeout=_REPLY_SECONDS
                )
                return _within_limit(fired.get("reply"), f"{alias} has taken effect, but its reply")
            except Pending:
                continue
            except Refusal as refusal:
                raise OperationFailed(refusal.text, code=refusal.code) from None
            except HandlerFailed as failed:
                raise OperationFailed(str(failed), code="failed") from None


async def read_result(run: Run, content: Protected) -> str:
    """The result is recorded, since the protected text may expire before a rerun."""
    try:
        text = (await run.use(Vault)).reveal(content, run.actor)
    except Refusal as refusal:
        raise OperationFailed(refusal.reason, code=refusal.code) from None
    return _within_limit(storable_text(text, RESPONSE_BYTES_MAX), "The tool has run, but its result")


async def draw_seed() -> str:
    return secrets.token_hex(32)


def _within_limit(value: T, what: str) -> T:
    if len(json.dumps(value, ensure_ascii=False).encode()) > RESPONSE_BYTES_MAX - 2:
        raise OperationFailed(f"{what} is over {RESPONSE_BYTES_MAX // 1024} KiB.", code="limit")
    return value


def _parsed(content: str) -> Any:
    with suppress(ValueError):
        return from_json(content) if content.lstrip()[:1] in ("{", "[") else content
    return content


def _forbidden(what: str) -> _Stopped:
    return _Stopped(f"The manifest does not let the script {what}.", code="not-permitted")
