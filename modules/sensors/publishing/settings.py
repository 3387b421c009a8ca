"""The tables `[sensors.publishers.NAME]` of brain.toml, which alone say where a publication goes."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, cast

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, SecretStr, ValidationInfo, model_validator

from brain import Seconds
from brain.modules.sensors.formats.base import Format
from brain.modules.sensors.formats.options import read_table
from brain.modules.sensors.publishing.topics import FIELD_PATH, checked_topic, may_match
from brain.modules.sensors.transports.mqtt_session import HUB_TOPIC
from brain.modules.sensors.transports.schemes import transport_at

if TYPE_CHECKING:
    from brain.modules.sensors.transports.mqtt import Mqtt

TIMEOUT_SECONDS_MAX = 60
_OWN_KEYS = {"topic", "field", "retain", "retry_for", "allow_loop"}
_MQTT_URL = re.compile(r"\s*mqtts?://", re.IGNORECASE)


class PublisherSettings(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", coerce_numbers_to_str=True, hide_input_in_errors=True
    )

    topic: Annotated[str, AfterValidator(checked_topic)]
    """The topic to publish to. It may hold `{name}`, the source's name, and `{body.field}`, a field of the
    synapse that arrives. Each value must be text or a number of 1 to 256 printable characters, with no `/`,
    `+`, `#` or leading `$`.
    """
    field: str | None = Field(default=None, pattern=f"^{FIELD_PATH}$")
    """The one field to publish, in place of the whole synapse. Text goes with no quotes, and anything else
    as JSON.
    """
    retain: bool = False
    """Whether the broker keeps the topic's last message for later subscribers."""
    retry_for: Seconds = 3 * 86400
    """How long after its emit a message is still retried. Shorten it for a command that must not come late.
    """
    allow_loop: bool = False
    """Lets the brain start although one of its transports subscribes to this topic."""

    # The MQTT transport checks these, and connects with them.
    url: str
    """The broker, as `mqtt://HOST[:PORT]` or `mqtts://HOST[:PORT]`."""
    client_id: str | None = None
    """The MQTT client id, by default a random one. It must differ from every other client's."""
    username: str | None = None
    """The user name to log in to the broker with."""
    password: SecretStr | None = None
    """The password for `username`."""
    ca_file: Path | None = None
    """A PEM file of the certificate authorities to trust with `mqtts`, in place of the system's."""
    certificate: Path | None = None
    """A client certificate, as a PEM file."""
    key: Path | None = None
    """The private key of `certificate`, as a PEM file."""
    version: Literal["5", 5, "3.1.1"] = "5"
    """The MQTT version. In 3.1.1, a broker may acknowledge and drop a message that its access rules forbid,
    so use 5 where you can.
    """
    timeout: Seconds = Field(default=10, gt=0, le=TIMEOUT_SECONDS_MAX)
    """How long to wait for the broker. It is at most a minute."""

    @cached_property
    def broker(self) -> Mqtt:
        return cast("Mqtt", transport_at(self.url, **self.model_dump(exclude=_OWN_KEYS | {"url"})))

    @model_validator(mode="after")
    def _can_connect(self) -> Self:
        if not _MQTT_URL.match(self.url):
            raise ValueError("start its url with mqtt:// or mqtts://")
        try:
            self.broker.tls()
        except OSError as error:
            raise ValueError(str(error)) from None
        return self


def _checked_name(name: str) -> str:
    if not re.fullmatch("[a-z][a-z0-9_-]{0,39}", name):
        raise ValueError("name a publisher with up to 40 lower-case letters, digits, - and _")
    return name


def _without_clashes(
    publishers: dict[str, PublisherSettings], info: ValidationInfo
) -> dict[str, PublisherSettings]:
    hubs = _mqtt_transports(info.data.get("transports", {})) if publishers else {}
    clients = {(_place_of(hub), hub.client_id): f"the transport {name}" for name, (hub, _) in hubs.items()}
    for name, table in publishers.items():
        place, this = _place_of(table.broker), f"the publisher {name}"
        if table.client_id and (other := clients.setdefault((place, table.client_id), this)) != this:
            raise ValueError(f"{this} and {other} would disconnect each other. Give each its own client_id")
        for hub_name, (hub, text_format) in hubs.items():
            if text_format and text_format.ignores(table.topic):
                continue
            # What comes back starts a new flow, so the limit on hops would never end the loop.
            heard = hub.topic or HUB_TOPIC
            if _place_of(hub) == place and may_match(table.topic, heard) and not table.allow_loop:
                raise ValueError(
                    f"the transport {hub_name} subscribes to {heard}, so it would take what {this} sends to "
                    f"{table.topic} for readings. Narrow one of the topics, or set allow_loop = true"
                )
    return publishers


def _mqtt_transports(tables: Mapping[str, Mapping[str, Any]]) -> dict[str, tuple[Mqtt, Format | None]]:
    found = {
        name: read_table(table) for name, table in tables.items() if _MQTT_URL.match(str(table.get("url")))
    }
    return {name: (cast("Mqtt", each[0]), each[1]) for name, each in found.items() if each}


def _place_of(broker: Mqtt) -> tuple[str, int]:
    """A broker usually listens on both of MQTT's ports, and loopback has several names."""
    host, port = broker.address[0].lower(), broker.address[1]
    return "localhost" if host in ("127.0.0.1", "::1") else host, 1883 if port == 8883 else port


Publishers = Annotated[
    dict[Annotated[str, AfterValidator(_checked_name)], PublisherSettings], AfterValidator(_without_clashes)
]
