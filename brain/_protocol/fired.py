"""What has become of input, in the form that `Brain.fire`, HTTP and MCP all answer with."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from brain.contracts.core.errors import HandlerFailed, Pending, Refusal, Unavailable
from brain.contracts.core.outcomes import CAPABILITY_COMPLETED, Outcome

NOT_CONFIRMED = (
    "The brain did not confirm this input in time. It takes effect once or not at all. "
    "To try again safely, use an idempotency key."
)


class Unanswered(Unavailable, TimeoutError):
    def __init__(self, *_: object) -> None:
        super().__init__("This read-only request was not answered in time. It has no effect, so ask again.")


class Fired(NamedTuple):
    request_id: str
    is_request: bool
    outcome: Sequence[Any] | None  # None if it did not come in time.

    def answer(self) -> dict[str, Any]:
        """As plain data, or raises the error that stands in its place."""
        if not self.is_request:
            return {"status": "accepted", "request_id": self.request_id}
        if self.outcome is None:
            raise Pending(self.request_id)
        ended = Outcome(*self.outcome)
        try:
            body = ended.reply()
        except (Refusal, HandlerFailed) as error:
            vars(error)["request_id"] = self.request_id
            raise
        reply, is_call = json.loads(body) if body else None, ended.alias == CAPABILITY_COMPLETED
        return {
            "status": "completed",
            "request_id": self.request_id,
            "reply_alias": None if is_call else ended.alias or None,
            "reply": reply["result"] if is_call and reply else reply,
        }
