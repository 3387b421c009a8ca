import subprocess
import sys
import tomllib

import pytest

from brain import ModuleError, Refusal
from brain.contracts.integrations import ListTools
from brain.testing import Simulation


@pytest.mark.parametrize(
    ("table", "complaint"),
    [
        ('crm]\nurl = "http://crm.example.com/mcp"', "Plain http is for 127.0.0.1 alone"),
        ('crm]\nurl = "https://me:secret@crm.example.com"', "write it like"),
        ('crm]\nurl = "crm.example.com"', "write it like"),
        ('crm]\nulr = "https://crm.example.com"', "no setting integrations.providers.crm.ulr"),
        ('crm]\nurl = "https://crm.example.com"\nwrites = "yes"', "'ask', 'allow' or 'deny'"),
        ('crm]\nurl = "https://crm.example.com"\nclient_id = "a"', "client_id needs issuer"),
        ('"My CRM"]\nurl = "https://crm.example.com"', "lower-case"),
        ('google.gmail]\nclient_id = "a"', "put the key in quotes"),
        ('"google.gmail"]\nclient_id = "a"', "needs the client_secret"),
        ("salesforce]", "needs the client_id"),
    ],
)
def test_a_mistake_in_a_providers_table_stops_the_start(table, complaint):
    with pytest.raises(ModuleError, match=complaint):
        Simulation("integrations", settings=tomllib.loads(f"[integrations.providers.{table}"))


def test_without_the_extra_a_call_says_what_to_install(join, monkeypatch):
    monkeypatch.setattr("brain.modules.integrations.network.find_spec", lambda _: None)
    with pytest.raises(Refusal, match=r"unconfigured.*durable-brain\[integrations\]"):
        join("ann").account.ask(ListTools())


def test_neither_module_is_on_by_default_and_importing_them_loads_no_extra():
    code = """if True:
        import sys
        from brain.kernel.catalog.loading import default_sources
        import brain.modules.behaviors.commands, brain.modules.integrations.commands
        names = [*sys.modules, *(source.import_name.rpartition(".")[2] for source in default_sources())]
        print({"mcp", "httpx2", "pydantic_monty", "jsonschema", "behaviors", "integrations"} & {*names})"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
