"""Plays Claude Code's part for the hooks: a real process id, a transcript on disk, and the client's payloads."""

import json
import subprocess
import sys
import uuid
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

HOOK = Path(__file__).resolve().parents[2] / "threadline" / "hooks" / "threadline-hook"


@dataclass
class Told:
    """What a hook told the model and the person."""

    context: str
    message: str


class Session:
    def __init__(self, machine, cwd, id=None, process=None, env=None):
        self.machine = machine
        self.cwd = cwd
        self.id = id or str(uuid.uuid4())
        self.process = process or subprocess.Popen(["sleep", "600"])
        self.env = {"CLAUDE_CODE_SESSION_ID": self.id, "CLAUDE_PID": str(self.process.pid), **(env or {})}
        self.transcript = machine.home / ".claude" / "projects" / "project" / f"{self.id}.jsonl"

    def hook(self, name, event, **fields):
        payload = {"session_id": self.id, "transcript_path": str(self.transcript), "cwd": str(self.cwd)}
        payload |= {"hook_event_name": event, **fields}
        done = self.machine.run(
            "/bin/sh",
            self.machine.hook,
            name,
            sys.executable,
            cwd=payload["cwd"],
            env=self.env,
            input=json.dumps(payload),
        )
        output = json.loads(done.stdout or "{}")
        return Told(output.get("hookSpecificOutput", {}).get("additionalContext", ""), output.get("systemMessage", ""))

    def record(self, kind, content, **fields):
        now = self.env.get("THREADLINE_NOW") or datetime.now(UTC).isoformat(timespec="milliseconds")[:-6] + "Z"
        record = {"type": kind, "message": {"role": kind, "content": content}, "uuid": str(uuid.uuid4())}
        self.write(record | {"timestamp": now, "cwd": str(self.cwd), "sessionId": self.id, **fields})

    def write(self, record):
        self.transcript.parent.mkdir(parents=True, exist_ok=True)
        with self.transcript.open("a") as file:
            file.write(json.dumps(record, separators=(",", ":")) + "\n")

    def call_tool(self, name, arguments):
        call = f"toolu_{uuid.uuid4().hex}"
        self.record("assistant", [{"type": "tool_use", "name": name, "input": arguments, "id": call}])
        return call

    def use_tool(self, name, arguments, result="ok", failed=False):
        self.tool_returns(self.call_tool(name, arguments), result, failed)

    def tool_returns(self, call, result="ok", failed=False):
        self.record("user", [{"tool_use_id": call, "type": "tool_result", "content": result, "is_error": failed}])

    def start(self, source="startup"):
        return self.hook("start", "SessionStart", source=source)

    def prompt(self, text):
        told = self.hook("prompt", "UserPromptSubmit", prompt=text)
        self.record("user", text)
        return told

    def edit(self, path, **fields):
        path = self.cwd / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{uuid.uuid4()}\n")
        if "agent_id" not in fields:
            self.use_tool("Write", {"file_path": str(path)})
        return self.hook("edit", "PostToolUse", tool_name="Write", tool_input={"file_path": str(path)}, **fields)

    def tool(self, **fields):
        return self.hook("tool", "PostToolUse", tool_name="Bash", **fields)

    def bash(self, command):
        output = self.machine.run("/bin/sh", "-c", command, cwd=self.cwd, env=self.env).stdout
        self.use_tool("Bash", {"command": command}, output)
        return self.tool()

    def cd(self, folder):
        self.cwd = folder
        return self.tool()

    def stop(self, words="Done."):
        self.record("assistant", [{"type": "text", "text": words}])
        return self.hook("stop", "Stop", last_assistant_message=words)

    def interrupt(self):
        """Esc, which no hook follows."""
        self.record("user", [{"type": "text", "text": "[Request interrupted by user]"}])

    def end(self, reason="prompt_input_exit"):
        self.hook("end", "SessionEnd", reason=reason)
        if reason not in ("clear", "resume"):
            self.kill()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def tl(self, *args, cwd=None, **options):
        return self.machine.tl(*args, cwd=cwd or self.cwd, env=self.env, **options)

    def json(self, *args, cwd=None, **options):
        return self.machine.json(*args, cwd=cwd or self.cwd, env=self.env, **options)
