"""Long or effectful work. A `@worker` is its function, and an Execution is the neuron that runs it.

declaring, queue                      the decorator, and the neuron type that it makes
run                                   what the function can do
job, scheduler, frames, executor      the function and its Operations in an actor's memory
execution, lifecycle, steps, history  the neuron, from its handlers down to its rows
standing, checking                    how it stands after a turn, and whether new code fits it
roster                                who waits on whose behalf, for when a member is removed
"""

from brain import Module
from brain.contracts.execution import Decision, Finished, Snapshot, Waiting
from brain.modules.execution.declaring import Worker, worker
from brain.modules.execution.errors import ExecutionFailed, OperationFailed, TriesExhausted
from brain.modules.execution.execution import Execution
from brain.modules.execution.handles import AsyncExecutionHandle, Chunk, ExecutionHandle
from brain.modules.execution.run import Child, Run
from brain.modules.execution.settings import Settings
from brain.modules.execution.terminal import attend
from brain.modules.execution.views import BY_STATE, executions, operations

module = Module(
    "execution",
    settings=Settings,
    commands={"executions": "brain.modules.execution.commands:main"},
    routes="brain.modules.execution.routes:router",
    pages={"Executions": "pages/executions.js"},
    views={"executions": executions, "operations": operations},
    counters={"executions": BY_STATE},
)

__all__ = [
    "AsyncExecutionHandle",
    "Child",
    "Chunk",
    "Decision",
    "Execution",
    "ExecutionFailed",
    "ExecutionHandle",
    "Finished",
    "OperationFailed",
    "Run",
    "Snapshot",
    "TriesExhausted",
    "Waiting",
    "Worker",
    "attend",
    "module",
    "worker",
]
