"""The neuron `mcp`: one member's account with one provider, whose key is its name."""

from __future__ import annotations

from typing import Any

from brain import Failed, Refusal, Shared, Vault, handles
from brain.contracts.execution import Launch
from brain.contracts.integrations import (
    INTEGRATION,
    CallConsentedTool,
    CallTool,
    ListTools,
    Started,
    ToolReturned,
    ToolsListed,
)
from brain.modules.execution import Finished, Waiting, Worker
from brain.modules.integrations import calls
from brain.modules.integrations.network import network_threads
from brain.modules.integrations.rows import row_class, rows_as_synapses
from brain.modules.integrations.sign_in import SignInFlow

WORK_MAX = 200


class Integration(
    SignInFlow, alias=INTEGRATION, placement=Shared(), private=True, connectable=False, emits_any=True
):
    """A member's account in an outside system. Its name is the integration's key."""

    @handles
    def list_tools(self, request: ListTools) -> Started:
        return self._start(calls.list_tools, calls.Listing(provider=self.name, tool=request.tool))

    @handles
    def call_tool(self, request: CallTool | CallConsentedTool) -> Started:
        if request.fire_rows_as is not None:
            row_class(request)
        elif request.rows_at or request.row_columns or request.row_constants:
            raise Refusal("invalid", "rows_at, row_columns and row_constants need fire_rows_as.")
        is_consented = isinstance(request, CallConsentedTool)
        goal = calls.Call(provider=self.name, request=CallTool(**dict(request)), is_consented=is_consented)
        return self._start(calls.call_tool, goal)

    @handles
    def fire_rows(self, rows: calls.FireRows) -> calls.RowsFired:
        try:
            content = self.use(Vault).reveal(rows.content, self.envelope.actor)
            synapses, truncated = rows_as_synapses(content, rows.request)
        except Refusal as refusal:  # A worker hears only the reason.
            raise Refusal(refusal.code, refusal.text) from None
        for synapse in synapses:
            self.emit(synapse)
        return calls.RowsFired(count=len(synapses), truncated=truncated)

    @handles
    def note_wait(self, waiting: Waiting) -> None:
        if waiting.execution_id in self.state.work and waiting.blocker.kind == "user-action-pending":
            self.state.work[waiting.execution_id] = waiting.blocker.id
            if self.state.sign_in is None:  # It has ended before this came.
                self.wake_work()

    @handles(emits=[ToolReturned, ToolsListed])
    def note_end(self, finished: Finished[ToolReturned] | Finished[ToolsListed]) -> None:
        if finished.execution_id in self.state.work:
            del self.state.work[finished.execution_id]
            if finished.result:
                self.emit(finished.result)

    @handles
    def note_refusal(self, failed: Failed[Launch]) -> None:
        self.state.work.pop(failed.receiver, None)

    def _start(self, worker: Worker[Any, Any], goal: Any) -> Started:
        self.provider()
        self.use(network_threads)  # It is refused if the extra is missing.
        if self.envelope.actor is None:
            raise Refusal("forbidden", "An integration is used by its member, and never by the system.")
        if len(self.state.work) >= WORK_MAX:
            reason = f"{WORK_MAX} calls of yours to {self.name} are unfinished."
            raise Refusal("limit", reason, fix="Approve or cancel some, or wait.")
        name = self.uuid().hex
        worker.start(self, goal, name=name)
        self.state.work[execution_id := f"db.execution/{self.principal_id}.{name}"] = None
        return Started(execution_id=execution_id)
