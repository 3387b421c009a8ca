import re
import subprocess
import sys
from pathlib import Path

import pytest
from running import ROOT

from brain._runtime.settings import configure
from brain.contracts.core.errors import ModuleError
from brain.kernel.catalog.loading import load, locate
from brain.modules.sensors.settings import Settings


def configured(text):
    Path("brain.toml").write_text(text)
    return configure(load([locate("sensors")]), {}).catalog.settings[Settings]


@pytest.mark.parametrize(
    ("url", "address"),
    [
        (8080, ("127.0.0.1", 8080)),
        ("0", ("127.0.0.1", 0)),
        ("hub.lan:1", ("hub.lan", 1)),
        ("TCP://[::1]:9/", ("::1", 9)),
        ("mqtt://broker.lan", ("broker.lan", 1883)),
        ("mqtts://[::1]", ("::1", 8883)),
        ("mqtt://10.0.0.1:99", ("10.0.0.1", 99)),
    ],
)
def test_addresses(url, address):
    assert Settings(transports={"a": {"url": url}}).enabled_transports()["a"].address == address


@pytest.mark.parametrize(
    "udp", ["", ":8080", "host", "host:", "::1:80", "65536", -1, 80.5, True, "udp://a:1"]
)
def test_other_addresses_are_refused(udp):
    with pytest.raises(ValueError, match="udp"):
        Settings(udp=udp)


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ('transports.a.url = "mqqt://h"', "There is no transport 'mqqt'. Did you mean mqtt?"),
        ("transports.a.port = 1", "it needs a url"),
        ('transports.data.url = "1"', "name a transport with"),
        ('transports.a = {url = "mqtt://h", usrname = "x"}', "no option usrname. Did you mean username?"),
        ('transports.a.url = "mqtt://me:hunter2@h"', "takes no credentials"),
        ('transports.a = {url = "mqtt://h", password = "hunter2"}', "A password needs a username"),
        ('transports.a = {url = "mqtt://h", ca_file = "ca.pem"}', "Start the URL with mqtts://"),
        ('transports.a = {url = "mqtt://h", topic = "a/#/b"}', "# for the last ones"),
        ('transports.a.url = "uart://dev/ttyS0"', "as in uart:///dev/ttyUSB0"),
        ('transports.a = {url = "uart:///dev/x", baud = 0}', "baud: Input should be greater"),
        ('udp = 1\ntransports.udp.url = "2"', "Give yours another name"),
        ('allow_from = ["lan"]', "'lan' is no IP address or network"),
        ('allow_devices = ["9-1"]', "'9-1' is not a device id"),
        ("allow_devices = [4294967296]", "is not a device id"),
        ('allow_devices = [1]\nassign_ids = "1-2"', "allow_devices would refuse"),
        ('devices.9-5.units.T1 = "K"', "'9-5' is not a device id"),
        ('influx.device = "{topic[1]}"', "has no topic"),
        ('devices.1.units.T1 = "celcius"', "The unit 'celcius' is not known"),
        ('devices.1.unit.T1 = "K"', "Did you mean units?"),
    ],
)
def test_a_mistake_names_its_cause_and_no_password(text, told):
    with pytest.raises(ModuleError, match=re.escape(told)) as raised:
        configured(f"[sensors]\n{text}")
    assert "hunter2" not in str(raised.value) and ".." not in str(raised.value)


def test_a_password_can_come_from_the_environment(monkeypatch):
    monkeypatch.setenv("BRAIN_SENSORS__TRANSPORTS__PLANT__PASSWORD", "hunter2")
    settings = configured('[sensors.transports.plant]\nurl = "mqtts://broker.lan"\nusername = "hub"')
    plant = settings.enabled_transports()["plant"]
    assert plant.password.get_secret_value() == "hunter2"
    assert "hunter2" not in repr(settings) + repr(plant)


def test_the_table_for_fewer_ids_wins_key_by_key():
    settings = configured(
        '[sensors]\nreplay = "strict"\n'
        '[sensors.devices.5]\nunits = { g = "kg" }\nreplay = "recent"\n'
        '[sensors.devices.1-9]\nunits = { g = "g", W = "J" }\noffline_after = "7s"\n'
    )
    five, six, ten = map(settings.rules_of, (5, 6, 10))
    assert (five.units["g"].factor, five.units["W"].base, six.units["g"].factor) == (1, "J", 0.001)
    assert [(each.is_strict, each.offline_after_ms) for each in (five, six, ten)] == [
        (False, 7000),
        (True, 7000),
        (True, 300_000),
    ]


def test_the_manuals_examples_load():
    page = (ROOT / "docs/sensors.md").read_text() + (ROOT / "docs/fleets.md").read_text()
    examples = re.findall(r"^```toml\n(\[sensors.*?)^```", page, re.DOTALL | re.MULTILINE)
    assert len([configured(example) for example in examples]) >= 3


def test_dialing_imports_neither_ray_nor_sqlalchemy_nor_an_unused_library():
    code = (
        "import sys; from brain.modules.sensors.transports.schemes import dial; dial('udp://1');"
        "print(*{'ray', 'sqlalchemy', 'paho', 'aioquic', 'serial'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "\n"
