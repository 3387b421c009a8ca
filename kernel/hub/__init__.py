"""The hub takes input, tells hosts where there is work, and keeps time. Nothing that it holds is durable."""

from brain.kernel.hub.hub import Hub
from brain.kernel.hub.leadership import Leadership
from brain.kernel.hub.startup import prepare_database
from brain.kernel.hub.submission import Submission

__all__ = ["Hub", "Leadership", "Submission", "prepare_database"]
