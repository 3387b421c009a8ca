"""Loads this folder's code, replays a neuron or a type from the database, and may apply the result."""

from __future__ import annotations

import asyncio
import json
import os
import shlex
import sys
from argparse import Namespace
from collections.abc import Mapping
from contextlib import closing, redirect_stdout, suppress
from random import Random
from typing import Any

from brain._cli.replay.debugging import debugging
from brain._cli.replay.printing import counted, print_as_json, print_extent, print_report
from brain._client.blocking import Brain
from brain._client.terminal import safe
from brain._runtime.folder import MODULES_FILE, DataFolder
from brain._runtime.settings import configure, given_settings, stored_database_url
from brain.contracts.core.entries import microseconds_of, time_text
from brain.contracts.core.errors import Refusal, Unavailable
from brain.contracts.core.ids import WORKSPACE_MARK, type_of
from brain.kernel.catalog.loading import Source, default_sources, import_source, load, locate
from brain.kernel.host import unawaited
from brain.kernel.host.environment import Environment
from brain.kernel.own_types import OWN_TYPES
from brain.kernel.replay.loop import ReplayClock, ReplayLoop
from brain.kernel.replay.recording import Recording, delivery_of, read_present, read_recording
from brain.kernel.replay.replayer import Replayer, Report
from brain.kernel.replay.turns import side_environment
from brain.kernel.store.database import Database
from brain.kernel.store.engines import open_database
from brain.kernel.store.journals import overview
from brain.kernel.store.maintenance.setup import format_of, known_formats
from brain.kernel.store.sql import StoreUnavailable
from brain.kernel.store.turns.neurons import read_without_state
from brain.kernel.world import World

_NEURONS_SHOWN = 20


def run(options: Namespace) -> int:
    if os.environ.get("BRAIN_URL") and not (
        options.data or options.database or given_settings(None, None).database
    ):
        raise Refusal(
            "invalid", "A replay reads the database itself.", fix="Name it with --database or --data."
        )
    is_one = "/" in options.neuron
    if not is_one and (options.apply or options.pdb is not None):
        raise Refusal("invalid", "--apply and --pdb are for one neuron.", fix="Write it as type/name.")
    configuration = configure(load([*default_sources(), *_sources(options)]), {})
    url, loop = stored_database_url(options.data, options.database), ReplayLoop()
    try:
        with (
            closing(open_database(url, may_be_standby=True)) as database,
            asyncio.Runner(loop_factory=lambda: loop) as runner,
        ):
            _require_upgraded(database)
            unawaited.watch(runner.get_loop())
            world = World(
                configuration.catalog, configuration.settings, database, ReplayClock(loop), Random()
            )
            replay = _Replay(side_environment(world, _overrides(options.overrides)), runner, options)
            return replay.one() if is_one else replay.all()
    except StoreUnavailable as outage:
        raise Unavailable(f"The database cannot be read. {outage}") from None


class _Replay:
    def __init__(self, environment: Environment, runner: asyncio.Runner, options: Namespace) -> None:
        self._environment = environment
        self._runner = runner
        self._options = options
        self._catalog, self._sql = environment.world.catalog, environment.world.database.reader
        self._since = None if options.since is None else microseconds_of(options.since, "--since")
        self._type = self._catalog.type_named(
            type_of(options.neuron).removeprefix(WORKSPACE_MARK).partition(":")[0]
        )
        if self._type.cls in OWN_TYPES:
            raise Refusal("invalid", f"{self._type.alias} is part of the brain itself, and is not replayed.")
        if isinstance(other := self._type.cls.__on_replay__, str):
            options.neuron = options.neuron.replace(self._type.alias, other, 1)
            self._type = self._catalog.type_named(other)
        self._on_replay: Any = self._type.cls.__on_replay__
        if self._on_replay and (options.apply or options.pdb is not None or options.since):
            reason = f"{self._type.alias} is checked as it stands now, and has no turns to replay."
            raise Refusal("invalid", reason, fix="Leave out --apply, --pdb and --since.")

    def one(self) -> int:
        options, recording = self._options, self._read(self._full_id())
        if options.apply and recording.row.halted != "paused":
            fix = f"Pause it first: brain pause {shlex.quote(options.neuron)}"
            raise Refusal("conflict", f"{recording.row.id} is not paused, so its state may change.", fix=fix)
        replayer = self._run(recording)
        report = replayer.report
        if options.pdb is not None:
            self._run(recording, self._entry_to_debug(recording, report))
        if options.json:
            print_as_json(report)
        else:
            print_report(report)
            print_extent(report)
            print(self._summary(report.turns, int(report.differs), 1))
        if options.apply:
            sys.stdout.flush()
            self._apply(recording, replayer)
            return 0
        return int(report.differs or not (report.turns or self._on_replay))

    def all(self) -> int:
        neurons = turns = differing = partial = 0
        after, alias = f"{self._type.alias}/", self._type.alias
        while page := overview.page_neurons(self._sql, after, f"{alias}0", 1000):
            after = page[-1][0]
            for neuron in (neuron for neuron, count, *_ in page if count):
                report = self._run(self._read(neuron)).report
                neurons, turns, differing = neurons + 1, turns + report.turns, differing + report.differs
                partial += bool(report.why_no_earlier)
                if self._options.json:
                    print_as_json(report)
                elif report.differs and differing <= _NEURONS_SHOWN:
                    print_report(report)
        if not self._options.json:
            if partial:
                which = "Replay one by its id to see why."
                print(f"For {counted(partial, 'neuron')}, the replay starts after the first turn. {which}")
            print(self._summary(turns, differing, neurons))
        return int(bool(differing) or not (turns or self._on_replay))

    def _read(self, neuron: str) -> Recording:
        return (
            read_present(self._sql, neuron)
            if self._on_replay
            else read_recording(self._sql, neuron, self._since)
        )

    def _run(self, recording: Recording, debugged: int | None = None) -> Replayer:
        replayer = Replayer(self._environment, recording)
        work = (
            replayer.check_present(self._on_replay)
            if self._on_replay
            else replayer.run(None if debugged is None else (debugged, debugging))
        )
        # What handlers print must not be taken for a part of the report.
        with redirect_stdout(sys.stdout if debugged else sys.stderr):
            self._runner.run(work)
        return replayer

    def _summary(self, turns: int, differing: int, neurons: int) -> str:
        if self._on_replay:
            return (
                f"Checked {turns:,} under way. This code does not fit {differing:,} of them."
                if differing
                else (f"Checked {turns:,} under way. This code fits them all.")
            )
        if not turns and not differing:
            return "There is no turn to replay, so nothing was checked."
        done = f"Replayed {counted(turns, 'turn')}" + (
            f" of {counted(neurons, 'neuron')}" if neurons > 1 else ""
        )
        if not differing:
            return f"{done}. Nothing differs."
        return (
            f"{done}. {differing:,} of those neurons would differ."
            if neurons > 1
            else f"{done}. It would differ."
        )

    def _full_id(self) -> str:
        """A private neuron's name alone will do, if only one member has such a neuron."""
        members, text = self._environment.members.by_id, self._options.neuron
        meant = {self._catalog.resolve(text, None): None}
        for member in members if self._type.is_private else ():
            with suppress(Refusal):
                meant[self._catalog.resolve(text, member, members)] = None
        found = [row.id for row in read_without_state(self._sql, list(meant)) if row.turns]
        if len(found) > 1:
            raise Refusal(
                "invalid", f"Several members have a {text}.", fix=f"Choose from: {', '.join(found[:10])}."
            )
        return next(iter(found or meant))

    def _entry_to_debug(self, recording: Recording, report: Report) -> int:
        wanted = self._options.pdb.strip()
        found = report.dead_letters[-1:] or report.findings
        if found and not wanted:
            return found[0].entry.sequence
        for each in (each for turn in reversed(recording.turns) for each in turn.inputs):
            if wanted in (str(each.entry.sequence), each.entry.synapse_id, delivery_of(each).id):
                return int(each.entry.sequence)
        reason = (
            f"No replayed turn has the entry {wanted[:80]!r}." if wanted else "No turn is dead or differs."
        )
        fix = "Give --pdb a sequence from `brain journal NEURON --direction incoming`."
        raise Refusal("not_found", reason, fix=fix)

    def _apply(self, recording: Recording, replayer: Replayer) -> None:
        report, row = replayer.report, replayer.buffer.row
        if outward := [finding.entry for finding in report.findings if finding.is_outward]:
            reason = (
                f"Nothing was applied: at entry {outward[0].sequence} its sends, calls, alarms or outcome "
                "would have differed, and a new state would not match what others have seen."
            )
            raise Refusal(
                "conflict",
                reason,
                fix=f"Correct it with a synapse, or give a --since after {time_text(outward[-1].at)}.",
            )
        if report.stop:
            raise Refusal("conflict", "Nothing was applied, since the replay did not reach the end.")
        if not report.turns:
            raise Refusal("conflict", "Nothing was applied, since no turn could be replayed.")
        if not report.at_the_end:
            print("Nothing was applied, since it comes to the state that it has.", file=sys.stderr)
            return
        if unsteady := replayer.compare_with(self._run(recording)):
            reason = f"Nothing was applied, since a second replay comes to other data: {unsteady[0]}."
            raise Refusal(
                "conflict", reason, fix="Have handlers use self.now and self.uuid(), not the clock or chance."
            )
        stored = recording.last_items
        items = [
            (*key, replayer.items.get(key))
            for key in {**stored, **replayer.items}
            if replayer.items.get(key) != stored.get(key)
        ]
        state = replayer.held and replayer.held.whole
        with Brain(self._options.data) as brain:
            brain._read(
                "replace_state", brain._new_id(), row.id, recording.row.revision, state, row.extents, items
            )
        resume = f"brain resume {shlex.quote(self._options.neuron)}"
        print("Applied. If the brain still runs the old code, restart it.", file=sys.stderr)
        print(safe(f"The neuron is still paused: {resume}"), file=sys.stderr)


def _sources(options: Namespace) -> list[Source]:
    settings = given_settings(options.data, None)
    if named := options.modules or settings.modules:
        return list(map(locate, named))
    last = json.loads(DataFolder(settings.data).read(MODULES_FILE) or "[]")
    return [Source(name, root and os.path.abspath(root)) for name, root in last]


def _overrides(reference: str | None) -> Mapping[Any, Any]:
    if reference is None:
        return {}
    file, has_name, name = reference.rpartition(":")
    found = getattr(import_source(locate(file)), name, None) if has_name else None
    if not isinstance(found, Mapping):
        fix = "Write it like stand_ins.py:overrides, where overrides = {resource: stand_in}."
        raise Refusal("invalid", f"{reference} names no dict.", fix=fix)
    return found


def _require_upgraded(database: Database) -> None:
    with database.snapshot() as reading:
        if format_of(reading) != known_formats()[0]:
            raise Refusal(
                "conflict", "This database has no history yet.", fix="Start the brain once, to upgrade it."
            )
