"""A plugin can add no allow rule, so its PreToolUse hook allows the commands that those rules would."""

import re

from threadline.clients.allowed import ONLY_OURS
from threadline.clients.hook_input import text_in


def reply_to(fields: dict[str, object]) -> dict[str, object]:
    if fields.get("tool_name") != "Bash" or not is_allowed(text_in(fields.get("tool_input"), "command")):
        return {}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow"}}


def is_allowed(command: str) -> bool:
    return re.fullmatch(ONLY_OURS, command) is not None
