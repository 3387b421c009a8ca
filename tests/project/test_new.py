"""The project that `brain new` makes, used as a newcomer would."""

import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import psutil
import pytest
from manual import command
from running import PACKED, Up

pytestmark = pytest.mark.real_brain


def run_pytest(folder, *options):
    program = Path(sys.executable).with_name("pytest")
    done = subprocess.run([program, "-q", *options], cwd=folder, capture_output=True, text=True, timeout=220)
    return done.stdout + done.stderr


def files():
    return {str(path): path.read_text() for path in Path().rglob("*") if path.is_file()}


def test_a_new_project_passes_its_tests_and_fails_one_whose_handler_raises():
    assert "brain ask my_shop.counter/first my_shop.read-total" in command("new", "My-Shop")
    assert "9 passed in" in run_pytest("My-Shop", "-W", "error")

    neurons = Path("My-Shop/my_shop/neurons.py")
    neurons.write_text(neurons.read_text().replace("+= add.amount", "+= add.amuont"))
    Path("My-Shop/tests/test_more.py").write_text(
        "def test_send(simulate):\n"
        "    simulate('my_shop').client().get('my_shop.counter/a').send('my_shop.add')\n"
    )
    output = run_pytest("My-Shop", "tests/test_more.py")
    assert "1 failed in" in output and "self.state.total += add.amuont" in output


@pytest.mark.long
def test_the_web_app_keeps_one_client_and_outlives_a_restart_of_the_brain():
    command("new", "kiosk")
    folder = Path("kiosk").absolute()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/counters/a"
        serve = [sys.executable, "-m", "uvicorn", "kiosk.web:app", "--fd", str(listener.fileno())]

        def add(_):
            return httpx2.post(url, json={}, trust_env=False, timeout=100).json()["total"]

        web = None
        try:
            with Up(folder, *PACKED), ThreadPoolExecutor(8) as pool:
                web = subprocess.Popen(serve, cwd=folder, pass_fds=[listener.fileno()])
                assert sorted(pool.map(add, range(16))) == list(range(1, 17))
                connections = psutil.Process(web.pid).net_connections("tcp")
                assert len([each for each in connections if each.laddr != listener.getsockname()]) == 1
            with Up(folder, *PACKED):
                assert add(None) == 17
        finally:
            if web:
                web.kill()
                web.wait()


@pytest.mark.parametrize(
    ("name", "mine", "told"),
    [
        ("kiosk", "kiosk/brain.toml", "exists"),
        ("kiosk", "kiosk/kiosk.py", "exists"),
        ("kiosk", "kiosk/kiosk/notes.txt", "exists"),
        ("kiosk", "kiosk/tests/conftest.py", "exists"),
        ("kiosk", "kiosk/tests", "kiosk/tests cannot be written"),
        ("json", "notes.txt", "Try my_json"),
        ("tests", "notes.txt", "Try my_tests"),
        ("9lives", "notes.txt", "Start with a letter"),
    ],
)
def test_new_overwrites_and_shadows_nothing(name, mine, told):
    Path(mine).parent.mkdir(parents=True, exist_ok=True)
    Path(mine).write_text("mine")
    assert told in command("new", name, code=1)
    assert files() == {mine: "mine"} and Path("kiosk/kiosk").exists() == mine.startswith("kiosk/kiosk/")


def test_new_leaves_a_folders_own_pytest_settings_in_force():
    Path("kiosk").mkdir()
    Path("kiosk/pyproject.toml").write_text("[tool.pytest.ini_options]")
    assert "In pyproject.toml, add" in command("new", "kiosk")
    assert "kiosk/kiosk/web.py" in files() and "kiosk/pytest.ini" not in files()
