"""What the gateway says when a request may succeed later."""

from brain.contracts.core.errors import Refusal

DATABASE_FAILING = "The brain runs, but its database is failing. See the output of `brain up`."


class TryLater(Refusal):
    """A refusal that passes with time, unlike the others."""

    def __init__(self, reason: str, fix: str, seconds: int = 1) -> None:
        super().__init__("limit", reason, fix=fix)
        self.seconds = seconds
