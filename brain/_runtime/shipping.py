"""Gives actors the code that their gateway has loaded, though its files have changed or are elsewhere."""

from __future__ import annotations

import hashlib
import io
import os
import sys
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, ClassVar, NamedTuple

from brain.contracts.core.errors import ModuleError
from brain.kernel.catalog.loading import Source

BUNDLE_BYTES_MAX = 50 * 2**20


class Code(NamedTuple):
    sources: list[Source]
    imported: dict[str, bytes]  # The users' files that the gateway has imported, by their paths.
    bundle: bytes | None  # For a joined cluster.
    release: str  # The same for the same code, in whichever folder.

    @classmethod
    def of(cls, sources: list[Source], cluster: str | None) -> Code:
        """To be called as soon as they are imported."""
        ours = {str(file) for root in _roots(sources) for file in files_of(Path(root))}
        loaded = [(name, each) for name, each in list(sys.modules.items()) if type(each) is ModuleType]
        paths = {name: vars(each).get("__file__") or "" for name, each in loaded}
        imported = {
            path: Path(path).read_bytes() for path in ours & {*paths.values()} if path.endswith(".py")
        }
        installed = tuple(f"{source.import_name}." for source in sources if not source.root)
        files = [Path(path) for name, path in paths.items() if f"{name}.".startswith(installed)]
        texts = [*imported.values(), *(file.read_bytes() for file in files if file.is_file())]
        release = hashlib.sha256(b"\0".join(sorted(texts))).hexdigest()[:16]
        return cls(sources, {} if cluster else imported, pack(sources) if cluster else None, release)


class _AsImported(SourceFileLoader):
    source = b""

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self.source, self.path)


class _Finder(PathFinder):
    imported: ClassVar[dict[str, bytes]] = {}

    @classmethod
    def find_spec(cls, fullname: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = super().find_spec(fullname, path, target)
        if (
            spec
            and spec.origin in cls.imported
            and Path(spec.origin).read_bytes() != cls.imported[spec.origin]
        ):
            spec.loader = loader = _AsImported(fullname, spec.origin)
            loader.source = cls.imported[spec.origin]
        return spec


def import_as_before(imported: dict[str, bytes]) -> None:
    """From now on, a file that has been saved since is imported as it was."""
    _Finder.imported = imported
    sys.meta_path[:] = [_Finder if finder is PathFinder else finder for finder in sys.meta_path]


def files_of(root: Path) -> Iterator[Path]:
    """The Python files in the folder itself, and all of each package there that has been imported."""
    yield from sorted(root.glob("*.py"))
    for name, imported in sorted(sys.modules.items()):
        if "." not in name and name != "brain" and str(root / name) in getattr(imported, "__path__", ()):
            for folder, subfolders, files in os.walk(root / name):
                subfolders[:] = [each for each in subfolders if not each.startswith((".", "__pycache__"))]
                yield from (Path(folder, file) for file in sorted(files) if not file.startswith("."))


def pack(sources: Sequence[Source]) -> bytes:
    bundle, size = io.BytesIO(), 0
    with zipfile.ZipFile(bundle, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for place, root in enumerate(_roots(sources)):
            for file in filter(Path.is_file, files_of(Path(root))):
                if (size := size + file.stat().st_size) > BUNDLE_BYTES_MAX:
                    raise ModuleError(
                        f"With {file}, the modules are over the {BUNDLE_BYTES_MAX // 2**20} MiB shipped "
                        "to a cluster. Install them on every node, or keep large files outside the package."
                    )
                archive.write(file, f"{place}/{file.relative_to(root)}")
    return bundle.getvalue()


def unpack(bundle: bytes, sources: Sequence[Source], parent: str) -> list[Source]:
    """The same sources, as this process can import them."""
    folder, roots = Path(parent, f"brain-modules-{hashlib.sha256(bundle).hexdigest()[:16]}"), _roots(sources)
    if not folder.exists():
        with tempfile.TemporaryDirectory(dir=parent) as scratch:
            zipfile.ZipFile(io.BytesIO(bundle)).extractall(f"{scratch}/draft")
            with suppress(OSError):  # Another actor of this node was faster.
                os.rename(f"{scratch}/draft", folder)
    # Ray passes on the gateway's folder, which on this node may hold other code or none.
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) not in roots]
    return [Source(name, root and f"{folder}/{roots.index(root)}") for name, root in sources]


def _roots(sources: Sequence[Source]) -> list[str]:
    return list(dict.fromkeys(source.root for source in sources if source.root))
