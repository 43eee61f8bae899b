"""Writes transcripts in the client's shapes, for sessions that no hook saw."""

import json
import os
import re
import uuid

from threadline.text import times

NOW = "2026-08-01T12:00:00.000Z"
_USAGE = {
    "input_tokens": 10,
    "cache_creation_input_tokens": 310,
    "cache_read_input_tokens": 48211,
    "output_tokens": 96,
    "output_tokens_details": {"thinking_tokens": 0},
    "server_tool_use": {"web_search_requests": 0, "web_fetch_requests": 0},
    "service_tier": "standard",
    "cache_creation": {"ephemeral_1h_input_tokens": 0, "ephemeral_5m_input_tokens": 310},
}


def days_ago(days):
    return times.shifted(NOW, -days * times.DAY)


class Transcript:
    """`style` is "new" (client 2.1), "old" (1.0, with the folder first) or "spaced" (as other tools write JSON)."""

    def __init__(self, machine, cwd, branch="HEAD", ago=1, id=None, style="new"):
        self.machine, self.cwd, self.branch, self.style = machine, cwd, branch, style
        self.id = id or str(uuid.uuid4())
        self.clock = times.seconds(days_ago(ago))
        self.path = machine.home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(cwd)) / f"{self.id}.jsonl"
        self.sidechain = False
        self.parent = None

    def line(self, record):
        separators = None if self.style == "spaced" else (",", ":")
        return json.dumps(record, separators=separators).encode() + b"\n"

    def raw(self, data):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("ab") as file:
            file.write(data)
        os.utime(self.path, (self.clock, self.clock))
        return self

    def other(self, kind, **fields):
        return self.raw(self.line({"type": kind, **fields, "sessionId": self.id}))

    def record(self, kind, content, model="claude-opus", **fields):
        self.clock += 5
        head = {"parentUuid": self.parent, "isSidechain": self.sidechain}
        self.parent = str(uuid.uuid4())
        when = {"uuid": self.parent, "timestamp": times.stamp(self.clock)}
        where = {"userType": "external", "cwd": str(self.cwd), "sessionId": self.id, "version": "2.1.358"}
        where["gitBranch"] = self.branch
        if kind == "user":
            body = {"type": kind, "message": {"role": kind, "content": content}}
        else:
            message = {"id": f"msg_{self.parent[:23]}", "type": "message", "role": kind, "model": model}
            message |= {"content": content, "usage": _USAGE, "stop_reason": "tool_use", "stop_details": None}
            body = {"message": message, "requestRef": self.parent, "type": kind}
        parts = (head, where, body, when, fields) if self.style == "old" else (head, body, when, fields, where)
        return self.raw(self.line({key: value for part in parts for key, value in part.items()}))

    def ask(self, *texts, **fields):
        for text in texts:
            self.record("user", text, **fields)
        return self

    def say(self, text, **fields):
        return self.record("assistant", [{"type": "text", "text": text}], **fields)

    def use(self, name, arguments, result="ok", failed=False, details=None):
        call = f"toolu_{uuid.uuid4().hex[:24]}"
        self.record("assistant", [{"type": "tool_use", "name": name, "input": arguments, "id": call}])
        block = {"tool_use_id": call, "type": "tool_result", "content": result}
        if failed:
            block = {"type": "tool_result", "content": result, "is_error": True, "tool_use_id": call}
        return self.record("user", [block], toolUseResult=details or {"stdout": result, "stderr": ""})

    def edit(self, *names, **outcome):
        for name in names:
            path = os.path.join(self.cwd, name)
            self.use("Edit", {"replace_all": False, "file_path": path, "old_string": "a", "new_string": "b"}, **outcome)
        return self

    def commit(self, subject, commit=None):
        output = f"[{self.branch} {(commit or uuid.uuid4().hex)[:7]}] {subject}\n 1 file changed, 1 insertion(+)"
        return self.use("Bash", {"command": f"git add -A && git commit -m '{subject}'"}, output)

    def title(self, text):
        return self.other("ai-title", aiTitle=text)

    def go(self, cwd=None, branch=None):
        self.cwd, self.branch = cwd or self.cwd, branch or self.branch
        return self

    def subagent(self):
        child = Transcript(self.machine, self.cwd, self.branch, id=self.id, style=self.style)
        folder = self.path.parent if self.style == "old" else self.path.with_suffix("") / "subagents"
        child.path, child.clock, child.sidechain = folder / f"agent-{uuid.uuid4().hex[:17]}.jsonl", self.clock, True
        return child

    def fork(self):
        """A new session that begins with a copy of this one's records."""
        fork = Transcript(self.machine, self.cwd, self.branch, style=self.style)
        fork.clock = self.clock + 60
        return fork.raw(self.path.read_bytes().replace(self.id.encode(), fork.id.encode()))
