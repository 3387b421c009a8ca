"""Private conversations. Each keeps its messages, and runs one Execution for each that needs an answer."""

from brain import Module
from brain.modules.conversation.conversation import Conversation
from brain.modules.conversation.settings import Settings

_TOOLS = ("send_chat_message", "activate_chat_button", "read_chat_transcript")

module = Module(
    "conversation",
    requires=["execution"],
    settings=Settings,
    commands={"chat": "brain.modules.conversation.commands:main"},
    routes="brain.modules.conversation.routes:router",
    tools={name: f"brain.modules.conversation.tools:{name}" for name in _TOOLS},
    pages={"Chat": "pages/chat.js"},
)

__all__ = ["Conversation", "module"]
