"""The workers that list and call a provider's tools. Each call is an Execution that the account starts.

They are internal, so that only the account can say that a call has been consented to.
"""

from __future__ import annotations

import json
from collections.abc import Awaitable, Callable
from datetime import timedelta
from typing import Any, TypeVar

from pydantic import BaseModel

from brain import Protected, Refusal, Request, Retry, Synapse, Vault
from brain.contracts.execution import TEXT_CHARACTERS_MAX
from brain.contracts.integrations import (
    INTEGRATION,
    REGISTRY,
    CallTool,
    ListProviders,
    Rule,
    Tool,
    ToolReturned,
    ToolsListed,
)
from brain.modules.execution import OperationFailed, Run, worker
from brain.modules.integrations.network import Outage, network_threads
from brain.modules.integrations.settings import Settings
from brain.modules.integrations.sign_in import OUTAGE_PAUSE, Access, Authorize, unseal

T = TypeVar("T")

APPROVAL_TIME = timedelta(hours=24)
_ATTEMPTS_MAX = 5
_ACCESS_ROUNDS_MAX = 6
_CHANGES_MAX = 3


class Listing(BaseModel):
    provider: str
    tool: str | None


class Call(BaseModel):
    provider: str
    request: CallTool
    is_consented: bool


class RowsFired(Synapse, alias="db.mcp.rows-fired", least_role="system"):
    count: int
    truncated: bool


class FireRows(Request[RowsFired], alias="db.mcp.fire-rows", least_role="system"):
    content: Protected
    request: CallTool


@worker(alias="mcp.list", internal=True, tries=_ATTEMPTS_MAX)
async def list_tools(run: Run, goal: Listing) -> ToolsListed:
    """Lists the tools of an integration."""
    server = _Server(run, goal.provider)

    async def listing(access: Access) -> list[Tool]:
        return await server.reach("mcp_session:list_tools", access, goal.tool)  # type: ignore[no-any-return]

    return ToolsListed(tools=tuple(await server.step("list", listing, is_safe=True)))


@worker(alias="mcp.call", internal=True, tries=_ATTEMPTS_MAX)
async def call_tool(run: Run, goal: Call) -> ToolReturned:
    """Calls one tool of an integration."""
    request = goal.request
    content = await _call_as_described(run, goal)
    fired = RowsFired(count=0, truncated=False)
    if request.fire_rows_as and content:
        rows = FireRows(content=content, request=request.model_copy(update={"arguments": {}}))
        try:
            fired = await run.ask("rows", f"{INTEGRATION}/{goal.provider}", rows, as_module=True)
        except OperationFailed as failed:
            reason = f"The tool has run, but no row was fired. {failed.reason}"
            raise OperationFailed(reason, code=failed.code) from None
    return ToolReturned(
        execution_id=run.id,
        tool=request.tool,
        content=content,
        fired_rows=fired.count,
        truncated=fired.truncated,
    )


async def _call_as_described(run: Run, goal: Call) -> Protected | None:
    """An approval is for the tool as it was described. If that has changed by the call, all starts over."""
    server, tool = _Server(run, goal.provider), goal.request.tool

    async def describe(access: Access) -> tuple[bool, str]:
        return await server.reach("mcp_session:describe", access, tool)  # type: ignore[no-any-return]

    async def call(access: Access, digest: str, writes: bool) -> Protected | None:
        vault, kept = await run.use(Vault), timedelta(seconds=(await run.use(Settings)).results_kept)
        expires_at = await run.now() + kept
        content = await server.reach("mcp_session:call", access, tool, goal.request.arguments, digest)
        try:
            return await vault.protect(content, run.actor, expires_at=expires_at)
        except Refusal as refusal:
            if writes:  # It has taken effect, and must not be taken for a failure.
                return None
            raise OperationFailed(f"The result cannot be kept. {refusal}", code=refusal.code) from None

    for _ in range(_CHANGES_MAX):
        writes, digest = await server.step("describe", describe, is_safe=True)
        if await server.rule(tool, writes) == "ask" and not goal.is_consented:
            await run.wait_for_approval(await _question(run, goal), expires_in=APPROVAL_TIME)
            await server.rule(tool, writes)  # It may have been denied meanwhile.
        try:
            return await server.step("call", call, digest, writes, is_safe=not writes)
        except OperationFailed as failed:
            if failed.code != "changed":
                raise
    raise OperationFailed(f"The tool {tool} keeps changing, so it was not called.", code="conflict")


async def _question(run: Run, goal: Call) -> str:
    """The question shows all of the arguments or none, since a part would be taken for the whole."""
    name = (await run.use(Settings)).provider(goal.provider).display_name
    asked = _visible(f"Let {name} run {goal.request.tool}")
    exact = f"{asked} with {_visible(json.dumps(goal.request.arguments, ensure_ascii=False))}?"
    if len(exact) <= TEXT_CHARACTERS_MAX:
        return exact
    return (
        f"{asked[:1000]}? Its arguments are too long to show here. Read them first, on the console's "
        f"Integrations page or with: brain executions show {run.name} --json"
    )


def _visible(text: str) -> str:
    return "".join(each if each.isprintable() else json.dumps(each)[1:-1] for each in text)


class _Server:
    """One provider, as one Execution sees it. Its keys count up the same way in every run."""

    def __init__(self, run: Run, key: str) -> None:
        self._run = run.options(abandon_on_cancel=True)
        self._key = key
        self._counts: dict[str, int] = {}

    async def rule(self, tool: str, writes: bool) -> Rule:
        listed = await self._run.ask(self._next("policy"), REGISTRY, ListProviders(provider=self._key))
        (provider,) = listed.providers
        rule = provider.tools.get(tool) or (provider.writes if writes else "allow")
        if rule == "deny":
            reason = (
                f"The policy of {provider.display_name} denies the tool {tool}. An Admin can change that."
            )
            raise OperationFailed(reason, code="forbidden")
        return rule

    async def step(self, name: str, function: Callable[..., Awaitable[T]], *more: Any, is_safe: bool) -> T:
        """An Operation with the member's token. A rejected token is a definite no, so another is tried."""
        run, rejected, reason = self._run, None, "Nobody has signed in."
        for _ in range(_ACCESS_ROUNDS_MAX):
            request = Authorize(rejected=rejected)
            access = await run.ask(
                self._next("access"), f"{INTEGRATION}/{self._key}", request, as_module=True
            )
            if access.status == "sign-in":
                await self._wait_for_sign_in()
            elif access.status == "outage":
                reason = access.reason
                await run.sleep(OUTAGE_PAUSE)
            else:
                try:
                    return await run.operation(
                        self._next(name), function, access, *more, safe_to_repeat=is_safe
                    )
                except OperationFailed as failed:
                    if failed.code != "unauthenticated":
                        raise
                    rejected, reason = access, f"{self._key} keeps rejecting the tokens that it gives."
        raise OperationFailed(reason, code="unauthenticated")

    async def reach(self, function: str, access: Access, *arguments: Any) -> Any:
        run, token = self._run, None
        try:
            provider = (await run.use(Settings)).provider(self._key)
            vault = await run.use(Vault)
            threads = await run.use(network_threads)
        except Refusal as refusal:
            raise OperationFailed(refusal.reason, code=refusal.code) from None
        if access.tokens:
            assert run.actor
            try:
                account = f"{INTEGRATION}/{run.actor.principal_id}.{self._key}"
                stored = unseal(vault.reveal(access.tokens, None), account, provider)
            except Refusal:
                stored = None
            if stored is None:
                raise OperationFailed("The tokens have been replaced or deleted.", code="unauthenticated")
            token = json.loads(stored)["access_token"]
        try:
            return await threads.run(function, provider, token, *arguments)
        except Outage as outage:
            raise Retry(outage.retry_seconds) from outage

    async def _wait_for_sign_in(self) -> None:
        name = (await self._run.use(Settings)).provider(self._key).display_name
        text = f"Sign in to {name}, in the console or with: brain integrations sign-in {self._key}"
        # The account wakes it, also when the sign-in expires.
        if failure := (await self._run.wait_for("user-action-pending", text)).input:
            raise OperationFailed(str(failure), code="unauthenticated")

    def _next(self, name: str) -> str:
        self._counts[name] = self._counts.get(name, 0) + 1
        return f"{name} {self._counts[name]}"
