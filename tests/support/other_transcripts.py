"""Writes what each client keeps of a session, through methods that they have in common."""

import json
import sqlite3
import time
import uuid
from contextlib import closing

from tests.support.transcripts import Transcript
from threadline.clients import registry
from threadline.text import times


class _Kept:
    def __init__(self, machine, cwd, id=None):
        self.machine, self.cwd, self.id, self.clock = machine, cwd, id or str(uuid.uuid4()), time.time() - 600

    def tick(self):
        self.clock += 1
        return times.stamp(self.clock)

    def append(self, record):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a") as file:
            file.write(json.dumps(record, separators=(",", ":")) + "\n")
        return self


class Claude(Transcript):
    client = "claude"
    request, answer = Transcript.ask, Transcript.say

    def __init__(self, machine, cwd):
        super().__init__(machine, cwd, "main")
        self.clock = time.time() - 3600

    def append(self, record):
        return self.raw(self.line(record))

    def begin_command(self, line):
        return self.record("assistant", [{"type": "tool_use", "name": "Bash", "input": {"command": line}, "id": "t1"}])


class Rollout(_Kept):
    client = "codex"

    def __init__(self, machine, cwd, id=None, **meta):
        super().__init__(machine, cwd, id)
        self.path = machine.home / f".codex/sessions/2026/08/01/rollout-2026-08-01T10-00-00-{self.id}.jsonl"
        self.record("session_meta", id=self.id, cwd=str(cwd), **meta)

    def record(self, kind, /, **payload):
        return self.append({"timestamp": self.tick(), "type": kind, "payload": payload})

    def event(self, kind, **fields):
        return self.record("event_msg", type=kind, **fields)

    def item(self, kind, **fields):
        return self.event("item_completed", item={"type": kind, "id": str(uuid.uuid4()), **fields})

    def call(self, name, given, output=None):
        call = {"call_id": str(uuid.uuid4())}
        kind = "custom_tool_call" if isinstance(given, str) else "function_call"
        self.record(
            "response_item",
            type=kind,
            name=name,
            **call,
            **({"input": given} if isinstance(given, str) else {"arguments": json.dumps(given)}),
        )
        return self if output is None else self.record("response_item", type=f"{kind}_output", output=output, **call)

    def request(self, text):
        return self.event("task_started", turn_id=str(uuid.uuid4())).item("UserMessage", content=[{"text": text}])

    def edit(self, path):
        return self.item("FileChange", changes={str(path): {"type": "add"}}, status="completed")

    def answer(self, text):
        return self.item("AgentMessage", content=[{"text": text}]).event("task_complete")

    def begin_command(self, line):
        return self.call("exec_command", {"cmd": line})


class Chat(_Kept):
    client = "gemini"

    def __init__(self, machine, cwd, id=None):
        super().__init__(machine, cwd, id)
        self.path = machine.home / f".gemini/tmp/{cwd.name}/chats/session-2026-08-01T10-00-{self.id[:8]}.jsonl"
        self.append({"sessionId": self.id, "kind": "main"})
        (self.path.parents[1] / ".project_root").write_text(str(cwd))

    def message(self, kind, content, **fields):
        self.last = {"id": str(uuid.uuid4()), "timestamp": self.tick(), "type": kind, "content": content, **fields}
        return self.append(self.last)

    def call(self, name, given, output=None, status="success"):
        call = {"name": name, "args": given, "status": "scheduled"}
        self.message("gemini", "", toolCalls=[call])
        result = {"status": status, "result": [{"functionResponse": {"response": {"output": output}}}]}
        return self if output is None else self.append(self.last | {"toolCalls": [call | result]})

    def request(self, text):
        return self.message("user", [{"text": text}])

    def edit(self, path):
        return self.call("write_file", {"file_path": str(path)}, "Written")

    def answer(self, text):
        return self.message("gemini", text)

    def begin_command(self, line):
        return self.call("run_shell_command", {"command": line})


class Rows(_Kept):
    client = "opencode"
    TABLES = """
    CREATE TABLE IF NOT EXISTS session
        (id PRIMARY KEY, parent_id, directory, title, revert, time_created, time_updated);
    CREATE TABLE IF NOT EXISTS message (id PRIMARY KEY, session_id, time_created, data);
    CREATE TABLE IF NOT EXISTS part (id PRIMARY KEY, message_id, data);
    CREATE TABLE IF NOT EXISTS credential (secret);
    CREATE INDEX IF NOT EXISTS by_session ON message (session_id, time_created);
    CREATE INDEX IF NOT EXISTS by_message ON part (message_id);
    PRAGMA journal_mode = WAL;
    """
    NEW_SESSION = "INSERT INTO session VALUES (?, NULL, ?, 'New session - today', NULL, ?, ?)"

    def __init__(self, machine, cwd, id=None):
        super().__init__(machine, cwd, id or f"ses_{uuid.uuid4().hex}")
        self.path = machine.home / ".local/share/opencode/opencode.db"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self.path)) as db:
            db.executescript(self.TABLES)
        now = int(self.clock * 1000)
        self.sql(self.NEW_SESSION, self.id, str(cwd), now, now)

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self.path)) as db, db:
            db.execute("PRAGMA synchronous = OFF")
            db.execute(statement, values)
        return self

    def message(self, role, *parts, is_over=True, **fields):
        self.tick()
        now = int(self.clock * 1000)
        self.last = f"msg_{now}{self.id}"
        data = {"role": role, "time": {"created": now} | ({"completed": now} if is_over else {}), **fields}
        self.sql("INSERT INTO message VALUES (?, ?, ?, ?)", self.last, self.id, now, json.dumps(data))
        for number, part in enumerate(parts):
            self.sql("INSERT INTO part VALUES (?, ?, ?)", f"{self.last}-{number}", self.last, json.dumps(part))
        return self

    def call(self, name, given, status="completed", **state):
        part = {"type": "tool", "tool": name, "state": {"status": status, "input": given, **state}}
        return self.message("assistant", part, is_over=status != "running")

    def request(self, text):
        return self.message("user", {"type": "text", "text": text})

    def edit(self, path):
        return self.call("write", {"filePath": str(path)})

    def answer(self, text):
        return self.message("assistant", {"type": "text", "text": text})

    def begin_command(self, line):
        return self.call("bash", {"command": line}, "running")


class Rows2(Rows):
    """OpenCode 2."""

    TABLES = """
    CREATE TABLE IF NOT EXISTS session_v2
        (id PRIMARY KEY, parent_id, directory, title, revert, time_created, time_updated);
    CREATE TABLE IF NOT EXISTS session_message (id PRIMARY KEY, session_id, type, seq, time_created, data);
    CREATE TABLE IF NOT EXISTS session_part (message_id, ordinal, data, PRIMARY KEY (message_id, ordinal));
    CREATE INDEX IF NOT EXISTS by_time ON session_message (session_id, time_created);
    PRAGMA journal_mode = WAL;
    """
    NEW_SESSION = "INSERT INTO session_v2 VALUES (?, NULL, ?, NULL, NULL, ?, ?)"

    def message(self, kind, *content, is_over=True, **fields):
        self.tick()
        now = int(self.clock * 1000)
        self.last = f"msg_{now}{self.id}"
        data = {"time": {"created": now} | ({"completed": now} if is_over else {}), **fields}
        row = (self.last, self.id, kind, now, now, json.dumps(data | {"content": content}))
        return self.sql("INSERT INTO session_message VALUES (?, ?, ?, ?, ?, ?)", *row)

    def call(self, name, given, status="completed", **state):
        part = {"type": "tool", "name": name, "state": {"status": status, "input": given, **state}, "time": {}}
        return self.message("assistant", part, is_over=status != "running")

    def request(self, text, **fields):
        return self.message("user", text=text, **fields)

    def edit(self, path):
        return self.call("write", {"path": str(path)})

    def begin_command(self, line):
        return self.call("shell", {"command": line}, "running")


class Events(_Kept):
    client = "copilot"

    def __init__(self, machine, cwd, id=None):
        super().__init__(machine, cwd, id)
        self.path = machine.home / f".copilot/session-state/{self.id}/events.jsonl"
        self.event("session.start", sessionId=self.id, startTime=times.stamp(self.clock), context={"cwd": str(cwd)})

    def event(self, kind, /, agent=None, **data):
        by = {"agentId": agent} if agent else {}
        return self.append({"type": kind, "data": data, **by, "id": str(uuid.uuid4()), "timestamp": self.tick()})

    def call(self, name, given, output=None, agent=None, **end):
        call = {"toolCallId": str(uuid.uuid4()), "agent": agent}
        self.event("tool.execution_start", toolName=name, arguments=given, **call)
        if output is None:
            return self
        return self.event("tool.execution_complete", **{"success": True, "result": {"content": output}} | call | end)

    def request(self, text, **fields):
        return self.event("user.message", content=text, transformedContent=f"<now/>\n\n{text}", **fields)

    def edit(self, path, agent=None):
        return self.call("create", {"path": str(path)}, "Created", agent, fileEdits=[{"path": str(path)}])

    def answer(self, text, agent=None):
        return self.event("assistant.message", agent, content=text)

    def begin_command(self, line):
        return self.call("bash", {"command": line})


def fork_of(original):
    fork = Events(original.machine, original.cwd)
    fork.clock = original.clock + 5
    start = json.loads(fork.path.read_text())
    start["timestamp"] = start["data"]["startTime"] = fork.tick()
    fork.path.write_text(json.dumps(start) + "\n" + original.path.read_text().partition("\n")[2])
    notice = f'Forked from "Lock" ({original.id}) as "Lock (fork)" ({fork.id}).'
    return fork.event("session.info", infoType="fork", message=notice)


KINDS = [Claude, Rollout, Chat, Rows, Rows2, Events]


def reader_of(kept):
    return registry.client(kept.client).transcript(str(kept.path), kept.id)


def told(steps):
    """Each step as its name and what it holds, but for those that only count or place the others."""
    shown = (
        "text",
        "path",
        "line",
        "exit_code",
        "call",
        "reason",
        "question",
        "answer",
        "by_limit",
        "by_id",
        "session_id",
    )
    kept = (step for step in steps if type(step).__name__ not in ("Moved", "ToolCalls", "PathSeen"))
    return [(type(step).__name__, *(vars(step)[name] for name in shown if name in vars(step))) for step in kept]
