"""What is made of one payload."""

import json
import os

import pytest

from threadline.clients import registry
from threadline.clients.hook_input import read_fields
from threadline.clients.payloads.calls import steps_of_call
from threadline.clients.steps import Command, CutShort, Interrupted
from threadline.features.tracking.hook_session import ending_in
from threadline.text.known_clients import PAYLOAD_CLIENTS


def read(client, **fields):
    return registry.client(client).read_hook({"session_id": "s", "cwd": "/app", **fields})


@pytest.mark.parametrize(
    ("entry", "fields", "variables", "caller"),
    [
        ("claude", {}, {}, "claude"),
        ("claude", {"timestamp": "now"}, {"CLAUDE_CODE_SESSION_ID": "s", "CURSOR_VERSION": "3"}, "claude"),
        ("claude", {"timestamp": "now"}, {"CLAUDE_CODE_SESSION_ID": "outer"}, "vscode"),
        ("claude", {"cursor_version": "3"}, {}, "cursor"),
        ("claude", {}, {"FACTORY_PROJECT_DIR": "/app"}, "droid"),
        ("claude", {"timestamp": "now", "transcript_path": "/home/dev/.qwen/s.jsonl"}, {}, "qwen"),
        ("claude", {"timestamp": "now"}, {"GEMINI_SESSION_ID": "s"}, "gemini"),
        ("gemini", {"timestamp": "now"}, {}, "gemini"),
        ("droid", {}, {}, "droid"),
    ],
)
def test_who_is_calling(monkeypatch, entry, fields, variables, caller):
    monkeypatch.setattr(os, "environ", variables)
    assert registry.caller_of_entry(entry, {"session_id": "s", **fields}) == caller


@pytest.mark.parametrize(
    ("client", "tool", "given", "more", "edited"),
    [
        ("vscode", "multi_replace_string_in_file", {"replacements": [{"filePath": "a"}, {"filePath": "b"}]}, {}, "ab"),
        ("vscode", "apply_patch", {"input": "*** Update File: /app/a\n+*** Add File: c\n*** Add File: b"}, {}, "ab"),
        ("vscode", "editFiles", {"files": ["a"]}, {}, "a"),
        ("vscode", "read_file", {"filePath": "a"}, {}, ""),
        ("cursor", "Write", json.dumps({"file_path": "a", "content": "*** Add File: b"}), {}, "a"),
        ("droid", "Create", {"file_path": "a"}, {"tool_response": {"success": False}}, ""),
        ("qwen", "edit", {"file_path": "a"}, {"hook_event_name": "PostToolUseFailure"}, ""),
    ],
)
def test_what_was_edited(client, tool, given, more, edited):
    assert list(read(client, tool_name=tool, tool_input=given, **more).edited) == [f"/app/{name}" for name in edited]


FRAMED = "Command: make\nDirectory: (root)\nOutput: bad\nError: (none)\nExit Code: 3\nSignal: (none)"


@pytest.mark.parametrize(
    ("client", "result", "exit_code", "output"),
    [
        ("qwen", {"error": FRAMED}, 3, "bad"),
        ("qwen", {"error": "Cancelled", "is_interrupt": True}, None, "Cancelled"),
        ("cursor", {"tool_output": '{"exitCode": 2, "stdout": "bad"}'}, 2, "bad"),
        ("droid", {"tool_response": "bad\n[Process exited with code 4]"}, 4, "bad"),
        ("vscode", {"tool_response": "bad"}, None, "bad"),
        ("copilot", {"tool_result": {"text_result_for_llm": "bad\n<shellId: 0 completed with exit code 5>"}}, 5, "bad"),
        ("claude", {"tool_response": {"stdout": "fine"}}, 0, "fine"),
        ("claude", {"hook_event_name": "PostToolUseFailure", "error": "bad"}, 1, "bad"),
    ],
)
def test_what_came_of_a_command(client, result, exit_code, output):
    hook = read(client, tool_name=read(client).shell_tool, tool_input={"command": "make"}, **result)
    (command,) = [step for step in steps_of_call(hook) if isinstance(step, Command)]
    assert (command.exit_code, command.output.partition("\n")[0]) == (exit_code, output)


def test_a_turn_that_did_not_finish_has_no_answer():
    (stopped,) = ending_in(read("cursor", status="aborted"))
    (failed,) = ending_in(read("qwen", hook_event_name="StopFailure", error="rate_limit", last_assistant_message="429"))
    assert isinstance(stopped, Interrupted) and isinstance(failed, CutShort) and failed.by_limit


@pytest.mark.parametrize(
    ("prompt", "typed"),
    [
        ("See @a\n--- Content from referenced files ---\nsecret\n--- End of content ---", ["See @a"]),
        ("<system-reminder>Plan mode</system-reminder>\nWhy <system-reminder>?", ["Why <system-reminder>?"]),
        ("", []),
    ],
)
def test_only_what_was_typed_is_a_request(prompt, typed):
    assert [step.text for step in registry.client("qwen").steps_in_prompt(prompt)] == typed


@pytest.mark.parametrize("client", PAYLOAD_CLIENTS.values(), ids=list(PAYLOAD_CLIENTS))
@pytest.mark.parametrize("odd", [None, 7, "text", [None, {}], {"command": 7, "path": [7]}], ids=str)
def test_a_field_of_another_shape_raises_nothing(client, odd):
    fields = dict.fromkeys(("tool_input", "tool_response", "attachments", "source", "error", "duration", "status"), odd)
    for tool in (odd, client.shell_tool, client.edit_tools[0]):
        hook = read(client.name, tool_name=tool, **fields)
        assert not hook.edited and not any(isinstance(step, Command) for step in steps_of_call(hook))


def test_a_byte_order_mark_is_no_part_of_a_payload():
    reading, writing = os.pipe()
    os.write(writing, '{"workspace_roots": ["/app"]}'.encode("utf-8-sig"))
    os.close(writing)
    assert read_fields(reading) == {"workspace_roots": ["/app"]}
    os.close(reading)
