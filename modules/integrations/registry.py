"""The neuron `mcp.registry`, which holds the policies that Admins set and the list of members' accounts."""

from __future__ import annotations

from pydantic import BaseModel

from brain import DurableMap, Neuron, Refusal, Shared, Synapse, handles
from brain.contracts.integrations import ListProviders, Provider, Providers, Rule, SetPolicy, SignOut
from brain.contracts.workspace import MemberRemoved
from brain.modules.integrations.settings import Settings

RULES_MAX = 1000


class Register(Synapse, alias="db.mcp.register", least_role="system"):
    """The sender is about to hold this member's tokens."""

    principal_id: str


class Policies(BaseModel):
    """By provider. They beat brain.toml."""

    writes: dict[str, Rule] = {}
    tools: dict[str, dict[str, Rule]] = {}

    def providers(self, settings: Settings, only: str | None = None) -> Providers:
        chosen = settings.providers if only is None else {only: settings.provider(only)}
        return Providers(
            providers=tuple(
                Provider(
                    key=key,
                    display_name=each.display_name,
                    writes=self.writes.get(key, each.writes),
                    tools=each.tools | self.tools.get(key, {}),
                )
                for key, each in sorted(chosen.items())
            )
        )


class Registry(Neuron[Policies], alias="mcp.registry", placement=Shared(), default="main", connectable=False):
    """The integrations of this workspace, and their policies."""

    accounts: DurableMap[str, str]

    @handles
    def list_providers(self, request: ListProviders) -> Providers:
        return self._policies.providers(self.use(Settings), request.provider)

    @handles
    def set_policy(self, request: SetPolicy) -> Providers:
        self.use(Settings).provider(request.provider)
        policies = self._policies
        rules = policies.writes if request.tool is None else policies.tools.setdefault(request.provider, {})
        rules.pop(request.tool or request.provider, None)
        if request.rule:
            if sum(map(len, policies.tools.values())) >= RULES_MAX:
                raise Refusal("limit", f"At most {RULES_MAX:,} tools have rules of their own.")
            rules[request.tool or request.provider] = request.rule
        return policies.providers(self.use(Settings), request.provider)

    @handles
    def register(self, request: Register) -> None:
        self.accounts[self.envelope.source] = request.principal_id

    @handles(broadcast="main", sends=[SignOut])
    def forget_member(self, removal: MemberRemoved) -> None:
        self.act_for(None)
        for account, principal_id in list(self.accounts.items()):
            if principal_id == removal.member.principal_id:
                del self.accounts[account]
                self.send(account, SignOut())

    @property
    def _policies(self) -> Policies:
        if self.name != "main":
            raise Refusal("not_found", "There is one registry, mcp.registry/main.")
        return self.state
