"""Tables of known values, saved in the many ways that spreadsheets and loggers have."""

import csv
import io
import tempfile
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from brain.files import TextFile


@contextmanager
def saved(data):
    with tempfile.NamedTemporaryFile(buffering=0) as file:
        file.write(data)
        yield TextFile(Path(file.name), "input", None, len(data))


class Style:
    """With `options` a file must be read. Without them it may be refused, but never misread."""

    def __init__(self, draw):
        self._draw = draw
        self._zone = ZoneInfo(draw.pick("UTC", "Europe/Berlin", "America/New_York", "Australia/Lord_Howe"))
        self._delimiter, self._mark = draw.pick(*",;\t|"), draw.pick(*".,")
        # A lone 1.234 is documented to be a fraction, so points between thousands need the option.
        self.is_told = draw.pick(True, False)
        self._gap = draw.pick("", "", " ", "'", "," if self._mark == "." else "." * self.is_told)
        self._pattern, order = draw.pick(
            ("%Y-%m-%dT%H:%M:%S%z", "ymd"), ("%Y-%m-%d %H:%M:%S", "ymd"), ("%d.%m.%Y %H:%M:%S", "dmy"),
            ("%d/%m/%Y %H:%M:%S", "dmy"), ("%m/%d/%y %I:%M:%S %p", "mdy"), ("%d %b %Y %H:%M:%S", "dmy"),
            ("%a, %B %d, %Y %H:%M:%S %z", "mdy"), ("", "ymd"),
        )  # fmt: skip
        self.options = [f"--timezone={self._zone}"]
        if self.is_told:
            self.options += [f"--decimal={self._mark}", f"--date-order={order}"]
            self.options += [] if self._pattern else ["--time-format=unix"]

    def times(self):
        """In order, and often across a change of the clocks."""
        draw = self._draw
        start = datetime(2001, 10, 1, tzinfo=UTC) + timedelta(seconds=draw.below(2**30))
        start = draw.pick(start, datetime(2029, 10, 27, 23, tzinfo=UTC), datetime(2030, 3, 10, 5, tzinfo=UTC))
        step = timedelta(seconds=draw.pick(1, 1800, 3600, 86400 * 9))
        times = [start + place * step for place in draw.some(8)]
        # Only the rows' order tells the two passes of a repeated hour apart, and it may not.
        local = [time.astimezone(self._zone) for time in times]
        self.is_told &= all(
            each.replace(fold=0).utcoffset() == each.replace(fold=1).utcoffset() for each in local
        )
        return times

    def time(self, time):
        return time.astimezone(self._zone).strftime(self._pattern) or str(int(time.timestamp()))

    def number(self, text):
        whole, point, fraction = text.removeprefix("-").partition(".")
        grouped = f"{int(whole):,}".replace(",", self._gap)
        return "-" * text.startswith("-") + grouped + self._mark * bool(point) + fraction

    def file(self, rows):
        draw, text = self._draw, io.StringIO()
        text.write(draw.pick("", "", "Exported by a logger\n\n"))
        quoting, ending = draw.pick(csv.QUOTE_MINIMAL, csv.QUOTE_ALL), draw.pick("\n", "\r\n")
        csv.writer(text, delimiter=self._delimiter, quoting=quoting, lineterminator=ending).writerows(rows)
        draw.show((text.getvalue(), self.options))
        return saved(text.getvalue().encode(draw.pick("utf-8", "utf-8-sig", "utf-16")))
