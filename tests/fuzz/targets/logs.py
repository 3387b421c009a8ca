"""What `brain sensors replay` reads: CSV logs, their units, and captures of frames."""

import argparse
import io
import math
from contextlib import ExitStack, redirect_stderr

from brain import Refusal
from brain.modules.sensors.cli import feed
from brain.modules.sensors.importing.log_units import known_unit
from brain.modules.sensors.importing.recordings import is_capture
from brain.modules.sensors.wire.packing import Packer
from brain.modules.sensors.wire.readings import readings_of
from brain.modules.sensors.wire.units import unit_named, unit_of
from brain.native.codec import Decoder
from brain.values import dump_synapse
from tests.fuzz.targets.tables import Style, saved

PARSER = argparse.ArgumentParser()
PARSER.set_defaults(file="input")
feed._add_log_options(PARSER)
OPTIONS = [
    [],
    ["--device=7", "--unit=1"],
    ["--device=shed", "--unit=1", "--timezone=Europe/Berlin", "--date-order=dmy", "--missing=-99"],
    ["--device=7", "--unit=1", "--time-column=d", "--time-column=t", "--skip=x", "--precision=2"],
    ["--device=7", "--unit=1", "--time-format=%d/%m/%Y %H:%M %Z", "--decimal=,"],
]
# The base unit, the factor and the offset.
UNITS = {"°C": ("K", 1, 273.15), "hPa": ("Pa", 100, 0), "km/h": ("m/s", 1 / 3.6, 0), "kWh": ("J", 3.6e6, 0)}
FRAME = Packer(7, "shed").pack([("T", 21.5, "Cel")], 1_893_456_000_000)


def frames_in(file, arguments):
    """None if the file is refused."""
    options = PARSER.parse_args(arguments)
    try:
        with ExitStack() as stack, redirect_stderr(io.StringIO()):
            if is_capture(file):
                return [each.frame for each in feed._read_capture(file, options, stack)], []
            recording = list(feed._read_log(file, options, None, stack)[0])
    except Refusal as refusal:
        return None, refusal.text
    sent = [readings_of(Decoder(each.aid).decode(each.frame)) for each in recording]
    assert sent and all(map(dump_synapse, sent))
    return [each.frame for each in recording], sent


def any_file(draw):
    arguments = draw.pick(*OPTIONS)
    with saved(draw.rest()) as file:
        return frames_in(file, arguments)[0] is not None


def known_values(draw):
    style, is_long = Style(draw), draw.pick(True, False)
    units = {name: draw.pick(*UNITS) for name in ("Luft", "probe 2", "温")[: 1 + draw.below(3)]}
    heading = draw.pick("{} ({})", "{} [{}]", "{}, {}")
    columns = ["sensor", "value", "unit"] if is_long else [heading.format(*each) for each in units.items()]
    rows, expected = [[draw.pick("time", "Timestamp"), "device", *columns]], {}
    for time in style.times():
        values = {name: draw.number() for name in units}
        cells = [[name, style.number(values[name]), units[name]] for name in units]
        rows += [
            [style.time(time), 7, *each] for each in (cells if is_long else [[cell[1] for cell in cells]])
        ]
        expected |= {(time, name): float(values[name]) for name in units}
    with style.file(rows) as file:
        frames, sent = frames_in(file, style.options)
    if frames is None:
        assert not style.is_told, sent
        return False
    found = [(part.sensed_at, each) for part in sent for each in part.readings]
    assert sorted((time, each.sensor) for time, each in found) == sorted(expected), found
    for time, each in found:
        base, factor, offset = UNITS[units[each.sensor]]
        wanted = expected[time, each.sensor] * factor + offset
        assert each.unit == base and math.isclose(each.value, wanted, rel_tol=1e-12, abs_tol=1e-9), each
    return True


def known_capture(draw):
    frames = [Packer(7, "n").pack([("T", float(draw.number()), "K")], 0) for _ in draw.some(4)]
    lines = []
    for frame in frames:
        digits = draw.pick(frame.hex(), frame.hex(":").upper(), frame.hex(" "), ", ".join(map(hex, frame)))
        lines += [*draw.pick([], [""], ["# 3f"]), draw.pick("%s", '"%s",', '{"hex": "%s"}') % digits]
    text = draw.show(draw.pick("\n", "\r\n").join(lines))
    with saved(text.encode(draw.pick("utf-8", "utf-8-sig", "utf-16"))) as file:
        assert frames_in(file, [])[0] == frames
    return True


def any_unit(draw):
    text = draw.rest().decode(errors="replace")
    spelling = known_unit(text)
    for base, factor, offset in (unit_of(text, True), unit_of(text, False), unit_named(spelling or "1")):
        assert base != "" and 0 < factor < math.inf and math.isfinite(offset)
    return spelling is not None


def known_unit_product(draw):
    text, factor = "1", 1.0
    for _ in draw.some(4):
        symbol, size = draw.pick(("km", 1e3), ("ms", 1e-3), ("h", 3600), ("g", 1e-3), ("[in_i]", 0.0254))
        (operator, sign), power = draw.pick((".", 1), ("/", -1)), draw.pick(1, 2, 3, -1, -2)
        text = draw.pick("{}", "({})").format(f"{text}{operator}{symbol}{power}{draw.pick('', '{a}')}")
        factor *= size ** (sign * power)
    assert math.isclose(unit_named(draw.show(text)).factor, factor, rel_tol=1e-12)
    return True


CHECKS = {
    any_file: [
        "\0time,device,sensor,value,unit,state\n2030-01-01T00:00:00Z,7,T,21.5,Cel,"
        "ok\n1893456001,a,P,1e3,hPa,\n",
        '\1Plot Title: a\n"#","Date Time, GMT-04:00","Temp, °F (LGR S/N: 1, SEN S/N: '
        '2)"\n1,01/31/30 01:00:00 PM,70.1\n',
        "\2Datum;Uhrzeit;Temp (min);Regen [mm]\n28.10.2029;02:30;1,5;-99\n28.10.2029;02:10;1.234,5;on\n",
        '\1"TOA5","a"\n"TIMESTAMP","RECORD","T"\n"TS","RN","Deg C"\n"","","Avg"\n"2030-01-01 24:00:00",1,5\n',
        "\1# timezone: Europe/Berlin\ndate\tclock\tam/pm\ttz\tv\n5 Jan 2030\t1:00\tPM\t+01:00\t3 kW\n",
        "\1time (CET),v,utc_offset\n2030-01-05 10:00 EST,1,-5\n9999-12-31 23:00,2,5.5\n0001-01-01 00:00,2,\n",
        "\1#group,a\n,result,table,_time,_value,_field,host\n,,0,2030-01-01T00:00:00.0001Z,1,t,a\n",
        "\3d|t|x|v\n2030/01/31|10:00:00.5|a|1\n",
        "\4time;v\n31/01/2030 10:00 CET;1,5\n",
        f'\0# a\n{FRAME.hex()}\n{{"hex": "{FRAME.hex(" ")}"}},\n',
    ],
    known_values: [],
    known_capture: [],
    any_unit: ["kW.h/(100.km)", "µg/m³", "10*-3.{rssi}", "degrees celsius per hour", "[in_i'Hg]2", "km/B02"],
    known_unit_product: [],
}
