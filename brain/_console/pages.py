"""Which pages the console has, and which files it serves."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path
from typing import Any

from brain import Module, Refusal

ASSETS = Path(__file__).with_name("assets")
MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}

# The distribution that carries each, and where. Neither is imported.
# NiceGUI carries such libraries too, but it installs uvloop, which Ray would then use in every actor.
_LIBRARIES = {
    "plotly.js": ("plotly", "plotly/package_data/plotly.min.js"),
    "dagre.js": ("XStatic-Dagre", "xstatic/pkg/dagre/data/dagre.min.js"),
}
_FILE_NAME = re.compile(r"[\w-]+\.\w+", re.ASCII)
# By section of the menu. The modules' pages follow the first.
_OWN_PAGES = {
    "": {"Overview": "overview"},
    "Inspect": {"Neurons": "neurons", "Traces": "traces", "Dead letters": "dead-letters", "SQL": "sql-query"},
    "Workspace": {"Members": "members", "Tokens": "tokens"},
}


@dataclass(frozen=True)
class Page:
    title: str
    section: str
    script: Path
    folder_url: str

    @property
    def name(self) -> str:
        return self.script.stem

    def describe(self) -> dict[str, Any]:
        files = {
            kind: f"{self.folder_url}/{self.name}{suffix}"
            if self.script.with_suffix(suffix).is_file()
            else None
            for kind, suffix in (("script", ".js"), ("style", ".css"), ("icon", ".svg"))
        }
        least = "owner" if self.script == ASSETS / "pages/sql-query.js" else "viewer"
        return {"name": self.name, "title": self.title, "section": self.section, "least_role": least} | files


def gather_pages(modules: Iterable[Module]) -> tuple[list[Page], list[str]]:
    """The pages in the order of the menu, and why any were left out."""
    own = [
        Page(title, section, ASSETS / "pages" / f"{name}.js", "/console/assets/pages")
        for section, pages in _OWN_PAGES.items()
        for title, name in pages.items()
    ]
    taken, added, problems = {page.name: page for page in own}, [], []
    for module in modules:
        try:
            for page in _pages_of(module):
                if (first := taken.setdefault(page.name, page)) is not page:
                    raise ValueError(f"the page {first.title} has the name {page.name} too. Rename the file.")
                added.append(page)
        except ValueError as error:
            problems.append(f"Pages of the module {module.name} are left out: {error}")
    return [own[0], *added, *own[1:]], problems


def file_in(folder: Path | None, name: str) -> Path:
    """Only a script, style or picture that lies directly in the folder."""
    if folder and _FILE_NAME.fullmatch(name) and len(name) < 256:
        path = folder / name
        if path.suffix in MEDIA_TYPES and path.is_file():
            return path
    raise Refusal("not_found", f"The console has no file {name[:80]!a}.")


def library(name: str) -> Path:
    if name not in _LIBRARIES:
        raise Refusal("not_found", f"The console has no library {name[:80]!a}.")
    package, place = _LIBRARIES[name]
    with suppress(PackageNotFoundError):
        if (path := Path(str(distribution(package).locate_file(place)))).is_file():
            return path
    raise Refusal("unconfigured", f"The package {package} is missing.", fix="Install Brain again.")


def _pages_of(module: Module) -> Iterator[Page]:
    if not module.pages:
        return
    if not hasattr(module.pages, "items"):
        raise ValueError('pages must be a dict by title, such as {"Shelves": "pages/shelves.js"}.')
    home = Path(getattr(sys.modules.get(module._declared_in), "__file__", None) or "").parent
    for title, given in module.pages.items():
        script = home / str(given)
        if script.suffix != ".js" or not _FILE_NAME.fullmatch(script.name):
            raise ValueError(f"{script.name!r} must be letters, digits, - and _, followed by .js.")
        if not script.is_file():
            raise ValueError(f"there is no file {given} beside the module's.")
        yield Page(str(title), "", script, f"/console/pages/{script.stem}")
