"""A short chaos run on each database, and on a cluster."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from running import ROOT, SUPPORT, run_brain

from benchmarks.chaos import faults
from benchmarks.chaos.__main__ import strike
from benchmarks.chaos.network import check_requirements
from benchmarks.chaos.rig import Rig, wait_until
from benchmarks.servers import NotInstalled

pytestmark = [pytest.mark.long, pytest.mark.timeout(600)]


@pytest.mark.parametrize(
    ("database", "outage"), [("sqlite", "hold_sqlite_lock"), ("postgresql", "restart_postgresql")]
)
def test_a_short_run_loses_nothing(request, database, outage):
    if database == "postgresql":
        request.getfixturevalue("postgres")  # Skips if it is not installed.
    plan = ["kill_host_in_commit", "freeze_host_in_commit", "kill_codec", outage, "kill_gateway"]
    command = [sys.executable, "-m", "benchmarks.chaos", "--database", database, *plan]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert all(fault in done.stdout for fault in plan)
    assert " 0 breaches" in done.stdout


def test_three_nodes_keep_the_total_through_the_loss_of_a_node_and_of_the_head(postgres):
    def node_of(actor):
        return next((a["node"] for a in rig.status()["actors"] if a["actor"] == actor and a["up"]), None)

    settings = f'[heavy]\nballast = "{"x" * 2**20}"\n'
    with Rig("postgresql", 3, 0, SUPPORT / "heavy.py", settings=settings) as rig:
        cluster = rig.cluster
        assert {node_of(f"shared-{number}") for number in range(3)} == {node.id for node in cluster.nodes}
        joining = {**os.environ, "RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": cluster.token}
        assert "SQLite is safe on one only" in run_brain("up", "--ray", cluster.address, env=joining).stderr

        heavy = next(
            heavy
            for heavy in (rig.brain.get("heavy.neuron", str(name)) for name in range(10))
            if heavy.call("weigh") and node_of(heavy.id) != cluster.nodes[0].id
        )
        (lost,) = [node for node in cluster.nodes if node.id == node_of(heavy.id)]
        rig.wait_for_load()
        cluster.kill_node(lost)
        weighings, size, file = heavy.call("weigh")
        assert (weighings, size) == (2, 2**20)
        assert "brain-modules-" in file  # The copy that was shipped.
        assert node_of(heavy.id) not in (None, lost.id)
        rig.wait_for_service()

        added = cluster.add_node()
        wait_until(lambda: added.id in {actor.get("node") for actor in rig.status()["actors"]}, "a new host")
        strike(rig, faults.kill_head)
        rig.wait_for_load()
        assert rig.finish() == []
        assert "Ray's head or this node is gone" in rig.output


# In this file, so that the two clusters never run at the same time.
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
