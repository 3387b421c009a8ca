"""Every error that Brain raises on purpose. The type says whose move it is."""

from __future__ import annotations

from typing import Any, Literal, get_args

Code = Literal[
    "invalid",
    "unauthenticated",
    "forbidden",
    "not_found",
    "conflict",
    "expired",
    "limit",
    "unconfigured",
    "unhandled",
]


HTTP_STATUSES: dict[str, int] = {
    "invalid": 400,
    "unhandled": 400,
    "unauthenticated": 401,
    "forbidden": 403,
    "not_found": 404,
    "conflict": 409,
    "expired": 410,
    "limit": 429,
    "unconfigured": 503,
}


class BrainError(Exception):
    """The base of Brain's errors."""


class Refusal(BrainError):
    """A final no: asking again would get the same answer.

    Raised in a handler, it discards the turn, settles the delivery and tells the sender why.
    `code` is invalid, unauthenticated, forbidden, not_found, conflict, expired, limit, unconfigured or
    unhandled. `detail` is a synapse; a reader that has not imported its class gets a dict.
    """

    _place: int | None = None  # Which of several synapses that were sent together it is about.

    def __init__(self, code: Code, reason: str, *, fix: str | None = None, detail: Any = None) -> None:
        if code not in get_args(Code):
            raise ValueError(f"{code!r} is not a refusal code. Use one of: {', '.join(get_args(Code))}.")
        super().__init__(code, reason)
        self.code = code
        self.reason = reason
        self.fix = fix
        self.detail = detail

    @property
    def http_status(self) -> int:
        """The status that the gateway answers this code with, for a web app that passes a refusal on."""
        return HTTP_STATUSES[self.code]

    @property
    def text(self) -> str:
        """The reason, and then the fix."""
        return f"{self.reason} {self.fix}" if self.fix else self.reason

    def at(self, place: object) -> Refusal:
        """The same refusal, about a place such as a file or a row."""
        return Refusal(self.code, f"{place}: {self.reason}", fix=self.fix)

    def __str__(self) -> str:
        return f"{self.code}: {self.text}"


class HandlerFailed(BrainError):
    """The handler failed on every try, and the request is now a dead letter."""


class Unavailable(BrainError):
    """The brain cannot be reached. Input that was under way takes effect once or not at all."""


class Overdue(BrainError, TimeoutError):
    """What was waited for has not happened in time. Callers catch it as either of its bases."""


class Pending(BrainError, TimeoutError):
    """The request is durable but has no outcome yet. `Brain.outcome(request_id)` fetches it later."""

    def __init__(self, request_id: str) -> None:
        super().__init__(request_id)
        self.request_id = request_id

    def __str__(self) -> str:
        return f"Request {self.request_id} is stored and not yet answered. Fetch it with brain.outcome(id)."


class ModuleError(BrainError):
    """A mistake in a module or its settings. It stops the start."""


def first_cause(error: BaseException) -> BaseException:
    """What `asyncio.gather` would have raised, where a `TaskGroup` raises a group."""
    return first_cause(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
