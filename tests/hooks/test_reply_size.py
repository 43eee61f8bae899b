"""A hook's whole reply stays within what its client passes on, and it is the brief that gives way."""

import json
import sys
import uuid

import pytest

from tests.support.checks import hook_errors, working

DATED = {"ts": "2026-01-01"}
SENTENCES = {
    "English": "The <user_note> holds every row of the tenant until the import has ended. ",
    "Chinese": "导入程序会按照到达的顺序读取每个租户的所有记录并写入数据库。",
    "emoji": "🚀🔥🎉🐍 " * 7,
}


def size_in(client, text):
    return len(text.encode()) if client == "codex" else len(text.encode("utf-16-le")) // 2


def told_first(machine, repo, client, request):
    """The reply that has the brief. Gemini CLI takes it with the first request."""
    name, event = ("prompt", "BeforeAgent") if client == "gemini" else ("start", "SessionStart")
    payload = {"session_id": str(uuid.uuid4()), "cwd": str(repo), "hook_event_name": event, "prompt": request}
    done = machine.run("/bin/sh", machine.hook, name, sys.executable, client, cwd=repo, input=json.dumps(payload))
    return json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]


@pytest.mark.parametrize("client", ["claude", "codex", "gemini"])
@pytest.mark.parametrize("language", SENTENCES)
def test_a_long_brief_and_the_standing_decisions_fit_together(machine, client, language):
    sentence = SENTENCES[language]
    repo = machine.repo("src/orders", branch="fix/import", remote="https://example.com/acme/orders")
    bind = {"type": "bind", "worktree": "/gone", "branch": "old", "repo": "example.com/acme/orders"}
    decisions = [{"type": "decide", "what": f"Kafka{n} {sentence * 3}", "why": sentence * 9} for n in range(30)]
    machine.write_log("old", *(event | DATED for event in (bind, *decisions)))
    session = working(machine, repo, "Make the importer resumable", "importer.py")
    session.stop("\n".join(f"{number}. Tenant{number} {sentence * 5}" for number in range(25)))
    session.end()

    told = told_first(machine, repo, client, "Go on with the importer, and use Kafka")

    assert 5000 < size_in(client, told) <= 10_000
    assert all(f"|   {number}. Tenant{number} " in told for number in range(25))
    assert "--turns" in told and "threadline resolve" in told and "threadline search --decisions" in told
    assert hook_errors(machine) == []


def test_a_decision_that_leaves_the_brief_for_the_clients_limit_is_still_told(machine):
    repo = machine.repo("src/orders", branch="fix/import", remote="https://example.com/acme/orders")
    thread = machine.json("new", "Make the importer resumable", cwd=repo)["thread"]
    sentence = SENTENCES["Chinese"]
    decisions = [{"type": "decide", "what": f"Kafka{n} {sentence * 2}", "why": sentence * 3} for n in range(24)]
    machine.write_log(thread, *(event | DATED for event in decisions))

    told = told_first(machine, repo, "codex", "Go on")

    assert "more lines left out" in told
    assert [number for number in range(24) if f"Kafka{number} " not in told] == []
