"""The reader of times that `brain send --file` and `brain sensors replay` share."""

from argparse import ArgumentParser
from datetime import UTC

import pytest

from brain import Refusal
from brain.files import Needs, Times, add_file_options


def read(cells, *options, heading="time"):
    """Each time in UTC, to the minute. A cell may come with its series."""
    add_file_options((parser := ArgumentParser()).add_argument)
    column = [(row, *((each, "a") if isinstance(each, str) else each)) for row, each in enumerate(cells)]
    times = Times(parser.parse_args(options), lambda: column, [heading])
    found = [times.read(row, cell) for row, cell, _ in column]
    assert all(time.tzinfo for time in found)
    return [f"{time.astimezone(UTC):%Y-%m-%d %H:%M}" for time in found]


@pytest.mark.parametrize(
    "cell",
    [
        *("2030-01-31T13:05Z", "2030-01-31 13:05:00 UTC", "2030-01-31T14:05+0100", "20300131T130500Z"),
        *(
            "2030/01/31 13:05",
            "31.01.2030 13:05",
            "31.1.30, 13:05:00,5",
            "1/31/2030 1:05 PM",
            "01/31/30 1:05pm",
        ),
        *("31 Jan 2030 13:05", "31-Jan-30 13:05", "January 31, 2030 at 1:05 p.m.", "13:05 31/01/2030"),
        *("Thu, 31 Jan 2030 08:05:00 -0500", "Thu Jan 31 14:05:00 CET 2030", "2030-01-31 08:05 EST"),
        *("2030-01-31 09:05 GMT-04:00", "2030-01-31 18:35 UTC+5:30", "2030-01-31 14:05 Europe/Berlin"),
        *("2030-01-31 14:05:00 +0100 CET", "2030-01-31T14:05+01:00[Europe/Berlin]", "2030-01-31_13:05"),
        *("1896095100", "1896095100.5", "1896095100000", "1896095100000000000", "20300131130500"),
    ],
)
def test_spellings_of_one_time(cell):
    assert read([cell], "--timezone", "UTC") == ["2030-01-31 13:05"]


@pytest.mark.parametrize(
    ("heading", "hour"),
    [
        ("Date Time, GMT-04:00", 16),
        ("Date Time - GMT -0400", 16),
        ("Time (UTC+2)", 10),
        ("Time (+02:00)", 10),
        ("timestamp_utc", 12),
        ("Date-Time (EDT)", 16),
        ("Zeit (MESZ)", 10),
        ("Time [America/Chicago]", 17),
    ],
)
def test_a_heading_gives_the_zone(heading, hour):
    assert read(["2030-06-21 12:00"], heading=heading) == [f"2030-06-21 {hour}:00"]
    assert read(["2030-06-21 12:00"], "--timezone", "UTC+01:00", heading=heading) == ["2030-06-21 11:00"]
    assert read(["2030-06-21 12:00Z"], heading=heading) == ["2030-06-21 12:00"]


@pytest.mark.parametrize(
    ("cells", "options", "heading", "told"),
    [
        (["01/02/2030"], "", "", "2030-02-01 (dmy) or 2030-01-02 (mdy)"),
        (["21/06/30"], "", "", "2030-06-21 (dmy) or 2021-06-30 (ymd)"),
        (["13/01/2030", "01/14/2030"], "--timezone UTC", "", "'01/14/2030' does not fit"),
        (["2030013112", "2030013113"], "", "", "--time-format %Y%m%d%H or --time-format unix"),
        (["2030-01-31 12:00 IST"], "", "", "'IST' is the name of several zones"),
        (["2030-01-31 12:00 XYZT"], "", "", "'XYZT' is not a known zone"),
        (["2030-07-31 12:00"], "", "Time (CET)", "not all its places keep that on 2030-07-31"),
        (["2030-07-31 12:00"], "", "Date.Time..GMT.04.00", "'GMT.04.00' is not a known zone"),
        (["2030-03-31 02:30"], "--timezone Europe/Berlin", "", "--timezone UTC+01:00"),
        (["2030-10-27 02:10", "2030-10-27 02:40"], "--timezone Europe/Berlin", "", "comes twice"),
        ([f"2030-01-31 12:00 {'Asia/' * 400}Tokyo"], "", "", "is not a"),
        (["31/01 12:00"], "--time-format %d/%m~%H:%M", "", "is not a time"),
        *(
            ([cell], "", "", "is not a time")
            for cell in ("Jan 2030", "31 Jan", "12:00", "47514", "2030-02-30", "2030-01-31 00:00-00:15")
        ),
    ],
)
def test_what_is_open_is_refused(cells, options, heading, told):
    with pytest.raises(Refusal) as refusal:
        read(cells, *(each.replace("~", " ") for each in options.split()), heading=heading)
    assert told in refusal.value.text


@pytest.mark.parametrize(
    ("cell", "options", "heading", "time"),
    [
        ("01/02/30 12:00", ["--date-order", "mdy"], "UTC", "2030-01-02 12:00"),
        ("01/02/30 12:00", [], "Date (dd/mm/yy) UTC", "2030-02-01 12:00"),
        ("31.01.2030 24:00", [], "UTC", "2030-02-01 00:00"),
        ("2030013112", ["--time-format", "%Y%m%d%H"], "UTC", "2030-01-31 12:00"),
        ("2030013112", ["--time-format", "unix"], "", "2034-04-30 12:31"),
        ("2030-01-31 12:00 IST", ["--timezone", "Asia/Kolkata"], "", "2030-01-31 06:30"),
        ("2030 12 UTC", ["--time-format", "%Y %H %Z", "--timezone", "Asia/Tokyo"], "", "2030-01-01 12:00"),
        ("2030-10-27 02:10", ["--repeated-time", "later"], "(Europe/Berlin)", "2030-10-27 01:10"),
    ],
)
def test_an_option_or_the_heading_settles_it(cell, options, heading, time):
    assert read([cell], *options, heading=heading) == [time]


def test_the_last_of_many_rows_shows_the_order_of_dates():
    assert read(["01/02/2030"] * 5000 + ["01/13/2030"], heading="UTC")[0] == "2030-01-02 00:00"


def hours(clocks, series="a"):
    cells = [(f"2030-10-27 {clock}", each) for clock, each in zip(clocks.split(), series * 9, strict=False)]
    return " ".join(time[11:] for time in read(cells, "--timezone", "Europe/Berlin"))


def test_the_rows_order_tells_the_repeated_hours_apart():
    assert hours("01:30 02:00 02:30 02:00 02:30 03:00") == "23:30 00:00 00:30 01:00 01:30 02:00"
    assert hours("03:00 02:30 02:00 02:30 02:00 01:30") == "02:00 01:30 01:00 00:30 00:00 23:30"
    # Each series has one row there, so only the file's order tells.
    assert hours("01:50 02:40 02:10 03:00", "abcd") == "23:50 00:40 01:10 02:00"
    assert hours("01:00 02:00 02:00 03:00 01:00 02:00 02:00", "aaaabbb") == (
        "23:00 00:00 01:00 02:00 23:00 00:00 01:00"
    )


def test_the_suggested_command_replaces_a_zone_that_does_not_fit(monkeypatch):
    monkeypatch.setattr("sys.argv", ["brain", "send", *(given := ["--timezone", "Europe/Berlin"])])
    with pytest.raises(Refusal) as unclear:
        read(["2030-03-31 02:30"], *given)
    (needs := Needs()).add(unclear.value, "Row 2")
    with pytest.raises(Refusal, match=r"brain send --timezone OFFSET$"):
        needs.refuse_if_any()
