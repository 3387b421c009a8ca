"""A short chaos run on several machines, which are network namespaces."""

import subprocess
import sys
from pathlib import Path

import pytest
from running import ROOT

from benchmarks.chaos.network import check_requirements
from benchmarks.chaos.partitions import longest_gap
from benchmarks.servers import NotInstalled


def test_a_stall_is_the_longest_time_with_no_answer():
    assert longest_gap([9, 0, 3, 4, 30], 2, 10) == 5
    assert longest_gap([3], 2, 10) == 7
    assert longest_gap([], 2, 10) == 8


@pytest.mark.long
@pytest.mark.timeout(600)
def test_the_standby_takes_over_from_a_leader_that_is_cut_off_and_nothing_is_lost(request, postgres):
    try:
        check_requirements()
    except (NotInstalled, PermissionError) as lack:
        (pytest.fail if request.config.option.require_programs else pytest.skip)(str(lack))
    plan = ["node_from_database", "leader_from_database"]
    command = [sys.executable, "-m", "benchmarks.chaos", "--partitions", "--seconds", "7", *plan]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as run:
        try:
            output, _ = run.communicate()
        finally:
            run.terminate()  # A kill would leave its namespaces behind.
    assert run.returncode == 0, output
    rows = {line.split()[0]: line for line in output.splitlines()}
    assert "new leader" not in rows["node_from_database"]
    assert "new leader" in rows["leader_from_database"]
    assert " 0 breaches" in output
    assert not list(Path("/run/netns").glob(f"brain-chaos-{run.pid}-*"))
