"""Real processes that race and die, and real disks that are full or read-only."""

import os
import shlex
import subprocess
import sys

import pytest

from tests.support.machine import BIN, needs

# The whole command, over and over in one process, since starting Python would be nearly all of a test's time.
_WRITER = """
import sys
from threadline.cli.main import cli
from threadline.text.errors import ThreadlineError

name, count, *options = sys.argv[1:]
print("ready", flush=True)
sys.stdin.read()
for number in range(int(count)):
    try:
        cli.main(["note", f"{name} {number}", "--json", *options], standalone_mode=False)
    except ThreadlineError as failure:
        sys.exit(failure.cause)
"""


def writers(machine, names, count, *options, cwd=None, env=None):
    """Processes that each write the notes `NAME 0`, `NAME 1`…, let go at one moment. Each success prints a line."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    started = [
        subprocess.Popen(
            [sys.executable, "-c", _WRITER, str(name), str(count), *options],
            cwd=cwd or machine.home,
            env=machine.env | (env(name) if env else {}),
            text=True,
            **pipes,
        )
        for name in names
    ]
    for process in started:
        assert process.stdout.readline() == "ready\n", process.stderr.read()
    for process in started:
        process.stdin.close()
    return started


def outcome(process):
    """Wait for a writer. Returns the lines that it printed, and its error."""
    with process:
        return [line for line in process.stdout if line.endswith("\n")], process.stderr.read()


def killed_at(machine, call, number, *args, **options):
    """Run a command, and SIGKILL it as it makes a system call for the nth time. Returns whether it got that far."""
    trace = ["strace", "-o", os.devnull, "-e", f"trace={call}", "-e", f"inject={call}:signal=KILL:when={number}"]
    done = machine.run(*trace, BIN / "threadline", *args, code=None, **options)
    assert done.returncode in (0, -9, 137), done.stderr
    return done.returncode != 0


def on_a_terminal(machine, args, answer, while_asked=lambda: None, cwd=None):
    """Run a command that asks a question. Returns its exit code and all that it said."""
    ours, theirs = os.openpty()
    pipes = {"stdin": theirs, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen([BIN / "threadline", *args], cwd=cwd or machine.home, env=machine.env, **pipes) as process:
        said = b""
        while b"[y/N]" not in said and (more := os.read(process.stdout.fileno(), 4096)):
            said += more
        try:
            while_asked()
        finally:
            os.write(ours, f"{answer}\n".encode())
        said += process.stdout.read()
    os.close(ours)
    os.close(theirs)
    return process.returncode, said.decode()


class Namespace:
    """Private mounts or a private network, kept by a process of its own. Commands enter it with `prefix`."""

    def __init__(self, kind):
        needs("unshare", "nsenter")
        as_root = os.geteuid() == 0
        command = ["unshare", f"--{kind}", *([] if as_root else ["--map-root-user"]), "sh", "-c", "echo; exec cat"]
        self.keeper = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        if not self.keeper.stdout.readline():
            self.close()
            pytest.skip(f"this machine cannot make a {kind} namespace with unshare")
        user = [] if as_root else ["--user", "--preserve-credentials"]
        self.prefix = ["nsenter", "--target", str(self.keeper.pid), f"--{kind}", *user]

    def sh(self, machine, script, cwd=None, **options):
        return machine.run(
            *self.prefix, "sh", "-ec", f"cd {shlex.quote(str(cwd or machine.home))}; {script}", **options
        )

    def close(self):
        self.keeper.communicate()


def holding(folder, text):
    """The files under a folder that have the text in their name or, in any encoding, in their bytes."""
    needles = [text.encode(codec) for codec in ("utf-8", "utf-16-le")]
    return [
        path
        for path in folder.rglob("*")
        if text in path.name or (path.is_file() and any(needle in path.read_bytes() for needle in needles))
    ]


def notes_of(machine, thread_id, *options):
    return [note["text"] for note in machine.json("show", thread_id, *options)["notes"]]


def listed(machine, *options, **more):
    return [row["id"] for row in machine.json("board", "--all", *options, **more)["threads"]]
