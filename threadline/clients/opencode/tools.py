"""What the part for a tool call comes to, as steps."""

import os

from threadline.clients import pointing, reading
from threadline.clients.reading import Json
from threadline.clients.steps import Answered, Asked, InFlight, Rejected, Step
from threadline.text import times

REFUSED = "The user rejected permission"
_EDITS = ("edit", "write", "multiedit")


def seen_by(tool: str, state: Json, folder: str) -> list[Step]:
    arguments = {name: value for name, value in state["input"].items() if name != "command"}
    return pointing.seen_by_call(tool, arguments, folder)


def unfinished(tool: str, state: Json) -> list[Step]:
    """A call that is only pending has no input yet."""
    arguments = state.get("input") or {}
    if tool == "bash" and arguments:
        return [InFlight(arguments["command"].strip())]
    if tool == "question" and arguments:
        return [Asked(" ".join(_questions_in(arguments)))]
    return []


def finished(tool: str, state: Json, folder: str) -> list[Step]:
    arguments = state["input"]
    details = state.get("metadata") or {}
    if REFUSED in state.get("error", ""):
        return [Rejected(_name_of(tool, arguments), state["error"].partition("feedback: ")[2])]
    if tool == "bash" and arguments:
        output = state.get("output", "").partition("\n\n<threadline>")[0]
        began = times.read_logged(state.get("time", {}).get("start")) or ""
        ran_in = os.path.normpath(os.path.join(folder, arguments.get("workdir") or ""))
        return reading.ran(arguments["command"], details.get("exit"), output, ran_in, began)
    if state["status"] == "error":
        return []
    if tool in _EDITS:
        return reading.edits(folder, [arguments["filePath"]])
    if tool == "apply_patch":
        return reading.edits(folder, (file.get("movePath") or file["filePath"] for file in details["files"]))
    if tool == "todowrite":
        return [reading.todo_list((todo["content"], todo["status"]) for todo in arguments["todos"])]
    if tool == "question":
        replies = zip(_questions_in(arguments), details["answers"], strict=False)
        return [Answered(question, ", ".join(answers)) for question, answers in replies if answers]
    return []


def _name_of(tool: str, arguments: Json) -> str:
    if tool == "bash":
        return f"`{arguments['command']}`"
    if tool in _EDITS:
        return reading.an_edit_of(arguments["filePath"])
    return tool


def _questions_in(arguments: Json) -> list[str]:
    return [asked["question"].strip() for asked in arguments["questions"]]
