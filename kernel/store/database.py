"""What the kernel needs of a database, whichever it is."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

from brain.contracts.core.errors import Unavailable
from brain.kernel.options import SCHEMA_NAME

if TYPE_CHECKING:  # A service's actor reads this file, and starts sooner without SQLAlchemy.
    from sqlalchemy import Connection

    from brain.kernel.store.sql import Sql

T = TypeVar("T")

Parameters = Sequence[Any] | Mapping[str, Any]
Result = tuple[list[str], Iterator[Sequence[Any]]]

SQLITE = "sqlite:///"
POSTGRESQL = "postgresql://"

_SCHEMA = "schema="


class LeaseStatus(NamedTuple):
    is_leading: bool
    has_peers: bool  # Another gateway has served this database in the last few seconds.


class Lead(Protocol):
    """One gateway's claim to be the one that runs the hosts. It saves work; safety does not need it."""

    lapse_seconds: float  # How long the claim of a dead gateway may stand.

    async def claim(self) -> LeaseStatus:
        """To be repeated every second."""

    async def resign(self) -> None: ...

    async def tell(self, hint: str) -> None:
        """Pass a word to the other gateways, if this database can."""

    def listen(self) -> AsyncIterator[str]:
        """Yields "" once hints can arrive, and then each hint. Ends at once if none can."""


class Database(ABC):
    """Every failure surfaces as `StoreUnavailable`."""

    description: str  # Where it is, without any password.

    @property
    @abstractmethod
    def reader(self) -> Sql:
        """Each statement sees all that was committed before it. It blocks, so a gateway uses the next two."""

    async def read(self, work: Callable[[Sql], T]) -> T:
        """Run reads that take a bounded number of rows. If they must wait, the event loop does not."""
        return work(self.reader)

    @abstractmethod
    async def scan(self, work: Callable[[Sql], T]) -> T:
        """Run reads that may grow with a table, on another thread."""

    @abstractmethod
    async def write(self, work: Callable[[Sql], T]) -> T:
        """Run `work` in one transaction, maybe on another thread, and return once that is synced to disk."""

    @abstractmethod
    def altering(self) -> AbstractContextManager[Connection]:
        """A transaction for changing the schema. Of several processes, one at a time gets it."""

    @abstractmethod
    def snapshot(self) -> AbstractContextManager[Connection]:
        """Reads that all see one moment, and hold up no writer."""

    @abstractmethod
    def query(self, text: str, parameters: Parameters, seconds_max: float) -> AbstractContextManager[Result]:
        """A user's query: its column names and rows. It cannot write. Safe on any thread."""

    @abstractmethod
    def lead(self) -> Lead: ...

    @abstractmethod
    def used_bytes(self, sql: Sql) -> int:
        """Without the space that deleted rows have left for new ones."""

    @abstractmethod
    def close(self) -> None: ...

    async def wait_for_writers(self) -> None:  # noqa: B027
        """Until each transaction that is now adding entries has ended. Only then is no gap still to fill."""

    def disk_bytes(self) -> tuple[int, int] | None:
        """The size of its disk and how much of that is free, if it can tell."""
        return None

    def wal_bytes(self) -> int:
        """The size of a write-ahead log that belongs to this brain alone."""
        return 0

    @abstractmethod
    def old_reader(self, sql: Sql) -> str | None:
        """What an open transaction keeps the database from cleaning up, once that is much. It may be slow."""

    def spare_connections(self, sql: Sql) -> int | None:
        """How many more the server would take, or None if there is no limit that it knows of."""
        return None

    def is_locked_by(self, pid: int) -> bool:
        """Whether that process keeps all others from writing, with nothing to stop it but its end."""
        return False


def split_schema(url: str) -> tuple[str, str | None]:
    """A PostgreSQL URL as libpq takes it, and the schema that `with_schema` has added."""
    address, _, query = url.partition("?")
    options = [option for option in query.split("&") if option]
    schemas = [option.removeprefix(_SCHEMA) for option in options if option.startswith(_SCHEMA)]
    if not schemas or not url.startswith(POSTGRESQL):
        return url, None
    if not SCHEMA_NAME.fullmatch(schemas[-1]):
        raise Unavailable("A schema's name is up to 63 lower-case letters, digits and underscores.")
    others = "&".join(option for option in options if not option.startswith(_SCHEMA))
    return f"{address}?{others}" if others else address, schemas[-1]


def with_schema(url: str, schema: str | None) -> str:
    """One text then tells actors and the data folder where a brain is. The URL's own schema wins."""
    if schema is None or not url.startswith(POSTGRESQL) or split_schema(url)[1]:
        return url
    return f"{url}{'&' if '?' in url else '?'}{_SCHEMA}{schema}"
