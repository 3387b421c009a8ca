"""Which neuron may read which sense of a body, and which did, from the views of the module `stimuli`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, cast

from brain.contracts.senses import Sense
from brain.contracts.stimuli import Stimulus, Subscribe
from brain.ids import type_of
from brain.modules.connectome.links import Link, LinkKey, Links, Read
from brain.modules.connectome.traffic import Flow
from brain.modules.connectome.wiring import Wiring

_BODY = "stimuli.body"
_STIMULUS = Stimulus.__alias__

_SENSES = f"SELECT '{_BODY}/' || body, channel, kind, profile FROM senses"
_SUBSCRIPTIONS = f"SELECT '{_BODY}/' || body, reader, selection FROM sense_subscriptions"
# `traffic` does not keep a trimmed stimulus's channel, so this counts only what is retained.
_DELIVERED = f"""
    SELECT source, neuron, body -> 'data' ->> 'channel', max(at),
        sum(CASE WHEN outcome != 'abandoned' AND at >= :since THEN 1 ELSE 0 END)
    FROM incoming WHERE alias = '{_STIMULUS}' AND substr(source, 1, {len(_BODY) + 1}) = '{_BODY}/'
    GROUP BY 1, 2, 3"""


class _Listed(NamedTuple):
    """As much of a sense as a subscription looks at."""

    channel: str
    kind: str
    profile: str | None


def sense_queries(wiring: Wiring, since: str) -> list[tuple[str, dict[str, str]]]:
    """Their rows are for `add_reads`. The views are there only if the module ran at the last start."""
    if _BODY not in wiring.contracts:
        return []
    return [(_SENSES, {}), (_SUBSCRIPTIONS, {}), (_DELIVERED, {"since": since})]


def add_reads(links: Links, rows: Sequence[Sequence[Any]], member: str | None = None) -> None:
    """With a member, it leaves out the private readers of others."""
    if not rows:
        return
    senses, subscriptions, delivered = rows
    reads = {read: Link(is_declared=True) for read in _declared(links, senses, subscriptions)}
    for body, reader, channel, last_at, settled in delivered:
        link = reads.setdefault(Read(reader, body, channel), Link())
        link.is_declared = link.is_declared or _was_asked_for(links, body, reader)
        link.is_observed, link.weight = last_at >= links.since, settled
    links.reads = {
        read: link
        for read, link in reads.items()
        if not member or links.wiring.is_visible(read.reader, member)
    }


def count_trimmed(links: Links, flows: Sequence[Flow]) -> int:
    """How many of the stimuli that were delivered are in no read's weight."""
    delivered = sum(
        each.settled for each in flows if each.alias == _STIMULUS and type_of(each.source) == _BODY
    )
    return max(0, delivered - sum(link.weight for link in links.reads.values()))


def _declared(links: Links, senses: Sequence[Any], subscriptions: Sequence[Any]) -> Iterator[Read]:
    listed = defaultdict(list)
    for body, *sense in senses:
        listed[body].append(_Listed(*sense))
    for body, reader, selection in subscriptions:
        selects = Subscribe.model_validate_json(selection).selects
        yield from (Read(reader, body, each.channel) for each in listed[body] if selects(cast(Sense, each)))
    for key, link in links.by_key.items():
        is_connected = any(route.alias == _STIMULUS and not route.transform for route in link.routes)
        hears_all = key.kind == "broadcast" and _STIMULUS in link.aliases
        if type_of(key.source) == _BODY and (is_connected or hears_all):
            yield from (Read(key.target, key.source, each.channel) for each in listed[key.source])


def _was_asked_for(links: Links, body: str, reader: str) -> bool:
    """A sense that is no longer listed is no drift, and nor is a subscription that has ended."""
    direct = links.by_key.get(LinkKey(body, reader, "message"), Link())
    return (
        LinkKey(body, reader, "broadcast") in links.by_key
        or any(route.may_deliver(_STIMULUS) for route in direct.routes)
        or links.has_delivered(reader, body, Subscribe.__alias__)
        or links.had_own_route(body, reader, _STIMULUS)
    )
