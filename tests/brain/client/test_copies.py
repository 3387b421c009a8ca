"""A client that is forked, copied or pickled is a sender of its own. Two brains can share a Ray cluster."""

import os
import subprocess
import sys

import pytest
from notes import Notebook, Write
from running import PACKED, SUPPORT, Up

from benchmarks.chaos.cluster import Cluster

pytestmark = [pytest.mark.real_brain, pytest.mark.long]

NOTES = SUPPORT / "notes.py"
SCRIPT = """
import asyncio, copy, os, pickle, sys
from brain import AsyncBrain, Brain

def write(brain, who):
    for number in range(10):
        brain.get("notes.notebook/a").send("notes.note", {"text": f"{who} {number}"})

async def write_async(brain, who):
    for number in range(10):
        await brain.get("notes.notebook/a").send("notes.note", {"text": f"{who} {number}"})

unused, used, awaited = Brain(), Brain(), AsyncBrain()
write(used, "before")
children = []
for child in range(3):
    if not (pid := os.fork()):
        write(unused, f"unused {child}")
        with used:
            write(used, f"used {child}")
        asyncio.run(write_async(awaited, f"awaited {child}"))
        sys.exit()
    children.append(pid)
write(copy.deepcopy(used), "copied")
write(pickle.loads(pickle.dumps(used)), "pickled")
assert [os.waitpid(pid, 0)[1] for pid in children] == [0] * 3
write(used, "after")
for run in range(3):
    asyncio.run(write_async(awaited, f"run {run}"))
    assert asyncio.run(awaited.get("notes.notebook/a").state())
"""


def test_every_send_of_every_copy_is_stored(tmp_path):
    with Up(tmp_path, NOTES, *PACKED) as up, up.client() as brain:
        done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr
        brain.settle()
        texts = brain.get(Notebook, "a").state().texts
    assert len(texts) == len(set(texts)) == 160


def test_two_brains_on_one_cluster_leave_each_others_actors_alone(tmp_path):
    cluster = Cluster(1)
    try:
        joining = {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": cluster.token}
        flags = (NOTES, *PACKED, "--ray", cluster.address)
        for name in "ab":
            os.mkdir(name)
        with Up(tmp_path / "a", *flags, env=joining) as first, first.client() as brain:
            book = brain.get(Notebook, "a")
            pid = book.call(Notebook.pid)
            # A restored copy has the same identity.
            assert first.run("backup", "../copy.db").returncode == 0
            assert first.run("restore", "../copy.db", "--data", "../b/.brain").returncode == 0
            with Up(tmp_path / "b", *flags, env=joining) as second, second.client() as other:
                assert other.get(Notebook, "a").ask(Write(text="other")).texts == ["other"]
                assert (book.call(Notebook.pid), book.state().texts) == (pid, [])
    finally:
        cluster.close()
