"""A plugin can add no allow rule, so its PreToolUse hook allows what those rules would: a `protocol.Permissions`."""

from threadline.clients.allowed import is_only_ours
from threadline.clients.hook_input import text_in


def reply_to(fields: dict[str, object]) -> dict[str, object]:
    if fields.get("tool_name") != "Bash" or not is_only_ours(text_in(fields.get("tool_input"), "command")):
        return {}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow"}}
