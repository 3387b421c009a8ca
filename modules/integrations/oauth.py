"""The authorization code flow with PKCE, by the MCP SDK's steps. What is kept goes in and out as JSON."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple

import httpx2
from mcp.client.oauth import (
    AuthorizationFailedError,
    AuthorizationRequiredError,
    OAuthError,
    OAuthSteps,
    OAuthUnavailableError,
    PendingAuthorization,
    PreRegistrationRequiredError,
    RegisteredClient,
    ServerSettings,
    StepContext,
    Tokens,
)

from brain import Refusal
from brain.errors import storable_text
from brain.modules.integrations.network import Outage, Rejected
from brain.modules.integrations.settings import ProviderSettings, is_loopback

# A step runs inside a turn, so it must end well before the turn times out.
_STEP_SECONDS = 20.0

_steps = OAuthSteps()


class StartedSignIn(NamedTuple):
    url: str
    state: str
    pending: str


class GrantedTokens(NamedTuple):
    tokens: str
    lifetime_seconds: float | None


async def begin(provider: ProviderSettings, redirect_uri: str, principal_id: str) -> StartedSignIn:
    async with _step_context(provider, redirect_uri) as context:
        discovery = await _steps.discover(context)
        scopes = await _steps.select_scopes(context, discovery)
        client = await _steps.get_client(context, discovery, scopes)
        pending = await _steps.start_authorization(context, discovery, client, scopes)
    # The callback has no credential, so the state must say whose it is.
    state = f"{principal_id}.{pending.state}"
    url = pending.url.replace(f"state={pending.state}", f"state={state}")
    return StartedSignIn(
        url, state, pending.model_copy(update={"url": url, "state": state}).model_dump_json()
    )


async def finish(provider: ProviderSettings, stored: str, query: str) -> GrantedTokens:
    pending = PendingAuthorization.model_validate_json(stored)
    async with _step_context(provider, pending.redirect_uri) as context:
        return _granted(
            await _steps.finish_authorization(context, pending, f"{pending.redirect_uri}?{query}")
        )


async def refresh(provider: ProviderSettings, stored: str) -> GrantedTokens:
    async with _step_context(provider) as context:
        return _granted(await _steps.refresh(context, Tokens.model_validate_json(stored)))


async def revoke(provider: ProviderSettings, stored: str) -> None:
    async with _step_context(provider) as context:
        await _steps.revoke(context, Tokens.model_validate_json(stored))


def _granted(tokens: Tokens) -> GrantedTokens:
    return GrantedTokens(tokens.model_dump_json(), tokens.expires_at and tokens.expires_at - tokens.issued_at)


@asynccontextmanager
async def _step_context(
    provider: ProviderSettings, redirect_uri: str | None = None
) -> AsyncIterator[StepContext]:
    client, secret = None, provider.client_secret and provider.client_secret.get_secret_value()
    if provider.client_id and provider.issuer:
        client = RegisteredClient(
            issuer=provider.issuer, client_id=provider.client_id, client_secret=secret or None
        )
    name = provider.display_name
    try:
        settings = ServerSettings(
            client=client,
            issuer=provider.issuer,
            scopes=provider.scopes,
            redirect_uri=redirect_uri,
            allow_fixed_redirect_uri=True,  # Each provider has its own, which rules out a mix-up.
            authorization_params=provider.sign_in_parameters,
            assume_pkce_support=client is not None,
        )
        async with asyncio.timeout(_STEP_SECONDS):
            yield StepContext(
                server_url=provider.url,
                settings=settings,
                client_name="Brain",
                http_client_factory=lambda: httpx2.AsyncClient(trust_env=not is_loopback(provider.url)),
            )
    except (OAuthUnavailableError, TimeoutError) as error:
        raise Outage(f"The sign-in of {name} is unavailable. {_told(error)}") from None
    except (AuthorizationFailedError, AuthorizationRequiredError) as error:
        raise Rejected(_told(error)) from None
    except PreRegistrationRequiredError as error:
        fix = (
            f"Register a client with {_told(error.issuer)} that may redirect to {redirect_uri}, "
            "and set issuer and client_id in brain.toml."
        )
        raise Refusal("unconfigured", f"{name} does not register clients by itself.", fix=fix) from None
    except (OAuthError, ValueError) as error:
        reason = f"The sign-in of {name} does not work. {_told(error)}"
        raise Refusal("unconfigured", reason, fix="Check its table in brain.toml.") from None


def _told(error: object) -> str:
    return storable_text(str(error), 300) or "It did not answer in time."
