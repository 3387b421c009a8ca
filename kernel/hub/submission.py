"""Input from one script, on its way through the hub."""

from __future__ import annotations

from typing import Protocol

from brain.contracts.core.errors import Refusal
from brain.contracts.core.outcomes import Outcome
from brain.kernel.delivery import SEND, Delivery


class Submitter(Protocol):
    """Hears what becomes of a submission: `accepted` or `refused`, and for a request `answered`.

    For a read, `accepted` says only that it is still under way.
    """

    def accepted(self, submission: Submission) -> None: ...
    def refused(self, submission: Submission, refusal: Refusal) -> None: ...
    def answered(self, submission: Submission, outcome: Outcome) -> None: ...


class Submission:
    """One request, or any number of sends, which are stored all together."""

    __slots__ = (
        "deliveries",
        "is_answered",
        "is_read",
        "is_resent",
        "may_be_offered",
        "pairs",
        "reads",
        "request_id",
        "submitter",
        "tag",
    )

    def __init__(self, submitter: Submitter, tag: int, deliveries: list[Delivery], is_resent: bool) -> None:
        first = deliveries[0]
        self.submitter = submitter
        self.tag = tag
        self.deliveries = deliveries
        self.pairs = list({(delivery.sender, delivery.target): None for delivery in deliveries})
        self.request_id = first.synapse_id  # With a known idempotency key, that of the first request.
        self.may_be_offered = first.kind != SEND and first.key is None and not is_resent
        self.is_resent = is_resent
        self.is_answered = self.is_read = False
        self.reads: tuple[Submission, ...] = ()  # Those of its pairs that wait until it is durable.
