"""How a request ended, in the one form that is stored and sent."""

from __future__ import annotations

import json
from typing import Any, Literal, NamedTuple

from brain.contracts.core.bodies import dump_synapse, load_synapse, storable_text
from brain.contracts.core.errors import HandlerFailed, Refusal

CAPABILITY_REQUESTED = "db.capability-requested"
CAPABILITY_COMPLETED = "db.capability-completed"
CAPABILITY_REJECTED = "db.capability-rejected"
CAPABILITY_FAILED = "db.capability-failed"
CAPABILITY_ABANDONED = "db.capability-abandoned"
ROUTE_OUTCOME = "db.route-outcome"


class Outcome(NamedTuple):
    """For `handled`, the reply's alias and body, if any. Otherwise `body` holds a code and a reason."""

    status: Literal["handled", "refused", "abandoned"]
    alias: str = ""
    body: str = ""
    version: int | None = None  # Of the reply's class, or of the class that a capability returns.

    @classmethod
    def refused(cls, refusal: Refusal) -> Outcome:
        fields: dict[str, Any] = {"code": refusal.code, "reason": storable_text(str(refusal.reason))}
        if refusal.fix:
            fields["fix"] = storable_text(str(refusal.fix))
        if (detail := refusal.detail) is not None:
            fields["detail"] = {
                "body": json.loads(dump_synapse(detail)),
                "alias": detail.__alias__,
                "version": detail.__version__,
            }
        return cls("refused", "", json.dumps(fields, ensure_ascii=False))

    @classmethod
    def abandoned(cls, reason: str, code: str = "failed") -> Outcome:
        fields = {"code": code, "reason": storable_text(reason)}
        return cls("abandoned", "", json.dumps(fields, ensure_ascii=False))

    def reply(self) -> str:
        """The reply's body, or the error that stands in its place."""
        if self.status == "handled":
            return self.body
        fields = json.loads(self.body)
        if self.status == "abandoned":
            raise HandlerFailed(fields["reason"])
        raise Refusal(fields["code"], fields["reason"], fix=fields.get("fix"), detail=detail_of(fields))


def detail_of(fields: dict[str, Any]) -> Any:
    detail = fields.get("detail")
    return detail and load_synapse(detail["alias"], json.dumps(detail["body"]), detail.get("version"))
