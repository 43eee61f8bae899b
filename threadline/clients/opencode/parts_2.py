"""The parts of an answer in OpenCode 2, put in version 1's terms so that one piece of code reads both."""

from threadline.clients.opencode.database import Database
from threadline.clients.opencode.tools import REFUSED
from threadline.clients.reading import Json

_OLD_NAMES = {"shell": "bash", "subagent": "task", "patch": "apply_patch"}
_IN_ROWS = "SELECT data FROM session_part WHERE message_id = ? ORDER BY ordinal"
_IN_THE_MESSAGE = """SELECT part.value FROM session_message AS message, json_each(message.data, '$.content') AS part
WHERE message.id = ? AND json_valid(message.data)"""


def stored(db: Database, message_id: str) -> list[str]:
    """Each part as JSON. Rows of their own, where a message has them, replace those in the message."""
    rows = db.rows(_IN_ROWS, message_id) if db.has_table("session_part") else []
    return [part for (part,) in rows or db.rows(_IN_THE_MESSAGE, message_id)]


def as_version_1(part: Json) -> Json:
    if part["type"] != "tool":
        return part
    state = part["state"]
    tool = _OLD_NAMES.get(part["name"], part["name"])
    arguments = {} if state["status"] == "streaming" else dict(state["input"])
    details = dict(state.get("metadata") or {})
    if tool in ("edit", "write") and "path" in arguments:
        arguments["filePath"] = arguments.pop("path")
    if tool == "apply_patch":
        details["files"] = [{"filePath": file.get("file"), **file} for file in details.get("files", ())]
    old_state = {
        "status": state["status"],
        "input": arguments,
        "metadata": details,
        "output": "\n\n".join(item["text"] for item in state.get("content", ()) if item["type"] == "text"),
        "error": _error_in(state),
        "time": {"start": part["time"].get("ran"), "end": part["time"].get("completed")},
    }
    return {"type": "tool", "tool": tool, "state": old_state}


def _error_in(state: Json) -> str:
    """A refusal by a rule has the same type as one for which the person gave a reason."""
    if "error" not in state:
        return ""
    message: str = state["error"]["message"]
    if message == "The user declined this tool call":
        return REFUSED
    if state["error"]["type"] == "permission.rejected" and not message.startswith("Permission "):
        return f"{REFUSED} with feedback: {message}"
    return message
