from pathlib import Path

import beacon
import pytest

from brain import ModuleError
from brain._client.discovery import data_folder
from brain._runtime.settings import configure
from brain.kernel.catalog.loading import load_in_process


def settings(text, encoding="utf-8", **flags):
    Path("brain.toml").write_bytes(text.encode(encoding))
    return configure(load_in_process([beacon]), flags).settings


def test_flags_beat_variables_which_beat_the_file(monkeypatch):
    monkeypatch.setenv("BRAIN_PORT", "2")
    monkeypatch.setenv("BRAIN_PLACEMENT", "own")
    monkeypatch.setenv("BRAIN_BEACON__GREETING", "from a variable")
    monkeypatch.setenv("BRAIN_TOKEN", "not a setting")
    found = settings('port = 1\nplacement = "shared"\nidle_after = "2m"\n[beacon]\ngreeting = "x"', port=3)
    assert (found.port, found.placement, found.idle_after, found.beacon.greeting) == (
        3,
        "own",
        120,
        "from a variable",
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_the_file_reads_the_same_however_it_was_saved(encoding, newline):
    lines = [
        'data = "dätä"',
        '[retention."sensors.device"]',
        'age = "90d"',
        'entries = "none"',
        'size = "1 GiB"',
    ]
    found = settings(newline.join(lines), encoding)
    assert found.retention_of("sensors.device").model_dump() == {
        "age": 90 * 86400,
        "entries": None,
        "size": 2**30,
    }
    assert data_folder() == Path("dätä").absolute()


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ('placment = "own"', "no setting placment. Did you mean placement"),
        ('[beacon]\ngreting = "x"', "no setting beacon.greting. Did you mean greeting"),
        ('[becon]\ngreeting = "x"', "Did you mean beacon"),
        ('[retention."sensors.devise"]\nage = "1d"', "Did you mean sensors.device"),
        ('[retention."sensors.device"]\nages = "1d"', "Did you mean age"),
        ('[retention.sensors.device]\nage = "1d"', r'\[retention."sensors.device"\]'),
        ('idle_after = "5 fortnights"', 'idle_after is wrong: write it like "90d"'),
        ("port = 70000", "port is wrong"),
        ("placement = own", "not valid TOML.*line 1.*straight quotes"),
        ("\nplacement = \u201cown\u201d", "line 2.*left double quotation mark"),
        ("port =\u00a07500", "line 1.*no-break space"),
        ("idle_after = 1,5", "line 1.*decimal point"),
        ("port = 1\nport = 2\n", "line 2.*each key and table once"),
    ],
)
def test_a_wrong_setting_names_its_fix(text, told):
    with pytest.raises(ModuleError, match=told):
        settings(text)
