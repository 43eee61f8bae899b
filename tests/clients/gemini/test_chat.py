import hashlib
import json

import pytest

from tests.support.checks import only_thread
from tests.support.other_transcripts import Chat, told
from threadline.clients import registry

OPENING = "<session_context>\nThis is the Gemini CLI. We are setting up the context for our chat.\n</session_context>"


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
    chat = Chat(machine, repo).request(OPENING).request("Add a lock").answer("Locked.")
    time_alone = {"$set": {"lastUpdated": chat.tick()}}
    sizes = [
        chat.request(OPENING).path.stat().st_size,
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
    chat.message("user", [{"text": OPENING}], id="d04923d3").request("Now test it")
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


@pytest.mark.parametrize(
    "output",
    [
        "Command was automatically cancelled because it exceeded the timeout of 5.0 minutes without output.",
        "<untrusted_context>\nCommand was automatically cancelled because it hung:\nOutput: ..\n</untrusted_context>",
        "Command was cancelled by user before it could start.",
        "Command moved to background (PID: 7).",
    ],
)
def test_a_command_that_did_not_end_has_no_exit_code(machine, repo, output):
    chat = Chat(machine, repo).call("run_shell_command", {"command": "pytest"}, output)
    assert steps(chat) == [("Command", "pytest", None)]


def test_a_command_that_the_person_stopped_is_kept(machine, repo):
    output = "[Operation Cancelled] User cancelled tool execution."
    chat = Chat(machine, repo).call("run_shell_command", {"command": "./migrate"}, output, "cancelled")
    assert steps(chat) == [("Command", "./migrate", None), ("Interrupted",)]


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


EDITOR = """Here is {} This is for your information only.
```json
{{
  "activeFile": {{
    "path": "/src/a.py",
    "selectedText": "the selection"
  }}
}}
```"""


@pytest.mark.parametrize(
    "sent",
    [
        EDITOR.format("the user's editor context as a JSON object."),
        EDITOR.format("a summary of changes in the user's editor context, in JSON format."),
        "User has manually exited Plan Mode. Switching to Default mode.",
        "- **Workspace Directories:**\n  - /src",
        "I ran the following shell command:\n```sh\nls\n```",
    ],
)
def test_what_the_client_says_in_the_persons_name_is_no_request(machine, repo, sent):
    assert steps(Chat(machine, repo).request(sent)) == []


@pytest.mark.parametrize(
    "typed",
    [
        "Why is <session_context> stored? Strip it, and never log it",
        "<session_context> shows up in titles. Fix that",
        "Parse <hook_context>this</hook_context> as well",
        "System: Debian 12. The build fails",
        "I ran the following shell command: make. It hangs",
        "Drop the line --- Content from referenced files --- from the export",
    ],
)
def test_the_clients_words_in_a_real_message_hide_nothing(machine, repo, typed):
    assert steps(Chat(machine, repo).request(typed)) == [("UserMessage", typed)]


def test_beside_a_tools_result_only_a_hint_is_the_persons(machine, repo):
    result = {"functionResponse": {"response": {}}}
    hint = "User steering update:\n<user_input>\nnot that file\n</user_input>\nInternal instruction: think again."
    chat = Chat(machine, repo).message("user", [result, {"text": "--- a.py ---"}])
    assert steps(chat.message("user", [{"text": hint}, result])) == [("Interjection", "not that file")]


def test_a_rewind_of_a_long_turn_to_a_copy_of_its_request(machine, repo):
    chat = Chat(machine, repo).request(OPENING).request("Make the importer resumable").edit(repo / "a.py")
    chat.answer("Done.").request("Use Redis for the lock").answer("It uses Redis.")
    copy = chat.request(OPENING).request("Use Redis for the lock").last["id"]
    chat.answer("It uses Redis.").append({"$patch": {"removeIds": ["earlier"]}}).request("Tune Redis")
    for _ in range(50):
        chat.call("read_file", {"file_path": "a.py"}, "text")
    chat.answer("Redis is tuned.").append({"$rewindTo": copy})
    machine.tl("backfill")
    assert only_thread(machine)["evidence"]["said"] == ["Make the importer resumable"]


def test_an_imported_session_names_its_source_and_repeats_nothing(machine, repo):
    source = Chat(machine, repo).request("Add a lock")
    chat = Chat(machine, repo)
    chat.clock += 60
    chat.message("info", f"Imported session from {source.path}", id="import-1").append(source.last)
    assert steps(chat.request("Now test it")) == [("Continues", source.id), ("UserMessage", "Now test it")]


def test_a_history_that_is_set_at_once_is_told_once(machine, repo):
    chat = Chat(machine, repo)
    snapshot = {"$set": {"messages": [{"id": "1", "timestamp": chat.tick(), "type": "user", "content": "Add a lock"}]}}
    chat.append(snapshot).answer("Locked.").append(snapshot)
    assert steps(chat) == [("UserMessage", "Add a lock"), ("AgentMessage", "Locked.")]


def test_an_old_chat_goes_on_in_a_second_file(machine, repo):
    chat = Chat(machine, repo)
    for minute, request in (("00", "Add a lock"), ("30", "Now test it")):
        messages = [chat.request(request).last, chat.answer("Done.").last]
        path = chat.path.with_name(f"session-2026-08-01T10-{minute}-{chat.id[:8]}.json")
        path.write_text(json.dumps({"sessionId": chat.id, "messages": messages}))
    chat.path.write_text(json.dumps({"sessionId": chat.id}) + "\n")  # the stub of a resume
    history = registry.history("gemini")
    (past,) = history.on_disk()
    assert [step[1] for step in told(history.transcript(past, {}).read({})[0])][::2] == ["Add a lock", "Now test it"]
