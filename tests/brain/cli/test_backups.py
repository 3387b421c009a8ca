"""What `brain backup` writes is all that `brain restore` needs, and a restore lets nobody back in."""

import asyncio
import sqlite3
import stat
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from unittest.mock import patch

import notes
import pytest
from making import load_sqlite

from brain import Refusal
from brain._cli.main import main
from brain._runtime.data_files import prepare_data_files
from brain._runtime.folder import DataFolder
from brain._runtime.keys import read_keys
from brain._runtime.settings import core_settings
from brain.kernel.store.accounts import members
from brain.kernel.store.accounts.credentials import token_digest
from brain.kernel.store.engines.postgres import Postgres
from brain.kernel.store.engines.sqlite import Sqlite
from brain.kernel.store.maintenance.setup import prepare
from brain.modules.stimuli import BlobStore
from brain.testing import Simulation


@contextmanager
def brain_in(data, url=None, **flags):
    """As `brain up` would run it, with the data folder's keys and files."""
    (folder := DataFolder(Path(data))).create()
    settings = core_settings({"data": data, **flags})
    database = Postgres(url, is_threaded=False) if url else Sqlite(f"{data}/brain.db", is_synced=False)
    with (
        closing(database),
        patch("brain.testing._simulation.scratch_database", lambda _: nullcontext(database)),
        patch("brain.testing._gateways._KEYS", read_keys(settings.key_file, folder)),
        Simulation(notes, "stimuli", settings={"data": data, **flags}) as simulation,
    ):
        prepare_data_files(database, settings, simulation._world.catalog.folders())
        yield simulation


def has_token(simulation, token):
    return members.authenticate(simulation._database.reader, token_digest(token)) is not None


def test_a_new_machine_gets_texts_and_blobs_and_no_credential(capsys):
    Path("elsewhere.key").write_text("k" * 32)
    with brain_in("old", key_file="elsewhere.key") as simulation:
        secret = simulation.client("ada").protect("the code")
        blob = BlobStore("old/blobs").put(b"a picture", "image/png")
    assert main(["backup", "monday.db", "--data", "old"]) == 0
    assert stat.S_IMODE(Path("monday.db.key").stat().st_mode) == 0o600
    assert b"k" * 32 not in Path("monday.db").read_bytes()

    # Through a second backup, made before any start has put the files in place.
    assert main(["restore", "monday.db", "--data", "between"]) == 0
    assert "credential is revoked" in capsys.readouterr().out
    assert (
        main(["backup", "again.db", "--data", "between"])
        == main(["restore", "again.db", "--data", "new"])
        == 0
    )
    with brain_in("new", stimuli={"blob_folder": str(Path("media").absolute())}) as simulation:
        assert not has_token(simulation, "token of ada")
        assert simulation.client("ada").reveal(secret) == "the code"
    assert BlobStore("media").read(blob) == b"a picture"
    name = blob.uri.removeprefix("blob:")
    assert Path("media", name).stat().st_mtime_ns == Path("old/blobs", name).stat().st_mtime_ns


def test_a_backup_or_a_restore_that_lacks_the_key_says_so(capsys):
    with brain_in("old") as simulation:
        simulation.client().protect("the code")
    assert main(["backup", "bare.db", "--database", "old/brain.db"]) == 1
    assert "lacks" in (told := capsys.readouterr().err) and "the key of" in told and "blobs" in told
    assert main(["restore", "bare.db", "--data", "new"]) == 1
    assert "bare.db.key" in capsys.readouterr().err
    assert main(["restore", "bare.db", "--data", "new", "--without-key"]) == 0
    assert main(["backup", "after.db", "--data", "new"]) == 0


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-100], lambda data: data.replace(b"picture", b"mixture")]
)
def test_a_damaged_backup_is_refused(capsys, damage):
    with brain_in("old"):
        BlobStore("old/blobs").put(b"a picture", "image/png")
    assert main(["backup", "monday.db", "--data", "old"]) == 0
    Path("monday.db").write_bytes(damage(Path("monday.db").read_bytes()))
    assert main(["restore", "monday.db", "--data", "new"]) == 1
    assert "cut short or changed" in capsys.readouterr().err


def test_a_newer_backup_brings_its_members_to_an_older_copy():
    with brain_in("data") as simulation:
        simulation.client("gone", role="admin")
        assert main(["backup", "monday.db", "--data", "data"]) == 0
        simulation.client()._read("remove_member", "gone")
        simulation.client("joined")
        assert main(["backup", "tuesday.db", "--data", "data"]) == 0
    for day in ("monday", "tuesday"):
        assert main(["restore", f"{day}.db", "--data", "spare", "--replace"]) == 0
    with closing(sqlite3.connect("spare/brain.db")) as db_connection:
        assert sorted(db_connection.execute("select username from _principals")) == [("joined",), ("owner",)]


def test_a_backup_of_a_released_brain_has_its_blobs():
    DataFolder(Path("old")).create()
    load_sqlite("0001", "old/brain.db")
    Path("old/blobs").mkdir()
    blob = BlobStore("old/blobs").put(b"a picture", "image/png")
    main(["backup", "monday.db", "--data", "old"])
    assert main(["restore", "monday.db", "--data", "new", "--without-key"]) == 0
    assert BlobStore("new/restored/stimuli.blob_folder").read(blob) == b"a picture"


def test_todays_members_and_credentials_are_kept(brain_database, request):
    url = brain_database and request.getfixturevalue("postgres").new_database()
    place = ["--data", "data", *(["--database", url] if url else [])]
    with brain_in("data", url) as simulation:
        owner, gone = simulation.client(), simulation.client("gone", role="admin")
        simulation.client("demoted", role="admin")
        gone.connect("notes.notebook/*", "notes.noted", "notes.archive/a")
        texts = [gone.protect("hers"), owner.protect("whsec_" + "A" * 32), owner.protect("forgotten")]
        owner.get("db.webhook/shop").ask("db.webhook.subscribe", {"secret": texts[1].model_dump()})
        assert main(["backup", "monday.db", *place]) == 0
        owner._read("remove_member", "gone")
        owner.get("db.webhook/shop").ask("db.webhook.unsubscribe")
        owner.forget(texts[2])
        simulation.client("demoted", role="viewer"), simulation.client("joined")
    assert main(["restore", "monday.db", "--replace", *place]) == 0
    with brain_in("data", url) as simulation:
        owner = simulation.client()
        owner.settle()
        roles = dict(owner.sql("select username, role from _principals"))
        assert roles == {"owner": "owner", "demoted": "viewer", "joined": "builder"}
        assert (has_token(simulation, "token of gone"), has_token(simulation, "token of joined")) == (
            False,
            True,
        )
        assert owner.sql("select * from connections where module is null") == []
        assert owner.sql("select id from _protected where text <> ''") == [(texts[2].id,)]
        with pytest.raises(Refusal, match="not_found"):
            owner.reveal(texts[1])


def test_the_members_of_another_brain_do_not_replace_the_backups():
    load_sqlite("0001", "released.db")
    DataFolder(Path("data")).create()
    with closing(Sqlite("data/brain.db")) as database:
        prepare(database)
        asyncio.run(database.write(lambda sql: members.first_owner(sql, "f" * 32, "stranger")))
    assert main(["restore", "released.db", "--data", "data", "--without-key"]) == 0
    with closing(sqlite3.connect("data/brain.db")) as db_connection:
        assert sorted(db_connection.execute("select username from _principals")) == [("ada",), ("owner",)]
        assert db_connection.execute("select count(*) from _tokens").fetchone() == (0,)
