from datetime import timedelta

import pytest
from desk import Clerk

from brain import ModuleError, Refusal
from brain._runtime.folder import DataFolder
from brain._runtime.keys import read_keys
from brain.kernel.access.vault import EncryptedVault
from brain.testing._gateways import _KEYS


@pytest.fixture
def simulation(simulate):
    return simulate(Clerk)


def test_only_its_holder_reveals_a_text_in_a_script_or_in_a_turn(simulation):
    ann, owner = simulation.client("ann"), simulation.client()
    reference = ann.protect("sesame \0 é")
    simulation.restart()
    assert ann.reveal(ann.get(Clerk, "a").call(Clerk.shout, reference)) == "SESAME \0 É"
    for attempt in (owner.reveal, lambda theirs: owner.get(Clerk, "a").call(Clerk.shout, theirs)):
        with pytest.raises(Refusal, match="not_found"):
            attempt(reference)
    owner.forget(reference)
    assert (
        "sesame"
        not in str(owner.sql("select * from _protected") + owner.sql("select * from _entries")).lower()
    )
    assert ann.reveal(reference).startswith("sesame")
    ann.forget(reference)
    with pytest.raises(Refusal, match="not_found"):
        ann.reveal(reference)


def test_a_text_expires_and_is_then_removed(simulation):
    ann = simulation.client()
    reference = ann.protect("brief", expires_at=simulation.now + timedelta(hours=1))
    simulation.advance(hours=1)
    with pytest.raises(Refusal, match="expired"):
        ann.reveal(reference.model_copy(update={"expires_at": None}))
    ann.protect("another")
    assert ann.sql("select count(*) from _protected") == [(1,)]
    with pytest.raises(Refusal, match="expired"):
        ann.reveal(reference)
    with pytest.raises(Refusal, match="in the future"):
        ann.protect("late", expires_at=simulation.now - timedelta(seconds=1))
    with pytest.raises(Refusal, match="limit"):
        ann.protect("x" * (8 * 2**20 + 1))


def test_each_member_has_a_quota_that_forgetting_and_expiry_free(simulation, monkeypatch):
    monkeypatch.setattr("brain.kernel.access.vault.MEMBER_BYTES_MAX", 3 * 4096)
    ann = simulation.client("ann")
    first = ann.protect("a")
    ann.protect("b" * 6000, expires_at=simulation.now + timedelta(hours=1))
    with pytest.raises(Refusal, match=r"limit.*Forget some"):
        ann.protect("c")
    simulation.client("bob").protect("c")
    ann.forget(first)
    ann.protect("c")
    simulation.advance(hours=1)
    ann.protect("d" * 6000)
    assert simulation.client().sql("select count(*) from _protected") == [(3,)]


def test_the_database_alone_opens_nothing_and_an_old_key_still_does(simulation):
    ann, bob = simulation.client("ann"), simulation.client("bob")
    reference = ann.protect("sesame")
    with pytest.raises(Refusal, match=r"unconfigured.*key file"):
        EncryptedVault(simulation._world, ["another key"]).reveal(reference, None)
    assert EncryptedVault(simulation._world, ["a new key", *_KEYS]).reveal(reference, None) == "sesame"
    theft = f"update _protected set principal = '{bob._read('me')['principal_id']}'"
    simulation._driver.run(simulation._database.write(lambda sql: sql.run_text(theft)))
    with pytest.raises(Refusal, match="altered"):
        bob.reveal(reference)


def test_the_key_is_made_once_and_for_this_user_alone(tmp_path):
    assert read_keys(None, DataFolder(tmp_path)) == read_keys(None, DataFolder(tmp_path))
    assert (tmp_path / "key").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_key_file_may_come_from_any_editor(tmp_path, encoding):
    (file := tmp_path / "keys").write_text(f"# new\r\n {'a' * 32} \r\n\r\n{'b' * 32}", encoding)
    assert read_keys(file, DataFolder(tmp_path)) == ["a" * 32, "b" * 32]


@pytest.mark.parametrize(
    ("content", "told"), [(None, "cannot be read"), (b"", "32"), (b"short", "32"), (b"\x80", "text")]
)
def test_a_bad_key_file_stops_the_start(tmp_path, content, told):
    if content is not None:
        (tmp_path / "keys").write_bytes(content)
    with pytest.raises(ModuleError, match=told):
        read_keys(tmp_path / "keys", DataFolder(tmp_path))
