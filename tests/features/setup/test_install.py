import codecs
import json
import os
import shlex
import signal
import stat
import subprocess
import sys
import threading
import time
from types import SimpleNamespace

import pytest

from tests.support.machine import BIN
from threadline.clients.setup import wiring
from threadline.features.setup.install import allow_sandbox_writes, install, uninstall
from threadline.text.errors import ThreadlineError

THEIRS = {
    "model": "opus",
    "hooks": {
        "Stop": [{"hooks": [{"type": "command", "command": "~/bin/my-threadline-hook-logger stop"}]}],
        "PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "echo café"}]}],
        "SessionEnd": [],
    },
    "permissions": {"allow": ["Bash(make *)", "Bash(threadline board *)"], "deny": ["Read(.env)"]},
}
TEXT = json.dumps(THEIRS, indent=2, ensure_ascii=False) + "\n"


@pytest.fixture
def settings(machine):
    path = machine.home / ".claude" / "settings.json"
    path.parent.mkdir()
    path.write_text(TEXT)
    return path


def read(path):
    return json.loads(path.read_bytes())


def edit(path, change):
    data = read(path)
    change(data)
    path.write_text(json.dumps(data))


def tree(machine):
    """Every file outside the store, but for backups."""
    found = [path for path in machine.home.rglob("*") if path.is_file() and machine.store not in path.parents]
    return {path: path.read_bytes() for path in found if path.suffix != ".bak"}


def commands(data, event):
    return [hook["command"] for group in data["hooks"][event] for hook in group["hooks"]]


def test_ours_are_added_after_everyone_elses(machine, settings):
    outcome = install()
    data = read(settings)
    assert list(data) == ["model", "hooks", "permissions", "sandbox"]
    assert list(data["hooks"])[:3] == list(THEIRS["hooks"])
    assert data["hooks"]["Stop"][0] == THEIRS["hooks"]["Stop"][0]
    names = {
        event: [shlex.split(line)[2] for line in commands(data, event) if "|| true" in line] for event in data["hooks"]
    }
    assert names == {
        "Stop": ["stop"],
        "PreToolUse": [],
        "SessionEnd": ["end"],
        "SessionStart": ["start"],
        "UserPromptSubmit": ["prompt"],
        "PostToolUse": ["edit", "tool"],
        "PostToolUseFailure": ["tool"],
        "SubagentStart": ["subagent"],
        "Notification": ["permission"],
    }
    assert data["hooks"]["SessionEnd"][0]["hooks"][0]["timeout"] == 5
    assert data["permissions"]["allow"][:2] == THEIRS["permissions"]["allow"]
    assert data["permissions"]["allow"].count("Bash(threadline board *)") == 1
    writable = data["sandbox"]["filesystem"]["allowWrite"]
    assert str(machine.store) in writable and all(map(os.path.isdir, writable))
    assert stat.S_IMODE(machine.store.stat().st_mode) == 0o700
    server = read(machine.home / ".claude.json")["mcpServers"]["threadline"]
    assert server == {"type": "stdio", "command": str(BIN / "threadline"), "args": ["mcp"]}
    assert sorted(path.parent.name for path in settings.parent.glob("skills/*/SKILL.md")) == ["open-threads", "wrap-up"]
    assert [machine.home.joinpath(backup).read_text() for backup in outcome.backups] == [TEXT]


def test_a_second_install_changes_nothing(machine, settings):
    install()
    settings.write_text(json.dumps(read(settings)))
    before = tree(machine)
    again = install()
    assert (again.changed, again.backups, tree(machine)) == ([], [], before)


def test_uninstall_leaves_a_bare_home_bare_and_keeps_the_threads(machine):
    machine.write_log("kept", {"ts": "2026-01-01", "type": "open", "title": "Kept"})
    before = tree(machine)
    install()
    uninstall()
    assert tree(machine) == before
    assert list((machine.home / ".claude").iterdir()) == []
    assert machine.thread_ids() == ["kept"]
    assert uninstall().changed == []


SAVED = {
    "plain": TEXT.encode(),
    "notepad": codecs.BOM_UTF8 + TEXT.replace("\n", "\r\n").encode(),
    "powershell": codecs.BOM_UTF16_LE + TEXT.replace("\n", "\r\n").encode("utf-16-le"),
    "big-endian": codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
    "ansi": TEXT.encode("cp1252"),
    "tabs": json.dumps(THEIRS, indent="\t").encode(),
    "one line": json.dumps(THEIRS | {"half": "\ud83d", "other half": "\udce9"}).encode(),
    "empty": b"",
    "empty object": b"{ }\r\n",
}


@pytest.mark.parametrize("style", SAVED)
def test_a_file_keeps_its_style_and_comes_back_byte_for_byte(machine, settings, style):
    settings.write_bytes(SAVED[style])
    before = tree(machine)
    install()
    written = settings.read_bytes()
    kept = {
        "notepad": codecs.BOM_UTF8 + b'{\r\n  "model"',
        "powershell": codecs.BOM_UTF16_LE + '{\r\n  "model"'.encode("utf-16-le"),
        "big-endian": "echo café".encode(),  # the client cannot read it, so it becomes UTF-8
        "ansi": b"echo caf\xe9",
        "tabs": b'{\n\t"model"',
        "one line": b'"half": "\\ud83d",\n  "other half": "\\udce9"',
    }
    assert kept.get(style, b'{\r\n  "hooks"' if style == "empty object" else b'{\n  "') in written
    assert install().changed == []
    uninstall()
    assert tree(machine) == before


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n  "model": "opus",\n}', "line 2: a trailing comma"),
        ('{\r\n  // mine\r\n  "model": "opus"\r\n}', "line 2: a comment"),
        ('{\n  "a": 1\n  "b": 2\n}', "line 3, column 3"),
        ('{\n  "hooks": {},\n  "hooks": {}\n}', 'line 3: "hooks" appears twice'),
        ('{\n  "a": NaN\n}', "line 2: NaN is not JSON"),
        ("[]", "line 1: expected a JSON object"),
        ("[" * 100_000, "too deep"),
        ('{"hooks": [], "mcpServers": []}', "must be an object"),
        ('{"permissions": {"allow": "Bash"}, "mcpServers": null}', "must be a"),
    ],
    ids=lambda value: value[:20],
)
@pytest.mark.parametrize("name", [".claude/settings.json", ".claude.json"])
def test_a_broken_file_is_refused_and_nothing_changes(machine, settings, name, text, cause):
    (machine.home / name).write_text(text)
    before = tree(machine)
    with pytest.raises(ThreadlineError, match=cause):
        install()
    assert tree(machine) == before


@pytest.mark.parametrize("name", [".claude/settings.json", ".claude.json"])
def test_a_symlink_stays_one_and_its_target_keeps_its_mode(machine, name):
    target = machine.home / "dotfiles" / "file.json"
    target.parent.mkdir()
    target.write_text(TEXT)
    target.chmod(0o664)
    link = machine.home / name
    link.parent.mkdir(exist_ok=True)
    link.symlink_to(os.path.relpath(target, link.parent))
    install()
    assert link.is_symlink() and target.read_text() != TEXT
    assert (list(target.parent.iterdir()), stat.S_IMODE(target.stat().st_mode)) == ([target], 0o664)
    uninstall()
    assert link.is_symlink() and target.read_text() == TEXT


def test_claude_config_dir_holds_everything_and_the_printed_command_undoes_it(machine):
    folder = machine.home / "other config"
    printed = machine.tl("install", env={"CLAUDE_CONFIG_DIR": str(folder)}).stdout
    assert {"settings.json", ".claude.json", "skills"} <= {path.name for path in folder.iterdir()}
    assert not list(machine.home.glob(".claude*"))
    machine.run("/bin/sh", "-c", printed.split("To undo: ")[1].splitlines()[0])
    assert list(folder.iterdir()) == []


def test_uninstall_keeps_what_was_added_since(machine, settings):
    install()
    theirs = {"type": "command", "command": "say done"}
    edit(settings, lambda data: data["hooks"]["SessionStart"][0]["hooks"].append(theirs))
    edit(settings, lambda data: data["permissions"]["allow"].append("Bash(threadline move *)"))
    edit(settings, lambda data: data["sandbox"].update(enabled=True))
    edit(machine.home / ".claude.json", lambda data: data.update(numStartups=3))
    uninstall()
    assert read(settings) == {
        "model": "opus",
        "hooks": THEIRS["hooks"] | {"SessionStart": [{"hooks": [theirs]}]},
        "permissions": THEIRS["permissions"] | {"allow": [*THEIRS["permissions"]["allow"], "Bash(threadline move *)"]},
        "sandbox": {"enabled": True},
    }
    assert read(machine.home / ".claude.json") == {"numStartups": 3}


def test_uninstall_works_without_its_receipt_and_with_a_broken_config(machine, settings):
    settings.write_text('{"model": "opus"}')
    install()
    (settings.parent / "threadline-receipt.json").unlink()
    machine.configure("[roots")
    uninstall()
    assert settings.read_text() == '{"model": "opus"}'
    assert read(machine.home / ".claude.json") == {}


def test_a_moved_package_is_followed_in_place(machine, settings, monkeypatch):
    install()
    later = {"hooks": [{"type": "command", "command": "say done"}]}
    edit(settings, lambda data: data["hooks"]["Stop"].extend([later, data["hooks"]["Stop"][1]]))
    monkeypatch.setattr(wiring, "PACKAGE", "/it's a/new place")
    install()
    _, ours, last = commands(read(settings), "Stop")
    assert (shlex.split(ours)[1], last) == ("/it's a/new place/hooks/threadline-hook", "say done")
    assert install().changed == []


def test_a_skill_or_server_of_the_persons_own_is_left_alone(machine, settings):
    skill = settings.parent / "skills" / "wrap-up" / "SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text("My own wrap-up\n")
    (machine.home / ".claude.json").write_text('{"mcpServers": {"threadline": {"command": "mine"}}}')
    before = tree(machine)
    assert len(install().left_alone) == 2
    assert skill.read_text() == "My own wrap-up\n"
    assert read(machine.home / ".claude.json")["mcpServers"] == {"threadline": {"command": "mine"}}
    uninstall()
    assert tree(machine) == before


def test_where_it_cannot_write_it_changes_nothing_and_prints_entries_that_do(machine, settings):
    settings.chmod(0o444)
    before = tree(machine)
    done = machine.tl("install", code=1)
    assert "read-only" in done.stderr and tree(machine) == before and not list(settings.parent.glob("*.bak"))
    printed, _ = json.JSONDecoder().raw_decode(done.stderr[done.stderr.index("{") :])
    settings.unlink()
    settings.write_text(json.dumps(printed))
    settings.chmod(0o444)
    machine.tl("install")
    machine.tl("doctor")


def test_a_write_that_fails_late_takes_back_the_earlier_ones(machine, settings):
    before = tree(machine)
    done = machine.run("/bin/sh", "-c", "ulimit -f 7; exec threadline install", code=1)  # all but settings.json fit
    assert f"cannot write {settings}: File too large" in done.stderr
    assert tree(machine) == before


def test_it_waits_for_a_session_that_is_rewriting_its_state(machine, settings):
    state, lock = machine.home / ".claude.json", machine.home / ".claude.json.lock"
    lock.mkdir()

    def finish():
        state.write_text('{"numStartups": 7}')
        lock.rmdir()

    session = threading.Timer(0.3, finish)
    session.start()
    install()
    session.join()
    assert list(read(state)) == ["numStartups", "mcpServers"]


def test_installs_at_the_same_time_add_each_entry_once(machine, settings):
    before = tree(machine)
    racers = [subprocess.Popen([BIN / "threadline", "install"], stdin=subprocess.DEVNULL) for _ in range(4)]
    assert [racer.wait() for racer in racers] == [0] * 4
    assert len(commands(read(settings), "SessionStart")) == 1
    uninstall()
    assert tree(machine) == before


@pytest.mark.parametrize("command", ["install", "uninstall"])
@pytest.mark.long
def test_a_kill_at_any_write_leaves_whole_files_and_the_next_command_works(machine, settings, command):
    state = machine.home / ".claude.json"
    state.write_text('{"numStartups": 7}')
    before = tree(machine)
    install()
    whole = {path: (before[path], path.read_bytes()) for path in (settings, state)}
    kills = 0
    while True:
        install() if command == "uninstall" else uninstall()
        # Every file is synced before it is put in place, and its folder after.
        kill = ["strace", "-o", os.devnull, "-e", "trace=fsync", "-e", f"inject=fsync:signal=KILL:when={kills + 1}"]
        done = machine.run(*kill, sys.executable, "-m", "threadline", command, code=None)
        if done.returncode == 0:
            break
        assert done.returncode == -signal.SIGKILL, done.stderr
        kills += 1
        assert all(path.read_bytes() in contents for path, contents in whole.items())
        for lock in machine.home.glob("*.lock"):
            os.utime(lock, (time.time() - 11,) * 2)  # spares the test the ten seconds in which a lock goes stale
        if kills % 2:
            install()
            assert all(path.read_bytes() == contents[1] for path, contents in whole.items())
        uninstall()
        assert {path: data for path, data in tree(machine).items() if path.suffix != ".tmp"} == before
    assert kills >= 4


def test_a_new_roots_folder_is_opened_to_the_sandbox_once_installed(machine, settings):
    folder = str(machine.home / "work-store")
    allow_sandbox_writes(root := SimpleNamespace(path=folder))
    assert settings.read_text() == TEXT
    install()
    allow_sandbox_writes(root)
    assert read(settings)["sandbox"]["filesystem"]["allowWrite"][-1] == folder
    uninstall()
    assert settings.read_text() == TEXT
