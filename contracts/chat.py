"""What a conversation takes and emits, and what passes between it and its responder."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import AfterValidator, AwareDatetime, Field
from pydantic_core import to_json

from brain.contracts.core.parts import NOT_BLANK, Part
from brain.contracts.core.synapse import Request, Synapse
from brain.contracts.execution import Blocker
from brain.contracts.ui import Button

CHAT = "chat"

TURNS_QUEUED_MAX = 64
# With the history, a message must fit into an Execution's goal.
TEXT_BYTES_MAX = 32 * 1024
CARDS_MAX = 16
ACTION_CHARACTERS_MAX = 200
# The text of the `dependency-pending` wait in which a responder asks to go on after it has waited.
NEXT_IN_LINE = "Waiting for its turn in the conversation."

Status = Literal["pending", "running", "waiting", "cancelling", "completed", "failed", "cancelled"]
ENDED: tuple[Status, ...] = ("completed", "failed", "cancelled")


def _short_enough(text: str) -> str:
    if (size := len(to_json(text)) - 2) > TEXT_BYTES_MAX:
        raise ValueError(f"it has {size:,} bytes as JSON, and the limit is {TEXT_BYTES_MAX:,}")
    return text


Text = Annotated[str, AfterValidator(_short_enough), NOT_BLANK]
TurnId = Annotated[str, Field(max_length=32)]
Place = Annotated[int, Field(ge=0, lt=2**62)]


class ButtonsCard(Part):
    """A click sends the button's action as the member's next message."""

    kind: Literal["buttons"] = "buttons"
    buttons: tuple[Button, ...] = Field(min_length=1, max_length=16)
    offer_id: str = Field(default="", max_length=32, description="The conversation fills it in.")


class ChartCard(Part):
    kind: Literal["chart"] = "chart"
    element: str = Field(pattern=r"^~?ui\.chart/.", max_length=400, description="ui.chart/NAME")


class TimerCard(Part):
    kind: Literal["timer"] = "timer"
    label: str = Field(max_length=4000)
    due_at: AwareDatetime


class BlockerCard(Part):
    """What an Execution needs of a person. Only the conversation makes one, so its text is the true one."""

    kind: Literal["approval", "sign-in", "input", "uncertain"]
    execution_id: str
    blocker: Blocker


OfferedCard = Annotated[ButtonsCard | ChartCard | TimerCard, Field(discriminator="kind")]
Card = Annotated[ButtonsCard | ChartCard | TimerCard | BlockerCard, Field(discriminator="kind")]


class Message(Part):
    """A `note` is from neither side: a reminder, a card, or word of a turn that failed."""

    sequence: int
    role: Literal["user", "assistant", "note"]
    author: str
    text: str
    cards: tuple[Card, ...] = ()
    turn_id: str | None = None
    at: AwareDatetime


class Said(Part):
    role: Literal["user", "assistant", "note"]
    text: str


class Prompt(Part):
    """A responder's goal. `history` holds the latest messages before `text`, oldest first."""

    chat: str | None = None
    turn_id: str | None = None
    text: str
    history: tuple[Said, ...] = ()
    at: AwareDatetime


class Answer(Part):
    """A responder's result."""

    text: str
    cards: tuple[OfferedCard, ...] = Field(default=(), max_length=CARDS_MAX)


class Activity(Part):
    """A responder streams text, or this to say what it is doing. That clears the text so far."""

    activity: str = ""


class TurnAccepted(Synapse, alias="chat.turn-accepted"):
    """The message and its turn are stored."""

    turn_id: str
    status: Status


class SendMessage(Request[TurnAccepted], alias="chat.send-message", open_ended=True):
    """Say something in a conversation, for its assistant to answer."""

    text: Text


class TurnLifecycle(Synapse, alias="chat.turn-lifecycle"):
    """A chat turn has a new status.

    It is `pending` in the queue, `running` while it works or its model is busy, `waiting` while it needs a
    person, and `cancelling` once its Execution was told to stop. The other three are final.
    """

    chat: str
    turn_id: str
    status: Status
    detail: str | None = None
    execution_id: str | None = None


class CancelTurn(Request[TurnLifecycle], alias="chat.cancel-turn"):
    """Stop a chat turn that is queued, running or waiting."""

    turn_id: TurnId


class TurnRead(Synapse, alias="chat.turn-read"):
    """`text` and `cards` are those of the turn's latest message, if it has had one in return."""

    turn_id: str
    status: Status
    detail: str | None = None
    text: str | None = None
    cards: tuple[Card, ...] = ()


class ReadTurn(Request[TurnRead], alias="chat.read-turn"):
    """How a chat turn stands, with its answer."""

    turn_id: TurnId


class UserMessaged(Synapse, alias="chat.user-messaged"):
    """A member said something in their conversation."""

    chat: str
    sequence: int
    turn_id: str
    text: str
    idempotency_key: str | None = None


class Responded(Synapse, alias="chat.responded"):
    """A chat turn was answered."""

    chat: str
    sequence: int
    turn_id: str
    text: str
    author: str
    cards: tuple[Card, ...] = ()


class Noted(Synapse, alias="chat.noted"):
    """A message that needs no answer was added to a conversation."""

    chat: str
    sequence: int
    turn_id: str | None = None
    text: str
    author: str
    cards: tuple[Card, ...] = ()


class CardsShown(Synapse, alias="chat.cards-shown"):
    sequence: int
    cards: tuple[Card, ...]


def _has_buttons(request: ShowCards) -> bool:
    """A click hands the assistant the button's action, of which the member has seen only the label."""
    return any(isinstance(card, ButtonsCard) for card in request.cards)


class ShowCards(Request[CardsShown], alias="chat.show-cards", open_ended=_has_buttons):
    """Show the member buttons to choose from, a chart or a countdown in their conversation."""

    text: Text
    cards: tuple[OfferedCard, ...] = Field(min_length=1, max_length=CARDS_MAX)


class TranscriptRead(Synapse, alias="chat.transcript-read"):
    """`turns` are those that have not ended. There are more messages while `resume_sequence` rises."""

    messages: tuple[Message, ...]
    resume_sequence: int
    turns: tuple[TurnLifecycle, ...] = ()


class ReadTranscript(Request[TranscriptRead], alias="chat.read-transcript-request"):
    """Read a page of a conversation's messages, oldest first."""

    after_sequence: Place = 0
    before_sequence: Place | None = Field(default=None, description="Take the last ones before this.")
    limit: int = Field(default=50, ge=1, le=1000)


class MessagesDeleted(Synapse, alias="chat.messages-deleted"):
    """Messages were taken out of a transcript."""

    chat: str
    first_sequence: int
    last_sequence: int
    count: int


class DeleteMessages(Request[MessagesDeleted], alias="chat.delete-messages", decision=True):
    """Take a range of messages out of a transcript."""

    first_sequence: Place
    last_sequence: Place


class ResponderBound(Synapse, alias="chat.responder-bound"):
    responder: str


class BindResponder(Request[ResponderBound], alias="chat.bind-responder", decision=True):
    """Choose the worker that answers in a conversation. With none, it is the brain's default."""

    responder: str | None = Field(default=None, min_length=1, max_length=128)


class WatchExecution(Synapse, alias="chat.watch-execution", least_role="system"):
    """The responder has left this work under way. The conversation shows a card if it needs a person."""

    execution_id: str


class ReportAction(Synapse, alias="chat.report-action", least_role="system"):
    """What a responder does for its turn, to be told if that ends with no answer.

    A later report with the same key replaces it. With `execution_id`, that Execution's end is the outcome.
    """

    key: str = Field(max_length=128)
    text: str = Field(max_length=ACTION_CHARACTERS_MAX)
    outcome: Literal["unknown", "done", "refused"] = "unknown"
    execution_id: str | None = Field(default=None, max_length=500)


def reminder_id(timer_name: str, chat_name: str) -> str:
    """The id of a connection that the conversation removes once that timer's note has come."""
    return f"reminder {timer_name} in {chat_name}"


__all__ = [
    "ACTION_CHARACTERS_MAX",
    "CARDS_MAX",
    "NEXT_IN_LINE",
    "TEXT_BYTES_MAX",
    "Activity",
    "Answer",
    "BindResponder",
    "BlockerCard",
    "ButtonsCard",
    "CancelTurn",
    "Card",
    "CardsShown",
    "ChartCard",
    "DeleteMessages",
    "Message",
    "MessagesDeleted",
    "Noted",
    "OfferedCard",
    "Prompt",
    "ReadTranscript",
    "ReadTurn",
    "ReportAction",
    "Responded",
    "ResponderBound",
    "Said",
    "SendMessage",
    "ShowCards",
    "Status",
    "TimerCard",
    "TranscriptRead",
    "TurnAccepted",
    "TurnLifecycle",
    "TurnRead",
    "UserMessaged",
    "WatchExecution",
    "reminder_id",
]
