"""What an earlier release captured, in logs and in the files of running sessions."""

import json
import marshal
import shutil
from pathlib import Path

import pytest

from tests.support.checks import hook_errors, next_brief, only_thread, working
from tests.support.transcripts import NOW, Transcript
from threadline.sessions import state_files
from threadline.text import times
from threadline.text.fingerprints import fingerprint

GOAL, CORRECTION, LAST = "Make the importer resumable", "Keep the cursor in Postgres", "Drop the old table"
ANSWER = "Dropped. The runbook still needs a section."


@pytest.fixture
def past(machine, repo):
    """A session's transcript, and the little that format 1's first release kept of it."""
    machine.env["THREADLINE_NOW"] = NOW
    past = Transcript(machine, repo, "fix/login")
    signed = {"by": "tool", "session": past.id, "ts": times.stamp(past.clock)}
    past.ask(GOAL).edit("cursor.py").say("It is in a file.").ask(CORRECTION).say("Moved.").ask(LAST).say(ANSWER)
    place, ended = {"worktree": str(repo), "branch": "fix/login"}, {"ts": times.stamp(past.clock + 1)}
    kept = {"first_request": GOAL, "request": LAST, "last_words": ANSWER, "files": ["cursor.py"], "edits": 1}
    events = [{"type": "open", "title": GOAL}, {"type": "bind", **place}, {"type": "attach", **place}]
    events += [{"type": "heartbeat", **kept, **ended}, {"type": "detach", **ended}]
    machine.write_log("importer-k3f9", *(signed | event for event in events))
    return past


def test_an_old_log_gives_the_better_brief_as_far_as_it_can(machine, repo, past):
    brief = next_brief(machine, repo)
    assert "next (from the last answer): The runbook still needs a section." in brief
    assert f"\n  {LAST}" in brief and CORRECTION not in brief


def test_refresh_adds_the_rest_once_and_only_when_asked(machine, repo, past):
    assert machine.json("backfill")["refreshed"] == []
    expected = [{"session": past.id, "thread": "importer-k3f9", "root": "personal"}]
    assert machine.json("backfill", "--refresh", "--dry-run")["refreshed"] == expected
    assert machine.json("backfill", "--refresh")["refreshed"] == expected
    assert machine.json("backfill", "--refresh")["refreshed"] == []
    assert only_thread(machine)["evidence"]["said"] == [GOAL, CORRECTION, LAST]


def test_refresh_brings_back_nothing_that_was_redacted(machine, repo, past):
    machine.tl("redact", "importer-k3f9", "old table", "--yes")
    machine.tl("backfill", "--refresh")
    assert "old table" not in json.dumps(machine.events("importer-k3f9"))


def as_released(session, content):
    """Put the file that the last release kept, a checksum and marshalled data, in place of the session's own."""
    Path(state_files.path(session.id, "json")).unlink()
    Path(state_files.path(session.id, "state")).write_bytes(b"sum!" + content)


def test_a_session_that_runs_across_the_upgrade_keeps_its_root_its_offset_and_its_redactions(machine, repo):
    session = working(machine, repo, GOAL, "importer.py")
    session.stop("The Initech import is done.")
    machine.tl("redact", only_thread(machine)["id"], "Initech", "--yes")
    state = state_files.load(session.id)
    old = {"id": session.id, "process": state.process.id, "hooked": True, "cwd": str(repo), "root": "personal"}
    old |= {"thread": state.thread, "homes": state.attachment.bound_places, "transcript": state.reading.transcript}
    old |= {"cursor": state.reading.cursor, "withheld": [fingerprint("Initech")]}
    shutil.rmtree(machine.store / "privacy")  # the last release had none
    as_released(session, marshal.dumps(old))
    session.record("user", f"{CORRECTION} for Initech")
    session.kill()
    brief = next_brief(machine, repo)
    assert CORRECTION in brief and "Initech" not in brief
    assert only_thread(machine)["evidence"]["said"].count(GOAL) == 1
    assert not state_files.exists(session.id)
    assert hook_errors(machine) == []


def test_a_session_whose_file_cannot_be_migrated_is_captured_from_then_on(machine, repo):
    session = working(machine, repo, GOAL, "importer.py")
    session.stop()
    as_released(session, b"damaged")
    session.prompt(CORRECTION)
    session.stop()
    assert only_thread(machine)["evidence"]["said"] == [GOAL, CORRECTION]


def test_a_later_releases_session_file_is_not_overwritten(machine, repo):
    session = working(machine, repo, GOAL, "importer.py")
    file = Path(state_files.path(session.id, "json"))
    file.write_text(later := json.dumps({"version": state_files.VERSION + 1}))
    session.stop()
    assert file.read_text() == later
    assert "a later release" in str(hook_errors(machine))
