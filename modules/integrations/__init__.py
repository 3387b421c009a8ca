"""Members' accounts in outside systems, all reached in one way: MCP with OAuth.

integration  the neuron `mcp`, one for each member and provider; `sign_in` holds its tokens
calls        the workers, which take a call through sign-in, policy and approval
registry     the policy, and whose accounts there are
network      the threads that run `mcp_session` and `oauth`, which need the extra and do all network I/O
"""

from brain import Module
from brain.modules.integrations.integration import Integration
from brain.modules.integrations.settings import Settings

module = Module(
    "integrations",
    description="Members' accounts in outside systems, such as Gmail, Salesforce or any MCP server.",
    requires=["execution"],
    settings=Settings,
    offers="brain.modules.integrations.agents:offer_integrations",
    commands={"integrations": "brain.modules.integrations.commands:main"},
    routes="brain.modules.integrations.routes:router",
    open_routes="brain.modules.integrations.routes:open_router",
    tools={"call_integration": "brain.modules.integrations.agents:call_integration"},
    pages={"Integrations": "pages/integrations.js"},
)

__all__ = ["Integration", "module"]
