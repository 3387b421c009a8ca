"""SenML."""

import json

from brain.modules.sensors.formats.senml import Senml
from tests.fuzz.targets.messages import ARRIVED_AT, is_accepted, past_time, require_values

FORMATS = [Senml(), Senml(device="{sender}", units={"t": "Cel"}), Senml(device="n-{base_name}")]


def any_message(draw):
    return is_accepted(draw, *FORMATS)


def known_values(draw):
    """A base field holds until a later record gives it again."""
    records, expected = [], {}
    for place in draw.some(8):
        record = {}
        if not place or draw.below(3) == 0:
            device = f"urn:dev:{draw.below(3)}"
            record["bn"] = device + draw.pick("", ":", "/")
        if not place or draw.below(3) == 0:
            base_time = draw.pick(ARRIVED_AT, past_time(draw))
            record["bt"] = 0 if base_time is ARRIVED_AT else base_time.timestamp()
        if not place or draw.below(3) == 0:
            record["bv"] = base_value = draw.pick(0, float(draw.number()))
        time, name = draw.pick(base_time, past_time(draw)), f"s{place}{draw.text()}x"
        label, value = draw.pick(("v", float(draw.number())), ("vs", draw.text()), ("vb", False))
        records.append(record | {"n": name, "t": (time - base_time).total_seconds(), label: value})
        expected[device, time, name] = base_value + value if label == "v" else value
    return require_values(draw, FORMATS[0], json.dumps(records), expected)


CHECKS = {
    any_message: [
        '\0[{"bn":"urn:dev:ow:10e2:","bt":1.8e9,"bu":"A","bver":5,"n":"volt","u":"V","v":120.1},'
        '{"n":"amp","t":-5,"v":1.2},{"n":"amp","t":-5,"v":1.3,"s":4,"bs":1e99,"bv":1e30}]',
        '\1[{"bn":"/3303/0/","n":"5700","u":"lat","v":60},{"n":"5700","u":"lon","v":24},{"n":"o","vb":true}]',
        '\2[{"n":"t","v":1,"u":"Ym9/(km.s-2)"},{"n":"l","vs":"Room"},{"n":"d","vd":"aGk"}]',
    ],
    known_values: [],
}
