"""The examples of the last release pass their own tests, unchanged."""

import subprocess
import sys

import pytest
from running import ROOT

RELEASE = "75088af"


@pytest.mark.long
def test_the_released_examples_pass_unchanged(tmp_path):
    archive = subprocess.run(["git", "-C", ROOT, "archive", RELEASE, "examples"], capture_output=True)
    if archive.returncode:
        pytest.skip("The released commit is not in this copy's history.")
    subprocess.run(["tar", "-x", "-C", tmp_path], input=archive.stdout, check=True)
    command = [sys.executable, "-m", "pytest", "-q", "--import-mode=importlib", "examples"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and "12 passed" in done.stdout, done.stdout + done.stderr
