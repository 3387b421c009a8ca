"""Who may send a synapse, as its contract says."""

from __future__ import annotations

from brain.contracts.core.errors import Refusal
from brain.contracts.core.synapse import Synapse, has_rank
from brain.contracts.core.versions import upgraded

HOW_TO_DECIDE = "Sign in, or use a token with the scope decide. MCP, connections and neurons never decide."


def require_right_to_send(
    synapse: type[Synapse], version: int, body: str, role: str, may_decide: bool
) -> None:
    alias, least_role, decision = synapse.__alias__, synapse.__least_role__, synapse.__decision__
    if not has_rank(role, least_role):
        if least_role == "system":
            raise Refusal("forbidden", f"{alias} comes only from the brain's own modules.")
        reason = f"{alias} needs the {least_role.title()} role, and yours is {role.title()}."
        raise Refusal("forbidden", reason)
    if not may_decide and (
        decision(synapse.model_validate_json(upgraded(synapse, version, body)))
        if callable(decision)
        else decision
    ):
        raise Refusal("forbidden", f"This {alias} is a decision, which a person makes.", fix=HOW_TO_DECIDE)
