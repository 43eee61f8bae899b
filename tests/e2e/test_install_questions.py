"""What `install` asks on a terminal."""

import os
import subprocess

import pytest

from tests.support.machine import BIN
from tests.support.transcripts import NOW, Transcript


def install_typing(machine, answers, *args):
    ours, theirs = os.openpty()
    os.write(ours, "".join(f"{answer}\n" for answer in answers).encode())
    env = machine.env | {"THREADLINE_NOW": NOW}
    wiring = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    try:
        subprocess.run([BIN / "threadline", "install", *args], cwd="/", env=env, check=True, timeout=60, **wiring)
        return os.read(ours, 65536).decode()
    finally:
        os.close(theirs)
        os.close(ours)


def work_folders(machine):
    return [root["folders"] for root in machine.json("root", "list")["roots"] if not root["syncable"]]


@pytest.fixture
def past_work(machine):
    repo = machine.repo("work/api", branch="fix/quota")
    Transcript(machine, repo, branch="fix/quota").ask("Raise the upload quota").edit("quota.py")


def test_roots_come_first_so_that_backfill_files_work_apart(machine, past_work):
    screen = install_typing(machine, ["~/wrok", "~/work", "y"])
    assert f"there is no folder {machine.home}/wrok" in screen
    assert work_folders(machine) == [[str(machine.home / "work")]]
    assert (machine.thread_ids(), len(machine.thread_ids(machine.store / "work" / "threads"))) == ([], 1)
    machine.tl("doctor")
    assert "Which folders" not in install_typing(machine, ["n"])


@pytest.mark.parametrize("answer", ["work 'my clients'", "~/work, ~/my clients", "$HOME/work/ ~/my\\ clients"])
def test_folders_are_read_as_people_type_them(machine, answer):
    folders = [machine.home / "work", machine.home / "my clients"]
    for folder in folders:
        folder.mkdir()
    assert "Build threads" not in install_typing(machine, [answer])
    assert work_folders(machine) == [list(map(str, folders))]


def test_enter_declines_both(machine, past_work):
    assert "Build threads from the 1 session" in install_typing(machine, ["", ""])
    assert work_folders(machine) == machine.thread_ids() == []


def test_nothing_is_asked_off_a_terminal_or_with_no_input(machine, past_work):
    assert "?" not in machine.tl("install", input="~/work\ny\n").stdout + install_typing(machine, [], "--no-input")
    assert work_folders(machine) == machine.thread_ids() == []


@pytest.mark.parametrize(("work", "setting"), [("", "notes = true\n"), ("~/work", "[roots.personal]\nnotes = true")])
def test_notes_are_offered_with_what_is_sent_and_never_for_the_work_root(machine, work, setting):
    (machine.home / "work").mkdir()
    (machine.home / "claude").touch(0o755)
    machine.env["PATH"] = f"{machine.home}:{machine.env['PATH']}"
    assert "would go to Claude Code's model provider" in install_typing(machine, [work, "y"])
    config = (machine.store / "config.toml").read_text()
    assert config.startswith('model_command = "claude -p') and setting in config and config.count("notes") == 1
    assert "Turn notes on?" not in install_typing(machine, [""])
