"""Reverts, goals, commands and migrations, as the real clients write them."""

import json
import subprocess
import sys

import pytest

from tests.support import codex_app
from tests.support.checks import hook_errors, next_brief, only_thread
from tests.support.client import UNSHARE, program
from tests.support.other_clients import have, set_up
from tests.support.other_transcripts import Rollout
from tests.support.stand_in import say, use, write

FIRST = "Make the importer resumable"


def in_codex(client, repo, steps, script):
    client.launch_program([sys.executable, codex_app.__file__, program("codex"), *steps], script, cwd=repo).wait()


@pytest.mark.parametrize("live", [True, False], ids=["live", "by backfill"])
@pytest.mark.parametrize("then", [[], ["Add a progress line"]], ids=["and quit", "and go on"])
def test_a_request_that_codex_reverts_is_withdrawn(machine, client, repo, live, then):
    (set_up if live else have)(machine, "codex")
    script = [write(repo / "a.py"), say("Done.\n\nNext steps:\n- Backfill the cursor")]
    script += [write(repo / "b.py"), say("Begun.\n\nNext steps:\n- Drop the old orders table")]
    in_codex(client, repo, [FIRST, "Clear out the old orders", "/revert", *then], script)
    if not live:
        machine.tl("backfill")
    assert "old orders" not in next_brief(machine, repo) and not hook_errors(machine)
    assert only_thread(machine)["evidence"]["said"] == [FIRST, *then]


def test_a_codex_goal_is_a_request(machine, client, repo):
    set_up(machine, "codex")
    in_codex(client, repo, [f"/goal {FIRST}"], [write(repo / "a.py"), use("update_goal", status="complete")])
    assert only_thread(machine)["evidence"]["said"] == [FIRST]


def test_migrated_rollouts_keep_their_edits(machine, client, repo):
    def legacy(request, file, **meta):
        meta = {"timestamp": "2026-08-01T10:00:00.000Z", "originator": "codex_cli_rs", "cli_version": "0.98.0"} | meta
        rollout = Rollout(machine, repo, git={"branch": "fix/login"}, **meta).event("user_message", message=request)
        patch = f"*** Begin Patch\n*** Add File: {file}\n+x\n*** End Patch"
        return rollout.call("apply_patch", patch, "Success.").event("agent_message", message="Done.")

    have(machine, "codex")
    parent = legacy(FIRST, "a.py", source="cli")
    legacy("Add a progress line to the importer", "b.py", source="cli")
    legacy("Scan", "c.py", source={"subagent": {"thread_spawn": {"parent_thread_id": parent.id, "depth": 1}}})
    migrate = [*UNSHARE, program("codex"), "migrate-rollouts", "--apply"]
    subprocess.run(migrate, env=machine.env, cwd=repo, check=True, capture_output=True)
    assert json.loads(parent.path.read_text().splitlines()[0])["payload"]["history_mode"] == "paginated"
    machine.tl("backfill")
    threads = [machine.json("show", thread) for thread in machine.thread_ids()]
    assert sorted(file for thread in threads for file in thread["evidence"]["files"]) == ["a.py", "b.py", "c.py"]


def test_an_opencode_command_is_kept_as_it_was_typed(machine, client, repo):
    set_up(machine, "opencode")
    command = machine.home / ".config/opencode/commands/build.md"
    command.parent.mkdir()
    command.write_text("Write a test first, and then: $ARGUMENTS")
    run = client.run([write(repo / "a.py")], agent="opencode", cwd=repo, prompt=FIRST, args=["--command", "build"])
    assert "Write a test first" in run.first_context
    assert only_thread(machine)["evidence"]["said"] == [f"/build {FIRST}"]
