"""Cuts links between the machines of a loaded brain, heals them, and measures how long work stood still."""

from __future__ import annotations

import itertools
import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

from benchmarks.chaos.network import Machine
from benchmarks.chaos.network_rig import NetworkRig
from benchmarks.chaos.rig import wait_until

# One machine, and those that it is cut off from.
Sides = tuple[Machine, list[Machine]]
Partition = Callable[[NetworkRig], Sides]

_SHORT_SECONDS = 2.0  # Less than the lease.
_LONG_SECONDS = 30.0  # More than the lease and `silence_max` together.
# Ray gives up a node after about a minute, even if the link has healed a little earlier.
_LONG_FROM_HEAD_SECONDS = 70.0


def node_from_database(rig: NetworkRig) -> Sides:
    return rig.nodes[-1], [rig.database_machine]


def node_from_head(rig: NetworkRig) -> Sides:
    return rig.nodes[-1], [rig.head]


def node_from_leader(rig: NetworkRig) -> Sides:
    return rig.nodes[-1], [rig.leader()]


def leader_from_database(rig: NetworkRig) -> Sides:
    return rig.leader(), [rig.database_machine]


def leader_from_all(rig: NetworkRig) -> Sides:
    leader = rig.leader()
    return leader, [machine for machine in rig.network.machines if machine != leader]


PARTITIONS: list[Partition] = [
    node_from_database,
    node_from_head,
    node_from_leader,
    leader_from_database,
    leader_from_all,
]


def usual_seconds(partition: Partition) -> list[float]:
    is_from_head = partition in (node_from_head, leader_from_all)
    return [_SHORT_SECONDS, _LONG_FROM_HEAD_SECONDS if is_from_head else _LONG_SECONDS]


class Report(NamedTuple):
    """A stall is the longest time with no answer, from the cut until the brain was whole again."""

    partition: str
    cut_seconds: float
    connections: int  # Those of TCP that were open across the cut.
    orders: int  # Those acknowledged during the cut.
    brain_stall_seconds: float  # No account answered.
    account_stall_seconds: float  # Of the account that fared worst.
    teller_stall_seconds: float  # Of the teller that fared worst.
    recovery_seconds: float  # From the healing until the brain was whole.
    events: list[str]

    def __str__(self) -> str:
        return (
            f"{self.partition:<21} {self.cut_seconds:>5.1f} {self.connections:>11} {self.orders:>6} "
            f"{self.brain_stall_seconds:>13.1f} {self.account_stall_seconds:>11.1f} "
            f"{self.teller_stall_seconds:>10.1f} {self.recovery_seconds:>10.1f}  {', '.join(self.events)}"
        ).rstrip()


HEADING = f"{'partition':<21} cut s connections orders brain stall s account's s teller's s recovery s"


def cut_and_heal(rig: NetworkRig, partition: Partition, seconds: float) -> Report:
    wait_until(rig.is_whole, "a host on every node", period_seconds=0.25)
    rig.wait_for_load()
    leader, (one, others) = rig.leader(), partition(rig)
    if not (connections := sum(map(one.count_connections, others))):
        raise RuntimeError(f"{partition.__name__} would cut nothing, since no connection crosses it.")

    with rig.network.partitioned(one, others) as cut_at:
        orders = rig.acknowledged
        time.sleep(max(0, cut_at + seconds - time.monotonic()))
        orders = rig.acknowledged - orders
    healed_at = time.monotonic()

    events: list[str] = []
    probes, tellers = list(rig.answered_at.values()), [teller.answered_at for teller in rig.tellers]

    def has_recovered() -> bool:
        events.extend(f"restarted {ended}" for ended in rig.restart_ended())
        return all(times and times[-1] > healed_at for times in (*probes, *tellers)) and rig.is_whole()

    try:
        wait_until(has_recovered, "the brain to be whole again", period_seconds=0.25)
    except TimeoutError as error:
        answers = rig.answered_at | {teller.name: teller.answered_at for teller in rig.tellers}
        silent = [name for name, times in answers.items() if not times or times[-1] <= healed_at]
        error.add_note(f"With no answer since the healing: {silent}\n{rig.describe_gateways()}")
        raise
    rig.wait_for_service()
    whole_at = time.monotonic()
    if rig.leader() != leader:
        events.insert(0, "new leader")

    def stall(times: Iterable[float]) -> float:
        return longest_gap(times, cut_at, whole_at)

    stalls = stall(itertools.chain(*probes)), max(map(stall, probes)), max(map(stall, tellers))
    return Report(
        partition.__name__, healed_at - cut_at, connections, orders, *stalls, whole_at - healed_at, events
    )


def longest_gap(times: Iterable[float], start: float, end: float) -> float:
    within = sorted(at for at in times if start < at < end)
    return max(later - earlier for earlier, later in itertools.pairwise([start, *within, end]))
