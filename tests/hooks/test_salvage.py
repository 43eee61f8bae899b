"""Whatever one session left unread, the next is briefed, and nothing is lost to a hook that runs out of time."""

import json
import os
import shutil

import pytest

from tests.support.checks import hook_errors, next_brief, only_thread, working
from tests.support.faults import holding
from threadline.capture import commands
from threadline.clients.hook_input import HookInput
from threadline.features.tracking import catching_up, heartbeat, salvage
from threadline.sessions import state_files
from threadline.store import heads
from threadline.store.roots import Roots
from threadline.system import clock


def unread_turns(session, count):
    for number in range(count):
        session.record("user", f"Now handle case {number} of the importer")
        session.use_tool("Edit", {"file_path": f"{session.cwd}/case{number % 30}.py"})
        session.use_tool("Bash", {"command": "pytest -q"}, "3 passed")
        session.record("assistant", [{"type": "text", "text": f"Case {number} is handled."}])


def requests_logged(machine):
    (thread_id,) = machine.thread_ids()
    return sum(event.get("requests", 0) for event in machine.events(thread_id))


@pytest.fixture
def other(machine):
    """Another repository, whose brief is about a sitemap."""
    repo = machine.repo("src/site", branch="sitemap")
    machine.tl("set", "next", "add the sitemap", cwd=repo)
    return repo


@pytest.mark.real_time
def test_a_long_unread_session_is_read_piece_by_piece_and_each_turn_once(machine, repo):
    session = working(machine, repo, "Make the importer resumable", "importer.py")
    unread_turns(session, 400)
    session.kill()
    for _ in range(100):
        successor = machine.session(repo)
        told = successor.start().context
        successor.end()
        assert "importer" in told
        if "not all read yet" not in told:
            break
        if state_files.load(session.id).reading.is_set_aside:  # the machine is too busy for even one piece
            machine.tl("backfill")
    assert "Case 399 is handled" in told
    assert requests_logged(machine) == 401


def test_salvaged_turns_follow_those_that_were_logged_while_the_session_ran(machine, repo, monkeypatch):
    session = working(machine, repo, "Make the importer resumable", "importer.py")
    unread_turns(session, 100)
    payload = HookInput("claude", session.id, str(repo))
    payload.transcript = str(session.transcript)
    monkeypatch.setattr(clock, "_deadline", clock.stopwatch() + 600)
    monkeypatch.setattr(catching_up, "_SECONDS_BETWEEN_SAVES", 0)
    with monkeypatch.context() as patched:
        patched.setattr(catching_up, "_SECONDS_FOR_THE_REST", 1000)  # time for one piece
        heartbeat.on_stop(payload)
    assert state_files.load(session.id).reading.is_behind
    session.kill()
    salvage.salvage_every_session()
    (thread_id,) = machine.thread_ids()
    answers = [event["answer"] for event in heads.history(Roots().default, thread_id) if "answer" in event]
    assert answers == [f"Case {number} is handled." for number in range(100)]


def stalled(machine, repo):
    """A dead session whose salvage hangs, as on a disk that does not answer."""
    session = working(machine, repo, "Make the importer resumable", "importer.py")
    session.record("user", "Last of all, use the due date")
    session.kill()
    edits = state_files.path(session.id, "edits")
    with open(edits, "w") as file:
        file.write(f"{repo}/one.py\0" + "".join(f"{repo}/deep/{n}/er/file.py\0" for n in range(300_000)))
    return session, edits


@pytest.mark.real_time
def test_a_salvage_that_never_ends_stops_no_brief_and_is_set_aside(machine, repo, other):
    session, cause = stalled(machine, repo)
    assert "add the sitemap" in next_brief(machine, other)
    told = machine.session(repo).start().context
    assert "importer" in told and "not all read yet" in told
    assert state_files.load(session.id).reading.is_set_aside
    assert f"the session {session.id} could not be salvaged" in machine.tl("doctor", code=1).stdout

    os.remove(cause)
    machine.tl("backfill")
    assert "due date" in next_brief(machine, repo)
    assert session.id not in machine.tl("doctor", code=None).stdout


def test_a_salvage_that_fails_stops_no_brief(machine, repo, other):
    session = working(machine, repo, "Make the importer resumable", "importer.py")
    session.kill()
    path = state_files.path(session.id, "json")
    with open(path) as file:
        stored = json.load(file)
    stored["reading"]["edits_ahead"] = "not what any release writes"
    session.use_tool("Edit", {"file_path": f"{repo}/a.py"})
    with open(path, "w") as file:
        json.dump(stored, file)
    assert "add the sitemap" in next_brief(machine, other)
    assert len(hook_errors(machine)) == 1
    machine.tl("doctor", "--repair", code=None)


def test_steps_that_a_failing_hook_had_read_are_read_again(machine, repo, monkeypatch):
    session = working(machine, repo, "Make the importer resumable", "importer.py")
    session.record("user", "Never keep the cursor in Redis")
    session.use_tool("Bash", {"command": "ls"})
    payload = HookInput("claude", session.id, str(repo))
    payload.transcript = str(session.transcript)
    with monkeypatch.context() as patched, pytest.raises(ZeroDivisionError):
        patched.setattr(commands, "committed_by", lambda step: 1 / 0)
        heartbeat.on_stop(payload)
    session.stop()
    assert holding(machine.threads, "Never keep the cursor in Redis")


def test_a_hook_that_is_killed_between_its_append_and_its_save_doubles_nothing(machine, repo, tmp_path):
    session = working(machine, repo, "Make the importer resumable", "importer.py")
    session.stop()
    session.prompt("Keep the cursor in Postgres")
    shutil.copy(state_files.path(session.id, "json"), tmp_path / "before")
    session.stop("It is in Postgres.")
    shutil.copy(tmp_path / "before", state_files.path(session.id, "json"))
    session.prompt("Now add a progress line")
    session.stop()
    assert requests_logged(machine) == 3


def test_a_resumed_session_whose_hooks_read_nothing_is_read_from_its_start(machine, repo):
    session = machine.session(repo)
    session.record("user", "Make the importer resumable, never with Redis")
    session.tl("set", "next", "add the cursor")
    session.end()
    resumed = machine.session(repo, id=session.id)
    resumed.start("resume")
    resumed.stop()
    assert holding(machine.threads, "never with Redis")


def test_a_session_whose_end_ran_out_of_time_was_not_cut_off(machine, repo):
    session = working(machine, repo, "Make the importer resumable", "importer.py")
    stored = state_files.load(session.id)
    stored.process.note_end("clear")
    state_files.save(stored)
    next_brief(machine, repo)
    assert not state_files.exists(session.id)
    assert only_thread(machine)["sessions"][0]["cut_off"] is False
