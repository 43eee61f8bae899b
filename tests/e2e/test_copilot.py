"""What only the real Copilot CLI can show. tests/e2e/test_handoff.py holds it to what all clients do."""

import json

import pytest

from tests.support.checks import hook_errors, only_thread
from tests.support.other_clients import set_up
from tests.support.stand_in import HOLD, bash, say, use, write

REQUEST = "Make the importer resumable after a crash"


@pytest.fixture(autouse=True)
def no_hook_fails(machine):
    yield
    assert hook_errors(machine) == []


def test_claude_codes_entries_in_a_project_capture_nothing_twice(machine, client, repo):
    set_up(machine, "claude", "copilot")
    settings = json.loads((machine.home / ".claude/settings.json").read_text())
    settings["hooks"]["Stop"].append({"hooks": [{"type": "command", "command": f"touch {machine.home}/they-ran"}]})
    (repo / ".claude").mkdir()
    (repo / ".claude/settings.json").write_text(json.dumps({"hooks": settings["hooks"]}))
    client.run(
        [write(repo / "a.py")], agent="copilot", cwd=repo, prompt=REQUEST, args=["--allow-all", "--trust-folder"]
    )
    thread = only_thread(machine)
    assert (machine.home / "they-ran").exists()
    assert [session["client"] for session in thread["sessions"]] == ["copilot"]
    assert thread["evidence"]["said"] == [REQUEST]


def test_a_subagent_is_told_the_decisions_and_signs_for_its_parent(machine, client, repo):
    set_up(machine, "copilot")
    task = use("task", description="Look", prompt="Look at the lock", agent_type="general-purpose", name="look")
    script = [bash("threadline decide 'ruled out Redis' 'ops'"), task, bash("threadline note looked"), say("Looked.")]
    run = client.run(script, agent="copilot", cwd=repo, prompt=REQUEST)
    thread = only_thread(machine)
    assert "ruled out Redis" in run.context(2) and REQUEST not in run.context(2).rpartition("Look at the lock")[2]
    assert [note["session"] for note in thread["notes"]] == [session["id"] for session in thread["sessions"]]


def test_in_its_ui_a_rewind_a_fork_and_a_compaction_count_once(machine, client):
    def say_and_wait(line, answer):
        screen.type(line)
        screen.wait_for(answer)
        screen.wait_for("/ commands")

    set_up(machine, "copilot")
    repo = machine.repo("src/billing")
    script = [write(repo / "a.py"), say("Begun."), say("Dropped."), say("Kept."), write(repo / "b.py"), say("Tried.")]
    screen = client.screen([*script, say("A summary."), HOLD], cwd=repo)
    screen.type("copilot --allow-all")
    screen.wait_for("/ commands")
    say_and_wait(REQUEST, "Begun.")
    say_and_wait("Now drop the old orders table", "Dropped.")
    screen.type("/rewind")
    for shown in ("Rewind to a previous point", "Conversation only"):
        screen.wait_for(shown)
        screen.ask("send-keys", "Enter")
    screen.wait_for("Rewound the conversation")
    screen.ask("send-keys", "C-u")
    say_and_wait("Keep the orders table as it is", "Kept.")
    say_and_wait("/fork", "Forked from")
    say_and_wait("Try it with a lock instead", "Tried.")
    say_and_wait("/compact", "Compaction completed")
    screen.type("Now test the lock")
    screen.run.wait_for_hold()
    assert screen.run.context().count("This session is on the thread") == 1
    said = [REQUEST, "Keep the orders table as it is", "Try it with a lock instead"]
    assert only_thread(machine)["evidence"]["said"][:3] == said
