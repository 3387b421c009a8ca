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
        self._url = url or (None if data else os.environ.get("BRAIN_URL"))
        self._token = token or (None if data else os.environ.get("BRAIN_TOKEN"))
        self._folder = data_folder(data)

    def url_and_token(self) -> tuple[str, str]:
        # The local token is never sent to an address that its own brain did not write down.
        if self._url and not self._token and self._read(URL_FILE) != self._url:
            raise Unavailable(f"The brain at {self._url} needs a token. Set BRAIN_TOKEN, or pass token=.")
        url, token = self._url or self._read(URL_FILE), self._token or self._read(TOKEN_FILE)
        if not url or not token:
            raise self.nobody_there()
        return url, token

    def nobody_there(self, cause: object = None) -> Unavailable:
        if self._url:
            return Unavailable(f"No brain answers at {self._url}: {cause}. Start one there with `brain up`.")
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
