import pytest

from brain.modules.sensors.transports.lines import LineSplitter


@pytest.mark.parametrize("cut", range(10))
def test_a_long_line_that_starts_blank_is_passed_on_to_be_counted_wherever_it_is_cut(cut):
    splitter, data = LineSplitter(4), b"      x \n \nok\n"
    long, short = splitter.feed(data[:cut]) + splitter.feed(data[cut:])
    assert (len(long) > 4, short) == (True, b"ok")
