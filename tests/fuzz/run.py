"""Fuzz Brain's own parsers, guided by coverage. It exits with 0 if it finds nothing.

uv run --group fuzz python tests/fuzz/run.py [TARGET ...] --seconds 600
"""

import argparse
import ctypes
import os
import secrets
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from collections import Counter
from importlib import import_module
from pathlib import Path
from random import Random

sys.path.insert(0, str(Path(__file__).absolute().parents[2]))

from tests.fuzz.inputs import INPUT_BYTES_MAX, TARGETS, load, mutated
from tests.native.fuzz import run as sanitized

INPUT_SECONDS_MAX = 2


class TooSlow(BaseException):
    """No parser catches it."""


class Trial:
    """One target's run, which ends its process."""

    def __init__(self, name, target, seconds):
        self._name, self._target, self._tally = name, target, Counter()
        for seed in target.seeds:  # Libraries that load at first use must not count as a slow input.
            target.run(seed)
        self._end = time.process_time() + seconds
        signal.signal(signal.SIGPROF, self._interrupt)

    def run(self, data):
        signal.setitimer(signal.ITIMER_PROF, INPUT_SECONDS_MAX)
        try:
            self._tally[self._target.run(data)] += 1
        except (Exception, TooSlow):
            signal.setitimer(signal.ITIMER_PROF, 0)
            traceback.print_exc(file=sys.stdout)
            print(f"To try it again: run.py {self._name} --input {data.hex()}")
            self._finish("FOUND A FAULT", 1)
        signal.setitimer(signal.ITIMER_PROF, 0)
        if time.process_time() >= self._end:
            self._finish("found nothing", 0)

    def _interrupt(self, *_):
        raise TooSlow(f"One input took over {INPUT_SECONDS_MAX} s of processor time.")

    def _finish(self, verdict, status):
        tally = self._tally
        print(f"{self._name}: {verdict} in {tally.total() + status:,} inputs")
        for check in sorted({check for check, _ in tally}):
            print(f"  {check}: {tally[check, True]:,} accepted, {tally[check, False]:,} refused")
        sys.stdout.flush()
        os._exit(status)  # libFuzzer has no other way out, and its own limit is by the wall clock.


def fuzz_python(name, options):
    import atheris

    with atheris.instrument_imports(include=["brain"]):
        target = load(name)
    corpus = options.child / name
    corpus.mkdir()
    for place, seed in enumerate(target.seeds):
        (corpus / str(place)).write_bytes(seed)
    # To libFuzzer, the seed 0 means any. Its timeout is for a loop in C, which no signal handler ends.
    flags = [f"-seed={options.seed + 1}", f"-max_len={INPUT_BYTES_MAX}", "-len_control=0", "-timeout=120"]
    flags += ["-reload=0", f"-artifact_prefix={options.child}/crash/"]

    def mutate(data, size_max, seed):
        random = Random(seed)
        if random.randrange(4) == 0:
            return atheris.Mutate(data, size_max)
        # libFuzzer favours its latest finds, which are mostly inputs that are refused.
        return mutated(random, target.seeds, data if random.randrange(4) else None)[:size_max]

    trial = Trial(name, target, options.seconds)
    atheris.Setup([name, str(corpus), *flags], trial.run, custom_mutator=mutate)
    atheris.Fuzz()


def fuzz_compiled(name, options):
    """atheris cannot follow gcc's coverage, so an input is kept if the codec's probe counts a new branch."""
    module = sys.modules[f"brain.native.{name}"] = import_module(name)
    edges = ctypes.c_long.in_dll(ctypes.CDLL(module.__file__), "edges")
    target, random = load(name), Random(options.seed)
    trial, corpus = Trial(name, target, options.seconds), list(target.seeds)
    with open(options.child / "crash" / "input", "wb", buffering=0) as latest:
        while True:
            data, known_edges = mutated(random, corpus), edges.value
            # A sanitizer ends the process at once, so the input is saved first.
            latest.truncate(os.pwrite(latest.fileno(), data, 0))
            trial.run(data)
            if edges.value > known_edges:
                corpus.append(data)


def passes(name, options):
    with tempfile.TemporaryDirectory(prefix="brain-fuzz-") as scratch:
        folder, environment = Path(scratch), os.environ | {"PYTHONHASHSEED": "0"}
        (folder / "crash").mkdir()
        if name == "patches":
            sanitized.build(folder, name)
            sanitized.check_sanitizers(folder, name)
            environment = sanitized.environment(folder)
        command = [sys.executable, __file__, name, f"--child={folder}", f"--seed={options.seed}"]
        command += [f"--seconds={options.seconds}"]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, errors="replace")
        print(done.stdout, end="", flush=True)
        if done.returncode and not done.stdout:
            print(*done.stderr.splitlines()[-80:], f"{name}: CRASHED", sep="\n", flush=True)
            for saved in (folder / "crash").iterdir():
                print(f"The input was: {saved.read_bytes().hex()}", flush=True)
        return done.returncode == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"{', '.join(TARGETS)} (default: all)")
    parser.add_argument("--seconds", type=float, default=600, help="of processor time, for each target")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    parser.add_argument("--input", type=bytes.fromhex, metavar="HEX", help="try only this, on one target")
    parser.add_argument("--child", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    names = options.targets or list(TARGETS)
    if unknown := [name for name in names if name not in TARGETS]:
        parser.error(f"there is no target {unknown[0]!r}. Choose from {', '.join(TARGETS)}")
    if options.input is not None:
        if len(names) > 1:
            parser.error("--input needs one target")
        Trial(names[0], load(names[0]), 0).run(options.input)
    if options.child:
        (fuzz_compiled if names == ["patches"] else fuzz_python)(names[0], options)
    print(f"Fuzzing with --seed {options.seed}.", flush=True)
    return int(not all([passes(name, options) for name in names]))  # noqa: C419


if __name__ == "__main__":
    sys.exit(main())
