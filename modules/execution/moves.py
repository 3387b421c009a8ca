"""Every move that an Execution can make. The first row that fits applies, and with none nothing changes."""

from __future__ import annotations

from collections.abc import Container
from typing import Literal, NamedTuple

# The public state, with `waiting` told apart by what is waited for.
Situation = Literal[
    "none",
    "pending",
    "running",
    "blocked",  # On a worker's blocker.
    "retrying",
    "uncertain",
    "review",  # After a restore.
    "cancelling",
    "succeeded",
    "failed",
    "cancelled",
]
Command = Literal["start", "cancel", "grant", "deny", "resolve"]
Report = Literal["accept", "progress", "block", "succeed", "fail", "confirm", "doubt"]
Alarm = Literal["lapse", "due", "expire", "deadline"]
Event = Literal[Command, Report, Alarm, "restore", "revoke"]

Fact = Literal[
    "in_doubt",  # An Operation is uncertain, or is dispatched and not safe to repeat.
    "may_retry",  # The failure is retryable, and attempts are left.
    "cancel_requested",
    "overdue",
    "resolved_failed",
    "predates_restore",  # What started it was waiting in the backup, so it may have run since.
]


class Move(NamedTuple):
    sources: tuple[Situation, ...]
    events: tuple[Event, ...]
    condition: Fact | None
    target: Situation
    failure: str | None = None  # The code of a failure that is not the worker's own.


ACTIVE: tuple[Situation, ...] = ("pending", "running", "cancelling")
UNFINISHED: tuple[Situation, ...] = (*ACTIVE, "blocked", "retrying", "uncertain", "review")

# ruff: noqa: E501
# fmt: off
MOVES = (
    Move(ACTIVE, ("block", "succeed", "fail", "confirm", "lapse", "doubt"), "in_doubt", "uncertain"),

    Move(("none",),                         ("start",),             "predates_restore", "review"),
    Move(("none",),                         ("start",),             "cancel_requested", "cancelled"),
    Move(("none",),                         ("start",),             None,               "pending"),
    Move(("pending", "running"),            ("accept", "progress"), None,               "running"),
    Move(("pending", "running"),            ("block",),             None,               "blocked"),
    Move(("blocked",),                      ("grant", "due"),       None,               "running"),
    Move(("blocked",),                      ("deny",),              None,               "failed", "denied"),
    Move(("blocked",),                      ("expire",),            None,               "failed", "blocker-expired"),
    Move(("running", "cancelling"),         ("succeed",),           None,               "succeeded"),
    Move(("pending", "running"),            ("fail", "lapse"),      "may_retry",        "retrying"),
    Move(("pending", "running"),            ("fail", "lapse"),      None,               "failed"),
    Move(("retrying",),                     ("due",),               None,               "pending"),

    Move(("blocked", "retrying"),           ("revoke",),            None,               "failed", "revoked"),
    Move(("retrying",),                     ("cancel",),            None,               "cancelled"),
    Move(("retrying",),                     ("deadline",),          None,               "failed", "deadline-exceeded"),
    Move(("pending", "running", "blocked"), ("cancel", "deadline"), None,               "cancelling"),
    Move(("cancelling",), ("confirm", "fail", "block", "lapse"),    "cancel_requested", "cancelled"),
    Move(("cancelling",), ("confirm", "fail", "block", "lapse"),    None,               "failed", "deadline-exceeded"),

    Move(("uncertain",),                    ("resolve",),           "in_doubt",         "uncertain"),
    Move(("uncertain",),                    ("resolve",),           "cancel_requested", "cancelled"),
    Move(("uncertain",),                    ("resolve",),           "overdue",          "failed", "deadline-exceeded"),
    Move(("uncertain",),                    ("resolve",),           "resolved_failed",  "failed", "operation-failed"),
    Move(("uncertain",),                    ("resolve",),           None,               "pending"),

    Move(UNFINISHED,                        ("restore",),           None,               "review"),
    Move(("review",),                       ("grant", "deny"),      "in_doubt",         "uncertain"),
    Move(("review",),                       ("grant", "deny"),      "cancel_requested", "cancelled"),
    Move(("review",),                       ("grant",),             "overdue",          "failed", "deadline-exceeded"),
    Move(("review",),                       ("grant",),             "resolved_failed",  "failed", "operation-failed"),
    Move(("review",),                       ("grant",),             None,               "pending"),
)
# fmt: on


def find_move(situation: Situation, event: Event, facts: Container[Fact]) -> Move | None:
    for move in MOVES:
        if (
            situation in move.sources
            and event in move.events
            and (not move.condition or move.condition in facts)
        ):
            return move
    return None
