"""`threadline ui` as a process."""

import os
import pty
import select
import subprocess
import sys
import termios
import time

import pytest

from tests.support.machine import BIN


@pytest.fixture
def terminal(machine):
    """Runs a command at 80 x 24, and types each key once its text has been shown. Returns the exit code and output."""

    def run(argv, steps, env=None):
        ours, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, (24, 80))
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        environment = machine.env | {"TERM": "xterm-256color", **(env or {})}
        process, shown = subprocess.Popen(argv, cwd=machine.home, env=environment, **streams), b""
        end = time.monotonic() + 60
        try:
            for text, keys in steps:
                while text.encode() not in shown:
                    assert time.monotonic() < end and select.select([ours], [], [], 60)[0], shown
                    shown += os.read(ours, 65536)
                os.write(ours, keys.encode())
            while process.poll() is None:  # it cannot end while its output is unread
                assert time.monotonic() < end, shown
                shown += os.read(ours, 65536) if select.select([ours], [], [], 0.05)[0] else b""
            return process.returncode, shown.decode(errors="replace")
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)

    machine.configure("auto_refresh = false\n")
    return run


def test_without_a_terminal_it_says_so(machine):
    done = machine.tl("ui", code=1)
    assert (done.stdout, done.stderr) == (
        "",
        "threadline: ui needs a terminal, and there is none here\n  threadline board\n",
    )


def test_enter_hands_the_terminal_to_a_session_in_the_threads_worktree(machine, repo, terminal):
    thread = machine.json("set", "next_action", "Verify collisions", cwd=repo)["thread"]
    (claude := machine.home / "bin" / "claude").parent.mkdir()
    claude.write_text('#!/bin/sh\necho "on $THREADLINE_THREAD in $(pwd -P)"\nread -r line\necho "heard $line"\n')
    claude.chmod(0o755)
    steps = [("Verify collisions", "\r"), (f"on {thread} in {repo}", "hello\r"), ("heard hello", "")]
    code, shown = terminal([BIN / "threadline", "ui"], steps, {"PATH": f"{claude.parent}:{machine.env['PATH']}"})
    assert code == 0 and shown.rindex("\x1b[?1049l") < shown.index(f"on {thread}")


def test_a_fault_in_the_ui_ends_in_one_line(terminal):
    faulty = (
        "from threadline.tui.app import Home; Home.action_filter = lambda self: 1 / 0\n"
        "from threadline.cli.main import main; main()"
    )
    steps = [("No open threads", "/"), ("threadline: unexpected ZeroDivisionError", "")]
    code, shown = terminal([sys.executable, "-c", faulty, "ui"], steps)
    assert code == 1 and "Traceback" not in shown


def test_keys_that_arrive_in_one_burst_keep_their_order_and_their_meaning(machine, terminal, add):
    for name in ("d1", "d2"):
        add(name, f"Draft {name}", {"type": "status", "value": "draft"})
    steps = [("Inbox (2)", "2jXa quixotic plan\r"), ("Dead-end", "nexpand a quota\r"), ("Open (1)", "q")]
    assert terminal([BIN / "threadline", "ui"], steps)[0] == 0
    found = {each["title"]: each["status"] for each in machine.json("board", "--all")["threads"]}
    assert found == {"Draft d1": "draft", "Draft d2": "dead-end", "expand a quota": "active"}
    assert machine.json("show", "d2")["reason"] == "a quixotic plan"
