import pytest
from crm import BRAIN_URL, Callback, consent_at, serving_crm
from databases import brain_database  # noqa: F401

from brain.contracts.integrations import CallTool, ConfirmSignIn, SignIn
from brain.modules.execution import ExecutionHandle


@pytest.fixture(scope="package")
def crm_server():
    with serving_crm() as crm:
        yield crm


@pytest.fixture
def crm(crm_server):
    crm_server.reset()
    return crm_server


class Member:
    def __init__(self, simulation, username, key, role=None):
        self.simulation, self.username = simulation, username
        self.brain = simulation.client(username, role=role)
        self.account = self.brain.get("mcp", key)

    def call(self, tool, rows=None, **arguments):
        started = self.account.ask(CallTool(tool=tool, arguments=arguments, **(rows or {})))
        return ExecutionHandle(self.brain, started.execution_id)

    def content_of(self, execution):
        return self.brain.reveal(execution.result(3600).content)

    def failure_of(self, execution):
        self.simulation.advance(60)
        failure = execution.wait(3600).failure
        return f"{failure.code}: {failure.reason}"

    def link(self):
        return self.brain.reveal(self.account.ask(SignIn()).sign_in_url)

    def arrive(self, address):
        return self.simulation.client().get(Callback, "a").call(Callback.arrive, address)

    def come_back(self, address):
        code, failure = self.arrive(address)
        return failure or self.account.ask(ConfirmSignIn(code=code)).failure

    def sign_in(self):
        assert self.come_back(consent_at(self.link(), self.username)) is None
        return self


@pytest.fixture
def join(crm, simulate):
    """`join("ann")` gives a member of a simulation. The first call may set the provider's table."""
    simulations = []

    def member(username, *, role=None, key="crm", faults=False, **table):
        if not simulations:
            settings = {
                "integrations": {"brain_url": BRAIN_URL, "providers": {key: {"url": crm.url, **table}}}
            }
            simulations.append(simulate("integrations", Callback, settings=settings, faults=faults))
        return Member(simulations[0], username, key, role)

    return member
