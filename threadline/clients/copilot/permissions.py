"""Copilot CLI keeps allow rules for one folder at a time, so a hook allows what ours would: a `protocol.Permissions`.

A hook's word overrides even `--deny-tool`. So the hook looks at the client's command line first.
"""

import re
from fnmatch import fnmatchcase

from threadline.clients.allowed import TOOLS, is_only_ours
from threadline.clients.hook_input import text_in
from threadline.system import liveness

_RULE = re.compile(r"(?<![\w(-])(shell|threadline)(?![\w-])(?:\(([^)]*)\))?")


def reply_to(fields: dict[str, object]) -> dict[str, object]:
    wanted = _what_is_ours(text_in(fields, "toolName"), text_in(fields.get("toolInput"), "command"))
    if not wanted:
        return {}
    command_line = liveness.command_line(liveness.starter() or 0)
    if not command_line or any(is_denied(kind, name, command_line) for kind, name in wanted):
        return {}
    return {"behavior": "allow"}


def _what_is_ours(tool: str, command: str) -> list[tuple[str, str]]:
    """Each thing that the call does, as a rule's kind and argument. Empty unless agents may do them all unasked."""
    server, _, name = tool.partition("/")
    if server == "threadline" and name in TOOLS:
        return [(server, name)]
    if tool == "bash" and is_only_ours(command):
        return [("shell", start) for start in re.findall(r"threadline(?: [\w-]+)?", command)]
    return []


def is_denied(kind: str, name: str, command_line: str) -> bool:
    """Whether a rule after `--deny-tool` may cover it. In doubt it does, and the client decides by itself."""
    for denied_kind, pattern in _RULE.findall(command_line.partition("--deny-tool")[2]):
        start = " ".join(pattern.removesuffix(":*").split()[:2])
        if denied_kind == kind and fnmatchcase(name, f"{start}*"):
            return True
    return False
