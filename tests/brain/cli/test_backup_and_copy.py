"""Backup, restore, copy and reload, from the command line."""

import json
import sqlite3
from contextlib import closing

import pytest
from notes import Note, Notebook, Read, Write
from running import PACKED, SUPPORT, Up, run_brain, wait_until

from brain import Restored, handles
from brain._cli.main import main
from brain.kernel.store.engines.sqlite import Sqlite
from brain.kernel.store.maintenance import backups

pytestmark = pytest.mark.real_brain

NOTES = SUPPORT / "notes.py"


@pytest.mark.long
def test_a_brain_is_backed_up_running_then_restored_and_moved_to_postgresql(tmp_path, postgres, capsys):
    def fails(*arguments):
        assert main(arguments) == 1
        return capsys.readouterr().err

    target = postgres.new_database()
    with Up(tmp_path, NOTES, *PACKED) as up, up.client() as brain:
        brain.connect("notes.notebook/*", "notes.noted", "notes.archive/{name}")
        brain.get(Notebook, "a").ask(Write(text="saved"))
        brain.get(Notebook, "waiting").pause()
        brain.get(Notebook, "waiting").send(Note(text="in flight"))
        assert main(["backup", "monday.db"]) == 0
        brain.get(Notebook, "a").ask(Write(text="forgotten"))
        assert "exists already" in fails("backup", "monday.db")
        assert "Stop it first" in fails("restore", "monday.db", "--replace")
        assert "Stop it first" in fails("copy", target)
    with closing(sqlite3.connect("monday.db")) as plain:
        assert plain.execute("select count(*) from outgoing where alias = 'notes.noted'").fetchone() == (1,)
    (tmp_path / "cut.db").write_bytes((tmp_path / "monday.db").read_bytes()[:50_000])
    assert "cannot be read as a backup" in fails("restore", "cut.db", "--replace")
    assert "Add --replace" in fails("restore", "monday.db")
    assert main(["restore", "monday.db", "--replace"]) == main(["copy", target]) == 0
    assert "holds a brain" in fails("copy", target)

    with Up(tmp_path, NOTES, *PACKED, "--database", target) as up, up.client() as brain:
        assert brain.get(Notebook, "a").ask(Write(text="moved")).texts == ["saved", "moved"]
        assert up.run("resume", "notes.notebook/waiting").returncode == 0
        brain.settle()
        assert brain.get("notes.archive/waiting").state()["texts"] == ["in flight"]
        assert main(["backup", "tuesday.db"]) == 0
    assert "Give that with --database again" in run_brain("up", NOTES).stderr
    for data, flags, told, tokens in (
        (".brain", ["--database", target], "are as they were before", 1),
        (".brain", ["--database", target, "--revoke-credentials"], "is revoked", 0),
        (".brain", ["--database", ".brain/brain.db"], "is revoked", 0),  # It is older than the backup.
        ("elsewhere", [], "is revoked", 0),
    ):
        capsys.readouterr()
        assert main(["restore", "tuesday.db", "--data", data, "--replace", *flags]) == 0
        assert told in capsys.readouterr().out
        assert main(["sql", "select count(*) as n from _tokens", "--json", "--data", data, *flags[:2]]) == 0
        assert json.loads(capsys.readouterr().out) == {"n": tokens}
    assert main(["sql", "select state from neurons where neuron like '%book/a'", "--data", "elsewhere"]) == 0
    assert '["saved","moved"]' in capsys.readouterr().out


class Careful(Notebook, alias="keeping.careful"):
    @handles
    def restored(self, _: Restored) -> None:
        self.state.texts.append("restored")


def test_a_restore_fences_old_hosts_resets_cursors_and_is_told_to_modules_first(simulate, tmp_path):
    simulation = simulate(Notebook, Careful)
    brain, database, now = simulation.client(), simulation._database, simulation._clock.now_us
    book, careful = brain.get(Notebook, "a"), brain.get(Careful, "c")
    book.ask(Write(text="one"))
    careful.pause()
    careful.send(Note(text="waiting"))
    backups.write_backup(database, tmp_path / "backup", now(), lambda _: None)
    book.ask(Write(text="forgotten"))
    cursor = book.incoming()
    assert len(list(cursor)) == 2

    backup_at = backups.unpack_backup(tmp_path / "backup", tmp_path / "unpacked")
    with closing(Sqlite(str(tmp_path / "unpacked"))) as unpacked:
        backups.restore(unpacked, database, backup_at, now(), lambda _: None)
    for text in ("two", "three"):  # Their host still has the forgotten state in memory.
        book.ask(Write(text=text))
    assert book.ask(Read()).texts == ["one", "two", "three"]

    journal = book.incoming(Write, after=cursor.resume_sequence, generation=cursor.generation)
    assert [entry.synapse.text for entry in journal] == ["two", "three"]
    assert journal.reset.restored

    simulation.restart()
    careful.resume()
    assert careful.ask(Read()).texts == ["restored", "waiting"]


GREETER = """
from brain import Neuron, Shared, capability

class Greeter(Neuron, alias="reload.greeter", placement=Shared()):
    @capability
    def greet(self) -> str:
        return {}
"""


@pytest.mark.long
def test_reload_restarts_on_a_save_and_outlives_a_broken_one(tmp_path):
    (file := tmp_path / "greeter.py").write_text(GREETER.format("'old'"))
    with Up(tmp_path, file, "--reload") as up, up.client() as brain:
        greeter = brain.get("reload.greeter/g")
        file.write_text(GREETER.format("'unclosed"))
        wait_until(lambda: "goes on as it was" in up.output)
        assert "SyntaxError" in up.output
        assert greeter.call("greet") == "old"
        file.write_text(GREETER.format("'new'"))
        wait_until(lambda: up.output.count("ready http") == 2)
        assert greeter.call("greet") == "new"
