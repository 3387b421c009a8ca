"""Runs the manual's examples.

A Python block starts with `# name.py`, and is saved under that name. In a console block, each `$` line is
run and must print the lines below it, where `...` stands for any text.
"""

import ast
import io
import os
import re
import shlex
import subprocess
import sys
import threading
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from running import PACKED, Up

from brain._cli.main import main


def all_blocks(page):
    """Each with its language."""
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def blocks(page, language):
    return [text for its_language, text in all_blocks(page) if its_language == language]


def save_code(page, folder):
    for code in blocks(page, "python"):
        if code.startswith("# "):
            _save(code, folder)
        else:  # A few lines from inside a function.
            compile(code, page.name, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)


class _OwnOutput(io.StringIO):
    """Keeps only what this thread prints. A test's servers print from others, at any time."""

    def __init__(self):
        super().__init__()
        self._thread, self._for_others = threading.current_thread(), sys.stderr

    def write(self, text):
        is_own = threading.current_thread() is self._thread
        return super().write(text) if is_own else self._for_others.write(text)


def command(*arguments, code=0):
    """What `brain` prints, with its errors. It runs in this process, which saves a second."""
    with redirect_stdout(printed := _OwnOutput()), redirect_stderr(printed):
        try:
            ended = main(arguments)
        except SystemExit as stop:
            ended = stop.code
    assert ended == code, printed.getvalue()
    return printed.getvalue()


def follow_console(page, after_each=lambda: None):
    """Against the brain that already runs in the current folder."""
    steps = _steps("".join(blocks(page, "console")))
    assert len(steps) > 1
    for line, expected in steps:
        program, *arguments = shlex.split(line)
        if program == "python":
            printed = subprocess.check_output([sys.executable, *arguments], text=True, timeout=120)
        elif arguments[0] == "up":
            continue
        else:
            printed = command(*arguments, code=int(expected.startswith("error:")))
        _compare(line, printed, expected)
        after_each()


def follow(page_blocks, stack, flags=PACKED):
    """In a real shell. Returns the brain that the page started, still running."""
    up = None
    for language, text in page_blocks:
        if language == "python":
            _save(text, Path.cwd())
            continue
        assert language == "console" and text.startswith("$ "), f"Nothing runs this block:\n{text}"
        for line, expected in _steps(text):
            if line.split()[:2] == ["brain", "up"]:
                up = stack.enter_context(Up(Path.cwd(), *shlex.split(line)[2:], *flags))
                printed = f"{up.ready_line}\n"
            else:
                done = _in_shell(line)
                assert (done.returncode != 0) == expected.startswith("error:"), done.stdout
                printed = done.stdout
                if up:  # A reader types more slowly than deliveries arrive.
                    with up.client() as brain:
                        brain.settle()
            _compare(line, printed, expected)
    return up


def _save(code, folder):
    Path(folder, re.match(r"# (\w+\.py)\n", code)[1]).write_text(code)


def _steps(console):
    return [step.partition("\n")[::2] for step in re.split(r"^\$ ", console, flags=re.MULTILINE)[1:]]


def _in_shell(line):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        line, shell=True, env=os.environ | {"PATH": path}, text=True, timeout=120,
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
    )  # fmt: skip


def _compare(line, printed, expected):
    pattern = ".*".join(map(re.escape, expected.split("...")))
    assert re.fullmatch(pattern, printed, re.DOTALL), f"$ {line}\n{printed}"
