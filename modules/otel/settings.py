"""The table `[otel]` of brain.toml, and the standard variables that OpenTelemetry's exporter does not read.

As the specification asks, a variable that is empty counts as unset, and a wrong one is logged and ignored.
"""

from __future__ import annotations

import logging
import os
from contextlib import suppress

from pydantic import BaseModel, ConfigDict, Field

_SHARES = {"": 1.0, "always_on": 1.0, "always_off": 0.0}

log = logging.getLogger("brain")


class Settings(BaseModel):
    """Each that is left out comes from the OTEL_ variables.

    The exporter also reads OpenTelemetry's standard variables. Each `OTEL_EXPORTER_OTLP_` variable has a
    form with `TRACES_` too, which takes precedence.

    - `OTEL_EXPORTER_OTLP_HEADERS`, `_COMPRESSION`, `_CERTIFICATE`, `_CLIENT_CERTIFICATE` and `_CLIENT_KEY`,
      and `OTEL_RESOURCE_ATTRIBUTES`, work as in any SDK.
    - `OTEL_EXPORTER_OTLP_TIMEOUT` is in milliseconds, unlike in Python's SDK. It is 10,000 by default, and
      at least 1,000.
    - `OTEL_EXPORTER_OTLP_PROTOCOL` can only be `http/protobuf`. Another value is logged and ignored.
    - `OTEL_TRACES_SAMPLER` is `always_on`, `always_off` or `traceidratio`, with or without `parentbased_`.
    - `OTEL_BSP_MAX_EXPORT_BATCH_SIZE` is the number of spans in a request, 1,000 by default.
    - `OTEL_SDK_DISABLED=true` or `OTEL_TRACES_EXPORTER=none` turns the export off, whatever the settings say.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    endpoint: str | None = Field(None, pattern=r"^https?://\S+$")
    """The collector's URL for OTLP over HTTP, with `/v1/traces`. By default it comes from
    `OTEL_EXPORTER_OTLP_ENDPOINT`, which has no such path, or else is port 4318 of this machine."""
    service_name: str | None = None
    """By default it comes from `OTEL_SERVICE_NAME` or `OTEL_RESOURCE_ATTRIBUTES`, or else is "brain"."""
    sample: float | None = Field(None, ge=0, le=1)
    """The share of flows to export. A flow is exported whole or not at all. By default it comes from
    `OTEL_TRACES_SAMPLER` and `OTEL_TRACES_SAMPLER_ARG`, or else is 1.0."""


def sampled_share(settings: Settings) -> float:
    if _word("OTEL_SDK_DISABLED") == "true" or _word("OTEL_TRACES_EXPORTER") == "none":
        log.warning("OTEL_SDK_DISABLED or OTEL_TRACES_EXPORTER turns the export of spans off.")
        return 0.0
    if settings.sample is not None:
        return settings.sample
    # A flow has no parent outside the brain, so the sampler for roots decides.
    sampler = _word("OTEL_TRACES_SAMPLER").removeprefix("parentbased_")
    if sampler == "traceidratio":
        return _number("OTEL_TRACES_SAMPLER_ARG", 1.0, 0, 1)
    if sampler not in _SHARES:
        log.warning("OTEL_TRACES_SAMPLER is ignored. Use always_on, always_off or traceidratio.")
    return _SHARES.get(sampler, 1.0)


def timeout_seconds() -> float:
    """The specification counts milliseconds. Python's SDK counts seconds, and the floor is for its users."""
    general = _number("OTEL_EXPORTER_OTLP_TIMEOUT", 10_000, 1, 3_600_000)
    return max(_number("OTEL_EXPORTER_OTLP_TRACES_TIMEOUT", general, 1, 3_600_000) / 1000, 1.0)


def batch_size() -> int:
    return int(_number("OTEL_BSP_MAX_EXPORT_BATCH_SIZE", 1000, 1, 10_000))


def check_protocol() -> None:
    asked = _word("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL") or _word("OTEL_EXPORTER_OTLP_PROTOCOL")
    if asked not in ("", "http/protobuf"):
        log.warning(
            "The OTEL_ variables ask for %s, but Brain sends only http/protobuf. "
            "Its endpoint must be the collector's HTTP port, usually 4318.",
            asked,
        )


def _word(name: str) -> str:
    return os.environ.get(name, "").strip().lower()


def _number(name: str, default: float, least: float, most: float) -> float:
    if given := _word(name):
        with suppress(ValueError):
            if least <= (number := float(given)) <= most:
                return number
        log.warning("%s is ignored, since it is not a number from %s to %s.", name, least, most)
    return default
