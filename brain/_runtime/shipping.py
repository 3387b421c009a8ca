"""Carries users' modules to the nodes of a cluster, which share no disk with the gateway."""

from __future__ import annotations

import hashlib
import io
import os
import sys
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from brain.contracts.core.errors import ModuleError
from brain.kernel.catalog.loading import Source

BUNDLE_BYTES_MAX = 50 * 2**20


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
