"""Language models, and the assistant that answers in conversations.

exchange      the request to a model and its response, the same for every provider
providers     an adapter for each provider's client library
model_client  runs requests on threads, and classifies their failures
assistant     the worker, whose every step is an Operation; `tools` holds its three tools
"""

from brain import Module
from brain.modules.ai import assistant  # noqa: F401  Importing it declares the worker.
from brain.modules.ai.model import Model
from brain.modules.ai.settings import Settings

module = Module("ai", requires=["execution"], settings=Settings)

__all__ = ["Model", "module"]
