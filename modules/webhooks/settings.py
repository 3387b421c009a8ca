"""The table `[webhooks]` of brain.toml, which alone says where outgoing webhooks go."""

from __future__ import annotations

import re
import ssl
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, SecretStr, field_validator, model_validator

from brain import Refusal, Seconds
from brain.modules.webhooks.signatures import signing_key

TIMEOUT_SECONDS_MAX = 60
_OWN_HEADERS = re.compile("webhook-.*|host|content-length|transfer-encoding", re.IGNORECASE)


def _checked_name(name: str) -> str:
    if not re.fullmatch("[a-z][a-z0-9_-]{0,39}", name):
        raise ValueError("name an endpoint with up to 40 lower-case letters, digits, - and _")
    return name


def _checked_url(given: SecretStr) -> SecretStr:
    """No error quotes it, since many services keep a secret in the path."""
    if find_spec("httpx2") is None:
        raise ValueError("outgoing webhooks need the library httpx2. Install durable-brain[webhooks]")
    url = given.get_secret_value().strip()
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or not re.fullmatch(r'[!"$-~]{1,8000}', url):
        raise ValueError("write it like https://example.com/hook, in ASCII with no space or #")
    return SecretStr(url)


def _checked_secret(given: SecretStr) -> SecretStr:
    secret = given.get_secret_value().strip()
    try:
        signing_key("standard", secret)
    except Refusal:
        raise ValueError(
            "write whsec_ and then 16 or more bytes in Base64, such as `openssl rand -base64 32` prints"
        ) from None
    return SecretStr(secret)


_Url = Annotated[SecretStr, AfterValidator(_checked_url)]
_Secret = Annotated[SecretStr, AfterValidator(_checked_secret)]


class EndpointSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    url: _Url
    """Where to post. A user and password in it become Basic authentication. With `http://`, anyone on the
    way can read the message.
    """
    secret: _Secret
    """The signing secret: `whsec_`, and then at least 16 bytes in Base64."""
    old_secret: _Secret | None = None
    """A second secret that signs too, while the receiver changes over to a new one."""
    body: Literal["event", "plain"] = "event"
    """`event` wraps the synapse with its type, time and source. `plain` posts the synapse's JSON alone, for
    a service that wants fields of its own.
    """
    headers: dict[str, SecretStr] = {}
    """More headers, such as `{ Authorization = "Bearer ..." }`."""
    ca_file: Path | None = None
    """A PEM file of the certificate authorities to trust, in place of the system's."""
    proxy: _Url | None = None
    """The URL of an HTTP proxy. Variables such as `https_proxy` are not read."""
    timeout: Seconds = Field(default=15, gt=0, le=TIMEOUT_SECONDS_MAX)
    """The limit for the whole exchange, up to a minute. At most 64 KiB of the answer's body is read, and
    none is kept.
    """
    retry_for: Seconds = 3 * 86400
    """How long after its emit a message is still retried."""

    @field_validator("headers")
    @classmethod
    def _can_be_sent(cls, headers: dict[str, SecretStr]) -> dict[str, SecretStr]:
        for name, value in headers.items():
            if not re.fullmatch(r"[\w-]+", name, re.ASCII):
                raise ValueError("name a header with letters, digits, - and _")
            if _OWN_HEADERS.fullmatch(name):
                raise ValueError(f"Brain sets {name} itself. Leave it out")
            if not re.fullmatch("[!-~]([ -~]*[!-~])?", value.get_secret_value()):
                raise ValueError(f"{name} must be one line of ASCII, with no space at either end")
        return headers

    @model_validator(mode="after")
    def _has_usable_tls(self) -> Self:
        if self.ca_file:
            if urlsplit(self.url.get_secret_value()).scheme != "https":
                raise ValueError("ca_file is for TLS. Start the URL with https://")
            try:
                ssl.create_default_context(cafile=self.ca_file)
            except OSError as error:
                raise ValueError(f"{self.ca_file} cannot be loaded as PEM: {error.strerror}") from None
        return self


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    endpoints: dict[Annotated[str, AfterValidator(_checked_name)], EndpointSettings] = {}
