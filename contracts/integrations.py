"""A member's accounts in outside systems, each reached as an MCP server."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, Field

from brain.contracts.core.parts import Part
from brain.contracts.core.protected import Protected
from brain.contracts.core.synapse import Request, Synapse

INTEGRATION = "mcp"
REGISTRY = "mcp.registry/main"

ROWS_MAX = 200

Rule = Literal["ask", "allow", "deny"]
ToolName = Annotated[str, Field(min_length=1, max_length=128)]


class Started(Synapse, alias="db.mcp.started"):
    """The work may wait for a sign-in or an approval, so its answer is the result of this Execution."""

    execution_id: str


class Tool(Part):
    name: str
    description: str
    writes: bool
    input_schema: dict[str, Any] | None = Field(description="Left out if the list is long. Ask for one tool.")


class ToolsListed(Synapse, alias="db.mcp.tools-listed", least_role="system"):
    """What an integration can do. A list over 20 KiB omits the schemas, so ask for a single `tool`."""

    tools: tuple[Tool, ...]


class ListTools(Request[Started], alias="db.mcp.list-tools"):
    """List the tools of an integration, which is an account in an outside system."""

    tool: ToolName | None = Field(default=None, description="Only this one.")


class ToolReturned(Synapse, alias="db.mcp.tool-returned", least_role="system"):
    """A tool of an integration has run. `truncated` says that it had more rows than were fired.

    `content` holds the structured result as JSON with exact numbers, or else the text, with no images or
    audio. It is None if a write ran but its result could not be kept.
    """

    execution_id: str
    tool: str
    content: Protected | None
    fired_rows: int = 0
    truncated: bool = False


class CallTool(Request[Started], alias="db.mcp.call-tool", open_ended=True):
    """Call a tool of an integration, to read or write in an outside system. A write waits for approval."""

    tool: ToolName
    arguments: dict[str, Any] = {}  # noqa: RUF012
    fire_rows_as: str | None = Field(
        default=None,
        max_length=128,
        description="Emit each row of the result as this alias, for connections.",
    )
    rows_at: str | None = Field(
        default=None, description="Where the rows are, if the result has several lists."
    )
    row_columns: dict[str, str] = Field(
        default={}, description='Fields by column: {"label": "Account.Name"}.'
    )
    row_constants: dict[str, Any] = Field(default={}, description="Fields that are the same in every row.")


class CallConsentedTool(CallTool, alias="db.mcp.call-consented-tool", least_role="system"):
    """A call that the member has agreed to beforehand, so that it needs no approval."""


class AuthorizationRequired(Synapse, alias="db.mcp.authorization-required", least_role="system"):
    """A member must sign in to an outside system."""

    server_key: str
    server_display_name: str
    sign_in_url: Protected
    expires_at: AwareDatetime


class AuthorizationCompleted(Synapse, alias="db.mcp.authorization-completed", least_role="system"):
    """A member has signed in to an outside system."""

    server_key: str


class AuthorizationDenied(Synapse, alias="db.mcp.authorization-denied", least_role="system"):
    """A sign-in was refused, or has expired."""

    server_key: str
    reason: str


class SignIn(Request[AuthorizationRequired], alias="db.mcp.sign-in"):
    """Get the link with which to sign in to an integration."""


class SignInEnded(Synapse, alias="db.mcp.sign-in-ended"):
    """With no `failure`, the member is signed in."""

    server_key: str
    failure: str | None


class ConfirmSignIn(Request[SignInEnded], alias="db.mcp.confirm-sign-in", decision=True):
    """Finish your sign-in to an integration, with the code that your browser showed at its end."""

    code: str = Field(max_length=100)


class CancelSignIn(Request[SignInEnded], alias="db.mcp.cancel-sign-in"):
    """Call off your sign-in to an integration. Its link stops working, and calls that wait for it fail."""


class SignedOut(Synapse, alias="db.mcp.signed-out"):
    server_key: str
    had_tokens: bool


class SignOut(Request[SignedOut], alias="db.mcp.sign-out"):
    """Disconnect an integration, and delete its tokens."""


class Provider(Part):
    """`writes` is the rule for the tools that write and have none of their own."""

    key: str
    display_name: str
    writes: Rule
    tools: dict[str, Rule]


class Providers(Synapse, alias="db.mcp.providers"):
    providers: tuple[Provider, ...]


class ListProviders(Request[Providers], alias="db.mcp.list-providers"):
    """List the configured integrations, with their policies."""

    provider: str | None = Field(default=None, description="Only this one.")


class SetPolicy(Request[Providers], alias="db.mcp.set-policy", least_role="admin", decision=True):
    """Say whether an integration's writes, or one of its tools, need approval, run freely or are denied."""

    provider: str
    tool: ToolName | None = None
    rule: Rule | None = Field(description="With none, brain.toml counts again.")


__all__ = [
    "INTEGRATION",
    "REGISTRY",
    "AuthorizationCompleted",
    "AuthorizationDenied",
    "AuthorizationRequired",
    "CallConsentedTool",
    "CallTool",
    "CancelSignIn",
    "ConfirmSignIn",
    "ListProviders",
    "ListTools",
    "Provider",
    "Providers",
    "Rule",
    "SetPolicy",
    "SignIn",
    "SignInEnded",
    "SignOut",
    "SignedOut",
    "Started",
    "Tool",
    "ToolReturned",
    "ToolsListed",
]
