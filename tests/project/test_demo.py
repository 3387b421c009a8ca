"""`brain demo` from the checkout, and with `brain new` as an installed package."""

import re
import shlex
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx2
import pytest
from running import ROOT, needs, run_brain, wait_until


def run(*command, cwd=None):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True, timeout=220)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def check_demo(output):
    killed = re.search(r"kill -9 (\d+), the actor of greenhouse.thermostat/2", output)[1]
    successor = re.search(r"came back by itself, as process (\d+)", output)[1]
    assert killed != successor and not Path("/proc", successor).exists()
    assert re.findall(r"thermostat/(\d) +600 +300 ", output) == ["1", "2", "3"]
    assert "Every reading was counted exactly once: 1,800 in all." in output


def check_console(output, link):
    url, _, code = link.partition("/auth/password#")
    assert f"The console is at {url}/console/." in output
    with httpx2.Client(base_url=url, trust_env=False, timeout=60) as browser:
        browser.post("/auth/password", json={"code": code, "password": "a long one"}).raise_for_status()
        pages = browser.get("/console/api/session").json()["pages"]
        assert {"overview", "graph", "devices", "surfaces"} < {page["name"] for page in pages}
        files = [page[kind] for page in pages for kind in ("script", "icon")]
        files += ["/console/", "/console/assets/kit.js", "/console/assets/kit.css"]
        for file in (*files, "/console/libraries/plotly.js", "/console/libraries/dagre.js"):
            assert browser.get(file).status_code == 200, file
        wait_until(lambda: len(browser.get("/elements/ui.chart/air").json()["points"]) > 3)


@contextmanager
def watched_demo(command):
    """Its output up to the link, and the link. Ctrl-C must end it in good order."""
    log = Path("demo.log")
    with log.open("w") as file:
        demo = subprocess.Popen([command, "demo", "--watch"], stdout=file, stderr=file)
    try:
        wait_until(lambda: "Ctrl-C" in log.read_text() or demo.poll() is not None, 200)
        assert demo.poll() is None, log.read_text()
        yield log.read_text(), re.search(r"http\S+#\S+", log.read_text())[0]
        demo.send_signal(signal.SIGINT)
        assert demo.wait(90) == 0 and "The brain has stopped" in log.read_text()
    finally:
        demo.kill()


def test_the_demo_counts_each_reading_once_and_leaves_journals_to_query():
    done = run_brain("demo")
    assert done.returncode == 0, done.stdout + done.stderr
    check_demo(done.stdout)
    assert [path.name for path in Path().iterdir()] == [".brain-demo"]

    suggested = shlex.split(re.search(r"brain (sql .*)", done.stdout)[1])
    assert run_brain(*suggested).stdout.count("greenhouse.thermostat/3") == 5
    counted = "select count(distinct body) as n from incoming where neuron = 'greenhouse.thermostat/2'"
    assert run_brain("sql", "--data", ".brain-demo", "--json", counted).stdout == '{"n": 300}\n'


def _environment(folder, *options):
    run("uv", "venv", "--python", sys.executable, *options, folder)
    return "uv", "pip", "install", "--compile-bytecode", "-p", folder, "-c", ROOT / "constraints.txt"


def _install_wheel(folder):
    # This builds the source distribution first, and the wheel from that.
    run("uv", "build", "--python", sys.executable, "--out-dir", folder / "dist", ROOT)
    run(*_environment(folder / "venv"), *folder.glob("dist/*.whl"))


def _install_from_git(folder):
    # uv has the dependencies at hand, and pip would download them again.
    run(*_environment(folder / "venv", "--seed"), "-r", ROOT / "pyproject.toml")
    run(folder / "venv/bin/pip", "install", f"git+{ROOT.as_uri()}")


@pytest.fixture(scope="module")
def installs(tmp_path_factory):
    """Side by side, since each spends most of its time in one run of the C compiler."""
    folder = tmp_path_factory.mktemp("installs")
    with ThreadPoolExecutor() as pool:
        ways = {"wheel": _install_wheel, "git": _install_from_git}
        started = {way: pool.submit(install, folder / way) for way, install in ways.items()}
    yield lambda way: started[way].result() or folder / way / "venv"
    shutil.rmtree(folder)


@pytest.mark.long
@needs("uv")
@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installed_brain_runs_the_demo_beside_folders_named_like_its_own(installs, way):
    if way == "git" and not (ROOT / ".git").exists():
        pytest.skip("This is not a clone.")
    venv = installs(way)
    for name in ("modules", "migrations", "kernel", "contracts", "native"):
        Path(name).mkdir()
        Path(name, "__init__.py").write_text(f"raise SystemExit('The user\\'s {name} was imported.')")

    (record,) = venv.glob("lib/*/site-packages/durable_brain-*/RECORD")
    installed = {line.partition("/")[0] for line in record.read_text().splitlines()}
    assert installed == {"..", "brain", record.parent.name}
    assert (record.parent.parent / "brain/py.typed").exists()
    assert "shop/web.py" in run(venv / "bin/brain", "new", "shop")
    with watched_demo(venv / "bin/brain") as (output, link):
        check_console(output, link)
    check_demo(output)
