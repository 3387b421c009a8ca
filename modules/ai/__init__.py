"""Language models, and the assistant that answers in conversations.

exchange   what goes to a model and comes back, whoever provides it
providers  each provider's client library, behind that
assistant  the worker, whose every step is an Operation; `tools` holds its three tools
"""

from brain import Module
from brain.modules.ai import assistant  # noqa: F401  Importing it declares the worker.
from brain.modules.ai.model import Model
from brain.modules.ai.settings import Settings

module = Module("ai", requires=["execution"], settings=Settings)

__all__ = ["Model", "module"]
