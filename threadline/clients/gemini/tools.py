"""What a tool call in a chat comes to, as steps."""

import os

from threadline.clients import pointing, reading
from threadline.clients.reading import Json
from threadline.clients.steps import Answered, Asked, InFlight, Interrupted, Rejected, Step

_EDITS = ("replace", "write_file")
_SHELL = "run_shell_command"
_SHELL_FACTS = ("Exit Code: ", "Signal: ", "Background PIDs: ", "Process Group PGID: ", "Error: (none)")
_NO_END = ("Command was automatically cancelled", "Command was cancelled", "Command moved to background")


def is_finished(call: Json) -> bool:
    return call.get("status") in ("success", "error", "cancelled")


def seen_by(call: Json, folder: str) -> list[Step]:
    arguments = {name: value for name, value in call.get("args", {}).items() if name != "command"}
    return pointing.seen_by_call(call.get("name", ""), arguments, folder)


def unfinished(call: Json) -> list[Step]:
    if call["name"] == _SHELL:
        return [InFlight(call["args"]["command"].strip())]
    if call["name"] == "ask_user":
        return [Asked(" ".join(_questions_in(call)))]
    return []


def finished(call: Json, folder: str, began: str) -> list[Step]:
    tool, arguments = call["name"], call["args"]
    if call["status"] == "cancelled":
        return _cancelled(call, folder, began)
    if tool == _SHELL:
        return _command(call, folder, began)
    if call["status"] != "success":
        return []
    if tool in _EDITS:
        return reading.edits(folder, [arguments["file_path"]])
    if tool == "write_todos":
        return [reading.todo_list((todo["description"], todo["status"]) for todo in arguments["todos"])]
    if tool == "ask_user":
        questions = _questions_in(call)
        answers = reading.parsed(output_of(call)).get("answers", {})
        return [Answered(questions[int(number)], answer) for number, answer in answers.items()]
    return []


def _cancelled(call: Json, folder: str, began: str) -> list[Step]:
    """A command that the person stopped may have run in part, so it is kept."""
    if "User denied" in output_of(call):
        return [Rejected(_name_of(call), "")]
    commands = _command(call, folder, began) if call["name"] == _SHELL else []
    return [*commands, Interrupted()]


def _name_of(call: Json) -> str:
    if call["name"] == _SHELL:
        return f"`{call['args']['command']}`"
    if call["name"] in _EDITS:
        return reading.an_edit_of(call["args"]["file_path"])
    return str(call["name"])


def _questions_in(call: Json) -> list[str]:
    return [asked["question"].strip() for asked in call["args"]["questions"]]


def output_of(call: Json) -> str:
    """What the tool returned, without the client's frame or what a hook added."""
    parts = call.get("result") or ()
    responses = [part["functionResponse"]["response"] for part in parts if "functionResponse" in part]
    output = "\n".join(str(response.get("output") or response.get("error") or "") for response in responses)
    output = output.partition("\n\n<hook_context>")[0]
    return output.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")


def _command(call: Json, folder: str, began: str) -> list[Step]:
    arguments = call["args"]
    output, code = _printed_and_exit_code(output_of(call))
    if call["status"] != "success" or arguments.get("is_background"):
        code = None
    subfolder = arguments.get("dir_path") or arguments.get("directory") or ""
    return reading.ran(arguments["command"], code, output, os.path.normpath(os.path.join(folder, subfolder)), began)


def _printed_and_exit_code(output: str) -> tuple[str, int | None]:
    """The facts follow what was printed, and leave out an exit code of 0.

    A command that timed out or went on in the background has no exit code, although its call counts as a success.
    """
    if output.startswith(_NO_END):
        return output.partition("\n")[2], None
    lines = output.split("\n")
    code = "0"
    while lines and lines[-1].startswith(_SHELL_FACTS):
        name, _, value = lines.pop().partition(": ")
        if name == "Exit Code" or (name == "Signal" and value != "(none)"):
            code = value
    printed = "\n".join(lines).partition("Output: ")[2]
    return printed, int(code) if code.isdecimal() else None
