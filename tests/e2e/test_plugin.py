"""The repository as a Claude Code plugin, in the real client."""

import json
from pathlib import Path

import pytest

from tests.support.checks import hook_errors, only_thread
from tests.support.distribution import INSTALLERS, as_new_user, fresh_clone, python
from tests.support.machine import BIN, PROJECT
from tests.support.stand_in import bash, say, write
from threadline.clients.allowed import is_only_ours

EDITS = ["--permission-mode", "acceptEdits"]


@pytest.fixture
def plugin(machine, client):
    """Installed from a clone, for someone who has Python and nothing else of ours."""
    clone = fresh_clone(machine)
    as_new_user(machine)
    for argv in (["validate", clone], ["marketplace", "add", clone], ["install", "threadline@threadline"]):
        client.launch(["plugin", *argv], cwd=machine.home).wait()
    return clone


def test_alone_it_does_the_main_job_with_no_prompt_and_no_download(machine, client, repo, plugin):
    script = [
        write(repo / "lock.py"),
        bash("threadline decide 'no Redis' 'ops will not run it' --rejects Redis"),
        bash("threadline next 'Test the lock' && threadline wait 'CI to go green'"),
        say("Locked."),
    ]
    first = client.run(script, cwd=repo, prompt="Lock the importer", args=EDITS)
    assert first.denials == [] and "decision recorded" in first.tool_results[1]
    second = client.run([bash("threadline search redis"), bash("threadline")], cwd=repo)
    assert all(each in second.first_context for each in ("Lock the importer", "lock.py", "no Redis", "Test the lock"))
    assert "ops will not run it" in second.tool_results[0] and "orders · fix/login" in second.tool_results[1]
    assert second.denials == hook_errors(machine) == []

    client.launch(["plugin", "uninstall", "threadline@threadline"], cwd=machine.home).wait()
    assert "Test the lock" not in client.run(cwd=repo).first_context
    assert only_thread(machine)["next_action"] == "Test the lock"


@pytest.mark.parametrize("kind", ["deny", "ask"])
def test_the_persons_own_rule_wins_over_its_hook(machine, client, repo, plugin, kind):
    rules = json.dumps({"permissions": {kind: ["Bash(threadline ask *)"]}})
    script = [bash("threadline note allowed"), bash("threadline ask may we")]
    run = client.run(script, cwd=repo, args=["--settings", rules])
    assert [denial["tool_input"]["command"] for denial in run.denials] == ["threadline ask may we"]


def test_beside_install_nothing_fires_twice(machine, client, repo, plugin):
    machine.run(BIN / "threadline", "install")
    machine.tl("next", "Test the lock", cwd=repo)
    run = client.run([write(repo / "lock.py")], cwd=repo, prompt="Lock the importer", args=EDITS)
    assert run.first_context.count("next: Test the lock") == 1
    assert len(machine.events(only_thread(machine)["id"], "detach")) == 1


@pytest.mark.long
def test_its_other_commands_fetch_their_libraries_once(machine, repo):
    program = fresh_clone(machine) / "bin" / "threadline"
    as_new_user(machine, "uv")
    assert machine.run(program, "next", "Test the lock", cwd=repo).stderr == ""
    assert "installing" in machine.run(program, "recap", env=INSTALLERS, timeout=900).stderr
    again = machine.run(program, "recap")
    assert again.stderr == "" and "Test the lock" in again.stdout


def path_with_only(machine, version):
    """A PATH with the usual programs, and no Python but this one."""
    folder = machine.home / f"with-{version}"
    folder.mkdir()
    for program in Path("/usr/bin").iterdir():
        if not program.name.startswith("python"):
            (folder / program.name).symlink_to(program)
    (folder / "python3").symlink_to(python(version))
    return {"PATH": str(folder)}


def test_on_a_stock_macs_python_it_says_what_it_needs(machine, client, repo, plugin):
    old = path_with_only(machine, "3.9")
    run = client.run([bash("threadline next 'Test the lock'")], cwd=repo, env=old, args=["--allowedTools", "Bash"])
    assert run.shown.count("needs Python 3.11 or later") == 1
    assert "needs Python 3.11 or later" in run.tool_results[0]
    assert "needs Python 3.11 or later" in machine.tl("doctor", env=old, code=1).stdout
    assert "needs Python" not in client.run(cwd=repo).shown


@pytest.mark.long
def test_its_hook_and_its_command_use_one_python_whatever_their_paths(machine, repo):
    payload = json.dumps({"session_id": "one", "cwd": str(repo)})
    hooks_path = path_with_only(machine, "3.13")
    machine.run("/bin/sh", PROJECT / "hooks/plugin-hook", "start", cwd=repo, env=hooks_path, input=payload)
    machine.run(PROJECT / "bin/threadline", "next", "Test the lock", cwd=repo, env=path_with_only(machine, "3.9"))
    choice = machine.home / ".local/share/threadline/plugin-python"
    assert choice.read_text() == f"{python('3.13')}\n"

    choice.write_text("/removed/python3\n")
    board = machine.run(PROJECT / "bin/threadline", cwd=repo, env=path_with_only(machine, "3.11"))
    assert "Test the lock" in board.stdout and choice.read_text() == f"{python('3.11')}\n"


def test_doctor_runs_its_hooks_and_its_command(machine, plugin):
    def failed():
        in_its_shell = {"PATH": f"{plugin}/bin:{machine.env['PATH']}"}
        checks = machine.json("doctor", code=None, env=in_its_shell)["checks"]
        return [check["name"] for check in checks if not check["ok"]]

    assert failed() == []
    for entry in machine.home.rglob("threadline/hooks/entry.py"):
        entry.write_text("raise SystemExit")
    assert failed() == ["plugin"]


def test_it_has_the_hooks_that_install_writes(machine):
    def entries(file):
        hooks = json.loads(file.read_text())["hooks"]
        return {(event, group.get("matcher")) for event, groups in hooks.items() for group in groups}

    machine.tl("install")
    installed = entries(machine.home / ".claude" / "settings.json")
    assert entries(PROJECT / "hooks" / "hooks.json") == installed | {("PreToolUse", "Bash")}


@pytest.mark.parametrize(
    ("command", "allowed"),
    [
        ("threadline", True),
        ("threadline note 'costs $5; a | b'", True),
        ("threadline note 'don'\\''t' && threadline next \"ship it\"", True),
        ("threadline redact x", False),
        ("threadline notebook", False),
        ("threadline note a; ls", False),
        ("threadline note a && ls", False),
        ("threadline note a\nls", False),
        ('threadline note "$(ls)"', False),
        ("threadline note a > b", False),
        ("threadline note 'open", False),
    ],
)
def test_it_allows_only_what_the_rules_of_install_would(command, allowed):
    assert is_only_ours(command) == allowed
