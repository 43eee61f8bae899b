"""A scratch home with real git, the real `threadline` command and the real hook entry."""

import json
import os
import shutil
import subprocess
import sys
import uuid
from pathlib import Path
from types import MappingProxyType

import pytest

from tests.support.session import Session

PROJECT = Path(__file__).resolve().parents[2]
BIN = Path(sys.executable).parent
LINUX_PROGRAMS = ("strace", "flock")


def needs(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")


class Machine:
    # What a download needs of this machine's own environment.
    network = MappingProxyType(
        {
            name: value
            for name, value in os.environ.items()
            if name.startswith("HF_HUB_") or name.upper().endswith(("_PROXY", "_CERT_FILE", "_CA_BUNDLE"))
        }
    )

    def __init__(self, home):
        self.hook = PROJECT / "threadline" / "hooks" / "threadline-hook"
        home.mkdir(parents=True, exist_ok=True)
        self.home = home.resolve()
        self.store = self.home / ".threadline"
        self.threads = self.store / "personal" / "threads"
        self.sessions = []
        self.env = {
            "HOME": str(self.home),
            "PATH": f"{BIN}:/usr/local/bin:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        (self.home / ".gitconfig").write_text(
            "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n"
            '[protocol "file"]\nallow = always\n'
        )

    def give_more_time(self):
        """So that no hook runs out of time because the machine is busy."""
        self.env["THREADLINE_SLOWDOWN"] = "10"

    def run(self, *argv, cwd=None, env=None, input=None, code=0, timeout=120):
        """Run a program; `code=None` accepts any exit code."""
        cwd = cwd or self.home
        needs(*(program for program in LINUX_PROGRAMS if program == argv[0]))
        done = subprocess.run(
            [os.fspath(part) for part in argv],
            cwd=cwd,
            env={**self.env, "PWD": str(cwd), **(env or {})},
            input=input or "",
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            timeout=timeout,
        )
        assert code is None or done.returncode == code, f"{argv}: exit {done.returncode}\n{done.stdout}{done.stderr}"
        return done

    def tl(self, *args, **options):
        done = self.run(BIN / "threadline", *args, **options)
        assert "Traceback" not in done.stderr
        return done

    def json(self, *args, **options):
        return json.loads(self.tl(*args, "--json", **options).stdout)

    def git(self, repo, *args, **options):
        return self.run("git", *args, cwd=repo, **options).stdout.strip()

    def repo(self, name, branch=None, remote=None):
        path = self.home / name
        path.mkdir(parents=True)
        self.git(path, "init", "-q")
        self.commit(path, "README.md", f"{name}\n")
        if remote:
            self.git(path, "remote", "add", "origin", remote)
        if branch:
            self.git(path, "checkout", "-q", "-b", branch)
        return path

    def commit(self, repo, name="work.txt", content=None, message=None, **options):
        (repo / name).parent.mkdir(parents=True, exist_ok=True)
        (repo / name).write_text(content or f"{uuid.uuid4()}\n")
        self.git(repo, "add", name)
        self.git(repo, "commit", "-q", "-m", message or f"Change {name}", **options)
        return self.git(repo, "rev-parse", "HEAD")

    def configure(self, text):
        self.store.mkdir(mode=0o700, exist_ok=True)
        (self.store / "config.toml").write_text(text)

    def write_log(self, thread, *events, name="hand.jsonl", threads=None):
        """Add a log as a hand-writer would."""
        folder = (threads or self.threads) / thread
        folder.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("".join(json.dumps(event) + "\n" for event in events))
        return folder / name

    def events(self, thread, kind=None, threads=None):
        logs = sorted(((threads or self.threads) / thread).glob("*.jsonl"))
        found = [json.loads(line) for log in logs for line in log.read_bytes().splitlines()]
        return [event for event in found if kind in (None, event["type"])]

    def thread_ids(self, threads=None):
        return sorted({log.parent.name for log in (threads or self.threads).glob("*/*.jsonl")})

    def session(self, cwd, **options):
        """A Claude Code session as the hooks see one. Call `.start()` on it."""
        self.sessions.append(Session(self, cwd, **options))
        return self.sessions[-1]

    def end_sessions(self):
        for session in self.sessions:
            session.kill()
