"""Media as files named by their content. Past the size limit, the oldest make room."""

from __future__ import annotations

import os
import re
import tempfile
import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator

from brain import Bytes, Refusal, Unavailable, resource
from brain.contracts.stimuli import Ref

SCHEME = "blob:"
BLOB_BYTES_MAX = 16 * 2**20
# A file takes whole blocks. Counting those also bounds the number of files.
_BLOCK_BYTES = 4096
_DIGEST = re.compile(r"[0-9a-f]{64}")
_DRAFT = ".draft-"


class Settings(BaseModel):
    """The table `[stimuli]` of brain.toml."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    blob_folder: Path = Field(default=Path("blobs"), validate_default=True)
    """Where pictures and audio are stored. A relative path is inside the data folder. In a cluster, every
    node must see the folder.
    """
    blob_store_size: Bytes = Field(default=2**30, ge=_BLOCK_BYTES)
    """The size past which the oldest blobs are deleted, counted in blocks of 4 KiB. Each gateway counts only
    the blobs that it found at its first write or has stored since, so several gateways can each fill this
    size.
    """

    @field_validator("blob_folder")
    @classmethod
    def _in_data_folder(cls, folder: Path, info: ValidationInfo) -> Path:
        return Path((info.context or {}).get("data", ""), folder)


class BlobStore:
    """Any number of processes may read a folder, and one may write it."""

    def __init__(self, folder: str | os.PathLike[str], bytes_max: int = 2**30) -> None:
        self._folder = Path(folder)
        self._bytes_max = bytes_max
        self._lock = threading.Lock()
        self._sizes: OrderedDict[str, int] | None = None  # Oldest first.
        self._bytes_used = 0

    def read(self, ref: Ref | str) -> bytes | None:
        """The bytes, or None once they have made room for newer ones."""
        uri = ref if isinstance(ref, str) else ref.uri
        if not (uri.startswith(SCHEME) and _DIGEST.fullmatch(digest := uri.removeprefix(SCHEME))):
            reason = f"{uri[:80]!a} is not in the blob store, whose addresses are blob: and a SHA-256."
            raise Refusal("invalid", reason)
        try:
            return (self._folder / digest).read_bytes()
        except FileNotFoundError:
            return None

    def put(self, data: bytes, mime: str) -> Ref:
        """Returns once the bytes are on disk. Storing the same ones again makes them the newest."""
        size = _blocks(len(data))
        size_max = min(BLOB_BYTES_MAX, self._bytes_max // _BLOCK_BYTES * _BLOCK_BYTES)
        if size > size_max:
            reason = f"This blob has {len(data):,} bytes, and the limit is {size_max:,}."
            raise Refusal("limit", reason, fix="Split it, or store it elsewhere and send that address.")
        if not data:
            raise Refusal("invalid", "This blob is empty.")
        digest = sha256(data).hexdigest()
        ref = Ref(uri=SCHEME + digest, mime=mime, bytes=len(data))
        try:
            with self._lock:
                self._keep(digest, data, size)
        except OSError as error:
            self._sizes = None
            raise Unavailable(f"The blob store cannot be written: {error.strerror}.") from None
        return ref

    def _keep(self, digest: str, data: bytes, size: int) -> None:
        if self._sizes is None:
            self._sizes = self._survey()
            self._bytes_used = sum(self._sizes.values())
        self._bytes_used -= self._sizes.pop(digest, 0)
        while self._bytes_used + size > self._bytes_max:
            oldest, freed = self._sizes.popitem(last=False)
            (self._folder / oldest).unlink(missing_ok=True)
            self._bytes_used -= freed
        descriptor, draft = tempfile.mkstemp(dir=self._folder, prefix=_DRAFT)
        with open(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        os.replace(draft, self._folder / digest)
        folder = os.open(self._folder, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
        self._sizes[digest] = size
        self._bytes_used += size

    def _survey(self) -> OrderedDict[str, int]:
        """What is there already. Files that are not ours are left alone."""
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        found = []
        for path in self._folder.iterdir():
            with suppress(FileNotFoundError):
                if path.name.startswith(_DRAFT):
                    path.unlink()
                elif _DIGEST.fullmatch(path.name):
                    status = path.stat()
                    found.append((status.st_mtime_ns, path.name, _blocks(status.st_size)))
        return OrderedDict((name, size) for _, name, size in sorted(found))


def _blocks(size: int) -> int:
    return -(-size // _BLOCK_BYTES) * _BLOCK_BYTES


class BlobReader:
    """What a neuron gets. It cannot write, since only the gateway keeps count of the store's size."""

    def __init__(self, store: BlobStore) -> None:
        self.read = store.read


@resource
def blobs(settings: Settings) -> Iterator[BlobReader]:
    """In a handler: `self.use(blobs).read(stimulus.data.ref)`."""
    yield BlobReader(BlobStore(settings.blob_folder))
