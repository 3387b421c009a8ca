"""The SQL views of devices and their bad frames."""

from __future__ import annotations

from brain.contracts.sensors import REGISTRY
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
        select cast(device as text) as device, nullif(state ->> 'node', '') as node,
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
