"""Commits what a host's neurons have done, in one transaction, and notes what follows from it."""

from __future__ import annotations

from functools import partial

from brain.contracts.core.bodies import storable_text
from brain.kernel.delivery import CALL
from brain.kernel.host.activation import Activation, TurnRunner
from brain.kernel.host.activation_cache import ActivationCache
from brain.kernel.host.environment import Environment
from brain.kernel.host.inbox import Inbox
from brain.kernel.host.messages import PendingNotices
from brain.kernel.log import log
from brain.kernel.store.accounts.members import read_members
from brain.kernel.store.journals.retention import may_be_overgrown
from brain.kernel.store.maintenance import interventions
from brain.kernel.store.sql import Stale, Violation
from brain.kernel.store.turns.commit import Changes, Commit, find_stale, prepare

_COMMIT_ATTEMPTS = 5


class Committer:
    def __init__(
        self,
        host: TurnRunner,
        environment: Environment,
        activations: ActivationCache,
        inbox: Inbox,
        notices: PendingNotices,
    ) -> None:
        self._host, self._environment, self._world = host, environment, environment.world
        self._activations = activations
        self._inbox = inbox
        self._notices = notices
        self.changed: list[Activation] = []

    async def commit(self) -> list[Changes]:
        batch = {a: a.buffer.seal() for a in self.changed if not a.is_dropped}
        self.changed = []
        unsaved = dict(batch)
        try:
            return await self._write(batch, unsaved)
        finally:
            # If the commit landed after all, the reload sees it, or else the next commit is found stale.
            for activation in unsaved:
                self._host.drop(activation)

    async def _write(
        self, batch: dict[Activation, Changes], unsaved: dict[Activation, Changes]
    ) -> list[Changes]:
        """Takes those that it commits out of `unsaved`."""
        for attempt in range(_COMMIT_ATTEMPTS):
            if not (batch := {a: changes for a, changes in batch.items() if not a.is_dropped}):
                break
            commit = self._assemble(list(batch.values()))
            commit.is_retry = attempt > 0
            write, began = (
                prepare(commit, self._world.database.reader.dialect.name),
                self._world.clock.elapsed(),
            )
            try:
                await self._world.database.write(write)
            except Stale:
                self._catch_up(commit)
            except Violation as violation:
                if len(parts := list(batch.items())) == 1:
                    await self._park(parts[0][0], violation)
                    break
                first, second = dict(parts[: len(parts) // 2]), dict(parts[len(parts) // 2 :])
                return await self._write(first, unsaved) + await self._write(second, unsaved)
            else:
                self._notices.next.commit_seconds = self._world.clock.elapsed() - began
                self._announce(commit)
                for activation in batch:
                    self._committed(activation)
                    del unsaved[activation]
                for appended, ids in commit.learned.items():
                    appended.remember(ids)
                for changes in commit.changes:
                    for callback in changes.callbacks:
                        callback()
                return commit.changes
        return []

    async def _park(self, activation: Activation, violation: Violation) -> None:
        fix = "Remove that rule or mend the handler, and resume the neuron."
        reason = storable_text(f"The database refused what a turn wrote: {violation}. {fix}")
        await self._world.database.write(partial(interventions.park, neuron=activation.id, reason=reason))
        log.error("%s is parked, and keeps its data and its input. %s", activation.id, reason)

    def _assemble(self, batch: list[Changes]) -> Commit:
        commit = Commit(
            batch, [], set(), self._environment.members.revision, None, self._world.clock.now_us()
        )
        for changes in batch:
            for delivery in changes.outgoing:
                if delivery.target:
                    commit.outgoing.append(delivery)
                    continue
                routed = self._environment.routing.expand(delivery)
                commit.outgoing += routed
                commit.graph_revision = self._environment.routing.revision
                if not routed:
                    commit.unrouted.add(delivery.id)
        return commit

    def follow_members(self) -> bool:
        """Returns whether they have changed. Then every turn that is not committed runs again."""
        members = read_members(self._world.database.reader)
        if has_changed := members.revision != self._environment.members.revision:
            self._environment.set_members(members)
            for activation in list(self._activations.values()):
                self._host.drop(activation)
            self._host.notify()
        return has_changed

    def _catch_up(self, stale: Commit) -> None:
        if not self.follow_members():
            for neuron in sorted(find_stale(self._world.database.reader, stale.changes)):
                if neuron in self._activations:
                    self._host.drop(self._activations[neuron])
        if stale.graph_revision is not None:
            self._environment.routing.reload()

    def _announce(self, commit: Commit) -> None:
        notices = self._notices.next
        woken = [delivery.target for delivery in commit.outgoing if delivery.ready_at <= delivery.at]
        due = [delivery.ready_at for delivery in commit.outgoing if delivery.ready_at > delivery.at]
        for changes in commit.changes:
            row = changes.neuron
            notices.committed.append(row.id)
            if changes.has_output:
                notices.with_output.append(row.id)
            if may_be_overgrown(row, self._world.options.retention_of(row.type)):
                notices.overgrown.append(row.id)
            notices.has_erased |= bool(changes.erased_turns)
            if changes.alarms or changes.kept:
                due += [alarm.ready_at for alarm in changes.alarms.values() if alarm]
                due += [delivery.retry_at for delivery in changes.kept if delivery.retry_at]
            for request, answer in changes.answers:
                if request.kind == CALL:
                    woken.append(request.source)
                else:
                    notices.outcomes.append((request.id, request.actor, answer.outcome))
        for neuron in dict.fromkeys(woken):
            if neuron in self._activations:
                self._inbox.wake(neuron)
            else:
                notices.wakes.append(neuron)
        if self._environment.own_neuron:
            notices.has_background_work = any(self._environment.resources.neurons_at_work())
        if due:
            notices.due.append(min(due))

    def _committed(self, activation: Activation) -> None:
        activation.buffer.sealed = None
        if not activation.is_dropped:
            activation.weigh()
            self._activations.touch(activation)
            if self._environment.between_turns.posted:
                self._host.notify()
            if activation.is_behind and activation.is_at_rest:
                activation.lane.woken[activation.id] = None
