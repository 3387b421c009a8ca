"""How a handler's error is told."""

from __future__ import annotations

import traceback

from pydantic import ValidationError

from brain.contracts.core.bodies import explain, storable_text
from brain.contracts.core.errors import Refusal
from brain.contracts.core.forms import Lossy
from brain.contracts.core.outcomes import Outcome

_FRAMES_MAX = 30
_CAUSES_MAX = 5


def summary_of(error: BaseException) -> str:
    if isinstance(error, ValidationError):  # Its own text quotes the values, which may be private.
        return f"{error.title} is not valid: {explain(error)}"
    if isinstance(error, Lossy):
        return error.text
    return "".join(traceback.format_exception_only(error)).strip()


def outcome_of_refusal(refusal: Refusal) -> Outcome:
    try:
        return Outcome.refused(refusal)
    except (TypeError, Refusal) as error:
        return Outcome.refused(Refusal(refusal.code, f"{refusal.reason} (Bad detail: {error})"))


def from_the_handler(error: BaseException) -> BaseException:
    """Without the kernel's own frames, which tell a module's author nothing."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals.get("__name__", "").startswith("brain.kernel.host"):
        frames = frames.tb_next
    return error.with_traceback(frames)


def traceback_of(error: BaseException) -> str:
    """As Python prints it, but bounded, and with each error told as in `summary_of`."""
    chain = [from_the_handler(error)]
    while len(chain) < _CAUSES_MAX and (cause := _cause_of(chain[0])) is not None and cause not in chain:
        chain.insert(0, cause)
    return "\n\nThat led to:\n\n".join(
        "Traceback (most recent call last):\n"
        + "".join(
            storable_text(frame.rstrip()) + "\n"
            for frame in traceback.format_tb(each.__traceback__, -_FRAMES_MAX)
        )
        + storable_text(summary_of(each))
        for each in chain
    )


def _cause_of(error: BaseException) -> BaseException | None:
    return error.__cause__ if error.__suppress_context__ else error.__context__
