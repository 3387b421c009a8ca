"""Prometheus metrics. They are read from SQL at each scrape, so turns pay nothing for them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from prometheus_client import CollectorRegistry, Histogram, ProcessCollector
from prometheus_client.core import CounterMetricFamily as Counters
from prometheus_client.core import GaugeMetricFamily as Gauges
from prometheus_client.core import Metric
from prometheus_client.exposition import choose_encoder

from brain._gateway.gateway import Gateway
from brain._gateway.sharing.batches import BatchedRead
from brain.contracts.core.errors import Refusal
from brain.contracts.core.ids import time_of, type_of
from brain.kernel.clock import SECOND_US
from brain.kernel.store.journals import overview, reads
from brain.kernel.store.journals.query import run_query
from brain.kernel.store.sql import Sql
from brain.kernel.store.turns.erasing import DELETED_TURNS

_BUCKETS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300)
# A scrape reads this many stretches of entries, spread evenly over those that are new.
_STRETCHES, _STRETCH_ENTRIES = 20, 250


class Metrics:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._registry = CollectorRegistry()
        self._families: list[Metric] = []
        self._registry.register(self)
        ProcessCollector(registry=self._registry)
        about = (
            "From a synapse's creation to the end of its turn, with waiting, retries and a send's delay, but "
            "not the commit. A script's synapse starts by the script's clock. What a neuron sends to itself, "
            "such as an alarm, is left out. Sampled under load."
        )
        self._latency = Histogram(
            "brain_delivery_seconds", about, ["type"], registry=self._registry, buckets=_BUCKETS
        )
        self._handling, self._waiting = (
            Histogram(name, about, ["type"], registry=self._registry, buckets=_BUCKETS)
            for name, about in (
                ("brain_handler_seconds", "The part of a delivery's time in which its handler ran."),
                ("brain_waiting_seconds", "The rest of a delivery's time."),
            )
        )
        self._sampled_until: int | None = None
        self._scrapes = BatchedRead(gateway.world.clock, self._scrape, is_paced=True)

    def collect(self) -> list[Metric]:
        return self._families

    async def render(self, accepted: str) -> tuple[bytes, str]:
        """Scrapes that come together share their reads."""
        return await self._scrapes.get(accepted)

    async def _scrape(self, formats: list[str]) -> dict[str, tuple[bytes, str]]:
        await self._gateway.scan(self._sample_latency)
        self._families = [
            *await self._gateway.off_loop(self._of_neurons),
            *await self._gateway.scan(self._of_database),
            *await self._of_modules(),
            *self._of_gateway(),
        ]
        encoders = {accepted: choose_encoder(accepted) for accepted in formats}
        return {accepted: (encode(self._registry), kind) for accepted, (encode, kind) in encoders.items()}

    def _sample_latency(self, sql: Sql) -> None:
        last = reads.last_position(sql)
        most = _STRETCHES * _STRETCH_ENTRIES
        start = max(0, last - most) if self._sampled_until is None else self._sampled_until
        self._sampled_until = last
        for after in range(start, last, max(_STRETCH_ENTRIES, -((start - last) // _STRETCHES))):
            settled = overview.read_settled(sql, after, min(last, after + _STRETCH_ENTRIES))
            for neuron, source, synapse_id, at, duration in settled:
                alias, whole = type_of(neuron), max(0, at - time_of(synapse_id))
                if duration is not None:
                    self._handling.labels(alias).observe(duration / SECOND_US)
                if source != neuron:  # An alarm was made long before it was due.
                    self._latency.labels(alias).observe(whole / SECOND_US)
                    self._waiting.labels(alias).observe(max(0, whole - (duration or 0)) / SECOND_US)

    def _of_neurons(self) -> list[Metric]:
        world = self._gateway.world

        def by_type(query: str) -> Iterable[tuple[Any, ...]]:
            totals = Counter(dict.fromkeys(world.catalog.types, 0))
            for neuron, count in run_query(world.database, query)[1]:
                totals[type_of(neuron)] += int(count)
            return sorted(totals.items())

        families = [
            _family(kind, name, about, ["type"], by_type(query)) for kind, name, about, query in _BY_TYPE
        ]
        [(delayed, oldest)] = run_query(world.database, _WAITING)[1]
        age = 0 if oldest is None else max(0, world.clock.now_us() - oldest) / SECOND_US
        return [
            *families,
            Gauges("brain_delayed_deliveries", "Alarms and delayed sends not yet due.", delayed),
            Gauges("brain_backlog_age_seconds", "How long the oldest due delivery has waited.", age),
        ]

    def _of_database(self, sql: Sql) -> list[Metric]:
        database = self._gateway.world.database
        is_kept = database.old_reader(sql) is not None
        return [
            Gauges(
                "brain_database_bytes", "The size of the database that is in use.", database.used_bytes(sql)
            ),
            Gauges("brain_database_wal_bytes", "The size of SQLite's write-ahead log.", database.wal_bytes()),
            Gauges(
                "brain_database_old_reader", "1 while an open transaction prevents cleanup.", int(is_kept)
            ),
        ]

    async def _of_modules(self) -> list[Metric]:
        figures = []
        for module in self._gateway.world.catalog.modules.values():
            for name, query in module.counters.items():
                with suppress(Refusal, ValueError, TypeError):  # `brain status` tells what is wrong with it.
                    rows = await self._gateway.query(query)
                    figures += [(name, str(label), float(value or 0)) for label, value in rows]
        counted = sorted(self._gateway.counters.items())
        return [
            _family(
                Gauges,
                "brain_module_figure",
                "Modules' `counters`, such as `executions` by state and `sensors.device.bad` by cause.",
                ["name", "label"],
                figures,
            ),
            _family(
                Counters,
                "brain_service_events",
                "What this gateway's services have counted, such as `sensors.udp.received` and "
                "`sensors.udp.bad.CAUSE`.",
                ["name"],
                counted,
            ),
        ]

    def _of_gateway(self) -> Iterator[Metric]:
        hub, services = self._gateway.hub, self._gateway.services
        yield Gauges("brain_leader", "1 on the gateway that runs the actors.", int(hub.is_leading))
        yield Gauges(
            "brain_congested_neurons", "Neurons whose backlog makes scripts wait.", len(hub.congested)
        )
        types, (waiting, lack) = sorted(self._gateway.world.catalog.types), hub.waiting_for_actors
        busy = [(alias, int(hub.is_busy(alias))) for alias in types]
        yield _family(
            Gauges, "brain_busy", "1 while this gateway runs the type on the busy-N actors.", ["type"], busy
        )
        counts = [(alias, waiting.get(alias, 0)) for alias in types]
        yield _family(
            Gauges,
            "brain_neurons_waiting_for_actors",
            "Neurons that wait for this gateway to start their own actor.",
            ["type"],
            counts,
        )
        yield Gauges(
            "brain_actors_lack_room",
            "1 while this gateway lacks the memory or connections for another actor.",
            int(bool(lack)),
        )
        ups = [actor["up"] for actor in hub.describe_hosts()]
        states = [("up", sum(ups)), ("down", len(ups) - sum(ups))]
        yield _family(
            Gauges, "brain_actors", "This gateway's actors that are `up` or `down`.", ["state"], states
        )
        restarts = [(each["service"], each["restarts"]) for each in services.describe()] if services else []
        yield _family(
            Counters,
            "brain_service_restarts",
            "Restarts of this gateway's services after a failure.",
            ["service"],
            restarts,
        )


def _family(kind: Any, name: str, about: str, labels: list[str], rows: Iterable[tuple[Any, ...]]) -> Metric:
    family = kind(name, about, labels=labels)
    for *values, amount in rows:
        family.add_metric(values, amount)
    return family  # type: ignore[no-any-return]


_TURNS = f"""
    SELECT type, sum(turns)
        + coalesce((SELECT value FROM _counters WHERE name = '{DELETED_TURNS}' || type), 0)
    FROM _neurons GROUP BY type"""
_NEURONS = "SELECT type, count(*) FROM neurons GROUP BY type"
_HALTED = "SELECT type, count(*) FROM _neurons WHERE halted IS NOT NULL GROUP BY type"
_BY_TARGET = "SELECT target, count(*) FROM {} GROUP BY target".format
_BY_TYPE = (
    (Counters, "brain_turns", "Inputs settled, counted across restarts and deletions.", _TURNS),
    (Gauges, "brain_neurons", "Neurons that exist.", _NEURONS),
    (Gauges, "brain_halted_neurons", "Neurons that are paused or parked.", _HALTED),
    (Gauges, "brain_backlog", "Deliveries that are due and not settled.", _BY_TARGET("_deliveries")),
    (Gauges, "brain_dead_letters", "Deliveries that were given up.", _BY_TARGET("_dead")),
)
_WAITING = "SELECT (SELECT count(*) FROM _delayed), (SELECT min(ready_at) FROM _deliveries)"
