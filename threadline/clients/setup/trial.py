"""Runs a hook or a command as a client would, against a scratch store.

A hook exits 0 whatever happens, so each must show that it worked: by what it says, or by what it writes.
"""

import json
import os
import shlex
import subprocess
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from threadline.clients.setup.wiring import Hook
from threadline.events import make
from threadline.system import clock, paths, process
from threadline.text.known_clients import ALL_CLIENTS

_BRANCH = "fix/TRY-1-trial"
_REASON = "only doctor reads this"
_NOTE = "the command can record"
_HOOK_SECONDS = 5
_COMMAND_SECONDS = 30
_SPEAKING = ("start", "subagent")
_ONLY_LOCAL = ("prompt", "defer", "permission")


@contextmanager
def scratch_trial() -> Iterator["Trial"]:
    with tempfile.TemporaryDirectory(prefix="threadline-doctor-") as scratch:
        yield Trial(Path(scratch).resolve())


class Trial:
    """One session in a repository that has a thread."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.repo = home / "trial"
        self.thread = home / ".threadline" / "personal" / "threads" / "trial"
        self.local = home / ".threadline" / "local"
        self.session = str(uuid.uuid4())
        inherited = ("THREADLINE", "XDG_", *map(str.upper, ALL_CLIENTS))
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(inherited)}
        self.env |= {"HOME": str(home), "CLAUDE_PID": str(os.getpid())}
        # The plugin notes there which Python it uses.
        self.env["XDG_DATA_HOME"] = os.environ.get("XDG_DATA_HOME") or f"{paths.user_home()}/.local/share"
        init = ["git", "init", "--quiet", "--template=", f"--initial-branch={_BRANCH}", str(self.repo)]
        process.run(init, timeout=30, env={name: value for name, value in self.env.items() if name[:4] != "GIT_"})
        events = [
            make.opening("TRY-1 trial"),
            make.bind(str(self.repo), _BRANCH),
            make.decide("tried each hook", _REASON),
        ]
        self.thread.mkdir(parents=True)
        (self.thread / "trial.jsonl").write_text("".join(json.dumps(e | {"ts": clock.now()}) + "\n" for e in events))

    def fault_of_command(self, program: str) -> str | None:
        """Why `program note …` records nothing. It gets the real home, which a version manager's shim needs."""
        env = self.env | {"HOME": paths.user_home(), "THREADLINE_HOME": str(self.local.parent)}
        try:
            done = process.run([program, "note", "--thread", "trial", _NOTE], timeout=_COMMAND_SECONDS, env=env)
        except OSError as error:
            return error.strerror or str(error)
        if any(_NOTE.encode() in log.read_bytes() for log in self.thread.glob("*.jsonl")):
            return None
        return last_line(done.stderr) or "it ran, and did nothing"

    def fault_of_hook(self, hook: Hook, command: str) -> str | None:
        errors = self.local / "hook-errors.log"
        for leftover in (errors, *self.local.glob("sessions/*.gate")):  # a gate would throttle the next heartbeat
            leftover.unlink(missing_ok=True)
        before = self._written(hook)
        try:
            said = self._run(hook, command)
        except TimeoutError:
            return "did not end in time"
        if errors.exists():
            return str(json.loads(errors.read_text().splitlines()[-1])["cause"])
        sign = b'"allow"' if hook.name == "allow" else _REASON.encode()
        worked = sign in said.stdout or (hook.name not in _SPEAKING and self._written(hook) != before)
        if not worked:
            return _missing_file(command) or "ran, and did nothing"
        return f"exited with {said.returncode}" if said.returncode else None

    def _run(self, hook: Hook, command: str) -> subprocess.CompletedProcess[bytes]:
        edited = self.repo / f"{uuid.uuid4().hex}.txt"
        edited.write_text("A change for the heartbeat to notice.\n")
        payload = {"session_id": self.session, "cwd": str(self.repo), "hook_event_name": hook.event}
        payload |= {"source": "startup", "prompt": "where did I leave off on TRY-1?", "reason": "other"}
        given = {"file_path": str(edited), "command": f"*** Add File: {edited}"}  # as one client or another has it
        tools: dict[str, dict[str, object]] = {
            "edit": {"tool_input": given},
            "allow": {"toolName": "bash", "toolInput": {"command": "threadline board"}},
        }
        return process.run(
            ["/bin/sh", "-c", f"cd {shlex.quote(str(self.repo))} && {command}"],
            timeout=_HOOK_SECONDS,
            env=self.env | {"CLAUDE_CODE_SESSION_ID": self.session},
            stdin=json.dumps(payload | tools.get(hook.name, {})).encode(),
        )

    def _written(self, hook: Hook) -> dict[Path, bytes]:
        """Some hooks write only to the session's own files; the others append to the thread."""
        written = self.local.glob("sessions/*") if hook.name in _ONLY_LOCAL else self.thread.glob("*.jsonl")
        return {path: path.read_bytes() for path in written}


def last_line(output: bytes) -> str:
    return output.decode(errors="replace").strip().rpartition("\n")[2]


def _missing_file(command: str) -> str | None:
    try:
        named = [word for word in shlex.split(command) if word.startswith("/")]
    except ValueError:
        return "its command has an unclosed quote"
    return next((f"{path} is missing" for path in named if not os.path.exists(path)), None)
