"""Writes a result of any size to a Parquet file, in constant memory."""

from __future__ import annotations

import os
import pickle
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from brain._client.arrow import TableBuilder
from brain._client.columns import unique_names
from brain.contracts.core.errors import Refusal, Unavailable

_BATCH_BYTES = 16 * 2**20
_VALUE_BYTES = 50  # About what Python adds to each value.


def write_parquet(name: str, query: str, result: Iterator[Sequence[Any]]) -> int:
    """`result` gives the columns' names and then each row. Returns the number of rows."""
    from pyarrow.parquet import ParquetWriter  # By now, a missing extra has been explained.

    try:
        file = _destination(name)
        # A file's types come before its rows, but the last row may change them. So the rows wait on the disk.
        with tempfile.TemporaryFile(dir=file.parent) as spool:
            if not (columns := next(result)):
                raise Refusal("invalid", "The query has no columns.", fix="Select at least one.")
            builder, sizes = TableBuilder(unique_names(columns), query), []
            for batch in _batches(result):
                builder.see(batch)
                pickle.dump(batch, spool)
                sizes.append(len(batch))
            spool.seek(0)
            with tempfile.TemporaryDirectory(prefix=".parquet-", dir=file.parent) as scratch:
                with (draft := Path(scratch, "draft")).open("wb") as sink:
                    with ParquetWriter(sink, builder.build([]).schema, compression="zstd") as writer:
                        for _ in sizes:
                            writer.write_table(builder.build(pickle.load(spool)))
                    sink.flush()
                    os.fsync(sink.fileno())
                draft.chmod(0o600)  # SQL sees private neurons too.
                draft.replace(file)
    except OSError as error:
        raise Unavailable(
            f"{name} cannot be written: {error.strerror or error}. "
            "Name a file in a folder that exists, has room and is yours to write in."
        ) from None
    return sum(sizes)


def _destination(name: str) -> Path:
    """Only an earlier export is replaced, so that a slip cannot destroy the database or a query's file."""
    file = Path(os.path.realpath(name))
    if name == "-" or name.endswith(os.sep) or (os.path.exists(name) and not os.path.isfile(name)):
        raise Refusal("invalid", f"{name} is not a file.", fix="Name one, as in --parquet result.parquet.")
    if not name:
        raise Refusal("invalid", "The file's name is empty.", fix="Give one, as in --parquet result.parquet.")
    if file.exists():
        with file.open("rb") as old:
            if old.read(4) not in (b"PAR1", b""):
                fix = "Choose a new name, or remove it first."
                raise Refusal("conflict", f"{name} exists already, and is not Parquet.", fix=fix)
    return file


def _batches(rows: Iterable[Sequence[Any]]) -> Iterator[list[Sequence[Any]]]:
    batch, size = [], 0
    for row in rows:
        batch.append(row)
        size += _VALUE_BYTES * len(row) + sum(
            len(each) for each in row if isinstance(each, str | bytes | list)
        )
        if size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
