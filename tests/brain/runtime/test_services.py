import asyncio
import json
import os
import signal

import pytest
from running import PACKED, SUPPORT, Up, wait_until

from brain import AsyncBrain

pytestmark = pytest.mark.real_brain


@pytest.mark.long
def test_services_commands_and_views_of_a_module(tmp_path):
    settings = f'modules = [{json.dumps(str(SUPPORT / "beacon.py"))}]\n[beacon]\ngreeting = "ahoy"'
    (tmp_path / "brain.toml").write_text(settings)
    with Up(tmp_path, *PACKED) as up, up.client() as brain:

        def services():
            return {service["service"]: service for service in brain.status()["services"]}

        def blinks():
            return [
                (row["text"], row["actor"]) for row in brain.sql("select * from blinks order by sequence")
            ]

        assert "refused=invalid" in up.ready_line
        before = services()
        assert wait_until(blinks) == [(f"AHOY from {before['beacon.shouter']['pid']}", None)]

        for name in ("beacon.shouter", "beacon.greeter"):
            os.kill(before[name]["pid"], signal.SIGKILL)
        wait_until(lambda: len(blinks()) == 2)
        assert blinks()[1][0] == f"AHOY from {services()['beacon.shouter']['pid']}" != blinks()[0][0]

        async def crash_and_listen():
            async with AsyncBrain(up.data) as client:
                heard = asyncio.ensure_future(anext(client.stream("blinks")))
                await client.status()
                await client.get("beacon.lamp/main").send_many(
                    ("beacon.blink", {"text": t}) for t in ("crash", "on")
                )
                return await heard

        wait_until(lambda: brain.status()["counters"].get("beacon.exported") == 2)
        assert asyncio.run(crash_and_listen()) == {"text": "on"}
        assert services()["beacon.exporter"]["restarts"] == 1
        assert "The exporter crashed." in up.output
        assert brain.status()["counters"].items() >= {"beacon.exported": 4, "beacon.blinks.all": 4}.items()

    assert up.json("sql", "select text from blinks order by sequence desc limit 1") == [{"text": "goodbye"}]
    greeted = up.run("greet", "you", "--loudly")
    assert (greeted.returncode, greeted.stdout) == (3, "greetings, you --loudly\n")
    assert "greet" in up.run("--help").stdout
