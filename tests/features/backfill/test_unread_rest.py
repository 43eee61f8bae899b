"""Backfill adds what a session's hooks never read to its thread, once, and nothing that they did read."""

import json
import shutil

import pytest

from tests.support.checks import only_thread, working

GOAL = "Make the importer resumable, never with Redis"
SECOND = "Now batch the writes to the ledger"
THIRD = "Then document the retry limit"


def unheard(session, request, file):
    """A turn whose hooks all ran out of time."""
    session.record("user", request)
    session.use_tool("Write", {"file_path": str(session.cwd / file)})
    session.record("assistant", [{"type": "text", "text": f"I wrote {file}."}])


def lose_state(machine, session):
    session.kill()
    shutil.rmtree(machine.store / "local/sessions")


def rewrite_events(machine, change):
    for log in machine.threads.glob("*/*.jsonl"):
        events = [change(json.loads(line)) for line in log.read_text().splitlines()]
        log.write_text("".join(f"{json.dumps(event)}\n" for event in events))


def as_released(event):
    """Only a `detach` had a bookmark."""
    if event["type"] == "heartbeat":
        event.pop("read_to", None)
    return event


def counts(machine):
    events = [event for thread_id in machine.thread_ids() for event in machine.events(thread_id)]
    return sum(event.get("requests", 0) for event in events), sum(event.get("edits", 0) for event in events)


def assert_a_second_run_adds_nothing(machine):
    again = machine.json("backfill")
    assert (again["threads"], again["left_out"]) == ([], {"known": 1})


def test_a_session_that_only_a_command_attached_is_read_from_its_start(machine, repo):
    session = machine.session(repo)
    unheard(session, GOAL, "importer.py")
    session.tl("decide", "cursor in Postgres", "no disk")
    unheard(session, SECOND, "ledger.py")
    session.end()
    [row] = machine.json("backfill")["threads"]
    evidence = only_thread(machine)["evidence"]
    assert not row["new"] and evidence["said"] == [GOAL, SECOND] and evidence["last_words"] == "I wrote ledger.py."
    assert_a_second_run_adds_nothing(machine)


@pytest.mark.parametrize("logs", ["as they are", "released", "of a rewritten transcript"])
def test_the_rest_after_the_last_heartbeat_is_added_once(machine, repo, logs):
    session = working(machine, repo, GOAL, "importer.py")
    session.stop("It resumes.")
    unheard(session, SECOND, "ledger.py")
    lose_state(machine, session)
    if logs == "released":
        rewrite_events(machine, as_released)
    elif logs == "of a rewritten transcript":
        session.transcript.write_text('{"type":"mode"}\n' + session.transcript.read_text())
    machine.tl("backfill")
    assert only_thread(machine)["evidence"]["said"] == [GOAL, SECOND] and counts(machine) == (2, 2)
    assert_a_second_run_adds_nothing(machine)

    session = machine.session(repo, id=session.id)
    session.start("resume")
    session.prompt(THIRD)
    session.edit("README.md")
    session.stop()
    session.end()
    assert only_thread(machine)["evidence"]["said"] == [GOAL, SECOND, THIRD] and counts(machine) == (3, 3)
    assert_a_second_run_adds_nothing(machine)


@pytest.mark.parametrize("released", [False, True])
def test_the_rest_of_a_turn_is_added_without_its_start(machine, repo, released):
    session = working(machine, repo, GOAL, "importer.py")
    session.use_tool("Write", {"file_path": str(repo / "cursor.py")})
    session.record("assistant", [{"type": "text", "text": "It resumes."}])
    lose_state(machine, session)
    if released:
        rewrite_events(machine, as_released)
    machine.tl("backfill")
    evidence = only_thread(machine)["evidence"]
    assert (evidence["said"], evidence["last_words"], counts(machine)) == ([GOAL], "It resumes.", (1, 2))
    assert_a_second_run_adds_nothing(machine)


@pytest.mark.parametrize("released", [False, True])
def test_an_answer_that_the_client_wrote_after_its_last_hook_is_not_added_again(machine, repo, released):
    session = working(machine, repo, GOAL, "importer.py")
    before = session.transcript.read_text()
    session.record("assistant", [{"type": "text", "text": "It resumes."}])
    whole = session.transcript.read_text()
    session.transcript.write_text(before)
    session.hook("stop", "Stop", last_assistant_message="It resumes.")
    session.end()
    session.transcript.write_text(whole)
    if released:
        rewrite_events(machine, as_released)
    assert_a_second_run_adds_nothing(machine)


def test_each_unread_turn_goes_to_the_thread_that_the_session_was_on(machine, repo):
    session = machine.session(repo)
    first = session.json("new", "Importer")["thread"]
    unheard(session, GOAL, "importer.py")
    second = session.json("new", "Ledger")["thread"]
    unheard(session, SECOND, "ledger.py")
    session.end()
    machine.tl("backfill")
    assert [machine.json("show", name)["evidence"]["said"] for name in (first, second)] == [[GOAL], [SECOND]]
    assert_a_second_run_adds_nothing(machine)


def test_talk_after_a_detach_does_not_go_back_to_the_thread(machine, repo):
    session = working(machine, repo, GOAL, "importer.py")
    session.stop("It resumes.")
    session.tl("detach")
    session.prompt("Tell me a joke about ledgers")
    session.stop("No.")
    session.end()
    assert_a_second_run_adds_nothing(machine)
