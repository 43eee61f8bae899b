"""Other agents that run Claude Code's hook entries, and full clients whose transcripts cannot be read."""

import json
import sys
import uuid

import pytest

from tests.support.checks import hook_errors, only_thread, working
from threadline.clients.claude.transcript import ClaudeTranscript
from threadline.clients.hook_input import HookInput
from threadline.features.tracking import heartbeat

REQUEST = "Now backfill the tenants, and never lock the table"
ANSWER = "The tenants are backfilled."
TOKEN = "ghp_" + "a1B2" * 9


class Editor:
    """Plays an agent that runs Claude Code's entries, with payloads as its documentation has them."""

    def __init__(self, machine, folder, name="vscode", env=None):
        self.machine, self.folder, self.name, self.env = machine, folder, name, env
        session = str(uuid.uuid4())
        self.common = {
            "vscode": {"session_id": session, "cwd": str(folder), "timestamp": "2026-06-01T10:00:00.000Z"},
            "cursor": {"conversation_id": session, "cursor_version": "3.2.1", "workspace_roots": [str(folder)]},
            "droid": {"session_id": session, "cwd": str(folder), "transcript_path": "/home/dev/.factory/s.jsonl"},
        }[name]

    def hook(self, name, **fields):
        argv = ("/bin/sh", self.machine.hook, name, sys.executable)
        done = self.machine.run(*argv, cwd=self.machine.home, env=self.env, input=json.dumps(self.common | fields))
        return json.loads(done.stdout or "{}")

    def call(self, tool, **arguments):
        entries = ["edit" if tool == "Write" else "tool"]
        for entry in ["edit", "tool"] if self.name == "vscode" else entries:
            self.hook(entry, tool_name=tool, tool_input=arguments)

    def turn(self, request=REQUEST, reads=None):
        self.hook("prompt", prompt=request)
        if reads:
            self.call("read_file", filePath=str(reads))
        tool = {"vscode": "create_file", "cursor": "Write", "droid": "Create"}[self.name]
        (self.folder / "tenants.py").write_text("x")
        self.call(tool, file_path=str(self.folder / "tenants.py"))
        self.hook("stop", last_assistant_message=ANSWER)


def logged(machine):
    (thread,) = machine.thread_ids()
    return machine.events(thread)


def turns_shown(machine):
    (thread,) = machine.thread_ids()
    return machine.tl("show", thread, "--turns").stdout.partition("\n")[2]


def everything_in(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file()).decode(errors="replace")


@pytest.mark.parametrize(("name", "label"), [("vscode", "VS Code"), ("cursor", "Cursor"), ("droid", "Droid")])
def test_it_is_briefed_in_its_own_form_and_kept_under_its_own_name(machine, repo, name, label):
    working(machine, repo, "Make the importer resumable", "importer.py").end()
    editor = Editor(machine, repo, name)
    reply = editor.hook("start", source="new", hook_event_name="SessionStart")
    context = reply["additional_context"] if name == "cursor" else reply["hookSpecificOutput"]["additionalContext"]
    assert "importer resumable" in context
    editor.turn(f"{REQUEST}. Use {TOKEN}", reads=repo / "only_read.py")
    brief = machine.tl("brief", "--agent", cwd=repo).stdout
    assert all(kept in brief for kept in (REQUEST, ANSWER, "tenants.py", f" in {label}"))
    assert "only_read.py" not in brief and TOKEN not in everything_in(machine.store)
    assert sum(event.get("edits", 0) for event in logged(machine)) == 2
    assert hook_errors(machine) == []


def test_no_request_is_lost_to_the_next_or_to_its_like(machine, repo):
    editor = Editor(machine, repo)
    editor.turn()
    editor.hook("prompt", prompt="Drop the orders index")  # interrupted, which no hook follows
    for _ in range(2):
        editor.hook("prompt", prompt="Try the migration again")
        editor.hook("stop")
    editor.hook("end")
    shown = turns_shown(machine)
    assert (shown.count("Drop the orders index"), shown.count("Try the migration again")) == (1, 2)


@pytest.mark.parametrize("how", ["read", "attached", "read by a subagent", "read with no transcript"])
def test_words_that_follow_a_look_into_a_private_root_stay_out_of_the_default_one(machine, repo, how):
    ledger = machine.repo("work/ledger") / "totals.py"
    machine.tl("root", "add", "work", "--for", ledger.parent.parent)
    editor = Editor(machine, repo, "cursor")
    if how == "read with no transcript":
        editor.common = {"session_id": str(uuid.uuid4()), "cwd": str(repo)}
    attachments = [{"type": "file", "file_path": str(ledger)}] if how == "attached" else []
    editor.hook("prompt", prompt=REQUEST, attachments=attachments)
    editor.call("Write", file_path=str(repo / "tenants.py"))
    if how != "attached":
        by = {"agent_id": "helper"} if "subagent" in how else {}
        editor.hook("tool", tool_name="Read", tool_input={"file_path": str(ledger)}, **by)
    editor.hook("stop", last_assistant_message="The merger closes in May.")
    editor.hook("end")
    assert "merger" not in everything_in(machine.store / "personal")
    assert "merger" in everything_in(machine.store / "work")


def test_with_capture_off_only_the_files_are_kept(machine, repo):
    machine.configure("[roots.personal]\ncapture = false\n")
    Editor(machine, repo).turn()
    kept = everything_in(machine.store)
    assert "tenants.py" in kept and "never lock" not in kept and ANSWER not in kept


def test_when_threadline_is_off_nothing_is_kept(machine, repo):
    Editor(machine, repo, env={"THREADLINE_OFF": "1"}).turn()
    assert machine.thread_ids() == hook_errors(machine) == []
    assert "never lock" not in everything_in(machine.store)


def lose(transcript, how):
    """Returns a function that brings it back."""
    aside = transcript.with_name("aside")
    transcript.rename(aside)
    if how == "in a new format":
        transcript.write_text('{"kind": "frame", "body": "AAAA"}\n')
    return lambda: aside.replace(transcript)


@pytest.mark.parametrize("how", ["missing", "in a new format"])
@pytest.mark.parametrize("readable_turns", [0, 1])
def test_a_full_client_is_kept_without_its_transcript_and_nothing_comes_twice(machine, repo, how, readable_turns):
    session = machine.session(repo)
    session.start()
    for _ in range(readable_turns):
        session.prompt("Make the importer resumable")
        session.edit("importer.py")
        session.stop()
    for number in range(2):
        session.prompt(f"Move table {number} to Postgres")
        session.use_tool("Write", {"file_path": str(repo / f"table{number}.py")})
        session.use_tool("Bash", {"command": f"make table{number}"})
        session.record("assistant", [{"type": "text", "text": f"Table {number} has moved."}])
        bring_back = lose(session.transcript, how)
        session.hook("edit", "PostToolUse", tool_name="Write", tool_input={"file_path": f"table{number}.py"})
        session.tool(tool_input={"command": f"make table{number}"})
        session.hook("stop", "Stop", last_assistant_message=f"Table {number} has moved.")
        bring_back()
    assert "Table 1 has moved." in json.dumps(only_thread(machine))
    session.prompt("Now drop the old tables")
    session.stop("They are gone.")
    session.end()
    machine.tl("backfill")
    shown = turns_shown(machine)
    for text in ("Move table 1", "Table 0 has", "Table 1 has", "Now drop", "They are"):
        assert shown.count(text) == 1, (text, shown)
    assert [json.dumps(logged(machine)).count(f"make table{number}") for number in range(2)] == [1, 1]
    assert sum(event.get("requests", 0) for event in logged(machine)) == 3 + readable_turns


def test_a_transcript_that_cannot_be_opened_costs_no_turn_and_is_noted(machine, repo, monkeypatch):
    def refuse(*_):
        raise PermissionError("the transcript is not ours to read")

    session = working(machine, repo, "Make the importer resumable", "importer.py")
    session.prompt(REQUEST)
    monkeypatch.setattr(ClaudeTranscript, "read", refuse)
    payload = HookInput("claude", session.id, str(repo))
    payload.last_words = ANSWER
    heartbeat.on_stop(payload)
    assert REQUEST in turns_shown(machine) and ANSWER in turns_shown(machine)
    assert "not ours to read" in hook_errors(machine)[0]
    machine.tl("doctor", "--repair", code=None)


def test_geminis_answer_is_taken_from_its_hook_when_its_chat_is_in_a_new_format(machine, repo):
    chat = machine.home / "chat.jsonl"
    chat.write_text('{"kind": "frame", "body": "AAAA"}\n')
    common = {"session_id": str(uuid.uuid4()), "cwd": str(repo), "transcript_path": str(chat)}
    edit = {"tool_name": "write_file", "tool_input": {"file_path": "tenants.py"}}
    for name, fields in (("prompt", {"prompt": REQUEST}), ("edit", edit), ("stop", {"prompt_response": ANSWER})):
        argv = ("/bin/sh", machine.hook, name, sys.executable, "gemini")
        machine.run(*argv, cwd=repo, input=json.dumps(common | fields))
    assert REQUEST in turns_shown(machine) and ANSWER in turns_shown(machine)
