"""The codec alone, and the whole way from UDP to SQL, beside opensynaptic's faster core."""

from __future__ import annotations

import asyncio
import socket
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.bench import SETTLE_SECONDS, Bench, Contenders, Missing, check, scalar
from benchmarks.frames import FIRST_SECOND, NODE, SENSORS, TOKEN, Fleet, temperatures
from benchmarks.peers import installed, opensynaptic_codec
from benchmarks.peers.opensynaptic_codec import CORES, Codec
from benchmarks.processes import in_child
from benchmarks.results import at_least, at_most
from brain import AsyncBrain
from brain.contracts.sensors import Readings
from brain.modules.sensors.settings import host_and_port
from brain.native.codec import ColumnDecoder, Decoder, Encoder, scaled

_UDP_RATIO = 1.5
# The sender looks at the socket after each burst, and waits while it holds more than this.
_BURST_FRAMES = 64
_SOCKET_BYTES_MAX = 100_000


async def codec(bench: Bench) -> None:
    values = temperatures(bench.size(100_000, 5000))
    frames, expected = Fleet(1).frames(values), [scaled(value) for each in values for value in each]
    # As the peer's are, the inputs are made beforehand. The values are floats, so scaling is timed.
    inputs = [
        (
            (FIRST_SECOND + second) * 1000,
            [(name, "ok", TOKEN, value) for name, value in zip(SENSORS, each, strict=True)],
        )
        for second, each in enumerate(values)
    ]

    async def columns() -> float:
        started = time.perf_counter()
        decoded = ColumnDecoder().decode(frames)
        elapsed = time.perf_counter() - started
        check("The column of values", decoded.n.tolist(), expected)
        return len(frames) / elapsed

    async def tuples() -> float:
        decode, started = Decoder(1).decode, time.perf_counter()
        for frame in frames:
            readings = decode(frame).readings
        elapsed = time.perf_counter() - started
        check("The last values", [reading[3] for reading in readings], expected[-len(SENSORS) :])
        return len(frames) / elapsed

    async def encode() -> float:
        encode, started = Encoder(1).encode_values, time.perf_counter()
        encoded = [encode(ts, NODE, "online", readings) for ts, readings in inputs]
        elapsed = time.perf_counter() - started
        check("The frames", encoded, frames)
        return len(frames) / elapsed

    # The peer takes far longer for a frame, so it gets the start of the stream.
    some = bench.size(2000, 200)
    async with _cores(bench) as cores:
        contenders: Contenders = {"columns": columns, "tuples": tuples, "encode": encode}
        for core, run in cores.items():
            contenders[f"{core} decode"] = partial(run, values[:some], frames[:some])
            contenders[f"{core} encode"] = partial(run, values[:some], None)
        rates = await bench.interleave(21, contenders)
    _compare(bench, "Decode into columns", rates["columns"], rates, "decode", 100)
    _compare(bench, "Decode into tuples", rates["tuples"], rates, "decode", 35)
    _compare(bench, "Encode", rates["encode"], rates, "encode", 30)
    bench.note("One device, 8 sensors that all change in each frame, and one FULL frame in 64.")


async def udp(bench: Bench) -> None:
    devices, frames_per_device = bench.size((1000, 30), (100, 10))
    fleet, values = Fleet(devices), temperatures(devices * frames_per_device)
    peer_values = values[: bench.size(3000, 200)]
    async with bench.brain("sensors", udp=0) as brain, _cores(bench) as cores:

        async def ingest(count: int = len(values)) -> float:
            return count / await _ingest(brain, fleet.frames(values[:count]))

        await ingest(3 * devices)  # Each device's opening FULL frames.
        contenders: Contenders = {"Brain": ingest}
        for core, run in cores.items():
            contenders[f"{core} decode"] = partial(run, peer_values, Fleet(1).frames(peer_values))
        rates = await bench.interleave(5, contenders)
        readings = await scalar(brain, "select count(*) from outgoing where alias = 'sensors.readings'")
        check("Committed readings", readings, fleet.frames_made)
        *_, last = [entry async for entry in brain.get(f"sensors.device/{devices}").outgoing(Readings)]
        check("The last readings", [reading.value for reading in last.synapse.readings], values[-1])

        name = f"UDP to committed readings, {devices:,} devices"
        peer_rate = _compare(bench, name, rates["Brain"], rates, "decode", _UDP_RATIO)
        bench.note(
            "For the rate, the sender waits whenever the socket fills, so frames queue and are batched."
        )
        if peer_rate:
            offered, frames = peer_rate * _UDP_RATIO, fleet.frames(3 * values)
            lag = await _ingest(brain, frames, offered) - len(frames) / offered
            dropped = (await brain.status())["counters"].get("sensors.udp.dropped", 0)
            name = f"Dropped, of {len(frames):,} sent evenly at {offered:,.0f}/s with no waiting"
            bench.add(name, "frames", [dropped], at_most(0))
            bench.add("From the last of those until all are committed", "s", [lag])
            bench.note(f"net.core.rmem_max is {int(Path('/proc/sys/net/core/rmem_max').read_text()):,}.")


async def _ingest(brain: AsyncBrain, frames: list[bytes], per_second: float | None = None) -> float:
    """Seconds until all are handled. With no pace given, as fast as the socket is emptied."""

    async def arrived() -> int:
        counters = (await brain.status())["counters"]
        return int(counters.get("sensors.udp.received", 0) + counters.get("sensors.udp.dropped", 0))

    host, port = host_and_port((await brain.status())["reports"]["udp"])
    wanted = await arrived() + len(frames)
    with socket.socket(type=socket.SOCK_DGRAM) as sender:
        sender.connect((host, port))
        started = time.perf_counter()
        for first in range(0, len(frames), _BURST_FRAMES):
            if per_second:
                await asyncio.sleep(started + first / per_second - time.perf_counter())
            while not per_second and _bytes_in_socket(port) > _SOCKET_BYTES_MAX:
                await asyncio.sleep(0.002)
            for frame in frames[first : first + _BURST_FRAMES]:
                sender.send(frame)
    async with asyncio.timeout(SETTLE_SECONDS):
        # A status is costly with many devices, so it is read only when the brain has nothing to do.
        while True:
            await brain.settle(SETTLE_SECONDS)
            if await arrived() >= wanted:
                break
    await brain.settle(SETTLE_SECONDS)
    return time.perf_counter() - started


def _bytes_in_socket(port: int) -> int:
    for line in Path("/proc/net/udp").read_text().splitlines()[1:]:
        _, address, _, _, queues = line.split()[:5]
        if int(address.partition(":")[2], 16) == port:
            return int(queues.partition(":")[2], 16)
    raise RuntimeError(f"The brain no longer listens on UDP port {port}.")


@asynccontextmanager
async def _cores(bench: Bench) -> AsyncIterator[dict[str, Codec]]:
    cores: dict[str, Codec] = {}
    async with AsyncExitStack() as stack:
        if "opensynaptic" in bench.peers:
            try:
                bench.note(f"{installed.package('opensynaptic')}.")
            except Missing as missing:
                bench.note(f"The peer was left out: {missing}")
            else:
                for name, core in CORES.items():
                    cores[name] = await stack.enter_async_context(in_child(opensynaptic_codec.codec, core))
        yield cores


def _compare(
    bench: Bench, name: str, ours: list[float], rates: dict[str, list[float]], verb: str, bound: float
) -> float | None:
    """With the core that is faster at `verb`, whose rate it returns."""
    medians = {core: median(rates[f"{core} {verb}"]) for core in CORES if f"{core} {verb}" in rates}
    if not medians:
        bench.add(name, "frames/s", ours)
        return None
    faster = max(medians, key=medians.__getitem__)
    baseline = f"opensynaptic's {faster} core, {verb}"
    bench.compare(name, "frames/s", ours, baseline, rates[f"{faster} {verb}"], at_least(bound))
    slower = min(medians, key=medians.__getitem__)
    bench.note(f"Its {slower} core could {verb} {medians[slower]:,.0f} frames/s.")
    return medians[faster]
