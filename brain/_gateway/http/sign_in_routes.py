"""The routes for passwords and cookies."""

import base64
import hashlib
import re
from functools import partial
from importlib.resources import files

from fastapi import APIRouter
from pydantic import Field
from starlette.responses import HTMLResponse, Response

from brain._gateway.caller import Caller
from brain._gateway.http.account_routes import SignedIn
from brain._gateway.operations.accounts import an_owner_has_a_password
from brain._gateway.operations.passwords import LENGTH_MAX
from brain._gateway.operations.read import Verbs
from brain._gateway.web.context import Here, Strict
from brain._gateway.web.cookies import cookie_header
from brain._gateway.web.problems import as_json
from brain.contracts.core.errors import Refusal
from brain.kernel.identity import token_digest
from brain.kernel.store.accounts import credentials

router, open_router = APIRouter(), APIRouter()

_PAGE = files(__package__).joinpath("password.html").read_text("utf-8")
(_SCRIPT,) = re.findall("<script>(.*?)</script>", _PAGE, re.DOTALL)
_POLICY = (
    "default-src 'none'; connect-src 'self'; style-src 'self'; img-src 'self'; form-action 'none'; "
    f"script-src 'sha256-{base64.b64encode(hashlib.sha256(_SCRIPT.encode()).digest()).decode()}'"
)


class _WithPassword(Strict):
    password: str = Field(max_length=LENGTH_MAX)


class SignIn(_WithPassword):
    username: str = Field(max_length=256)


class Choice(_WithPassword):
    code: str = Field(description="What follows the # of a one-time link.")


class FirstChoice(_WithPassword):
    code: str | None = None
    username: str | None = Field(None, description="Not used: the first start has named the Owner.")


class Change(_WithPassword):
    current_password: str = Field(max_length=LENGTH_MAX)


async def _signed_in(visit: Here, secret: str) -> Response:
    gateway = visit.edge.gateway
    me = await Verbs(gateway, Caller(gateway.hub.world, token_digest(secret), kind="cookie")).me()
    return as_json(me, headers={"Set-Cookie": cookie_header(visit, secret)})


@open_router.post("/auth/login", response_model=SignedIn)
async def sign_in(visit: Here, given: SignIn) -> Response:
    return await _signed_in(visit, await visit.edge.passwords.sign_in(given.username, given.password))


@open_router.post("/auth/logout", status_code=204)
async def sign_out(visit: Here) -> Response:
    held = None if isinstance(visit.holder, Refusal) else visit.holder.credential
    if held and held.kind == "cookie":
        revoke = partial(credentials.revoke, principal_id=held.principal, credential_id=held.id)
        await visit.edge.gateway.hub.world.database.write(revoke)
    return Response(status_code=204, headers={"Set-Cookie": cookie_header(visit, "")})


@open_router.get("/auth/password", response_class=HTMLResponse)
async def show_password_page() -> Response:
    """The page that a one-time link opens."""
    return HTMLResponse(_PAGE, headers={"Content-Security-Policy": _POLICY})


@open_router.post("/auth/password", response_model=SignedIn)
async def choose_password(visit: Here, choice: Choice) -> Response:
    """Use a one-time link. It signs you in here, and out everywhere else."""
    return await _signed_in(visit, await visit.edge.passwords.choose(choice.code, choice.password))


@open_router.post("/auth/bootstrap", response_model=SignedIn)
async def bootstrap(visit: Here, choice: FirstChoice) -> Response:
    """The same for the first Owner, whom the first start creates. Every later call is a conflict."""
    if choice.code is None or an_owner_has_a_password(visit.edge.gateway.hub.world.database.reader):
        fix = "To choose a password, open the link from `brain users link`."
        raise Refusal("conflict", "This workspace has its Owner.", fix=fix)
    return await _signed_in(visit, await visit.edge.passwords.choose(choice.code, choice.password))


@router.put("/auth/password", response_model=SignedIn)
async def change_password(visit: Here, change: Change) -> Response:
    """It signs you in here, and out everywhere else. Tokens stay."""
    passwords = visit.edge.passwords
    return await _signed_in(
        visit, await passwords.change(visit.caller, change.current_password, change.password)
    )
