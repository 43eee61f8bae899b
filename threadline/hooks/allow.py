"""A plugin can add no allow rule, so its PreToolUse hook allows the commands that those rules would."""

from threadline.clients.allowed import VERBS
from threadline.clients.hook_input import text_in

_PLAIN = "_-./:=@%+,"


def reply_to(fields: dict[str, object]) -> dict[str, object]:
    if fields.get("tool_name") != "Bash" or not is_allowed(text_in(fields.get("tool_input"), "command")):
        return {}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow"}}


def is_allowed(command: str) -> bool:
    """Only commands of ours, joined by `&&` at most, in which a shell would expand, redirect or run nothing."""
    commands, quote, at = [""], "", 0
    while at < len(command):
        char = command[at]
        if quote:
            if quote == '"' and char in "$`\\!":
                return False
            quote = "" if char == quote else quote
        elif char in "'\"":
            quote = char
        elif command.startswith(" && ", at):
            commands.append("")
            at += 4
            continue
        elif command.startswith("\\'", at):  # as in 'don'\''t'
            at += 1
        elif not (char.isalnum() or char in f" {_PLAIN}"):
            return False
        commands[-1] += char
        at += 1
    return not quote and all(
        each == "threadline" or f"{each} ".startswith(tuple(f"threadline {verb} " for verb in VERBS))
        for each in commands
    )
