"""What a tool call in a rollout asks for. Most models call their tools from a script, whose literals tell."""

from __future__ import annotations

import json
import os
import re
from typing import Any

from threadline.clients import pointing
from threadline.clients.pointing import files_in_patch
from threadline.clients.steps import Step

_SHELLS = ("exec_command", "shell", "shell_command", "container.exec", "local_shell_call")
_LITERAL = r"""(?s)\b%s["']?\s*:\s*("(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`(?:[^`\\]|\\.)*+`)"""
_ESCAPE = r"(?s)\\(u[0-9a-fA-F]{4}|.)"


class Call:
    """`position` is that of its record, by which a later read finds it again."""

    def __init__(self, payload: dict[str, Any], folder: str, time: str, position: int) -> None:
        self.time = time
        self.position = position
        self.tool: str = payload.get("name") or payload["type"]
        self.namespace: str = payload.get("namespace") or ""  # an MCP server's
        self.arguments: dict[str, Any] = payload.get("action", {})
        if "arguments" in payload:
            self.arguments = json.loads(payload["arguments"] or "{}")
        self.session_folder = folder
        self.folder = os.path.join(folder, self.arguments.get("workdir") or "").rstrip("/") or folder
        self.script = self.patch = ""
        if self.tool == "exec":
            self.script = payload["input"]
        elif self.tool == "apply_patch":
            self.patch = payload.get("input") or self.arguments["input"]

    def commands(self) -> list[str]:
        if self.tool in _SHELLS:
            return [command_line(self.arguments.get("cmd") or self.arguments["command"])]
        return _literals(self.script, "cmd")

    def files_in_script(self) -> list[str]:
        """The files in the patches that a script spells out."""
        if "apply_patch" not in self.script:
            return []
        return [file for file in files_in_patch(re.sub(_ESCAPE, _unescaped, self.script)) if "${" not in file]

    def seen(self) -> list[Step]:
        """Where the call points."""
        arguments = self.arguments
        if self.tool in _SHELLS:
            arguments = {"workdir": arguments.get("workdir")}
        elif self.patch:
            arguments = {"files": files_in_patch(self.patch)}
        steps = pointing.seen_by_call(self.namespace + self.tool, arguments, self.session_folder)
        for name in ("path", "workdir"):
            steps += pointing.paths_seen(_literals(self.script, name), self.session_folder)
        return steps

    def plan(self) -> list[tuple[str, str]]:
        """Each step with its status."""
        if self.tool == "update_plan":
            return [(item["step"], item["status"]) for item in self.arguments["plan"]]
        if "update_plan" not in self.script:
            return []
        steps, statuses = _literals(self.script, "step"), _literals(self.script, "status")
        return list(zip(steps, statuses, strict=True)) if len(steps) == len(statuses) else []

    def questions(self) -> dict[str, str]:
        """What it asks the person, by id."""
        if self.tool != "request_user_input":
            return {}
        return {asked["id"]: asked["question"].strip() for asked in self.arguments["questions"]}


def command_line(command: str | list[str]) -> str:
    if isinstance(command, str):
        return command.strip()
    if len(command) == 3 and command[1] in ("-lc", "-c"):
        return command[2].strip()
    import shlex

    return shlex.join(command)


def _literals(script: str, name: str) -> list[str]:
    """The strings that a script gives to the properties of this name."""
    if name not in script:
        return []
    quoted = re.findall(_LITERAL % name, script)
    return [re.sub(_ESCAPE, _unescaped, literal[1:-1]).strip() for literal in quoted]


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    if len(code) > 1:
        return chr(int(code[1:], 16))
    return {"n": "\n", "t": "\t"}.get(code, code)
