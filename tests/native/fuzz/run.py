"""Fuzz the codec, built with AddressSanitizer and UBSan. It needs gcc, and exits with 0 if it finds nothing.

uv run --group fuzz python tests/native/fuzz/run.py --seconds 600
"""

import argparse
import os
import secrets
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

HERE = Path(__file__).absolute().parent
NATIVE = HERE.parents[2] / "native"
# Without Python's usual -fwrapv, which would hide signed overflow.
GCC = ["gcc", "-shared", "-fPIC", "-O1", "-g", "-ffp-contract=off", "-fno-omit-frame-pointer"]
SANITIZERS = ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]


def build(folder, name="codec"):
    def run(*command):
        subprocess.run(command, cwd=folder, check=True)

    built, sources = folder / f"{name}.so", [*NATIVE.glob("*.p[xy][ix]"), HERE / "probes.c", HERE / "run.py"]
    if built.exists() and all(source.stat().st_mtime < built.stat().st_mtime for source in sources):
        return
    folder.mkdir(parents=True, exist_ok=True)
    run(sys.executable, "-m", "cython", "--module-name", name, NATIVE / f"{name}.pyx", "-o", f"{name}.c")
    run(*GCC, *SANITIZERS, "-c", HERE / "probes.c")
    headers = f"-I{sysconfig.get_paths()['include']}"
    run(*GCC, *SANITIZERS, "-fsanitize-coverage=trace-pc", headers, f"{name}.c", "probes.o", "-o", built)


def environment(folder):
    runtime = subprocess.check_output(["gcc", "-print-file-name=libasan.so"], text=True).strip()
    return os.environ | {
        "LD_PRELOAD": runtime,
        "PYTHONPATH": str(folder),
        "PYTHONMALLOC": "malloc",  # Python's own allocator has no guards between objects.
        "PYTHONHASHSEED": "0",
        "ASAN_OPTIONS": "detect_leaks=0:malloc_context_size=2:quarantine_size_mb=64",
        "UBSAN_OPTIONS": "print_stacktrace=1",
    }


def check_sanitizers(folder, name="codec"):
    """A run that could not fail would show nothing."""
    for fault, report in (("read_past_end", "heap-buffer-overflow"), ("overflow", "signed integer overflow")):
        code = f"import {name}, ctypes; ctypes.CDLL({name}.__file__).{fault}(bytes(64), 2**31 - 1)"
        done = subprocess.run(
            [sys.executable, "-c", code], env=environment(folder), capture_output=True, text=True
        )
        if done.returncode == 0 or report not in done.stderr:
            sys.exit(f"The sanitizers missed a planted {report}.\n{done.stderr}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seconds", type=float, default=600, help="of processor time")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="replays a run")
    parser.add_argument("--folder", type=Path, help="keep the build here, until a source changes")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="brain-fuzz-") as scratch:
        folder = Path(options.folder or scratch).absolute()
        build(folder)
        check_sanitizers(folder)
        print(f"Both sanitizers caught a planted fault. Fuzzing with --seed {options.seed}.", flush=True)
        command = [sys.executable, HERE / "target.py", str(options.seed), str(options.seconds)]
        return subprocess.run(command, env=environment(folder)).returncode


if __name__ == "__main__":
    sys.exit(main())
