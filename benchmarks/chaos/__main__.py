"""`python -m benchmarks.chaos`: strike a loaded brain again and again, and then check its books."""

from __future__ import annotations

import argparse
import itertools
import signal
import statistics
import sys
import time
from collections import defaultdict

from benchmarks.chaos.faults import DEATHS, Fault, possible_faults
from benchmarks.chaos.network_rig import NetworkRig
from benchmarks.chaos.partitions import HEADING, PARTITIONS, cut_and_heal, usual_seconds
from benchmarks.chaos.rig import Rig
from benchmarks.servers import NotInstalled


def strike(rig: Rig, fault: Fault) -> float:
    """Returns the seconds from the fault, or from the end of an outage, until everything answered again."""
    rig.wait_for_load()
    with fault(rig):
        began = time.monotonic()
        rig.wait_for_service()
        return time.monotonic() - began


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.chaos", description=__doc__)
    parser.add_argument("faults", nargs="*", help="by name (default: all that this set-up allows)")
    parser.add_argument("--database", choices=["sqlite", "postgresql"], help="(default: sqlite)")
    parser.add_argument("--nodes", type=int, default=0, help="join a cluster of this many Ray nodes")
    parser.add_argument("--kills", type=int, default=0, help="kill this many actors, and nothing else")
    parser.add_argument("--seed", type=int, default=0, help="picks the victims and the orders")
    parser.add_argument(
        "--partitions", action="store_true", help="cut links between network namespaces, as root"
    )
    parser.add_argument(
        "--seconds", type=float, action="append", help="how long a partition lasts; may be repeated"
    )
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that all is cleaned up.

    rig, breaches = (_run_partitions if options.partitions else _run_faults)(parser, options)
    print(f"{rig.acknowledged:,} orders acknowledged, {len(breaches)} breaches", *breaches[:20], sep="\n")
    return 1 if breaches else 0


def _run_partitions(parser: argparse.ArgumentParser, options: argparse.Namespace) -> tuple[Rig, list[str]]:
    known = {partition.__name__: partition for partition in PARTITIONS}
    if unknown := set(options.faults) - set(known):
        parser.error(f"{', '.join(unknown)} is no partition. Choose from: {', '.join(known)}")
    if options.nodes or options.kills or options.database == "sqlite":
        parser.error(
            "--partitions has its own nodes and PostgreSQL. Leave out --nodes, --kills and --database."
        )
    try:
        rig = NetworkRig(options.seed)
    except (NotInstalled, PermissionError) as lack:
        parser.error(str(lack))
    with rig:
        print(HEADING, flush=True)
        for partition in (known[name] for name in options.faults or known):
            for seconds in options.seconds or usual_seconds(partition):
                print(cut_and_heal(rig, partition, seconds), flush=True)
        return rig, rig.finish()


def _run_faults(parser: argparse.ArgumentParser, options: argparse.Namespace) -> tuple[Rig, list[str]]:
    if options.seconds:
        parser.error("--seconds is the length of a partition, so it needs --partitions.")
    pauses = defaultdict(list)
    with Rig(options.database or "sqlite", options.nodes, options.seed, small_disk=not options.kills) as rig:
        known = {fault.__name__: fault for fault in possible_faults(rig)}
        if unknown := set(options.faults) - set(known):
            parser.error(f"{', '.join(unknown)} cannot be done here. Choose from: {', '.join(known)}")
        plan = list(itertools.islice(itertools.cycle(DEATHS), options.kills))
        for fault in plan or [known[name] for name in options.faults or known]:
            pauses[fault.__name__].append(pause := strike(rig, fault))
            print(f"{fault.__name__}: {pause:.1f} s", file=sys.stderr, flush=True)
        breaches = rig.finish()

    print(f"{'fault':<26} {'times':>5} {'median s':>9} {'worst s':>8}")
    for name, seconds in pauses.items():
        print(f"{name:<26} {len(seconds):>5} {statistics.median(seconds):>9.1f} {max(seconds):>8.1f}")
    return rig, breaches


if __name__ == "__main__":
    sys.exit(main())
