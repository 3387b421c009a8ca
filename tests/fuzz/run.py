"""Fuzz Brain's own parsers, guided by coverage. It exits with 0 if it finds nothing.

uv run --group fuzz python tests/fuzz/run.py [TARGET ...] --seconds 600
"""

import argparse
import ctypes
import math
import os
import secrets
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from collections import Counter, defaultdict, deque
from functools import partial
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

    def __init__(self, name, target, seconds, folder):
        self._name, self._target, self._tally = name, target, Counter()
        self._latest = os.open(folder / "latest", os.O_WRONLY | os.O_CREAT)
        self.accepted = defaultdict(partial(deque, maxlen=100))  # By check.
        self._end = math.inf
        signal.signal(signal.SIGPROF, self._interrupt)
        for seed in target.seeds:  # Libraries that load at first use must not count as a slow input.
            self.run(seed, seconds_max=60)
        self._end = time.process_time() + seconds

    def run(self, data, seconds_max=INPUT_SECONDS_MAX):
        # A crash in C ends the process at once, so the input is saved first.
        os.ftruncate(self._latest, os.pwrite(self._latest, data, 0))
        signal.setitimer(signal.ITIMER_PROF, seconds_max)
        try:
            check, is_accepted = self._target.run(data)
        except (Exception, TooSlow):
            signal.setitimer(signal.ITIMER_PROF, 0)
            traceback.print_exc(file=sys.stdout)
            self._finish("FOUND A FAULT", 1)
        signal.setitimer(signal.ITIMER_PROF, 0)
        self._tally[check, is_accepted] += 1
        if is_accepted:
            self.accepted[check].append(data)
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


def new_trial(name, target, options):
    trial = Trial(name, target, options.seconds if options.input is None else 0, options.child)
    if options.input is not None:
        trial.run(options.input)
    return trial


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
    flags += ["-reload=0", f"-artifact_prefix={options.child}/"]

    def mutate(data, size_max, seed):
        random = Random(seed)
        if random.randrange(4) == 0:
            return atheris.Mutate(data, size_max)
        # libFuzzer favours its latest finds, which are mostly inputs that are refused.
        accepted = random.choice(random.choice(list(trial.accepted.values())))
        return mutated(random, target.seeds, random.choice([data, data, accepted, None]))[:size_max]

    trial = new_trial(name, target, options)
    atheris.Setup([name, str(corpus), *flags], trial.run, custom_mutator=mutate)
    atheris.Fuzz()


def fuzz_compiled(name, options):
    """atheris cannot follow gcc's coverage, so an input is kept if the codec's probe counts a new branch."""
    module = sys.modules[f"brain.native.{name}"] = import_module(name)
    edges = ctypes.c_long.in_dll(ctypes.CDLL(module.__file__), "edges")
    target, random = load(name), Random(options.seed)
    trial, corpus = new_trial(name, target, options), list(target.seeds)
    while True:
        data, known_edges = mutated(random, corpus), edges.value
        trial.run(data)
        if edges.value > known_edges:
            corpus.append(data)


def passes(name, options):
    with tempfile.TemporaryDirectory(prefix="brain-fuzz-") as scratch:
        folder, environment = Path(scratch), os.environ | {"PYTHONHASHSEED": "0"}
        if name == "patches":
            sanitized.build(folder, name)
            sanitized.check_sanitizers(folder, name)
            environment = sanitized.environment(folder)
        command = [sys.executable, __file__, name, f"--child={folder}", f"--seed={options.seed}"]
        command += [f"--seconds={options.seconds}"]
        command += [] if options.input is None else [f"--input={options.input.hex()}"]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, errors="replace")
        print(done.stdout, end="", flush=True)
        if done.returncode and not done.stdout:
            print(*done.stderr.splitlines()[-80:], f"{name}: CRASHED", sep="\n", flush=True)
        if done.returncode and (latest := folder / "latest").exists():
            print(f"To try it again: run.py {name} --input {latest.read_bytes().hex()}", flush=True)
        return done.returncode == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"{', '.join(TARGETS)} (default: all)")
    parser.add_argument("--seconds", type=float, default=600, help="of processor time, for each target")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    parser.add_argument("--input", type=bytes.fromhex, metavar="HEX", help="try only the seeds and this")
    parser.add_argument("--child", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    names = options.targets or list(TARGETS)
    if unknown := [name for name in names if name not in TARGETS]:
        parser.error(f"there is no target {unknown[0]!r}. Choose from {', '.join(TARGETS)}")
    if options.input is not None and len(names) > 1:
        parser.error("--input needs one target")
    if options.child:
        (fuzz_compiled if names == ["patches"] else fuzz_python)(names[0], options)
    print(f"Fuzzing with --seed {options.seed}.", flush=True)
    failed = [name for name in names if not passes(name, options)]
    return f"Faults in: {', '.join(failed)}" if failed else 0


if __name__ == "__main__":
    sys.exit(main())
