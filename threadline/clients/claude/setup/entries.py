"""What threadline puts in Claude Code's configuration, and where."""

import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from threadline.clients.claude.setup.settings_file import Json, content_of
from threadline.clients.claude.setup.writes import Change
from threadline.clients.setup import own_command
from threadline.system import files, paths

PACKAGE = os.path.abspath(os.path.join(__file__, "..", "..", "..", ".."))
SERVER = "threadline"

_EDITS = "Edit|Write|MultiEdit|NotebookEdit"
# A rule matches a prefix, so one for `move` would also allow `move --root`.
_VERBS = (
    *("set", "decide", "wait", "block", "ask", "note", "resolve", "link", "undo"),
    *("new", "attach", "detach", "close", "reopen", "suggest", "park", "dead-end"),
    *("board", "brief", "show", "log", "versions", "search", "radar", "refresh"),
)
RULES = (
    "Bash(threadline)",
    *(f"Bash(threadline {verb} *)" for verb in _VERBS),
    *(f"mcp__{SERVER}__{tool}" for tool in ("threads", "thread", "record", "radar")),
)
_SHIPPED_SKILLS = os.path.join(PACKAGE, "skills")
_SKILLS = ("open-threads", "wrap-up")
_SKILL_MARK = b"<!-- Installed by threadline."


class Hook(NamedTuple):
    event: str
    name: str
    matcher: str | None = None

    def entry(self) -> Json:
        script = os.path.join(PACKAGE, "hooks", "threadline-hook")
        # `|| true`: once the package is removed, the shell's exit code 2 would block every prompt.
        command = f"{shlex.join(['/bin/sh', script, self.name, sys.executable])} 2>/dev/null || true"
        return {"type": "command", "command": command, "timeout": 5}


HOOKS = (
    Hook("SessionStart", "start"),
    Hook("UserPromptSubmit", "prompt"),
    Hook("PostToolUse", "edit", _EDITS),
    Hook("PostToolUse", "tool", f"^(?!(?:{_EDITS})$).*"),
    Hook("PostToolUseFailure", "tool"),
    Hook("Stop", "stop"),
    Hook("SubagentStart", "subagent"),
    Hook("SessionEnd", "end"),
)


def settings_path() -> str:
    return os.path.join(paths.claude_home(), "settings.json")


def servers_path() -> str:
    """The client's own state file, which also lists the user's MCP servers."""
    folder = paths.claude_home() if os.environ.get("CLAUDE_CONFIG_DIR") else paths.user_home()
    return os.path.join(folder, ".claude.json")


def server() -> Json:
    program, *arguments = own_command()
    return {"type": "stdio", "command": program, "args": [*arguments, "mcp"]}


def skills() -> Iterator[Change]:
    """For each skill in the package, the change that installs it."""
    for name in _SKILLS:
        path = os.path.join(paths.claude_home(), "skills", name, "SKILL.md")
        yield Change(path, content_of(path), files.read(os.path.join(_SHIPPED_SKILLS, name, "SKILL.md")))


def is_foreign_skill(change: Change) -> bool:
    """Whether the person has a skill of their own by that name."""
    return change.before is not None and _SKILL_MARK not in change.before


def remove_empty_skill_folders() -> None:
    folder = os.path.join(paths.claude_home(), "skills")
    for name in _SKILLS:
        with suppress(OSError):
            os.rmdir(os.path.join(folder, name))
            os.rmdir(folder)
