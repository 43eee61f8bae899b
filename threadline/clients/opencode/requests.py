"""What the person typed, without what the client adds to it."""

import re
from collections.abc import Iterable
from typing import Any

# A skill's text ends with this, and the person's own words follow.
_END_OF_A_SKILL = re.compile(
    r"\n\nBase directory for this skill: [^\n]*?([^/\n]+)/?\n"
    r"Relative paths in this skill \([^\n]*\) are relative to this base directory\.(?:\n\n|\Z)"
)
# How the text of each built-in command begins, up to the arguments.
_BUILT_IN = {
    "init": re.compile(
        r"(?s)Create or update `AGENTS\.md` for this repository\.\n\nThe goal .*?\(honor these\):\n(.*?)\n\n## How to"
        r"|Please analyze this codebase and create an AGENTS\.md file containing:\n1\. Build/lint/test commands"
    ),
    "review": re.compile(r"(?s)You are a code reviewer\. [^\n]*\n\n---\n\nInput: (.*?)\n\n---\n\n## Determining"),
    "schedule": re.compile(r"(?s)Manage scheduled prompts for this session\.\n\nRequest: (.*?)\n\nUse the schedule"),
}
_ATTACHMENT = re.compile(r'\n\n<file name="[^"\n]*">\n')
_NEW_GOAL = re.compile(r"(?s)A goal is now active .*?<untrusted_objective>\n(.*?)\n</untrusted_objective>")


def request_in(text: str) -> str:
    """A command is given as it was typed, and not as the client expanded it."""
    text = _without_attachments(text.strip())
    if skill := _END_OF_A_SKILL.search(text):
        return _command(skill[1], text[skill.end() :])
    for name, pattern in _BUILT_IN.items():
        if command := pattern.match(text):
            return _command(name, command[1] or "")
    if goal := _NEW_GOAL.match(text):
        return goal[1].replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
    return _unquoted(text)


def request_in_message(message: dict[str, Any]) -> str:
    """Version 2 keeps attachments and skills beside the text. Of its own messages, only a goal was typed."""
    metadata, text = message.get("metadata") or {}, message["text"]
    if "schedule" in metadata:
        return ""
    if message["role"] == "user" or (metadata.get("source") == "goal" and _NEW_GOAL.match(text.strip())):
        return request_in(text)
    return ""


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


def _without_attachments(text: str) -> str:
    """In version 2, `opencode run --file` appends each text file to the request."""
    first = _ATTACHMENT.search(text) if text.endswith("\n</file>") else None
    return text[: first.start()].rstrip() if first else text


def _unquoted(text: str) -> str:
    """`opencode run` puts an argument of several words in quotes."""
    is_quoted = text[:1] == text[-1:] == '"' and " " in text and '"' not in text[1:-1].replace('\\"', "")
    return text[1:-1].replace('\\"', '"').strip() if is_quoted else text
