"""A payload with no `cwd`, as Cursor's, from a process that runs in a folder of its own."""

import json
import sys

import pytest

from tests.support.checks import hook_errors


@pytest.fixture
def work(machine):
    machine.configure(f'[roots.work]\nfolders = ["{machine.home}/work"]\n')
    (machine.store / "work" / "threads").mkdir(parents=True)
    return machine.repo("work/app", branch="fix/invoices")


def play_a_turn(session, process_folder, **where):
    session.record("user", "Find out why the merger invoices are doubled")
    for name, fields in (("start", {}), ("edit", {"tool_input": {"file_path": "invoices.py"}}), ("stop", {})):
        payload = json.dumps({"session_id": session.id, **where, **fields})
        argv = ("/bin/sh", session.machine.hook, name, sys.executable)
        session.machine.run(*argv, cwd=process_folder, env=session.env, input=payload)


def edited_in(machine, root):
    threads = machine.store / root / "threads"
    events = [event for thread in machine.thread_ids(threads) for event in machine.events(thread, threads=threads)]
    return {file for event in events for file in event.get("files", ())}


@pytest.mark.parametrize("others", [[], ["work/lib"]])
def test_the_editors_open_folder_decides(machine, repo, work, others):
    folders = [str(work), *(str(machine.repo(name)) for name in others)]
    play_a_turn(machine.session(work), repo, workspace_roots=folders)
    assert edited_in(machine, "work") == {"invoices.py"}
    assert machine.thread_ids() == hook_errors(machine) == []


def test_the_saved_folder_serves_when_the_payload_has_none(machine, repo, work):
    session = machine.session(work)
    session.start()
    play_a_turn(session, repo)
    assert edited_in(machine, "work") == {"invoices.py"}
    assert machine.thread_ids() == hook_errors(machine) == []


@pytest.mark.parametrize("where", [{}, {"cwd": "."}, {"workspace_roots": []}, {"workspace_roots": [7, "app"]}], ids=str)
def test_with_no_folder_nothing_is_filed(machine, repo, work, where):
    play_a_turn(machine.session(work), repo, **where)
    assert list(machine.store.glob("*/threads/*")) == []
    assert "names no folder" in hook_errors(machine)[0]


def test_with_folders_in_two_roots_nothing_is_filed(machine, repo, work):
    session = machine.session(repo)
    session.start()
    play_a_turn(session, repo, workspace_roots=[str(repo), str(work)])
    assert list(machine.store.glob("*/threads/*")) == []
    assert "personal and work" in hook_errors(machine)[0]
