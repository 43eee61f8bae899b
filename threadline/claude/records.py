"""What a run of transcript records shows: requests, edits, commits, todos and last words. Never tool output."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

EDIT_TOOLS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
TODO_TOOLS = ("TodoWrite", "TaskCreate", "TaskUpdate")
TITLE_FIELDS = {"summary": (1, "summary"), "ai-title": (2, "aiTitle"), "custom-title": (3, "customTitle")}
_LONGEST = 8000  # of a text that will be cut to an excerpt; enough for a secret at its start to be seen whole
_BOILERPLATE = (
    "[Request interrupted",
    "[Image",
    "Caveat: The messages below",
    "This session is being continued from",
    "Continue from where you left off.",
    "Stop hook feedback",
    "Base directory for this skill",
    "Unknown slash command",
)
_CLIENTS_COMMANDS = """
add-dir agents branch btw bug clear color compact config context copy cost effort exit export fast feedback fork help
hooks ide login logout mcp memory model output-style permissions plugin plugins rename resume rewind sandbox status
statusline theme usage vim
"""
_WRAPPER = (
    r"(?s)<((?:system|command|local-command|bash|task|user-prompt|user-memory|teammate|session-start)-[\w-]+"
    r"|ide_\w+)\b[^>]*>.*?(?:</\1>|\Z)"
)


def request_in(text: str) -> str:
    """What the person asked, without the client's own wrappers and notices."""
    if "<" in text:
        import re

        name, arguments = (
            re.search(f"(?s)<command-{part}>(.*?)</command-{part}>", text[:_LONGEST]) for part in ("name", "args")
        )
        text = f"/{name[1].lstrip('/')} {arguments[1]}" if name and arguments else re.sub(_WRAPPER, "", text)
    text = text.strip()
    while text.startswith("[Image #"):
        text = text.partition("]")[2].strip()
    # What follows a command of the person's own, as in `/feature add CSV export`, is their request.
    command = command_in(text)
    is_setting = command and (command in _CLIENTS_COMMANDS.split() or len(text.split()) == 1)
    return "" if text.startswith(_BOILERPLATE) or text == "Warmup" or is_setting else text[:_LONGEST]


def command_in(text: str) -> str:
    """The name of the slash command that the text runs, if any."""
    name = text.split(maxsplit=1)[0][1:] if text.startswith("/") else ""
    return "" if "/" in name else name


class Span:
    """`memory` is plain data that carries unanswered calls and the task list from one span to the next."""

    def __init__(self, memory: dict[str, Any]) -> None:
        self.memory = memory
        self.requests: list[str] = []
        self.edits: dict[str, str] = {}  # absolute paths, by tool call
        self.commits: list[str] = []  # "<hash> <subject>"
        self.committed = False  # a `git commit` ran, whether or not it printed its hash
        self.edited_last = False  # no commit has followed the last edit
        self.unanswered: set[str] = set()  # the edits that may yet fail
        self.title = ""
        self.todos: list[str] | None = None  # None when no list was written
        self.last_words = ""
        self.folders: set[str] = set()
        self.last_time = ""

    @property
    def awaited(self) -> list[str]:
        """The ids of the calls whose results matter."""
        return self.memory.setdefault("awaited", [])  # type: ignore[no-any-return]

    def needs_result(self, line: bytes) -> bool:
        """Whether a line of tool output, not yet parsed, may tell of a commit or of an edit that failed."""
        if 0 <= line.find(b'"tool_use_id"', 0, 2048) < (end := line.find(b'"toolUseResult"', 0, 2048)):
            line = line[:end]  # an edit's result goes on with the whole file
        for call in self.unanswered:
            if call.encode(errors="replace") in line:
                if b'"is_error":true' in line or b'"is_error": true' in line:
                    return True
                self.unanswered.remove(call)
                break
        awaited = self.memory.get("awaited")
        return bool(awaited and any(call.encode(errors="replace") in line for call in awaited))

    def take(self, record: dict[str, Any]) -> None:
        """Take in one record, whatever it holds."""
        try:
            self._take(record)
        except (AttributeError, KeyError, OverflowError, TypeError, ValueError):
            return  # a shape from another version of the client

    def _take(self, record: dict[str, Any]) -> None:
        kind = record["type"]
        if kind in TITLE_FIELDS:
            rank, field = TITLE_FIELDS[kind]
            if rank >= self.memory.get("title_rank", 0) and record[field].strip():
                self.title, self.memory["title_rank"] = record[field][:_LONGEST], rank
        if kind not in ("user", "assistant") or record.get("isSidechain"):
            return
        content = record["message"]["content"]
        blocks: list[dict[str, Any]] = [{"type": "text", "text": content}] if isinstance(content, str) else content
        if kind == "user":
            self._from_user(record, blocks)
        elif not record.get("isApiErrorMessage") and record["message"].get("model") != "<synthetic>":
            for block in blocks:
                if block["type"] == "tool_use":
                    self._call(block["name"], block["input"], block.get("id", ""), record.get("cwd", ""))
                elif block["type"] == "text" and block["text"].strip():
                    self.last_words = block["text"][:_LONGEST]

    def _from_user(self, record: dict[str, Any], blocks: list[dict[str, Any]]) -> None:
        if results := [block for block in blocks if block["type"] == "tool_result"]:
            for result in results:
                self._result(result)
            return
        if record.get("isMeta") or record.get("isCompactSummary") or record.get("isVisibleInTranscriptOnly"):
            return
        said = [request_in(block["text"]) for block in blocks if block["type"] == "text"]
        if (record.get("origin") or {}).get("kind", "human") == "human" and any(said):
            self.requests.append(" ".join(filter(None, said)))
            self.last_words = ""
            self.unanswered.clear()

    def _call(self, tool: str, arguments: dict[str, Any], call: str, cwd: str) -> None:
        if tool in EDIT_TOOLS:
            path = os.path.join(cwd, arguments.get("file_path") or arguments["notebook_path"])
            if os.path.isabs(path) and "\0" not in path:
                self.edits[call or str(len(self.edits))] = path
                self.unanswered.add(str(call))
                self.edited_last = True
        elif tool == "Bash" and "commit" in (command := arguments["command"]):
            import re

            if re.search(r"\bgit\s+(?:-[cC]\s+(?:'[^']*'|\"[^\"]*\"|\S+)\s+|--\S+\s+)*commit\b", command):
                self.committed, self.edited_last = True, False
                self.memory["awaited"] = [*self.awaited[-9:], str(call)]
        elif tool == "TodoWrite":
            unfinished = [todo for todo in arguments["todos"] if todo.get("status") != "completed"]
            unfinished.sort(key=lambda todo: todo.get("status") != "in_progress")
            self.todos = [str(todo["content"]) for todo in unfinished]
        elif tool in ("TaskCreate", "TaskUpdate"):
            self._task(tool, arguments)

    def _task(self, tool: str, arguments: dict[str, Any]) -> None:
        from threadline.model.secrets import scrub

        tasks: list[str] = self.memory.setdefault("tasks", [])  # numbered from 1; a finished one is empty
        if tool == "TaskCreate":
            tasks.append(scrub(arguments["subject"][:_LONGEST])[0][:200])
        elif arguments.get("status") in ("completed", "deleted") and 0 < int(arguments["taskId"]) <= len(tasks):
            tasks[int(arguments["taskId"]) - 1] = ""
        self.todos = [task for task in tasks if task]

    def _result(self, result: dict[str, Any]) -> None:
        call = result["tool_use_id"]
        self.unanswered.discard(call)
        if result.get("is_error"):
            self.edits.pop(call, None)
        if call in self.awaited:
            self.awaited.remove(call)
            content = result["content"]
            output = content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)
            import re

            made = re.findall(r"(?m)^\[[^\]\n]{1,300} ([0-9a-f]{7,40})\] (.+)$", output[:65536])
            self.commits += [f"{commit[:7]} {subject}" for commit, subject in made]
