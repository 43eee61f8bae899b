"""Copilot CLI's hooks, through the shell entry."""

import json
import subprocess
import sys
import time

import pytest

from tests.support.checks import hook_errors, only_thread, working
from tests.support.other_transcripts import Events, fork_of
from threadline.clients import registry
from threadline.clients.copilot import permissions
from threadline.features.setup.install import install, uninstall
from threadline.system import liveness

REQUEST = "Make the importer resumable after a crash"


@pytest.fixture
def kept(machine, repo):
    yield Events(machine, repo)
    assert hook_errors(machine) == []


def hook(kept, name, event, client="copilot", **fields):
    machine = kept.machine
    payload = {"hook_event_name": event, "session_id": kept.id, "cwd": str(kept.cwd)} | fields
    done = subprocess.run(
        ["/bin/sh", machine.hook, name, sys.executable, client],
        input=json.dumps(payload).encode(),
        env=machine.env | {"COPILOT_PROJECT_DIR": str(kept.cwd)},
        cwd=kept.cwd,
        capture_output=True,
        check=True,
    )
    return json.loads(done.stdout or "{}")


def test_the_brief_is_in_the_form_that_it_reads_and_comes_once_more_after_compaction(machine, repo, kept):
    def is_briefed(reply):
        return REQUEST in reply.get("additionalContext", "")

    working(machine, repo, REQUEST, "importer.py").end()
    assert is_briefed(hook(kept, "start", "SessionStart", source="new"))
    hook(kept, "defer", "PreCompact", trigger="manual")
    kept.event("session.compaction_complete", success=True, summaryContent="Begun.")
    assert is_briefed(hook(kept, "prompt", "UserPromptSubmit", prompt="Add a lock"))
    kept.request("Add a lock")
    assert not is_briefed(hook(kept, "tool", "PostToolUse", tool_name="Bash"))
    kept.clock = time.time()  # an automatic one, of which no hook tells
    kept.event("session.compaction_complete", success=True, summaryContent="Locked.")
    assert is_briefed(hook(kept, "edit", "PostToolUse", tool_name="Write", tool_input={"path": "lock.py"}))


def test_a_session_with_no_thread_is_told_how_to_record_once(kept):
    assert "Record as you work" in hook(kept, "start", "SessionStart", source="new")["additionalContext"]
    assert hook(kept, "prompt", "UserPromptSubmit", prompt=REQUEST) == {}


def test_a_fork_on_main_stays_on_the_thread_when_its_prompt_overtakes_its_start(machine):
    original = Events(machine, machine.repo("src/billing"))
    hook(original.request(REQUEST).edit(original.cwd / "a.py").answer("Done."), "stop", "Stop")
    fork = fork_of(original)
    hook(fork, "prompt", "UserPromptSubmit", prompt="Try it with a lock instead")
    fork.clock = time.time()
    hook(fork.request("Try it with a lock instead"), "start", "SessionStart", source="resume")
    hook(fork.edit(fork.cwd / "b.py").answer("Tried."), "stop", "Stop")
    assert only_thread(machine)["evidence"]["said"] == [REQUEST, "Try it with a lock instead"]


def test_the_clients_own_prompt_is_not_kept_as_a_request(machine, repo, kept):
    hook(kept.request(REQUEST).edit(repo / "a.py").answer("Done."), "stop", "Stop")
    hook(kept, "prompt", "UserPromptSubmit", prompt="A directive that no version had before")
    hook(kept.request("", isAutopilotContinuation=True).answer("All done."), "stop", "Stop")
    assert only_thread(machine)["evidence"]["said"] == [REQUEST]


def test_a_request_that_esc_took_back_is_not_kept(machine, repo, kept):
    hook(kept.request(REQUEST).edit(repo / "a.py").answer("Done."), "stop", "Stop")
    hook(kept, "prompt", "UserPromptSubmit", prompt="Drop the old orders table")
    hook(kept, "end", "SessionEnd", reason="user_exit")
    assert only_thread(machine)["evidence"]["said"] == [REQUEST]


@pytest.mark.parametrize(
    "whose",
    [
        {"client": "claude"},
        {"session_id": "sub", "agent_id": "sub", "parent_agent_id": "parent"},
        {"transcript_path": "/workspaceStorage/1/GitHub.copilot-chat/transcripts/1.jsonl"},
    ],
    ids=["Claude Code's entry", "a subagent", "VS Code"],
)
def test_a_hook_that_is_not_the_sessions_does_nothing(machine, kept, whose):
    assert hook(kept, "prompt", "UserPromptSubmit", prompt=REQUEST, **whose) == {}
    assert not list(machine.store.glob("local/sessions/*"))


@pytest.mark.parametrize(
    ("prompt", "typed"),
    [
        ("The user has requested a refund", ["The user has requested a refund"]),
        ("[[PLAN]] I want to create an implementation plan.\n\nMy request: add a lock", ["add a lock"]),
        ('The user explicitly invoked the "/wrap-up" skill.\n\n<skill-context name="wrap-up">', []),
        ("The user has requested a code review via the /review command.", []),
        ("<system_notification>\nShell command completed", []),
    ],
)
def test_what_was_typed_in_a_prompt(prompt, typed):
    assert [step.text for step in registry.client("copilot").steps_in_prompt(prompt)] == typed


@pytest.mark.parametrize(
    ("tool", "command", "flags", "is_allowed"),
    [
        ("bash", "threadline note 'a > b' && threadline board", "", True),
        ("bash", "threadline board > a", "", False),
        ("bash", "threadline board; rm a", "", False),
        ("bash", "threadline redact x", "", False),
        ("bash", "threadline note a", "--deny-tool=shell(git push) shell(threadline ask:*)", True),
        ("bash", "threadline note a && threadline ask b", "--deny-tool shell(threadline ask:*)", False),
        ("bash", "threadline note a", "--deny-tool=write,shell", False),
        ("bash", "threadline note a", "--deny-tool shell(threadline:*)", False),
        ("bash", "threadline note a", "--deny-tool shell(*)", False),
        ("threadline/record", "", "--deny-tool threadline(radar)", True),
        ("threadline/record", "", "--deny-tool threadline(record)", False),
        ("threadline/record", "", "--deny-tool threadline", False),
        ("threadline/share_thread", "", "", False),
        ("other/record", "", "", False),
    ],
)
def test_what_is_allowed_unasked(monkeypatch, tool, command, flags, is_allowed):
    monkeypatch.setattr(liveness, "command_line", lambda _: f"copilot {flags}")
    reply = permissions.reply_to({"toolName": tool, "toolInput": {"command": command}})
    assert reply == ({"behavior": "allow"} if is_allowed else {})


def test_it_is_set_up_checked_and_left_as_it_was(machine):
    def causes():
        setup = registry.setup("copilot")
        return [cause for check in setup.checks(setup.wiring([])) for cause, _ in check.problems]

    home = machine.home / ".copilot"
    home.mkdir()
    servers = '{\n  // Mine.\n  "mcpServers": {"docs": {"command": "docs"}}\n}\n'
    (home / "mcp-config.json").write_text(servers)
    assert install().changed and not install().changed
    (home / "settings.json").write_text('{"disableAllHooks": true, "sandbox": {"enabled": true}}')
    hooks_off, shut_out = causes()
    assert "turns the hooks off" in hooks_off and "cannot write to the store" in shut_out
    uninstall()
    assert (home / "mcp-config.json").read_text() == servers and not (home / "hooks/threadline.json").exists()
