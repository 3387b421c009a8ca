"""Behaviors: reviewed scripts that run in a sandbox, with only what their manifests grant."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, Field

from brain.contracts.core.parts import Part
from brain.contracts.core.synapse import Request, Role, Synapse

BEHAVIOR = "behavior"
RUNNER = "behavior.runner"

SOURCE_BYTES_MAX = 48 * 1024
MANIFEST_BYTES_MAX = 16 * 1024
INPUT_BYTES_MAX = 32 * 1024

Status = Literal["proposed", "approved", "rejected", "revoked"]
Hash = Annotated[str, Field(pattern=r"^[0-9a-f]{8,64}$", description="The hash, or 8 or more of its digits.")]
Expected = Annotated[
    Hash | None,
    Field(description="It is refused if another revision would run.", exclude_if=lambda given: given is None),
]

SCRIPT_GUIDE = (
    "Python, with no generators or third-party imports. `input` holds the input, and the last expression is "
    "the result. fire(alias, payload, target) returns the reply. emit(alias, payload) is for connections. "
    "call_tool(provider, tool, arguments) returns the result. A refusal raises RuntimeError."
)


class Trigger(Part):
    """When `source` emits `alias`, a run starts with that synapse as its input."""

    source: str
    alias: str


class Manifest(Part):
    """All that a Behavior may do.

    description: what reviewers and capability search read.
    input: a JSON Schema, with no $ref and no patterns. By default any input fits.
    triggers: the synapses that each start a run.
    fires: the allowed targets for each alias or `type:capability`. A target's name may end in `*`.
        `~type/name` is a private type's shared neuron, which `type/*` also covers.
    emits: the aliases that it may emit.
    tools: the allowed tools for each integration.
    run_by: the lowest role that may run it.
    cpu_seconds, memory_mib: a run's limits, at most 300 and 512. Waiting uses no CPU.
    """

    description: str = Field(min_length=1, max_length=500)
    input: dict[str, Any] = Field(default={}, description="A JSON Schema, with no $ref and no patterns.")
    triggers: tuple[Trigger, ...] = Field(default=(), max_length=16)
    fires: dict[str, tuple[str, ...]] = Field(
        default={}, description='The targets of each alias: {"ui.note": ["chat/main"]}. A name may end in *.'
    )
    emits: tuple[str, ...] = ()
    tools: dict[str, tuple[str, ...]] = Field(default={}, description="The tools of each integration.")
    run_by: Role = Field(default="builder", description="The lowest role that may run it.")
    cpu_seconds: float = Field(default=5.0, ge=0.1, le=300)
    memory_mib: int = Field(default=64, ge=4, le=512)


class RevisionChanged(Synapse, alias="behavior.revision-changed", least_role="system"):
    """A revision of a Behavior was proposed, decided on, activated or revoked. `active` is a hash, if any."""

    behavior: str
    revision: str
    status: Status
    active: str | None


class Propose(Request[RevisionChanged], alias="behavior.propose", least_role="builder"):
    """Propose a Behavior, a reusable automation script, or a new revision of it. An Admin must approve it."""

    source: str = Field(description=SCRIPT_GUIDE)
    manifest: Manifest


class Decide(Request[RevisionChanged], alias="behavior.decide", least_role="admin", decision=True):
    """Approve or reject a proposed revision of a Behavior."""

    revision: Hash
    approved: bool


class Activate(Request[RevisionChanged], alias="behavior.activate", least_role="builder", open_ended=True):
    """Make an approved revision of a Behavior the one that runs. Its triggers act for you from now on."""

    revision: Hash


class RollBack(Request[RevisionChanged], alias="behavior.roll-back", least_role="builder", open_ended=True):
    """Activate the revision of a Behavior that was active before."""

    revision: Expected = None


class Revoke(Request[RevisionChanged], alias="behavior.revoke", least_role="admin", decision=True):
    """Withdraw a revision's approval for good, and cancel its runs."""

    revision: Hash


class Revision(Part):
    """The `by` fields are usernames."""

    revision: str
    status: Status = "proposed"
    proposed_by: str
    proposed_at: AwareDatetime
    decided_by: str | None = None
    decided_at: AwareDatetime | None = None


class Reviewed(Synapse, alias="behavior.reviewed"):
    """A revision, and how its permissions differ from those of the active one."""

    revision: Revision
    source: str
    manifest: Manifest
    active: str | None
    active_source: str | None
    added: tuple[str, ...]
    removed: tuple[str, ...]
    kept: tuple[str, ...]


class Review(Request[Reviewed], alias="behavior.review"):
    """Read the source and the permissions of a Behavior's revision, by default the latest."""

    revision: Hash | None = None


class RunStarted(Synapse, alias="behavior.run-started"):
    execution_id: str
    revision: str


class RunBehavior(Request[RunStarted], alias="behavior.run", open_ended=True):
    """Run a Behavior's active revision, with the rights that both its manifest and you have.

    With a `revision`, it is refused if another one is active.
    """

    input: Any = None
    retry_of: str | None = Field(default=None, description="The finished run that this one is to make good.")
    revision: Expected = None


class Ran(Synapse, alias="behavior.ran", least_role="system"):
    """A run of a Behavior has succeeded. `printed` is the last 4,000 characters that it printed."""

    execution_id: str
    revision: str
    result: Any = None
    printed: str = ""


class Consented(Synapse, alias="behavior.consented"):
    revision: str
    granted: bool


class Consent(Request[Consented], alias="behavior.consent", decision=lambda consent: consent.granted):
    """Let your runs of a revision call the tools in its manifest with no approval, or take that back."""

    revision: Hash
    granted: bool = True


__all__ = [
    "Activate",
    "Consent",
    "Consented",
    "Decide",
    "Manifest",
    "Propose",
    "Ran",
    "Review",
    "Reviewed",
    "Revision",
    "RevisionChanged",
    "Revoke",
    "RollBack",
    "RunBehavior",
    "RunStarted",
    "Status",
    "Trigger",
]
