"""The SQL views of devices, their readings and their bad frames."""

from __future__ import annotations

from brain.contracts.sensors import REGISTRY, Readings
from brain.modules.sensors.device.neuron import DeviceNeuron
from brain.native.codec import CAUSES

# SQLite and PostgreSQL have no common way to list a JSON object, so this asks for each cause by name.
BAD_FRAMES_BY_DEVICE = f"""
    select name as device, cause, cast(state -> 'bad_frames' ->> cause as bigint) as frames
    from neurons cross join ({" union all ".join(f"select '{cause}' as cause" for cause in CAUSES)}) as causes
    where type = '{DeviceNeuron.__alias__}' and state ->> 'bad_frames' <> '{{}}'
        and state -> 'bad_frames' ->> cause is not null
"""
BAD_FRAMES_BY_CAUSE = f"select cause, sum(frames) from ({BAD_FRAMES_BY_DEVICE}) as bad group by cause"


def devices_view(dialect: str) -> str:
    heard_ms = "nullif(cast(state ->> 'heard_ms' as bigint), 0)"
    if dialect == "sqlite":
        heard_at = f"strftime('%Y-%m-%dT%H:%M:%fZ', {heard_ms} / 1000.0, 'unixepoch')"
        expires_at = "strftime('%Y-%m-%dT%H:%M:%fZ', lease ->> 'expires_at')"
        bad_frames = "select sum(value) from json_each(state, '$.bad_frames')"
        masked = "coalesce(state ->> 'is_masked', 0)"
    else:
        heard_at = f"timestamptz 'epoch' + {heard_ms} * interval '1 millisecond'"
        expires_at = "cast(lease ->> 'expires_at' as timestamptz)"
        bad_frames = "select sum(cast(value as bigint)) from jsonb_each_text(state -> 'bad_frames')"
        masked = "coalesce(cast(state ->> 'is_masked' as boolean), false)"
    leases = f"items.neuron = '{REGISTRY}' and collection = 'leases'"
    return f"""
        select device, nullif(state ->> 'node', '') as node,
            coalesce(state ->> 'status', 'unheard') as status, {heard_at} as last_heard_at,
            coalesce(cast(state ->> 'good_frames' as bigint), 0) as good_frames,
            cast(coalesce(({bad_frames}), 0) as bigint) as bad_frames, {masked} as masked,
            lease ->> 'identity' as identity, {expires_at} as lease_expires_at
        from (
            select name as device, state, value as lease
            from neurons left join items on {leases} and key = name
            where type = '{DeviceNeuron.__alias__}'
            union all
            select key, null, value from items
            where {leases}
                and not exists (select 1 from neurons where neuron = '{DeviceNeuron.__alias__}/' || key)
        ) as devices
    """


def readings_view(dialect: str) -> str:
    """The view has a row for each sensor of each frame that the devices' journals retain."""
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
