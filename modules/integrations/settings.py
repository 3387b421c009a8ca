"""The table `[integrations]` of brain.toml, and the providers that need only a client's id."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, SecretStr, field_validator, model_validator

from brain import Refusal, Seconds
from brain.contracts.integrations import Rule
from brain.errors import choices
from brain.ids import ALIAS

KNOWN: dict[str, dict[str, Any]] = {
    "google.gmail": {
        "display_name": "Gmail",
        "url": "https://gmailmcp.googleapis.com/mcp/v1",
        "issuer": "https://accounts.google.com",
        "scopes": [
            "https://www.googleapis.com/auth/gmail.readonly",
            "https://www.googleapis.com/auth/gmail.compose",
        ],
        # Without both, Google gives no refresh token after a member's first sign-in.
        "sign_in_parameters": {"access_type": "offline", "prompt": "consent"},
    },
    "salesforce": {
        "display_name": "Salesforce",
        "url": "https://api.salesforce.com/platform/mcp/v1/platform/sobject-all",
        "issuer": "https://login.salesforce.com",
        "scopes": ["mcp_api", "refresh_token"],
    },
}
_NEEDED = {"google.gmail": ("client_id", "client_secret"), "salesforce": ("client_id",)}


def is_loopback(url: str) -> bool:
    return urlsplit(url).hostname in ("127.0.0.1", "::1", "localhost")


def _checked_url(given: str) -> str:
    parts = urlsplit(url := given.strip())
    is_safe = parts.scheme == "https" or (parts.scheme == "http" and is_loopback(url))
    if (
        not (is_safe and parts.hostname and parts.port != 0)
        or re.search(r"[\s#]", url)
        or "@" in parts.netloc
    ):
        raise ValueError("write it like https://example.com/mcp. Plain http is for 127.0.0.1 alone")
    return url


Url = Annotated[str, AfterValidator(_checked_url)]


class ProviderSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    url: Url
    """The MCP server's Streamable HTTP endpoint, on HTTPS or on loopback. `google.gmail` and `salesforce`
    have a preset.
    """
    display_name: str = Field(max_length=100)
    """The name that members see. If you leave it out, it is the preset's name or the provider's key."""
    issuer: Url | None = None
    """The URL of the authorization server that `client_id` is registered with."""
    client_id: str | None = None
    """The id of your own OAuth client. Without it, Brain registers itself as a client at each sign-in."""
    client_secret: SecretStr | None = None
    """The secret of your own OAuth client, if it has one."""
    scopes: list[Annotated[str, Field(pattern=r"^\S+$")]] | None = None
    """The OAuth scopes to ask for, by default those that the server suggests. With neither `scopes` nor
    `client_id`, Brain calls without a token until the server asks for one.
    """
    sign_in_parameters: dict[str, str] = {}
    """More query parameters for the sign-in link."""
    writes: Rule = "ask"
    """The rule for tools that the server does not mark read-only. `ask` waits for the member's approval,
    `allow` runs the call, and `deny` fails it with `forbidden`, even if it was approved earlier.
    """
    tools: dict[str, Rule] = {}
    """Rules for single tools, whether they read or write. They take precedence over `writes`."""
    timeout: Seconds = Field(default=60.0, ge=1, le=3600)
    """How long to wait for the server's answer. After that, the call's outcome is unknown."""

    @property
    def needs_sign_in(self) -> bool:
        """Any other server is tried without a token until it asks for one."""
        return bool(self.client_id or self.scopes)

    @model_validator(mode="after")
    def _has_whole_client(self) -> Self:
        if self.client_secret and not self.client_id:
            raise ValueError("client_secret needs a client_id")
        if self.client_id and not self.issuer:
            raise ValueError("client_id needs issuer, the address of the server that it is registered with")
        return self


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    providers: dict[str, ProviderSettings] = {}
    """The MCP servers, each under a key that names its neuron, `mcp/KEY`."""
    brain_url: Url | None = None
    """The brain's address in the OAuth redirect. The default is `public_url`, or else the loopback address.
    """
    results_kept: Seconds = Field(default=7 * 86400.0, ge=86400)
    """How long a call's result can be revealed. It is at least a day."""

    def provider(self, key: str) -> ProviderSettings:
        if key not in self.providers:
            fix = f'{choices(key, self.providers)} Add one to brain.toml: [integrations.providers."KEY"].'
            raise Refusal(
                "unconfigured" if key in KNOWN else "not_found",
                f"There is no integration {key[:80]!r}.",
                fix=fix,
            )
        return self.providers[key]

    @field_validator("providers", mode="before")
    @classmethod
    def _with_what_is_known(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        for key, table in given.items():
            if not ALIAS.fullmatch(key) or len(key) > 64:
                raise ValueError(f"{key!r} must be up to 64 lower-case letters, digits, dots and dashes")
            if not isinstance(table, Mapping):
                raise ValueError(f"{key} must be a table")
            if key == "google" and "gmail" in table:
                raise ValueError('put the key in quotes: [integrations.providers."google.gmail"]')
            if missing := [name for name in _NEEDED.get(key, ()) if not table.get(name)]:
                raise ValueError(f"{key} needs the {' and '.join(missing)} of an OAuth client of yours")
        return {key: {"display_name": key, **KNOWN.get(key, {}), **table} for key, table in given.items()}
