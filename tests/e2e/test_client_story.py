"""The main job, in the real client: kill a session, start another, and it knows where the work stands."""

import json
import shutil

import pytest

from tests.support.distribution import INSTALLERS, as_new_user, fresh_clone
from tests.support.stand_in import HOLD, bash

NEXT = "Verify live login collisions before shipping"
RECORD = [
    f"threadline set next_action '{NEXT}'",
    "threadline decide 'held the login fix' 'staging audit was stale'",
    "threadline wait human 'reply from the client'",
]
# Sandboxed commands are not waved through here, so that the allow rules are tested too.
SANDBOX = {"enabled": True, "failIfUnavailable": True, "autoAllowBashIfSandboxed": False}


def require_sandbox():
    if not (shutil.which("bwrap") and shutil.which("socat")):
        pytest.skip("the client's sandbox needs bubblewrap and socat")


@pytest.mark.parametrize("sandbox", [False, True], ids=["sandbox off", "sandbox on"])
def test_the_story_from_a_fresh_clone(machine, client, repo, sandbox):
    if sandbox:
        require_sandbox()
    (machine.home / ".claude").mkdir()
    (machine.home / ".claude" / "settings.json").write_text(json.dumps({"sandbox": SANDBOX} if sandbox else {}))
    clone = fresh_clone(machine)
    as_new_user(machine, "uv")
    printed = machine.run("./install.sh", cwd=clone, env=INSTALLERS, timeout=600).stdout
    assert "To undo: threadline uninstall" in printed and printed.endswith("All is well.\n")
    shutil.rmtree(clone)

    # A write beside the scratch repository shows whether the sandbox really is on.
    outside = 'python3 -c \'open("../outside", "w")\''
    first = client.start([*map(bash, [*RECORD, outside]), HOLD], cwd=repo, args=["--allowedTools", "Bash(python3 *)"])
    first.wait_for_hold()
    (thread,) = machine.thread_ids()
    assert thread.startswith("verify-live-login")
    assert not [event for event in first.events if event.get("subtype") == "permission_denied"]
    assert all("verify-live-login" in result for result in first.tool_results[:3]), first.tool_results
    assert (repo.parent / "outside").exists() != sandbox
    assert NEXT in (machine.home / ".claude" / "tend-note" / first.session_id).read_text()
    first.kill()
    assert not machine.events(thread, "detach")

    second = client.start([HOLD], cwd=repo).wait_for_hold()
    for words in (NEXT, "held the login fix", "staging audit was stale", "reply from the client"):
        assert words in second.first_context and words in second.shown
    assert NEXT in (machine.home / ".claude" / "tend-note" / second.session_id).read_text()

    machine.git(repo, "worktree", "add", "-q", "-b", "other-work", "../other")
    for elsewhere in (repo.parent / "other", machine.home):
        board = client.run(cwd=elsewhere)
        assert "verify-live-login" not in board.first_context and "verify-live-login" in board.shown
        assert "staging audit was stale" not in board.first_context
    assert NEXT in machine.run("threadline", "board", env={"COLUMNS": "160"}).stdout
    assert {event["by"] for event in machine.events(thread, "decide")} == {"agent"}
    machine.run("threadline", "doctor")


def test_the_sandbox_can_write_to_a_symlinked_store_and_to_a_root_elsewhere(machine, client, repo):
    require_sandbox()
    (machine.home / "other disk" / "store").mkdir(0o700, parents=True)
    machine.store.symlink_to(machine.home / "other disk" / "store")
    (machine.home / ".claude").mkdir()
    (machine.home / ".claude" / "settings.json").write_text(json.dumps({"sandbox": SANDBOX}))
    work, vault = machine.repo("work/api", branch="fix/quota"), machine.home / "vault"
    machine.tl("install")
    machine.tl("root", "add", "work", "--for", work.parent, "--path", vault)
    for place, threads in ((repo, machine.threads), (work, vault / "threads")):
        run = client.run([bash(RECORD[0])], cwd=place)
        assert len(machine.thread_ids(threads)) == 1, run.tool_results
    machine.tl("doctor")
