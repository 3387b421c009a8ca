"""The command, at its quick sizes and with no peer. How fast anything was is not looked at."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def benchmarks(*arguments):
    command = [sys.executable, "-m", "benchmarks", *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


@pytest.mark.long
def test_separate_runs_merge_into_one_report(tmp_path):
    for job in ("codec", "send-many"):
        run = benchmarks(job, "--quick", "--no-peers", "--out", tmp_path)
        assert run.returncode == 0, run.stderr
    jobs = json.loads((tmp_path / "results.json").read_text())["jobs"]
    assert {job: [len(figure["runs"]) for figure in jobs[job]["figures"]] for job in jobs} == {
        "codec": [2, 2, 2],
        "send-many": [2, 2],
    }

    # The median of the ratios is 0.5, and the ratio of the medians would be 0.75.
    jobs["send-many"]["figures"][0] |= {"runs": [100, 300, 400], "baseline_runs": [400, 200, 800]}
    (tmp_path / "results.json").write_text(json.dumps({"jobs": jobs}))
    assert benchmarks("--redraw", "--out", tmp_path).returncode == 0
    report = (tmp_path / "results.md").read_text()
    assert "| `codec` (quick) | Decode into columns |" in report
    assert "| 300 turns/s | the floor: 400 turns/s | 0.5x | 0.25 to 1.5 | 3 | ≥ 0.6x | **missed** |" in report


def test_an_unknown_job_is_refused_before_any_runs(tmp_path):
    run = benchmarks("asks", "aks", "--out", tmp_path)
    assert (run.returncode, list(tmp_path.iterdir())) == (2, [])
    assert "There is no job aks. Choose from asks," in run.stderr


@pytest.mark.long
def test_one_trouble_runs_alone_and_gives_its_figures(tmp_path):
    run = benchmarks("trouble", "--only", "followers", "--quick", "--out", tmp_path)
    assert run.returncode == 0, run.stderr
    figures = json.loads((tmp_path / "results.json").read_text())["jobs"]["trouble"]["figures"]
    assert {figure["name"]: figure["target"] and figure["target"]["bound"] for figure in figures} == {
        "followers: a bystander": 3,
        "followers: a shared bystander": None,
        "The most private memory of one host": 1000,
    }


def test_an_unknown_trouble_is_refused_before_any_runs(tmp_path):
    run = benchmarks("trouble", "--only", "folowers", "--out", tmp_path)
    assert (run.returncode, list(tmp_path.iterdir())) == (2, [])
    assert "There is no trouble folowers. Choose from big-states," in run.stderr


@pytest.mark.long
@pytest.mark.parametrize("job", ["deploys", "deploys-postgres"])
def test_a_deploy_and_a_rollback_pass_their_checks(tmp_path, job):
    run = benchmarks(job, "--quick", "--out", tmp_path)
    assert run.returncode == 0, run.stderr


@pytest.mark.long
@pytest.mark.parametrize(
    ("job", "runs"),
    [("http", [2]), ("slow-sync", [2]), ("read-only", [2, 2]), ("executions", [2, 2, 2, 2, 1])],
)
def test_a_job_passes_its_checks_with_brain_alone(tmp_path, job, runs):
    if job == "http":
        pytest.importorskip("aiohttp", reason="It is in the group benchmarks.")
    run = benchmarks(job, "--quick", "--no-peers", "--out", tmp_path)
    assert run.returncode == 0, run.stderr
    figures = json.loads((tmp_path / "results.json").read_text())["jobs"][job]["figures"]
    assert [len(figure["runs"]) for figure in figures] == runs


def test_an_unknown_peer_is_refused_before_any_runs(tmp_path):
    run = benchmarks("asks", "--peer", "Restat", "--out", tmp_path)
    assert (run.returncode, list(tmp_path.iterdir())) == (2, [])
    assert "Restate" in run.stderr.splitlines()[-1]
