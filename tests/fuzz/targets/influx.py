"""Influx line protocol."""

import re

from brain.modules.sensors.formats.influx import Influx
from tests.fuzz.inputs import AWKWARD
from tests.fuzz.targets.messages import is_accepted, past_time, require_values

FORMATS = [Influx(tags=["room"]), Influx(device="{measurement}-{tags.id}", precision="s", units={"t": "Cel"})]
# The protocol has no sure way to write these in a name.
IN_NAMES = re.sub(r"[\\\n\t]", "", AWKWARD)


def any_message(draw):
    return is_accepted(draw, *FORMATS)


def escaped(text, special):
    return re.sub(f"[{special}]", r"\\\g<0>", text)


def known_values(draw):
    lines, expected = [], {}
    for place in draw.some(4):
        measurement, tag = f"m{draw.text(IN_NAMES)}", f"v{draw.text(IN_NAMES)}"
        time, fields = past_time(draw), []
        for name in [f"f{each}{draw.text(IN_NAMES)}" for each in draw.some(4)]:
            number, whole, text = draw.number(), draw.below(2**40), draw.text()
            quoted = '"' + escaped(text, r'"\\') + '"'
            spelled, value = draw.pick(
                (number, float(number)), (f"-{whole}i", -whole), (f"{whole}u", whole),
                (quoted, text), (quoted, text), ("t", 1), ("FALSE", 0),
            )  # fmt: skip
            fields.append(f"{escaped(name, ',= ')}={spelled}")
            expected[f"h{place}", time, f"{measurement}.{name},k={escaped(tag, ',=')}"] = value
        series = f"{escaped(measurement, ', ')},host=h{place},k={escaped(tag, ',= ')}"
        lines += draw.pick([], [""], ['# a="b'])
        lines.append(f"{series} {','.join(fields)} {int(time.timestamp()) * draw.pick(1, 10**3, 10**9)}")
    return require_values(draw, FORMATS[0], draw.pick("\n", "\r\n").join(lines), expected)


CHECKS = {
    any_message: [
        '\0disk,host=a,path=/,room=b\\ c used=1i,free=2.5e3,ok=t,n=3u,s="x\\"\ny" '
        "1893456000000000000\n# c\nm v=1",
        "\2air,id=7 t=21.5,value=-1 1893456000\r\nair,id=8 t=1 -62135596800\n",
    ],
    known_values: [],
}
