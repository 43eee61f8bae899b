"""What a hook costs, in ways that do not depend on the clock: the modules, files and processes that it uses."""

import os
import re
import shutil
import sys
import time
from collections import Counter

import pytest

from tests.bench import jobs, stores
from tests.support.machine import PROJECT, Machine

# Parts of the standard library that each cost a hook a floor or so.
HEAVY = {"asyncio", "dataclasses", "inspect", "logging", "pathlib", "tomllib"}
# The most modules of threadline, the most files opened in home, and git's commands.
BUDGETS = {
    "throttled_heartbeat": (0, 3, []),
    "session_end": (98, 14, []),
    "prompt_hook": (140, 30, []),
    "session_start": (160, 95, ["config", "status"]),
    "heartbeat": (173, 70, ["status"]),
}


@pytest.fixture(scope="module")
def used(tmp_path_factory):
    """A store of 60 threads, nine in ten of them finished, and the checkout of one."""
    if not shutil.which("strace"):
        pytest.skip("strace is not installed")
    machine = Machine(tmp_path_factory.mktemp("cost") / "home")
    machine.give_more_time()
    machine.configure("nudge = true")
    repo = stores.build(machine, 60)
    stores.warm(machine)
    yield machine, repo
    machine.end_sessions()


def traced(machine, job, log):
    """The programs that a warm run starts, and the files that Python or the shell opens."""
    for _ in range(3):
        time.sleep(0.06)  # lets the folders' times settle
        job.run()
    job.prepare()
    trace = ("strace", "-f", "-qq", "-s", "300", "-z", "-e", "trace=execve,openat,open", "-o", log)
    machine.run(*trace, *job.argv, cwd=job.cwd, env=job.env, input=job.stdin)
    calls = [line.split(maxsplit=1) for line in log.read_text().splitlines()]
    started = {pid: re.findall(r'"((?:[^"\\]|\\.)*)"', call)[1:] for pid, call in calls if call.startswith("execve")}
    gits = {pid for pid, argv in started.items() if argv[0] == "git"}
    opened = [call.split('"')[1] for pid, call in calls if call.startswith("open") and pid not in gits]
    return list(started.values()), opened


def imported(machine, job, tmp_path):
    python = tmp_path / "python"
    real = job.argv[2].split()[3]
    python.write_text(f'#!/bin/sh\nexec {real} -X importtime "$@" 2>"{tmp_path}/imports"\n')
    python.chmod(0o755)
    (tmp_path / "imports").touch()
    job.prepare()
    machine.run(*job.argv[:2], job.argv[2].replace(real, str(python)), cwd=job.cwd, env=job.env, input=job.stdin)
    return {line.rpartition("|")[2].strip() for line in (tmp_path / "imports").read_text().splitlines()[1:]}


@pytest.mark.parametrize("hook", BUDGETS)
def test_a_hook_keeps_to_its_modules_files_and_processes(used, hook, tmp_path):
    machine, repo = used
    most_modules, most_files, git_commands = BUDGETS[hook]
    job = getattr(jobs, hook)(machine, repo)
    started, opened = traced(machine, job, tmp_path / "trace")
    modules = imported(machine, job, tmp_path)
    for session in machine.sessions:
        session.hook("end", "SessionEnd")

    own = {name for name in modules if name.startswith("threadline")}
    assert not any(f".{name}" in module for module in own for name in ("codex", "copilot", "gemini", "opencode"))
    packages = {name.partition(".")[0] for name in modules - own} - {"org"}  # `copy` looks for Jython
    assert packages <= sys.stdlib_module_names - HEAVY
    assert len(own) <= most_modules and bool(own) == bool(most_modules)

    programs = Counter(re.sub(r"[\d.]+$", "", os.path.basename(argv[0])) for argv in started)
    assert programs == Counter({"sh": 2, "python": int(bool(most_modules)), "git": len(git_commands)})
    asked = [
        next(word for word in argv if word in ("config", "status", "rev-list")) for argv in started if argv[0] == "git"
    ]
    assert asked == git_commands

    in_home = [path for path in opened if path.startswith(str(machine.home)) and not path.startswith(str(PROJECT))]
    assert len(in_home) <= most_files, in_home
    others = [path for path in in_home if "/threads/" in path and path.endswith(".jsonl")]
    assert [path for path in others if "/threads/own-" not in path] == []
