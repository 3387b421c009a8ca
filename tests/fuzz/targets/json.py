"""Devices' JSON."""

import json
from datetime import timedelta, timezone

from brain.modules.sensors.formats.json_objects import Json
from tests.fuzz.targets.messages import is_accepted, past_time, require_values

FORMATS = [
    Json(),
    Json(time_zone="Europe/Berlin", units={"t": "Cel"}),
    Json(device="n-{body.a.id}", time_field="at"),
]


def any_message(draw):
    return is_accepted(draw, *FORMATS)


def known_values(draw):
    objects, expected = [], {}

    def member(key, path, depth):
        kind = draw.below(6 if depth < 3 else 4)
        if kind == 4:
            return [member(key, f"{path}[{place}]", depth + 1) for place in draw.some(3)]
        if kind == 5:
            return {f"m{place}": member(key, f"{path}.m{place}", depth + 1) for place in draw.some(3)}
        value = json.loads(draw.number()) if kind < 2 else draw.text() if kind == 2 else draw.pick(True, None)
        if value is not None:
            expected[*key, path] = value
        return value

    for place in draw.some(3):
        device, time = f"node-{place}", past_time(draw)
        zone, seconds = timezone(timedelta(minutes=15 * draw.below(96) - 660)), int(time.timestamp())
        spelled = draw.pick(
            time.astimezone(zone).isoformat(), seconds, str(seconds), seconds * 10**3, seconds * 10**9
        )
        names = [f"s{place}:{draw.text()}:" for place in draw.some(4)]
        objects.append({draw.pick("device", "id"): device, draw.pick("time", "ts"): spelled})
        objects[-1] |= {name: member((device, time), name, 0) for name in names}
    text = json.dumps(objects, ensure_ascii=draw.pick(True, False), indent=draw.pick(None, 1))
    return require_values(draw, FORMATS[0], text, expected)


CHECKS = {
    any_message: [
        '\0{"id":"a","t":21.5,"on":true,"state":"ON","c":{"x":[1,2e30,null,NaN]},"ts":1893456000123}',
        '\1{"Time":"2030-01-01T10:00:00","BME":{"Temperature":"21.5","Pressure":990},"TempUnit":"C",'
        '"PressureUnit":"hPa","ENERGY":{"Power":[1,2]}}',
        '\2[{"device":7,"t":"1e3","time":"2029-10-28T02:30:00"},{"id":"\\ud83c\\udf21","x":"\\u0000"}]',
        '\4{"a":{"id":5},"at":"2030-01-01T00:00:00.5+05:30","v":-1}',
        "\00121.5",
    ],
    known_values: [],
}
