"""Ubuntu 22.04 has SQLite 3.37. `.ci/run` installs that and 3.36 under the folder that OLD_SQLITES names."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from running import ROOT, run_brain

pytestmark = pytest.mark.long


def environment_with(version):
    library = Path(os.environ.get("OLD_SQLITES", ""), version, "lib/libsqlite3.so.0")
    if not library.exists():
        pytest.skip(f"SQLite {version} is not installed. See .ci/run.")
    environment = os.environ | {"LD_PRELOAD": str(library)}
    asking = [sys.executable, "-c", "import sqlite3; print(sqlite3.sqlite_version)"]
    if not subprocess.check_output(asking, env=environment, text=True).startswith(version):
        pytest.skip("This Python has a SQLite of its own built in.")
    return environment


def test_the_demo_runs_on_3_37():
    done = run_brain("demo", env=environment_with("3.37"))
    assert "Every reading was counted exactly once" in done.stdout, done.stderr


def test_released_data_views_queries_and_backups_work_on_3_37():
    files = [
        "migrations",
        "kernel/host/test_reruns.py",
        "brain/cli/test_backups.py",
        "modules/sensors/wire/test_readings.py",
    ]
    command = [sys.executable, "-m", "pytest", "-n0", "-k", "not postgresql", *(f"tests/{f}" for f in files)]
    done = subprocess.run(command, cwd=ROOT, env=environment_with("3.37"), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-5000:]


def test_an_older_one_is_refused_by_name_and_version():
    done = run_brain("up", "--port", "0", env=environment_with("3.36"))
    assert done.returncode == 1
    assert "Brain needs SQLite 3.37 or later, and this Python has SQLite 3.36.0" in done.stderr
