import os
import subprocess
import time

from brain.kernel.cluster.log_files import sweep


def test_only_the_old_files_of_ended_workers_are_removed(tmp_path):
    with subprocess.Popen(["true"]) as ended:
        pass
    (tmp_path / "events").mkdir()
    forms = [
        "worker-ab7f-ffffffff-{}.err",
        "python-core-worker-ab7f_{}.log",
        "events/event_CORE_WORKER_{}.log",
    ]
    kept = {"raylet.out", "raylet.out.1", *(form.format(os.getpid()) for form in forms)}
    for name in (*kept, *(form.format(ended.pid) for form in forms)):
        (tmp_path / name).touch()

    def left():
        return {str(file.relative_to(tmp_path)) for file in tmp_path.rglob("*.*")}

    sweep(tmp_path, time.time() - 30)
    assert len(left()) == len(kept) + len(forms)
    sweep(tmp_path, time.time() + 1)
    assert left() == kept
