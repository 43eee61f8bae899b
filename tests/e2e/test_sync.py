"""Two homes that edit one thread offline, and the sync tools between them."""

import json
import shutil

import pytest

from tests.support.faults import Namespace, holding, listed, notes_of
from tests.support.machine import Machine
from tests.support.syncthing import Syncthing


class Git:
    def __init__(self, remote, *machines):
        self.machines = machines
        machines[0].run("git", "init", "-q", "--bare", remote)
        for machine in machines:
            machine.threads.parent.mkdir(parents=True)
            script = f"git init -q; git config core.autocrlf true; git remote add origin {remote}"
            machine.run("sh", "-ec", script, cwd=machine.threads.parent)

    def sync(self):
        script = """
            git add -A; git commit -q --allow-empty -m sync; git fetch -q
            if git rev-parse -q --verify origin/main; then git merge -q --allow-unrelated-histories origin/main; fi
            git push -q origin main
        """
        for machine in (*self.machines, self.machines[0]):
            machine.run("sh", "-ec", script, cwd=machine.threads.parent)


@pytest.fixture
def laptop(tmp_path):
    return Machine(tmp_path / "laptop")


@pytest.fixture(params=["git", pytest.param("syncthing", marks=pytest.mark.long)])
def tool(request, machine, laptop, tmp_path):
    if request.param == "git":
        yield Git(tmp_path / "remote.git", machine, laptop)
        return
    if not shutil.which("syncthing"):
        pytest.skip("syncthing is not installed")
    network = Namespace("net")
    try:
        yield Syncthing(network, machine, laptop)
    finally:
        network.close()


def as_stored(machine, thread_id):
    machine.tl("show", thread_id)
    return json.loads((machine.threads / thread_id / "thread.json").read_text())


def test_two_homes_edit_offline_sync_and_agree(machine, laptop, tool):
    shared, doomed = (machine.json("note", text)["thread"] for text in ("first", "doomed"))
    machine.tl("note", "the word is zanzibar", "--thread", shared)
    own = laptop.json("new", "first")["thread"]
    tool.sync()
    assert not (laptop.threads / shared / "thread.json").exists()

    for home in (machine, laptop):
        home.tl("note", f"from {home.home.name}", "--thread", shared)
        home.tl("set", "next", f"next of {home.home.name}", "--thread", shared)
        home.write_log(shared, {"ts": "2026-01-01", "type": "note", "text": f"by hand at {home.home.name}"})
    laptop.tl("redact", shared, "zanzibar", "--yes")
    laptop.tl("note", "written after its removal", "--thread", doomed)
    machine.tl("redact", doomed, "--yes")
    tool.sync()

    assert sorted(listed(machine)) == sorted(listed(laptop)) == sorted([shared, own])
    stored = as_stored(machine, shared)
    assert (stored, stored["next_action"], stored["damage"]) == (as_stored(laptop, shared), "next of laptop", [])
    by_both = [f"{how} {name}" for how in ("from", "by hand at") for name in ("home", "laptop")]
    assert sorted(notes_of(machine, shared)) == sorted(["first", "the word is [redacted]", *by_both])
    assert holding(machine.store / "local", "zanzibar") == []


def test_a_removal_that_arrives_by_git_takes_the_other_machines_caches_too(machine, laptop, tmp_path):
    git = Git(tmp_path / "remote.git", machine, laptop)
    thread_id = machine.json("note", "zanzibar")["thread"]
    git.sync()
    assert listed(laptop) == [thread_id]
    machine.tl("redact", thread_id, "--yes")
    git.sync()
    assert (listed(laptop), holding(laptop.threads, "zanzibar"), holding(laptop.store / "local", "zanzibar")) == (
        [],
        [],
        [],
    )


def test_git_merges_a_redaction_with_an_append_to_the_same_log(machine, laptop, tmp_path):
    git = Git(tmp_path / "remote.git", machine, laptop)
    thread_id = machine.json("new", "Orders")["thread"]
    machine.tl("note", "zanzibar", "--thread", thread_id)
    git.sync()
    laptop.tl("redact", thread_id, "zanzibar", "--yes")
    machine.tl("note", "meanwhile", "--thread", thread_id)
    git.sync()
    assert notes_of(machine, thread_id) == notes_of(laptop, thread_id) == ["[redacted]", "meanwhile"]


def test_a_root_that_arrives_by_sync_gets_its_own_stignore_before_its_first_projection(machine):
    """Syncthing never sends that file, and without it `thread.json` would travel and conflict."""
    machine.write_log("t", {"ts": "2026-07-31", "type": "open"})
    machine.tl("show", "t")
    assert "(?d)thread.json" in (machine.threads.parent / ".stignore").read_text()


def test_the_persons_own_git_files_are_not_overwritten(machine):
    machine.threads.mkdir(parents=True)
    (machine.threads.parent / ".gitignore").write_text("mine\n")
    machine.tl("new", "first")
    assert (machine.threads.parent / ".gitignore").read_text() == "mine\n"


def test_a_half_arrived_file_hides_nothing(machine, laptop):
    thread_id = laptop.json("note", "one")["thread"]
    laptop.tl("note", "two", "--thread", thread_id)
    [log] = (laptop.threads / thread_id).glob("*.jsonl")
    data, arriving = log.read_bytes(), machine.threads / thread_id / log.name
    arriving.parent.mkdir(parents=True)
    arriving.with_name(f".syncthing.{log.name}.tmp").write_bytes(data[:50])
    assert listed(machine) == []
    arriving.write_bytes(data[:-9])
    machine.tl("note", "meanwhile", "--thread", thread_id)
    arriving.write_bytes(data[:-9] + bytes(9))
    assert notes_of(machine, thread_id) == ["one", "meanwhile"]
    arriving.write_bytes(data)
    assert notes_of(machine, thread_id) == ["one", "two", "meanwhile"]
    assert machine.json("show", thread_id)["damage"] == []


def newer_file_wins(*machines):
    """The rudest of sync tools: it keeps no conflict copy."""
    for source, target in (machines, machines[::-1]):
        source.run("cp", "-a", "-u", f"{source.threads}/.", target.threads)


def test_a_copied_home_loses_no_event(machine, laptop):
    thread_id = machine.json("note", "one")["thread"]
    machine.run("cp", "-a", machine.store, laptop.store)
    for home in (machine, laptop):
        home.tl("note", home.home.name, "--thread", thread_id)
    newer_file_wins(machine, laptop)
    assert notes_of(machine, thread_id) == notes_of(laptop, thread_id) == ["one", "home", "laptop"]


@pytest.mark.parametrize("restored", [".", "personal"], ids=["the home", "the root"])
def test_a_restored_backup_loses_no_event(machine, laptop, tmp_path, restored):
    thread_id = machine.json("note", "one")["thread"]
    machine.run("cp", "-a", machine.store, tmp_path / "backup")
    machine.tl("note", "two", "--thread", thread_id)
    shutil.copytree(machine.threads, laptop.threads)
    machine.run("cp", "-a", f"{tmp_path}/backup/{restored}/.", machine.store / restored)
    machine.tl("note", "three", "--thread", thread_id)
    newer_file_wins(machine, laptop)
    assert notes_of(machine, thread_id) == notes_of(laptop, thread_id) == ["one", "two", "three"]
