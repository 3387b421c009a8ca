"""Where a brain keeps its files, and how a script finds the brain from them."""

from __future__ import annotations

import os
from pathlib import Path

from brain.contracts.core.errors import Unavailable

DEFAULT_FOLDER = ".brain"
SETTINGS_FILE = "brain.toml"
URL_FILE = "url"
TOKEN_FILE = "token"

PathLike = str | os.PathLike[str]


def data_folder(given: PathLike | None = None) -> Path:
    return Path(given or os.environ.get("BRAIN_DATA") or _folder_in_settings() or DEFAULT_FOLDER).absolute()


def _folder_in_settings() -> str | None:
    if not os.path.exists(SETTINGS_FILE):
        return None
    from brain._client.settings_file import read_settings_file

    folder = read_settings_file(Path(SETTINGS_FILE)).get("data")
    return folder if isinstance(folder, str) else None


class Location:
    """Arguments beat the environment. Files are read at each dial, as a restart may change the port."""

    def __init__(self, data: PathLike | None, url: str | None, token: str | None) -> None:
        given = url or (None if data else os.environ.get("BRAIN_URL")) or ""
        self._urls = [each for part in given.split(",") if (each := part.strip())]
        self._reached: str | None = None
        self._token = token or (None if data else os.environ.get("BRAIN_TOKEN"))
        self._folder = data_folder(data)

    def url_and_token(self) -> tuple[str, str]:
        urls, token = self.urls_and_token()
        return self._reached if self._reached in urls else urls[0], token

    def urls_and_token(self) -> tuple[list[str], str]:
        """In the order in which to try them. The one that was reached last has since been lost or left."""
        own = self._read(URL_FILE) if not (self._urls and self._token) else None
        # The local token is never sent to an address that its own brain did not write down.
        for url in () if self._token else (url for url in self._urls if url != own):
            raise Unavailable(f"The brain at {url} needs a token. Set BRAIN_TOKEN, or pass token=.")
        urls, token = self._urls or ([own] if own else []), self._token or self._read(TOKEN_FILE)
        if not urls or not token:
            raise self.nobody_there()
        first = urls.index(self._reached) + 1 if self._reached in urls else 0
        return urls[first:] + urls[:first], token

    def note_reached(self, url: str) -> None:
        self._reached = url

    def nobody_there(self, cause: object = None) -> Unavailable:
        if self._urls:
            where = " or ".join(self._urls)
            return Unavailable(f"No brain answers at {where}: {cause}. Start one there with `brain up`.")
        return Unavailable(
            f"No brain is running on {self._folder}. Start one with `brain up your_module.py`, "
            "or point to a running one with BRAIN_DATA, or BRAIN_URL and BRAIN_TOKEN."
        )

    def _read(self, name: str) -> str | None:
        try:
            return (self._folder / name).read_text().strip()
        except (FileNotFoundError, NotADirectoryError):
            return None
        except PermissionError:
            reason = (
                f"{self._folder} belongs to another user. Run as that user, or set BRAIN_URL and BRAIN_TOKEN."
            )
            raise Unavailable(reason) from None
