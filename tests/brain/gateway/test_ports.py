import os
import pty
import re
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from running import BRAIN, wait_until
from serving import PASSWORD, Person

from benchmarks.chaos.certificate import make_certificate
from brain import BrainError
from brain._runtime.ports import listen
from brain._runtime.settings import core_settings

HTTPS = {"listen": 0, "certificate": "tls.pem", "key": "tls.key"}


@pytest.mark.parametrize(
    ("settings", "told"),
    [
        ({"https": {"listen": "127.0.0.1:0"}}, "https.certificate is wrong: Field required"),
        ({"https": HTTPS | {"listen": "everywhere"}}, 'write it like "0.0.0.0:7443"'),
        ({"https": HTTPS | {"listen": 99999}}, "cannot be used"),
        ({"https": HTTPS | {"certificat": "a"}}, "Did you mean certificate?"),
        ({"https": HTTPS | {"key": "missing.key"}}, "https.key, missing.key, cannot be read"),
        ({"https": HTTPS | {"key": "other.key"}}, "do not belong together"),
        ({"https": HTTPS | {"certificate": "tls.key"}}, "in PEM"),
        ({"public_url": "http://brain.example"}, "with https and no path"),
        ({"public_url": "https://brain.example/a"}, "with https and no path"),
    ],
)
def test_wrong_settings_open_no_port_and_name_the_cause(tmp_path, settings, told):
    make_certificate(tmp_path)
    make_certificate(tmp_path, "other")
    with ExitStack() as stack, pytest.raises(BrainError, match=re.escape(told)):
        listen(core_settings({"port": 0} | settings), stack)


def test_plain_http_stays_on_loopback_and_so_does_tls_unless_a_host_is_named(tmp_path):
    make_certificate(tmp_path)
    with ExitStack() as stack:
        listeners = listen(core_settings({"port": 0, "https": HTTPS}), stack)
        assert [(each.socket.getsockname()[0], bool(each.tls)) for each in listeners] == [
            ("127.0.0.1", False),
            ("127.0.0.1", True),
        ]


def test_a_start_imports_nothing_that_only_http_needs():
    loading = "import sys, brain._runtime.up as up; up.load_configuration([], {}); print(*sys.modules)"
    imported = set(subprocess.check_output([sys.executable, "-c", loading], text=True).split())
    assert "brain.modules.webhooks" in imported
    heavy = {
        "fastapi",
        "starlette",
        "uvicorn",
        "mcp",
        "argon2",
        "cryptography",
        "prometheus_client",
        "opentelemetry",
    }
    assert not heavy & imported


@pytest.mark.long
def test_a_terminal_is_shown_the_owners_link_and_mcp_names_its_missing_extra(tmp_path):
    (absent := tmp_path / "absent").mkdir()
    (absent / "mcp.py").write_text("raise ModuleNotFoundError(\"No module named 'mcp'\")")
    ours, theirs = pty.openpty()
    os.set_blocking(ours, False)
    environment = os.environ | {"PYTHONPATH": str(absent)}
    shown = ""

    def link():
        nonlocal shown
        try:
            shown += os.read(ours, 4096).decode()
        except BlockingIOError:
            return None
        return re.search(r"password: (\S+)/auth/password#(\S+)\s", shown)

    with subprocess.Popen([BRAIN, "up", "--port", "0"], stdout=theirs, env=environment) as up:
        try:
            url, code = wait_until(link, 120).groups()
            chosen = Person(url).http.post("/auth/password", json={"code": code, "password": PASSWORD})
            assert chosen.json()["role"] == "owner"
            refused = Person(url, Path(".brain/token").read_text().strip()).http.post("/mcp", json={})
            assert refused.status_code == 503 and "durable-brain[mcp]" in refused.json()["fix"]
        finally:
            up.send_signal(signal.SIGTERM)
    os.close(ours)
    os.close(theirs)
