"""The console's files. Its frame is open, so that it can ask for a password, and holds no data."""

import asyncio
import gzip
from collections.abc import Sequence
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path

from fastapi import APIRouter, Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response

from brain import Module
from brain._console.pages import ASSETS, MEDIA_TYPES, file_in, gather_pages, library

# No text can become markup or script, and nothing is fetched from elsewhere. Plotly writes its own styles.
_POLICY = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'"
}


def build_routers(modules: Sequence[Module]) -> tuple[APIRouter, APIRouter]:
    """One for members, and one for anyone."""
    router, open_router = APIRouter(), APIRouter()

    @open_router.get("/", status_code=307, response_class=RedirectResponse)
    @open_router.get("/console", status_code=307, response_class=RedirectResponse, name="go_to_console_too")
    async def go_to_console() -> Response:
        return RedirectResponse("/console/")

    @open_router.get("/console/", response_class=HTMLResponse)
    async def show_console() -> Response:
        return HTMLResponse((ASSETS / "index.html").read_bytes(), headers=_POLICY)

    @open_router.get("/console/{page}", response_class=HTMLResponse)
    async def show_console_page(page: str) -> Response:
        """The same frame for every page."""
        return await show_console()

    @open_router.get("/console/assets/{file}", response_class=Response)
    async def read_console_asset(request: Request, file: str) -> Response:
        return await _served(request, file_in(ASSETS, file))

    @router.get("/console/assets/pages/{file}", response_class=Response)
    async def read_console_page(request: Request, file: str) -> Response:
        return await _served(request, file_in(ASSETS / "pages", file))

    @router.get("/console/pages/{page}/{file}", response_class=Response)
    async def read_module_page(request: Request, page: str, file: str) -> Response:
        """A file from the folder of a module's page."""
        folders = {each.name: each.script.parent for each in gather_pages(modules)[0]}
        return await _served(request, file_in(folders.get(page), file))

    @router.get("/console/libraries/{file}", response_class=Response)
    async def read_console_library(request: Request, file: str) -> Response:
        return await _served(request, library(file))

    @router.get("/console/api/session")
    async def read_console_session() -> Response:
        """Which pages there are."""
        pages, problems = gather_pages(modules)
        return JSONResponse(
            {
                "version": version("durable-brain"),
                "pages": [page.describe() for page in pages],
                "problems": problems,
            }
        )

    return router, open_router


async def _served(request: Request, path: Path) -> Response:
    """The browser asks each time whether its copy is current, so an edit or an upgrade shows at once."""
    status = path.stat()
    tag = f'W/"{status.st_mtime_ns:x}-{status.st_size:x}"'
    headers = _POLICY | {"ETag": tag, "Cache-Control": "private, no-cache", "Vary": "Accept-Encoding"}
    if request.headers.get("if-none-match") == tag:
        return Response(status_code=304, headers=headers)
    if "gzip" not in request.headers.get("accept-encoding", ""):
        return Response(await asyncio.to_thread(path.read_bytes), 200, headers, MEDIA_TYPES[path.suffix])
    packed = await asyncio.to_thread(_packed, path, tag)
    return Response(packed, 200, headers | {"Content-Encoding": "gzip"}, MEDIA_TYPES[path.suffix])


@lru_cache(128)
def _packed(path: Path, tag: str) -> bytes:
    return gzip.compress(path.read_bytes(), compresslevel=3)
