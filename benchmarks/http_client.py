"""The one HTTP client that calls both Brain and Restate. It runs in a child process."""

from __future__ import annotations

import json
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

import aiohttp

from benchmarks.load import Ask

_NUMBER = "<number>"


@dataclass(frozen=True)
class Post:
    """A request in which `<number>` stands for the counter's or the workflow's number.

    result_path: the keys that lead to the result in the JSON of the response.
    """

    url: str
    body: str
    headers: Mapping[str, str] = field(default_factory=dict)
    result_path: tuple[str, ...] = ()


@asynccontextmanager
async def caller(load: Callable[[Callable[[int], Awaitable[int]]], Ask], post: Post) -> AsyncIterator[Ask]:
    async with aiohttp.ClientSession(headers={"Content-Type": "application/json"}) as session:

        async def call(number: int) -> int:
            text = str(number)
            async with session.post(
                post.url.replace(_NUMBER, text),
                data=post.body.replace(_NUMBER, text).encode(),
                headers={name: value.replace(_NUMBER, text) for name, value in post.headers.items()},
            ) as response:
                body = await response.read()
            if response.status != 200:
                raise RuntimeError(f"{response.url} answered {response.status}: {body[:500]!r}")
            result = json.loads(body)
            for key in post.result_path:
                result = result[key]
            return int(result)

        yield load(call)
