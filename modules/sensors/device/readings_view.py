"""The SQL view `readings`: a row for each sensor of each frame that the devices' journals retain."""

from __future__ import annotations

from brain.contracts.sensors import Readings


def readings_view(dialect: str) -> str:
    if dialect == "sqlite":
        each = "json_each(body, '$.readings') AS reading"
        sensed_at = "strftime('%Y-%m-%dT%H:%M:%fZ', body ->> 'sensed_at')"
        carried = "reading.value ->> 'carried'"
    else:
        each = "jsonb_array_elements(body -> 'readings') AS reading(value)"
        sensed_at = "CAST(body ->> 'sensed_at' AS timestamptz)"
        carried = "CAST(reading.value ->> 'carried' AS boolean)"
    # A neuron that passes readings on must not double them, so only the devices' journals count.
    return f"""
        SELECT body ->> 'device' AS device, reading.value ->> 'sensor' AS sensor, {sensed_at} AS sensed_at,
            CAST(reading.value ->> 'value' AS double precision) AS value, reading.value ->> 'unit' AS unit,
            {carried} AS carried, body ->> 'node' AS node, reading.value ->> 'state' AS state,
            reading.value ->> 'token' AS token, neuron, sequence
        FROM outgoing CROSS JOIN {each}
        WHERE alias = '{Readings.__alias__}' AND substr(neuron, 1, 15) = 'sensors.device/'"""
