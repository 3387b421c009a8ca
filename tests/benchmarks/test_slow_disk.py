import subprocess
import sys
from pathlib import Path

SCRIPT = """
import os, subprocess, sys, threading
from benchmarks.slow_disk import delayed_syncs

with open(sys.argv[1], "wb", buffering=0) as file, delayed_syncs(0.001) as count:
    file.write(b"no sync")
    print(count())
    os.fsync(file.fileno())
    print(count())
    thread = threading.Thread(target=os.fdatasync, args=[file.fileno()])
    thread.start()
    thread.join()
    print(count())
    subprocess.run(["sync", sys.argv[1]], check=True)
    print(count())
    try:
        os.fsync(999)
    except OSError as error:
        print(error.strerror)
"""


def test_syncs_of_threads_and_children_are_held_and_then_reach_the_system(tmp_path):
    command = [sys.executable, "-c", SCRIPT, tmp_path / "file"]
    run = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert run.stdout.splitlines() == ["0", "1", "2", "3", "Bad file descriptor"], run.stderr
