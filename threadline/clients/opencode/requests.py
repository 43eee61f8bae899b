"""What the person typed, without what the client adds to it."""

import re
from collections.abc import Iterable
from typing import Any

# A skill's text ends with this, and the person's own words follow.
_END_OF_A_SKILL = re.compile(
    r"\n\nBase directory for this skill: [^\n]*?([^/\n]+)/?\n"
    r"Relative paths in this skill \([^\n]*\) are relative to this base directory\.(?:\n\n|\Z)"
)
_INIT = re.compile(
    r"(?s)Create or update `AGENTS\.md` for this repository\.\n\nThe goal .*?\(honor these\):\n(.*?)\n\n## How to"
    r"|Please analyze this codebase and create an AGENTS\.md file containing:\n1\. Build/lint/test commands"
)


def request_in(text: str) -> str:
    """A command is given as it was typed, and not as the client expanded it."""
    text = text.strip()
    if skill := _END_OF_A_SKILL.search(text):
        return _command(skill[1], text[skill.end() :])
    if init := _INIT.match(text):
        return _command("init", init[1] or "")
    return _unquoted(text)


def request_in_parts(parts: Iterable[dict[str, Any]]) -> str:
    return "\n".join(filter(None, map(_typed_in, parts)))


def _typed_in(part: dict[str, Any]) -> str:
    metadata = part.get("metadata") or {}
    if part.get("type") == "subtask" and part.get("command"):
        return _command(part["command"], "")
    if part.get("type") != "text":
        return ""
    if command := metadata.get("threadlineCommand"):  # noted by the plugin
        return _command(command["name"], command["arguments"])
    if comment := metadata.get("opencodeComment"):  # on some lines, in the app
        return f"{comment['path']}: {comment['comment']}"
    if part.get("synthetic") or part.get("ignored"):
        return ""
    return request_in(part["text"])


def _command(name: str, arguments: str) -> str:
    return f"/{name} {_unquoted(arguments.strip())}".strip()


def _unquoted(text: str) -> str:
    """`opencode run` puts an argument of several words in quotes."""
    is_quoted = text[:1] == text[-1:] == '"' and " " in text and '"' not in text[1:-1].replace('\\"', "")
    return text[1:-1].replace('\\"', '"').strip() if is_quoted else text
