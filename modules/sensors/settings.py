"""The table `[sensors]` of brain.toml."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache
from ipaddress import IPv4Network, IPv6Network, ip_network
from itertools import islice
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    field_validator,
    model_validator,
)

from brain import Seconds
from brain.contracts.sensors import TAGS_MAX, Tags
from brain.modules.sensors.device_ids import DeviceKey, Selector, selector
from brain.modules.sensors.formats.base import Format
from brain.modules.sensors.formats.influx import Influx
from brain.modules.sensors.formats.options import read_table
from brain.modules.sensors.publishing.settings import Publishers
from brain.modules.sensors.transports import Transport
from brain.modules.sensors.transports.network import host_and_port
from brain.modules.sensors.wire.id_ranges import ASSIGNABLE, id_range, merged
from brain.modules.sensors.wire.readings import WIRE_SCALE
from brain.modules.sensors.wire.units import Unit, unit_named

_TEMPLATE_IDS = 256
# Tasmota reports every five minutes, and many Zigbee sensors once an hour.
_TEXT_ID_OFFLINE_SECONDS = 2 * 3600

# Loopback, the private and link-local ranges, and the one that VPNs such as Tailscale use.
_LOCAL_NETWORKS = (
    "127.0.0.0/8", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "169.254.0.0/16", "100.64.0.0/10",
    "::1", "fc00::/7", "fe80::/10",
)  # fmt: skip
_TRANSPORT_NAME = re.compile(r"[a-z][a-z0-9_-]{0,39}")
# The ready line and the counters have these already.
_RESERVED_NAMES = ("data", "device", "https", "role")


def _checked_by(parse: Callable[[Any], object]) -> AfterValidator:
    def check(given: Any) -> Any:
        parse(given)
        return given

    return AfterValidator(check)


def _network(text: str) -> IPv4Network | IPv6Network:
    try:
        return ip_network(text.strip(), strict=False)
    except ValueError:
        raise ValueError(
            f'{text[:60]!r} is no IP address or network. Write it like "192.168.1.0/24"'
        ) from None


def _unit(text: str) -> Unit:
    try:
        return unit_named(text)
    except ValueError as error:
        raise ValueError(str(error).removesuffix(".")) from None


def _transport_name(name: str) -> None:
    if not _TRANSPORT_NAME.fullmatch(name) or name in _RESERVED_NAMES:
        raise ValueError(
            f"name a transport with lower-case letters, digits, - and _, and not {', '.join(_RESERVED_NAMES)}"
        )


_AsList = BeforeValidator(lambda given: [given] if isinstance(given, str | int) else given)
_Ids = Annotated[str, _checked_by(id_range)]
_Devices = Annotated[str, _checked_by(selector)]
_Replay = Literal["recent", "strict"]
_OfflineSeconds = Annotated[Seconds, Field(ge=1, le=365 * 86400)]
_CONFIG = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


class DeviceSettings(BaseModel):
    model_config = _CONFIG

    units: dict[str, Annotated[str, _checked_by(_unit)]] = {}
    """The units that the device's values are really in, by sensor id or else by unit token. They overrule
    the message and the transport's `units`.
    """
    scale: int = Field(default=WIRE_SCALE, ge=1, le=10**15)
    """What the device multiplies its values by, to send whole numbers."""
    replay: _Replay = "recent"
    """Overrides `replay` for these devices."""
    offline_after: _OfflineSeconds = 300
    """Overrides `offline_after` for these devices."""
    tags: Tags = Field(default={}, max_length=TAGS_MAX)
    """Up to 32 facts about the device, such as its room. They overrule the tags in its messages."""


class Rules(NamedTuple):
    """All the settings that hold for one device."""

    units: Mapping[str, Unit] | None
    scale: int
    is_strict: bool
    offline_after_ms: int
    tags: dict[str, str]


class Settings(BaseModel):
    model_config = _CONFIG

    udp: Annotated[str, _checked_by(host_and_port)] | None = None
    """The `[HOST:]PORT` of a UDP transport named `udp`. The default host is loopback, and port 0 picks a
    free port.
    """
    transports: dict[
        Annotated[str, _checked_by(_transport_name)], Annotated[dict[str, Any], _checked_by(read_table)]
    ] = Field(default={}, repr=False)
    """A table for each transport, with its `url` and options. `format` makes it read `json`, `senml` or
    `influx` in place of the wire format, and `enabled = false` switches it off. `brain sensors transports`
    lists the other options.
    """
    influx: Influx = Influx()
    """The options of the route `POST /api/v2/write`."""
    # It comes after the transports, since it is checked against them.
    publishers: Publishers = {}
    """The MQTT destinations. Each table is the neuron `sensors.publisher/NAME`."""

    allow_from: Annotated[list[Annotated[str, _checked_by(_network)]], _AsList] = list(_LOCAL_NETWORKS)
    """The IP addresses or networks that may send, by default the local and private ones. `["0.0.0.0/0",
    "::/0"]` admits anyone. With MQTT, the broker decides instead.
    """
    allow_devices: Annotated[list[_Devices], _AsList] | None = None
    """The device ids that may send, such as `[42, "100-199", "fridge-*"]`. By default any may."""
    devices_max: int = Field(default=20_000, ge=1)
    """The most devices that may have been heard or hold a lease. Known devices are always served."""
    new_devices_per_sender_max: int = Field(default=5000, ge=1)
    """The most new devices from one address in a day, counted since the brain started. It does not apply to
    brokers and serial lines.
    """
    templates_max: int = Field(default=_TEMPLATE_IDS, ge=1, le=_TEMPLATE_IDS)
    """The most templates of one device. The template with the oldest values makes room for a new one."""
    replies_per_second: int = Field(default=500, ge=0)
    """The most replies to one address, where a pool costs one more for every four ids. All addresses
    together get ten times as many, and bursts may use four seconds' worth. Requests for ids are also refused
    under this name past 64 in progress for one address, or 1,024 in all.
    """

    assign_ids: Annotated[list[_Ids], _AsList] | None = None
    """The ids that the hub may assign, such as `["1000-1999"]`. The default is any id, or none if
    `allow_devices` is set.
    """
    lease: Seconds = 30 * 86400
    """How long an assigned id stays reserved after its device's last good frame or request."""
    offer_masking: bool = False
    """Whether the hub offers masking to devices. It reads masked frames either way. A masking device whose
    first frame is lost derives another key than the hub, and cannot be read.
    """
    replay: _Replay = "recent"
    """With `recent`, a frame is a duplicate if it equals one of the device's last 32, and a frame with the
    timestamp 0 is never a duplicate or stale. With `strict`, a timestamp equal to the latest counts as
    `replay`, and an earlier one as `stale`. Do not use `strict` for a device whose clock restarts or has
    whole seconds.
    """
    offline_after: _OfflineSeconds = 300
    """How long a device may send no good frame before it is offline. Unless you set this, a device with a
    text id gets 2 hours. If the time runs out while the brain is down, it starts again.
    """
    devices: dict[_Devices, DeviceSettings] = {}
    """Settings for the devices with an id, a range or a pattern."""

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.udp is not None and "udp" in self.transports:
            raise ValueError("udp and --udp are short for a transport named udp. Give yours another name")
        allowed = self.allowed_ids
        for ids in self.assignable_ids:
            if allowed is not None and not any(ids[0] in each and ids[-1] in each for each in allowed):
                raise ValueError("assign_ids holds ids that allow_devices would refuse. Add them there")
        return self

    @field_validator("influx")
    @classmethod
    def _needs_no_topic(cls, influx: Influx) -> Influx:
        influx.subscribe_to(None)
        return influx

    def enabled_transports(self) -> dict[str, Transport]:
        return {name: transport for name, (transport, _) in self._enabled().items()}

    def formats(self) -> dict[str, Format]:
        """Of the transports that have one."""
        return {name: found for name, (_, found) in self._enabled().items() if found}

    def _enabled(self) -> dict[str, tuple[Transport, Format | None]]:
        tables = ({} if self.udp is None else {"udp": {"url": self.udp}}) | self.transports
        return {name: found for name, table in tables.items() if (found := read_table(table))}

    def allows(self, device: DeviceKey) -> bool:
        return self._allowed is None or any(each.matches(device) for each in self._allowed)

    @cached_property
    def _allowed(self) -> list[Selector] | None:
        return None if self.allow_devices is None else list(map(selector, self.allow_devices))

    @cached_property
    def allowed_networks(self) -> list[IPv4Network | IPv6Network]:
        return [_network(text) for text in self.allow_from]

    @cached_property
    def allowed_ids(self) -> list[range] | None:
        return None if self._allowed is None else merged(each.ids for each in self._allowed if each.ids)

    @cached_property
    def assignable_ids(self) -> list[range]:
        """With an allow-list there are none unless they are named, or a stranger could get a listed id."""
        if self.assign_ids is None:
            return [ASSIGNABLE] if self.allow_devices is None else []
        named = merged(map(id_range, self.assign_ids))
        cut = (range(max(ids.start, ASSIGNABLE.start), min(ids.stop, ASSIGNABLE.stop)) for ids in named)
        return [ids for ids in cut if ids]

    @cached_property
    def rules_of(self) -> Callable[[DeviceKey], Rules]:
        """Where tables overlap, the one for fewer devices wins, key by key."""
        tables = [(selector(devices), table) for devices, table in self.devices.items()]
        tables.sort(key=lambda each: -each[0].breadth)
        general = DeviceSettings(replay=self.replay, offline_after=self.offline_after)
        is_given = "offline_after" in self.model_fields_set
        patient = (
            general if is_given else general.model_copy(update={"offline_after": _TEXT_ID_OFFLINE_SECONDS})
        )

        @lru_cache(maxsize=32_768)
        def rules_of(device: DeviceKey) -> Rules:
            found = general if isinstance(device, int) else patient
            for devices, table in tables:
                if devices.matches(device):
                    joined = {"units": found.units | table.units, "tags": found.tags | table.tags}
                    found = found.model_copy(update=table.model_dump(exclude_unset=True) | joined)
            return Rules(
                {name: _unit(text) for name, text in found.units.items()} or None,
                found.scale,
                found.replay == "strict",
                round(found.offline_after * 1000),
                dict(islice(found.tags.items(), TAGS_MAX)),
            )

        return rules_of
