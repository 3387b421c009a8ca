"""MCP over Streamable HTTP. It keeps no sessions, so any gateway can answer any request."""

from __future__ import annotations

import inspect
import json
import pkgutil
import re
from collections.abc import Callable
from importlib.metadata import version
from typing import Any, get_type_hints

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from pydantic import ConfigDict, ValidationError
from pydantic_core import to_jsonable_python

from brain._gateway.gateway import Gateway
from brain._gateway.mcp import tools as own_tools
from brain._gateway.web.context import SCOPE_KEY, RequestContext
from brain._gateway.web.problems import EXPECTED, problem_of
from brain.contracts.core.bodies import explain
from brain.contracts.core.errors import Pending, Refusal
from brain.contracts.core.exact_json import read_json, with_decimals
from brain.contracts.core.ids import choices
from brain.kernel.api.arguments import Arguments
from brain.kernel.log import log

_INSTRUCTIONS = (
    "This is a Brain: durable neurons that exchange typed messages. Find a contract with find_capabilities, "
    "then use it with fire. For what must happen later, or for bulk data, first fire db.connect to route one "
    "neuron's facts to another. Approvals and other decisions cannot be made here."
)


class _Tool:
    def __init__(self, name: str, function: Callable[..., Any], *, is_ours: bool = False) -> None:
        if not re.fullmatch(r"[\w.-]{1,64}", name, re.ASCII):
            raise TypeError("A tool's name has up to 64 letters, digits, dots, dashes and underscores.")
        if not inspect.iscoroutinefunction(function):
            raise TypeError("A tool is an async function whose first parameter takes an AsyncBrain.")
        self._function, self._is_ours = function, is_ours
        hints = get_type_hints(function, include_extras=True)
        parameters = list(inspect.signature(function).parameters.values())[1:]
        self._arguments = Arguments(name, parameters, hints, ConfigDict(extra="forbid"))
        self.listed = types.Tool(
            name=name,
            description=inspect.getdoc(function),
            input_schema=self._arguments.model.model_json_schema(),
            annotations=types.ToolAnnotations(read_only_hint=is_ours and name in own_tools.READ_ONLY),
        )

    async def call(self, request: RequestContext, given: dict[str, Any]) -> Any:
        try:
            named = self._arguments.load(with_decimals(self._arguments.model, given))
        except ValidationError as error:
            fix = f"It takes: {', '.join(self._arguments.names.values()) or 'nothing'}."
            raise Refusal("invalid", f"Wrong arguments: {explain(error)}.", fix=fix) from None
        if self._function is own_tools.fire:  # Only the contract knows which of these numbers are Decimals.
            named["arguments"] = given.get("arguments")
        return await self._function(
            request.caller if self._is_ours else request.client_of(request.caller), **named
        )


def build_manager(gateway: Gateway) -> StreamableHTTPSessionManager:
    tools = _gather_tools(gateway)

    async def list_tools(context: Any, _: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[tool.listed for tool in tools.values()])

    async def call_tool(
        context: ServerRequestContext[Any], call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        assert context.request is not None
        try:
            if call.name not in tools:
                raise Refusal(
                    "not_found", f"There is no tool {call.name[:80]!r}.", fix=choices(call.name, tools)
                )
            # The SDK has checked the body, and has rounded its numbers to floats.
            given = read_json(await context.request.body())["params"].get("arguments") or {}
            return _result(await tools[call.name].call(context.request.scope[SCOPE_KEY], given))
        except Pending as pending:
            told = "It is committed and not yet answered. Do not fire it again: use read_outcome."
            return _result({"status": "pending", "request_id": pending.request_id, "note": told})
        except Exception as error:
            if not isinstance(error, EXPECTED):
                log.exception("The tool %s failed.", call.name)
            return _result(problem_of(error), is_error=True)

    server: Server[Any] = Server(
        "brain",
        version=version("durable-brain"),
        instructions=_INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    # The guard has checked the Host and the Origin.
    return StreamableHTTPSessionManager(server, json_response=True, stateless=True)


def _gather_tools(gateway: Gateway) -> dict[str, _Tool]:
    tools = {each.__name__: _Tool(each.__name__, each, is_ours=True) for each in own_tools.ALL}
    for module in gateway.world.catalog.modules.values():
        for name, given in module.tools.items():
            try:
                if name in tools:
                    raise ValueError("There is a tool of that name already.")
                tools[name] = _Tool(name, pkgutil.resolve_name(given) if isinstance(given, str) else given)
            except Exception:
                log.exception(
                    "The tool %s of module %s cannot be loaded, so it is left out.", name, module.name
                )
    return tools


def _result(value: Any, *, is_error: bool = False) -> types.CallToolResult:
    plain = to_jsonable_python(value, bytes_mode="base64")
    return types.CallToolResult(
        content=[
            types.TextContent(text=plain if isinstance(plain, str) else json.dumps(plain, ensure_ascii=False))
        ],
        structured_content=plain if isinstance(plain, dict) else {"result": plain},
        is_error=is_error,
    )
