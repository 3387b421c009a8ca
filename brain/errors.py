"""For wording a module's errors as Brain words its own, and two more kinds of error."""

from brain.contracts.core.bodies import storable_text
from brain.contracts.core.errors import Overdue, first_cause
from brain.contracts.core.forms import explain
from brain.contracts.core.ids import choices
from brain.contracts.core.versions import SchemaMismatch

__all__ = ["Overdue", "SchemaMismatch", "choices", "explain", "first_cause", "storable_text"]
