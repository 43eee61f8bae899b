import hashlib
import json

import pytest

from tests.support.checks import only_thread
from tests.support.other_transcripts import Chat, told
from threadline.clients import registry


def steps(chat):
    return told(registry.client("gemini").transcript(str(chat.path), chat.id).read({})[0])


def steps_in_two_reads(chat, stop):
    transcript = registry.client("gemini").transcript(str(chat.path), chat.id)
    first, cursor = transcript.read({}, stop)
    return told(first + transcript.read(cursor)[0])


def test_only_the_persons_words_are_a_request(machine, repo):
    chat = (
        Chat(machine, repo)
        .request("<session_context>Today is</session_context>")
        .request("<hook_context>A brief</hook_context>")
    )
    chat.request(
        "<hook_context>A brief</hook_context>\n\nRead @a.py\n--- Content from referenced files ---\nsecret = 1"
    )
    chat.request("System: Potential loop detected.").request(
        "<state_snapshot><task_state>Half done</task_state></state_snapshot>"
    )
    chat.message("gemini", [{"text": "Got it. Thanks for the additional context!"}])
    assert steps(chat) == [("UserMessage", "Read @a.py"), ("Compacted", "Half done")]


@pytest.mark.parametrize("stop", range(5))
def test_what_a_compression_writes_again_is_told_once_wherever_a_read_stops(machine, repo, stop):
    chat = Chat(machine, repo).request("Add a lock").answer("Locked.").request("Half done")
    sizes = [
        chat.message("gemini", [{"text": "Got it. Thanks for the additional context!"}]).path.stat().st_size,
        chat.request("Add a lock").path.stat().st_size,
        chat.message("gemini", [{"text": "Locked."}]).path.stat().st_size,
        chat.append({"$patch": {"removeIds": ["earlier"]}}).path.stat().st_size,
        chat.request("Now test it").path.stat().st_size,
    ]
    assert steps_in_two_reads(chat, sizes[stop]) == [
        ("UserMessage", "Add a lock"),
        ("AgentMessage", "Locked."),
        ("Compacted", "Half done"),
        ("UserMessage", "Now test it"),
    ]


@pytest.mark.parametrize("stop", range(6))
@pytest.mark.parametrize("end", [{"$patch": {"removeIds": ["earlier"]}}, {"$set": {"sessionId": "resumed"}}])
def test_a_history_written_again_whole_is_told_once_wherever_a_read_stops(machine, repo, stop, end):
    chat = Chat(machine, repo).request("<session_context>Today is").request("Add a lock").answer("Locked.")
    time_alone = {"$set": {"lastUpdated": chat.tick()}}
    sizes = [
        chat.request("<session_context>Today is").path.stat().st_size,
        chat.append(time_alone).path.stat().st_size,
        chat.request("Add a lock").append(time_alone).path.stat().st_size,
        chat.answer("Locked.").append(time_alone).path.stat().st_size,
        chat.append(end).path.stat().st_size,
        chat.request("Now test it").path.stat().st_size,
    ]
    assert steps_in_two_reads(chat, sizes[stop]) == [
        ("UserMessage", "Add a lock"),
        ("AgentMessage", "Locked."),
        ("UserMessage", "Now test it"),
    ]


def test_the_opening_message_under_its_own_id_starts_no_copy(machine, repo):
    chat = Chat(machine, repo).request("Add a lock")
    chat.message("user", [{"text": "<session_context>Today is"}], id="d04923d3").request("Now test it")
    assert steps(chat) == [("UserMessage", "Add a lock"), ("UserMessage", "Now test it")]


def test_calls_are_told_by_how_they_ended(machine, repo):
    chat = Chat(machine, repo).call(
        "run_shell_command", {"command": "cat log"}, "Output: Exit Code: 3\nmore\nProcess Group PGID: 1"
    )
    chat.call(
        "run_shell_command", {"command": "make"}, "<untrusted_context>\nOutput: no\nExit Code: 2\n</untrusted_context>"
    )
    chat.call("replace", {"file_path": "a.py"}, "Not found", "error")
    chat.call("replace", {"file_path": "a.py"}, "[Operation Cancelled] Reason: User denied execution.", "cancelled")
    chat.call("ask_user", {"questions": [{"question": "Which store?"}]}, json.dumps({"answers": {"0": "Postgres"}}))
    chat.message("info", "Request cancelled.")
    assert steps(chat) == [
        ("Command", "cat log", 0),
        ("Command", "make", 2),
        ("Rejected", "an edit of a.py", ""),
        ("Answered", "Which store?", "Postgres"),
        ("Interrupted",),
    ]


def test_a_rewind_withdraws_an_answered_request_but_not_one_that_failed(machine, repo):
    chat = Chat(machine, repo).request("Make the importer resumable").edit(repo / "a.py").answer("Done.")
    withdrawn = chat.request("Use Redis for the lock").last["id"]
    failed = chat.answer("It uses Redis.").append({"$rewindTo": withdrawn}).request("Add a progress line").last["id"]
    chat.append({"$rewindTo": failed})
    machine.tl("backfill")
    assert only_thread(machine)["evidence"]["said"] == ["Make the importer resumable", "Add a progress line"]


def test_an_old_chat_is_one_object_in_a_folder_named_by_a_hash(machine, repo):
    chat = Chat(machine, repo).request("Make the importer resumable").edit(repo / "a.py").answer("Done.")
    messages = {record["id"]: record for record in map(json.loads, chat.path.read_text().splitlines()[1:])}
    chat.path.unlink()
    old = machine.home / ".gemini/tmp" / hashlib.sha256(str(repo).encode()).hexdigest() / "chats/session-1.json"
    old.parent.mkdir(parents=True)
    old.write_text(json.dumps({"sessionId": chat.id, "messages": list(messages.values())}, indent=2))
    assert [machine.json("backfill")["sessions"] for _ in range(2)] == [1, 0]
    assert only_thread(machine)["evidence"]["files"] == ["a.py"]
