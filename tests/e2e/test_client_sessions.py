"""Hooks and allow rules as the real client runs them."""

import json
import os
import pty
import re
import select
import termios
import time

import pytest

from tests.support.checks import hook_errors
from tests.support.faults import holding
from tests.support.stand_in import HOLD, bash, say, use, write

NEXT = "Verify live login collisions"
REASON = "staging audit was stale"
EDITS = ["--permission-mode", "acceptEdits"]


@pytest.fixture(autouse=True)
def installed(machine):
    machine.tl("install")
    yield
    log = machine.store / "local" / "hook-errors.log"
    assert not log.exists(), log.read_text()


@pytest.fixture
def thread(machine, repo):
    machine.tl("set", "next_action", NEXT, cwd=repo)
    return machine.json("decide", "held the login fix", REASON, cwd=repo)["thread"]


def brief_from(run, source):
    (hook,) = [hook for hook in run.hooks if hook["hook_name"] == f"SessionStart:{source}"]
    return json.loads(hook["stdout"])["hookSpecificOutput"]["additionalContext"]


def test_a_session_launched_in_a_parent_folder_gets_its_brief_on_arrival(machine, client, repo, thread):
    # The first call starts the throttle, which only a $PWD that follows the session gets past.
    run = client.run([bash("ls"), bash("cd orders"), bash("ls")], cwd=repo.parent)
    assert [run.context(index).count(REASON) for index in range(4)] == [0, 0, 1, 1]
    assert REASON in run.shown
    assert [event["session"] for event in machine.events(thread, "attach")] == [run.session_id]
    assert [event["session"] for event in machine.events(thread, "detach")] == [run.session_id]


def test_each_tool_call_fires_one_hook(client, repo):
    script = [write(repo / "a.py"), use("Read", file_path=str(repo / "a.py")), bash("ls"), bash("ls missing")]
    script.append(use("Edit", file_path=str(repo / "a.py"), old_string="changed", new_string="again"))
    run = client.run(script, cwd=repo, args=EDITS)
    assert [hook["hook_name"] for hook in run.hooks] == [
        *("SessionStart:startup", "UserPromptSubmit", "PostToolUse:Write", "PostToolUse:Read", "PostToolUse:Bash"),
        *("PostToolUseFailure:Bash", "PostToolUse:Edit", "Stop"),
    ]
    assert len(run.requests) == len(script) + 1  # no hook costs a turn


def test_the_brief_survives_compaction_resume_and_fork(machine, client, repo, thread):
    first = client.run(cwd=repo)
    resume = ["--resume", first.session_id]
    machine.tl("set", "next_action", "Said before compaction", cwd=repo)
    compacted = client.run([say("<summary>Nothing much.</summary>")], cwd=repo, prompt="/compact", args=resume)
    assert "Said before compaction" in brief_from(compacted, "compact")

    machine.tl("set", "next_action", "Said before the resume", cwd=repo)
    resumed = client.run(cwd=repo, args=resume)
    assert resumed.session_id == first.session_id
    assert "Said before compaction" in resumed.first_context and "Said before the resume" in resumed.first_context

    machine.tl("set", "next_action", "Said before the fork", cwd=repo)
    fork = client.run([bash("threadline note 'from the fork'")], cwd=repo, args=[*resume, "--fork-session"])
    assert fork.session_id != first.session_id and "Said before the fork" in fork.first_context
    assert [event["session"] for event in machine.events(thread, "note")] == [fork.session_id]
    assert machine.thread_ids() == [thread]


def test_a_subagent_gets_the_decisions_and_is_not_taught_to_set_the_next_action(client, repo, thread):
    task = use("Agent", description="Look", prompt="Find the login handler", run_in_background=False)
    run = client.run([task, say("Found it.")], cwd=repo, prompt="Delegate this")
    subagent = run.context(1)
    assert "Find the login handler" in subagent and "Delegate this" not in subagent
    assert REASON in subagent and "threadline set" not in subagent and "threadline set" in run.first_context


def test_only_recording_and_reading_are_allowed_unasked(client, repo, thread):
    allowed = ["threadline", "threadline board", f"threadline show {thread} --json", "threadline note 'costs $5; ok'"]
    asked = [
        f"redact {thread}",
        f"move {thread} --root personal",
        "state complete",
        "uninstall",
        "root add work --for .",
    ]
    asked = [f"threadline {call}" for call in asked]
    run = client.run(map(bash, allowed + asked), cwd=repo)
    assert [denial["tool_input"]["command"] for denial in run.denials] == asked


def test_the_client_offers_both_skills(client, repo):
    run = client.run([use("Skill", skill="open-threads")], cwd=repo)
    assert "- open-threads: " in run.first_context and "- wrap-up: " in run.first_context
    assert not run.denials and "Run `threadline radar`" in run.context()


def test_the_client_starts_the_registered_server(client, repo):
    (started,) = [event for event in client.run(cwd=repo).events if event.get("subtype") == "init"]
    assert [(server["name"], server["status"]) for server in started["mcp_servers"]] == [("threadline", "connected")]


def test_ten_sessions_killed_in_mid_turn_each_come_back_to_their_own_work(machine, client, repo):
    names = ["invoice", "shipping", "refund", "coupon", "ledger", "avatar", "webhook", "locale", "quota", "export"]
    trees = {name: repo.parent / f"tree{number}" for number, name in enumerate(names)}
    for tree in trees.values():
        machine.git(repo, "worktree", "add", "-q", "-b", f"task/{tree.name}", tree)
    args = [*EDITS, "--strict-mcp-config"]  # ten copies of the MCP server would only slow the test
    runs = [
        client.start([write(tree / f"{name}_rules.py"), HOLD], cwd=tree, prompt=f"Rework the {name} module", args=args)
        for name, tree in trees.items()
    ]
    for run in runs:
        run.wait_for_hold()
    for run in runs:
        run.kill()
    for name, tree in trees.items():
        run = client.run(cwd=tree, args=args)
        brief = brief_from(run, "startup")  # the client's own context names the edited file too
        assert brief in run.first_context and "cut off" in brief
        assert [other for other in names if other in brief] == [name]
        assert f"Rework the {name} module" in brief and f"{name}_rules.py" in brief
    assert len(machine.thread_ids()) == 10
    # On a busy machine a hook gives up waiting its turn to start a thread, and salvage does it.
    assert all(cause.endswith("starting.lock") for cause in hook_errors(machine))
    (machine.store / "local" / "hook-errors.log").unlink(missing_ok=True)


def test_on_a_terminal_the_person_sees_the_brief_before_typing(machine, client, repo, thread):
    state = machine.home / ".claude.json"
    welcomed = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": ["stand-in"]},
        "projects": {str(repo): {"hasTrustDialogAccepted": True}},
    }
    state.write_text(json.dumps(json.loads(state.read_text()) | welcomed))
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (50, 160))
    try:
        run = client.launch([], cwd=repo, env={"TERM": "xterm-256color"}, terminal=theirs)
        screen, end = b"", time.monotonic() + 60
        while REASON.replace(" ", "").encode() not in re.sub(rb"\x1b\[[0-9;?]*[A-Za-z]|\s", b"", screen):
            assert select.select([ours], [], [], max(end - time.monotonic(), 0))[0], screen
            screen += os.read(ours, 65536)
        assert not run.requests
    finally:
        os.close(ours)
        os.close(theirs)


def test_an_agent_that_records_nothing_is_corrected_leaves_a_failure_and_is_killed(machine, client, repo):
    broken = "import unittest\nclass T(unittest.TestCase):\n    def test_tenant_default(self): self.fail()\n"
    allowed = [*EDITS, "--allowedTools", "Bash"]
    script = [write(repo / "cursor.py"), say("The cursor is in a file.")]
    first = client.run(script, cwd=repo, prompt="Make the importer resumable", args=allowed)
    correction, command = (
        "No, don't keep the cursor in a file, the pods have no disk",
        "mkdir begun && while [ -d begun ]; do sleep 1; done",
    )
    script = [write(repo / "test_cursor.py", broken), bash("python3 -m unittest"), bash(command)]
    second = client.start(script, cwd=repo, prompt=correction, args=[*allowed, "--resume", first.session_id])
    called = json.dumps({"command": command}, separators=(",", ":")) + ',"id"'  # the client writes it a moment later
    second.wait_until(lambda: (repo / "begun").exists() and called in second.transcript.read_text())
    second.kill()
    (repo / "begun").rmdir()  # the command has its own process group
    told = client.run(cwd=repo).first_context
    assert correction in told
    assert "failing: unittest: test_tenant_default" in told
    assert re.search(f"cut off .* in the command: {re.escape(command)}", told)


def test_an_answer_after_a_subagent_has_read_in_a_private_root_goes_there(machine, client, repo):
    job = machine.repo("job/billing")
    machine.tl("root", "add", "work", "--for", job)
    task = use("Agent", description="Look", prompt="See how my job does banners", run_in_background=False)
    looking = [bash("ls"), use("Read", file_path=str(job / "README.md")), say("A GLOBEX banner.")]
    script = [write(repo / "a.py"), task, *looking, say("It has a GLOBEX banner.")]
    client.run(script, cwd=repo, args=["--allowedTools", "Bash,Read,Write"])
    assert holding(machine.store / "work", "GLOBEX") and not holding(machine.store / "personal", "GLOBEX")
