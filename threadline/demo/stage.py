"""A throwaway home, and a stand-in for Claude Code that writes a transcript there and calls the real hooks."""

import json
import os
import subprocess
import sys
import uuid
from pathlib import Path
from typing import Any

import threadline
from threadline.system import clock
from threadline.text.errors import ThreadlineError

_PACKAGE = Path(threadline.__file__).parent
_RUN_A_VERB = """
import sys
sys.path.append(sys.argv.pop(1))
from threadline.cli.plugin_commands import main
main()"""


class Home:
    """Whatever runs here gets none of the person's settings, and sees none of their threads."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.checkout = folder / "shop"
        self.checkout.mkdir()
        self._env = {
            "HOME": str(folder),
            "PATH": os.environ.get("PATH", os.defpath),
            "COLUMNS": "110",
            "GIT_CONFIG_NOSYSTEM": "1",
            "THREADLINE_HOST": "laptop",
            "THREADLINE_SLOWDOWN": "10",  # on a busy machine, a slow demo is better than an empty one
        }

    def run(self, *argv: str, stdin: str = "", env: dict[str, str] | None = None) -> str:
        try:
            finished = subprocess.run(
                argv, cwd=self.checkout, env=self._env | (env or {}), input=stdin, capture_output=True, encoding="utf-8"
            )
        except FileNotFoundError:
            raise ThreadlineError(f"the demo needs {argv[0]}", f"install {argv[0]}, or put it on the PATH") from None
        if finished.returncode != 0:
            raise ThreadlineError(f"{argv[0]} failed in the demo: {finished.stderr.strip()}")
        return finished.stdout

    def git(self, *arguments: str) -> None:
        self.run("git", "-c", "user.name=Dev", "-c", "user.email=dev@example.com", *arguments)

    def threadline(self, verb: str) -> str:
        return self.run(sys.executable, "-I", "-S", "-X", "utf8", "-c", _RUN_A_VERB, str(_PACKAGE.parent), verb)


class Session:
    """It has a real process, since hooks know a dead session by that. Leaving the `with` block kills it."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._id = str(uuid.uuid4())
        self._transcript = home.folder / f"{self._id}.jsonl"
        self._process = subprocess.Popen(["cat"], stdin=subprocess.PIPE)

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.communicate()

    def start(self) -> str:
        """What the agent is told."""
        return self._hook("start", "SessionStart", source="startup")

    def user_says(self, text: str) -> None:
        self._hook("prompt", "UserPromptSubmit", prompt=text)
        self._record("user", text)

    def edits(self, name: str) -> None:
        path = self._home.checkout / name
        path.write_text(f"# {name}\n")
        self._uses_tool("Write", {"file_path": str(path)}, "File written.")
        self._hook("edit", "PostToolUse", tool_name="Write", tool_input={"file_path": str(path)})

    def sees_a_failure(self, command: str, output: str) -> None:
        self._uses_tool("Bash", {"command": command}, f"Exit code 1\n{output}", is_error=True)

    def answers(self, text: str) -> None:
        self._record("assistant", [{"type": "text", "text": text}])
        self._hook("stop", "Stop", last_assistant_message=text)

    def _uses_tool(self, name: str, arguments: dict[str, str], result: str, is_error: bool = False) -> None:
        call = f"toolu_{uuid.uuid4().hex}"
        self._record("assistant", [{"type": "tool_use", "id": call, "name": name, "input": arguments}])
        self._record("user", [{"type": "tool_result", "tool_use_id": call, "content": result, "is_error": is_error}])

    def _record(self, role: str, content: str | list[dict[str, Any]]) -> None:
        record = {
            "type": role,
            "message": {"role": role, "content": content},
            "uuid": str(uuid.uuid4()),
            "timestamp": clock.now(),
            "cwd": str(self._home.checkout),
            "sessionId": self._id,
        }
        with self._transcript.open("a") as transcript:
            transcript.write(json.dumps(record, separators=(",", ":")) + "\n")

    def _hook(self, name: str, event: str, **fields: object) -> str:
        payload = {
            "hook_event_name": event,
            "session_id": self._id,
            "transcript_path": str(self._transcript),
            "cwd": str(self._home.checkout),
        }
        reply = self._home.run(
            "/bin/sh",
            str(_PACKAGE / "hooks" / "threadline-hook"),
            name,
            sys.executable,
            stdin=json.dumps(payload | fields),
            env={"CLAUDE_CODE_SESSION_ID": self._id, "CLAUDE_PID": str(self._process.pid)},
        )
        return str(json.loads(reply or "{}").get("hookSpecificOutput", {}).get("additionalContext", ""))
