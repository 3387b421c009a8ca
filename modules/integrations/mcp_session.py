"""One MCP session for each step. Its errors say whether the tool may have run:

OperationFailed  the server has said no
Outage           the call was never sent, or the server asked for it to come later
ConnectionError  nobody knows
"""

from __future__ import annotations

import asyncio
import hashlib
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import suppress
from typing import Any, TypeVar

import httpx2
from mcp import Client, MCPError, types
from mcp.client.streamable_http import streamable_http_client

from brain.contracts.integrations import Tool
from brain.errors import choices, first_cause
from brain.modules.execution import OperationFailed
from brain.modules.integrations.network import Outage
from brain.modules.integrations.settings import ProviderSettings, is_loopback
from brain.values import read_json, write_json

T = TypeVar("T")

ANSWER_BYTES_MAX = 16 * 2**20
TOOLS_MAX = 1000
_PAGES_MAX = 100
_LIST_BYTES_MAX = 90 * 1024
# A model is shown only so much of a result, and must not miss the last tools for the first ones' schemas.
_DETAILED_BYTES_MAX = 20 * 1024
_RETRY_SECONDS_MAX = 3600
_REFUSED = (types.INVALID_PARAMS, types.METHOD_NOT_FOUND)


async def list_tools(provider: ProviderSettings, token: str | None, only: str | None) -> list[Tool]:
    """Schemas are dropped and descriptions shortened until the list fits in a result."""
    session = _Session(provider, token)
    found = await session.run(session.tools)
    tools = [_described(each) for each in ([session.pick(found, only)] if only else found)]
    for length in (None, 1000, 200, 0):
        if length is not None:
            tools = [
                each.model_copy(update={"input_schema": None, "description": each.description[:length]})
                for each in tools
            ]
        bytes_max = _LIST_BYTES_MAX if only or length in (200, 0) else _DETAILED_BYTES_MAX
        if sum(len(each.model_dump_json().encode()) + 1 for each in tools) <= bytes_max:
            return tools
    raise OperationFailed(f"The names of {provider.display_name}'s tools are too long to list.", code="limit")


async def describe(provider: ProviderSettings, token: str | None, name: str) -> tuple[bool, str]:
    """Whether it writes, and a digest of that and of its schema."""
    session = _Session(provider, token)
    tool = session.pick(await session.run(session.tools), name)
    return _writes(tool), _digest(tool)


async def call(
    provider: ProviderSettings, token: str | None, name: str, arguments: dict[str, Any], digest: str
) -> str:
    session = _Session(provider, token)

    async def check_and_call(client: Client) -> Any:
        if _digest(session.pick(await session.tools(client), name)) != digest:
            raise OperationFailed(f"The tool {name} has changed since it was looked at.", code="changed")
        session.begin_call()
        return await client.session.call_tool(name, arguments, allow_input_required=True)

    result = await session.run(check_and_call)
    if not isinstance(result, types.CallToolResult):
        reason = f"The tool {name} asks for more input before it runs, which Brain does not give."
        raise OperationFailed(reason, code="tool-error")
    content = _content(result, session)
    if result.is_error:
        raise OperationFailed(f"The tool {name} says: {content}", code="tool-error")
    return content


class _Session:
    def __init__(self, provider: ProviderSettings, token: str | None) -> None:
        self._is_calling = False
        self._provider = provider
        self._name = provider.display_name
        self._token = token
        self._response: httpx2.Response | None = None  # Kept because the SDK hides its status.
        self._is_too_large = False
        self._bodies: list[tuple[httpx2.Response, _Bounded]] = []  # A resumed call has several.

    async def run(self, work: Callable[[Client], Awaitable[T]]) -> T:
        provider, done = self._provider, []
        headers = {"Accept-Encoding": "identity"} | (
            {"Authorization": f"Bearer {self._token}"} if self._token else {}
        )
        failure: BaseException | None = None
        try:
            async with (
                asyncio.timeout(provider.timeout),
                httpx2.AsyncClient(
                    headers=headers,
                    timeout=httpx2.Timeout(None, connect=10),
                    trust_env=not is_loopback(provider.url),
                    event_hooks={"request": [self._note_request], "response": [self._note_response]},
                ) as http,
                Client(
                    streamable_http_client(
                        provider.url, http_client=http, max_sse_event_size=ANSWER_BYTES_MAX
                    ),
                    cache=None,
                    validate_tool_results=False,
                ) as client,
            ):
                done.append(await work(client))
        except Exception as error:
            failure = error
        # An answer stands, however the closing went.
        if done:
            return done[0]
        raise self._classify(failure and first_cause(failure)) from None

    async def tools(self, client: Client) -> list[types.Tool]:
        tools: list[types.Tool] = []
        cursor = None
        for _ in range(_PAGES_MAX):
            page = await client.list_tools(cursor=cursor)
            tools += page.tools
            if len(tools) > TOOLS_MAX:
                break
            if not (cursor := page.next_cursor):
                return tools
        raise OperationFailed(f"{self._name} lists more than {TOOLS_MAX:,} tools.", code="limit")

    def pick(self, tools: list[types.Tool], name: str) -> types.Tool:
        by_name = {tool.name: tool for tool in tools}
        if name not in by_name:
            raise OperationFailed(
                f"{self._name} has no tool {name!r}. {choices(name, by_name)}", code="not_found"
            )
        return by_name[name]

    def begin_call(self) -> None:
        self._is_calling, self._response = True, None

    def structured_content(self) -> Any:
        """Parses the answer's bytes again, since the SDK reads each number into a float."""
        for response, body in self._bodies:
            for text in _messages_in(response, body.received):
                with suppress(ValueError, LookupError, TypeError):  # It is some other message.
                    return read_json(text)["result"]["structuredContent"]
        raise ConnectionError(f"The answer of {self._name} could not be read.")

    async def _note_request(self, request: httpx2.Request) -> None:
        if self._counts(request):
            self._response = None

    async def _note_response(self, response: httpx2.Response) -> None:
        assert isinstance(response.stream, httpx2.AsyncByteStream)
        response.stream = body = _Bounded(response.stream, self._note_excess)
        if self._is_calling and response.is_success:
            self._bodies.append((response, body))
        if self._counts(response.request):
            self._response = response

    def _counts(self, request: httpx2.Request) -> bool:
        """Once the call is out, only its own response says what became of it."""
        if request.method != "POST":
            return False
        return not self._is_calling or json.loads(request.content).get("method") == "tools/call"

    def _note_excess(self) -> None:
        self._is_too_large = True

    def _classify(self, error: BaseException | None) -> Exception:
        if isinstance(error, OperationFailed):
            return error
        name, response = self._name, self._response
        status = response.status_code if response else 0
        # An HTTP error's own text may quote a header.
        told = error.message[:500] if isinstance(error, MCPError) else type(error).__name__
        if status == 401:
            return OperationFailed(f"{name} wants a sign-in.", code="unauthenticated")
        if status == 403:
            reason = f"{name} forbids it. Check the account's rights, and `scopes` in brain.toml."
            return OperationFailed(reason, code="forbidden")
        if response and status == 429:
            wait = response.headers.get("retry-after", "")
            seconds = min(int(wait[:9]), _RETRY_SECONDS_MAX) if wait.isascii() and wait.isdigit() else 0
            return Outage(f"{name} is busy.", seconds)
        is_refusal = isinstance(error, MCPError) and status == 200 and error.code in _REFUSED
        if is_refusal or (300 <= status < 500 and status not in (408, 499)):
            return OperationFailed(f"{name} refused it (HTTP {status}): {told}", code="tool-error")
        if self._is_too_large:
            told = f"It is over {ANSWER_BYTES_MAX // 2**20} MiB"
        if not self._is_calling:
            return Outage(f"{name} cannot be reached: {told}.")
        return ConnectionError(f"The answer of {name} was lost: {told}.")


class _Bounded(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream, on_excess: Callable[[], None]) -> None:
        self._stream = stream
        self._on_excess = on_excess
        self.received: list[bytes] = []

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            if (size := size + len(chunk)) > ANSWER_BYTES_MAX:
                self._on_excess()
                raise httpx2.ReadError("The answer is too large.")
            self.received.append(chunk)
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()


def _messages_in(response: httpx2.Response, chunks: list[bytes]) -> Iterator[str | bytes]:
    again = httpx2.Response(200, headers=response.headers, content=iter(chunks), request=response.request)
    with suppress(httpx2.HTTPError):  # A stream may have been cut, and then resumed.
        if response.headers.get("content-type", "").lower().startswith("text/event-stream"):
            yield from (event.data for event in httpx2.EventSource(again, ANSWER_BYTES_MAX))
        else:
            yield again.read()


def _writes(tool: types.Tool) -> bool:
    return not (tool.annotations and tool.annotations.read_only_hint)


def _digest(tool: types.Tool) -> str:
    return hashlib.sha256(json.dumps([_writes(tool), tool.input_schema], sort_keys=True).encode()).hexdigest()


def _described(tool: types.Tool) -> Tool:
    fields = {"name": tool.name, "description": tool.description or "", "input_schema": tool.input_schema}
    storable = json.dumps(fields | {"writes": _writes(tool)}).replace("\\u0000", "\\ufffd")
    return Tool.model_validate_json(storable)


def _content(result: types.CallToolResult, session: _Session) -> str:
    if result.structured_content is None:
        return "\n".join(_text_of(block) for block in result.content)
    value = session.structured_content()
    # Servers wrap what is not an object.
    if isinstance(value, dict) and list(value) == ["result"]:
        value = value["result"]
    return value if isinstance(value, str) else write_json(value)


def _text_of(block: Any) -> str:
    inner = getattr(block, "resource", block)
    return str(getattr(inner, "text", None) or f"[{block.type} {getattr(inner, 'uri', 'left out')}]")
