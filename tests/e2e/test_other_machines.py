"""What other disks, builds and homes do differently."""

import fcntl
import os
import sqlite3

import pytest

from tests.support.transcripts import Transcript
from threadline.store import database, logs
from threadline.store.index import Index
from threadline.store.roots import Roots
from threadline.system import clock, files, ids


def test_a_change_time_alone_starts_no_new_log(machine, repo):
    thread = machine.json("note", "one", cwd=repo)["thread"]
    (log,) = (machine.threads / thread).glob("*.jsonl")
    log.chmod(0o600)  # as setting an extended attribute does
    machine.tl("note", "two", cwd=repo)
    assert list((machine.threads / thread).glob("*.jsonl")) == [log]


def test_the_hosts_name_is_pinned_again_after_a_restore(machine, monkeypatch):
    writer = machine.store / "local" / "writer"
    writer.parent.mkdir(parents=True)
    writer.write_text("0123456789abcdef 1 the-old-laptop")
    monkeypatch.setattr(ids, "_present_name", lambda: "restored")
    ids.writer_id()
    monkeypatch.setattr(ids, "_present_name", lambda: "named-by-the-cafes-wifi")
    assert ids.host() == "restored"


def test_a_durable_write_asks_macos_for_a_full_sync(machine, monkeypatch):
    asked = []
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", lambda _, command: asked.append(command))
    files.replace(str(machine.home / "file"), b"words", durable=True)
    assert asked == [51, 51]  # the file, and its folder


def test_a_sqlite_without_fts5_is_named(monkeypatch):
    class Without(sqlite3.Connection):
        def execute(self, statement):
            return super().execute(statement.replace("fts5", "missing"))

    monkeypatch.setattr(sqlite3, "connect", Without)
    with pytest.raises(database.NoFts5, match="has no FTS5"):
        database.require_fts5()


@pytest.mark.parametrize("cloud", ["CloudStorage/Dropbox", "Mobile Documents/com~apple~CloudDocs"])
def test_work_in_a_cloud_folder_is_not_an_apps_own(machine, cloud):
    for folder in (cloud, "Application Support"):
        repo = machine.repo(f"Library/{folder}/shop")
        Transcript(machine, repo, "main").ask("Add VAT to the invoices").edit("vat.py").say("Done.")
    outcome = machine.json("backfill")
    assert (outcome["sessions"], outcome["left_out"]) == (1, {"temporary": 1})
    report = machine.tl("radar").stdout
    assert cloud in report and "Application Support" not in report


def test_a_printed_command_keeps_a_tab_in_a_path(machine):
    repo = machine.repo("src/o'neil\tcafé  x")
    machine.tl("note", "here", cwd=repo)
    printed = machine.tl("resume", "here", "--print").stdout
    assert machine.run("sh", "-c", f"{printed.partition(' && ')[0]} && pwd").stdout == f"{repo}\n"


def test_doctor_names_a_model_command_that_keeps_its_tools(machine):
    for flags, is_named in (("--tools ''", True), ("--safe-mode --tools ''", False)):
        machine.configure(f'model_command = "claude -p {flags}"')
        assert ("MCP tools on" in machine.tl("doctor", code=1).stdout) == is_named


def test_with_no_index_a_hook_reads_the_open_threads_first(machine, monkeypatch):
    machine.write_log("open-one", {"ts": "2026-01-01T00:00:00Z", "type": "note", "text": "old, and open"})
    for number in range(30):
        machine.write_log(f"done-{number}", {"ts": "2026-07-01T00:00:00Z", "type": "status", "value": "closed"})
    read, real = [], logs.read_all
    monkeypatch.setattr(clock, "time_left", lambda: 1.0)
    monkeypatch.setattr(
        logs, "read_all", lambda folder, *rest, **how: read.append(folder) or real(folder, *rest, **how)
    )
    Index(Roots().default).open_threads()
    assert os.path.basename(read[0]) == "open-one" and len(read) == 31
