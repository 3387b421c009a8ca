"""The sensor wire format of OpenSynaptic.

`aid` is a device's id, `tid` a template's, `ts` the time as sent, and `n` a value times 10,000.

    encoder, decoder = Encoder(42), Decoder(42)
    data = encoder.encode(1710000000000, "north", "online", [("T1", "ok", "A", scaled(294.65))])
    decoder.decode(data).readings
"""

from array import array
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import Any, Final, Literal, TypeAlias, TypeVar, final

_T = TypeVar("_T")
_Row = TypeVar("_Row")

__all__ = ["BadFrame", "ColumnDecoder", "Columns", "Encoder", "scaled"]

FRAME_BYTES_MAX: Final[int]
SENSORS_MAX: Final[int]
CAUSES: Final[Mapping[str, str]]
"""Each cause of a `BadFrame`, and what it means."""
STATE_LETTERS: Final[Mapping[str, str]]
"""The states that the Python senders shorten."""

# Sensor, state, unit token, n, the firmware's note, and the `sensed_ms` of the frame that carried n.
_Reading: TypeAlias = tuple[str, str, str, int, str | None, int]
# ts, has_aid_prefix, node, state, geohash, url, msg and readings.
_Template: TypeAlias = tuple[int, bool, str, str, str | None, str | None, str | None, tuple[_Reading, ...]]

class BadFrame(ValueError):
    def __init__(self, cause: str, /) -> None: ...
    @property
    def cause(self) -> str: ...

@final
class Frame:
    """A data frame, with all that its template adds. States and tokens are as sent."""

    aid: Final[int]
    tid: Final[int]
    ts: Final[int]
    masked: Final[bool]
    sensed_ms: Final[int]
    """`ts` in Unix milliseconds, or the time of arrival if `ts` is not wall time."""
    stale: Final[bool]
    """Whether it is a DIFF or HEART that is older than its template's values."""
    has_aid_prefix: Final[bool]
    """Whether its FULL began with `aid;`, which changes what some unit tokens mean."""
    node: Final[str]
    state: Final[str]
    geohash: Final[str | None]
    url: Final[str | None]
    msg: Final[str | None]
    readings: Final[tuple[_Reading, ...]]
    @property
    def kind(self) -> Literal["FULL", "DIFF", "HEART"]: ...
    @property
    def carried(self) -> list[bool]:
        """For each reading, whether this frame held its value."""

@final
class Decoder:
    """One device's templates and masking key.

    To resume, give it an earlier decoder's `session_ts` and `heard_ms`, and a `recall` that finds by
    tid what that one had `learned`.
    """

    aid: Final[int]
    session_ts: Final[int]
    """The `ts` that the masking key derives from, or 0."""
    heard_ms: Final[int]
    """When the last accepted frame arrived."""
    def __new__(
        cls,
        aid: int,
        *,
        session_ts: int = 0,
        heard_ms: int = 0,
        recall: Callable[[int], _Template | None] | None = None,
    ) -> Decoder: ...
    def decode(self, data: bytes, arrived_ms: int = 0) -> Frame:
        """`read`, then `accept`."""
    def read(self, data: bytes, arrived_ms: int = 0) -> Frame:
        """The frame, or `BadFrame`. It changes nothing."""
    def accept(self, frame: Frame) -> None:
        """Let the frame just read be the template of later ones."""
    def learned(self) -> dict[int, _Template]:
        """The templates that accepted frames set or changed, by tid, as plain data."""

@final
class Columns:
    """A row for each reading of each good frame. `numpy.asarray` takes a column without a copy."""

    frame: Final[array[int]]
    """The place of the row's frame among those given."""
    series: Final[array[int]]
    """The place in `ColumnDecoder.series` of what the row measures."""
    sensed_ms: Final[array[int]]
    """The frame's time, or 0 if its `ts` is not wall time."""
    n: Final[array[int]]
    carried: Final[array[int]]
    """1 if the frame held the value, and 0 if it is inherited."""
    notes: Final[dict[int, str]]
    """By row, for the few that have one."""
    bad: Final[dict[int, str]]
    """By its place, the cause for each frame that was refused."""

@final
class ColumnDecoder:
    """Any number of devices. It reads what a `Decoder` each would, and remembers between calls."""

    @property
    def series(self) -> list[tuple[int, str, str, str, bool]]:
        """Each aid, sensor, state, unit token and `has_aid_prefix` that was seen. It only grows."""
    def decode(self, frames: Iterable[bytes]) -> Columns: ...

@final
class Encoder:
    """One sender. It opens with three FULL frames, then sends a DIFF or HEART where it can.

    A receiver cannot notice a lost DIFF, so one frame in every `full_every` of a template is FULL.
    """

    aid: Final[int]
    def __new__(cls, aid: int, *, full_every: int = 64) -> Encoder: ...
    def encode(
        self,
        ts: int,
        node: str,
        state: str,
        readings: Iterable[tuple[str, str, str, int]],
        *,
        geohash: str | None = None,
        url: str | None = None,
        msg: str | None = None,
    ) -> bytes:
        """The next frame. `ts` is Unix milliseconds, and a reading is (sensor, state, unit token, n).

        What the wire cannot carry raises `ValueError` and leaves the encoder as it was.
        A receiver reads `url` as an https address.
        """
    def encode_values(
        self,
        ts: int,
        node: str,
        state: str,
        readings: Iterable[tuple[str, str, str, float]],
        *,
        geohash: str | None = None,
        url: str | None = None,
        msg: str | None = None,
    ) -> bytes:
        """As `encode`, with each value in place of its n."""
    def repeat_full(self) -> None:
        """Make each template's next frame a FULL, as is right once a frame may have been lost."""
    def mask(self, session_ts: int) -> None:
        """Mask all later frames. `session_ts` is the `ts` of the first frame that the hub received."""

def group_by_device(frames: Iterable[bytes]) -> tuple[dict[int, list[bytes]], dict[str, int]]:
    """By aid, the frames that pass every check that needs no memory; and by cause, how many do not."""

def device_of(data: bytes) -> int:
    """A frame's aid, or `BadFrame` if its header or checksums are wrong."""

def scaled(value: float) -> int:
    """The n of a value. One that is not finite or does not fit raises `ValueError`."""

def to_base62(n: int) -> str: ...
def from_base62(text: str) -> int: ...
def crc8(data: bytes) -> int: ...
def crc16(data: bytes) -> int: ...
def build_model(model: type[_T], fields: dict[str, Any], names: set[str]) -> _T:
    """A pydantic model from all its fields, unchecked. A frozen one may share its set of `names`."""

def build_readings(
    frame: Frame,
    scale: int,
    describe: Callable[[str, str, str], tuple[dict[str, Any], str, str | None, float, float]],
    model: type[_T],
    names: set[str],
    row: type[_Row],
) -> tuple[datetime, list[_T], list[_Row]]:
    """The frame's time, and for each sensor a `Reading` and a row of the table `readings`.

    By a sensor's id, state and token, `describe` gives the fields of a carried reading with no note, its
    state as a word, and its base unit, factor and offset.
    """
