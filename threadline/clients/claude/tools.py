"""What a tool call and its result come to, as steps."""

import os
from typing import Any

from threadline.clients.reading import Json, an_edit_of, both_ends_of, todo_list
from threadline.clients.steps import (
    Answered,
    Asked,
    Command,
    FileEdit,
    InFlight,
    Plan,
    ProposedPlan,
    Rejected,
    Step,
    TodosChanged,
)

EDIT_TOOLS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
TOOLS_WITH_STEPS = (*EDIT_TOOLS, "Bash", "TodoWrite", "TaskCreate", "TaskUpdate", "AskUserQuestion", "ExitPlanMode")
REJECTION = "The user doesn't want to"
_NEVER_RAN = ("<tool_use_error>", "Permission ", "This command requires", "PreToolUse", "[Request interrupted")


class ToolCall:
    """`position` is that of its record, by which a later read finds it again."""

    def __init__(self, block: Json, folder: str, time: str, position: int) -> None:
        self.tool: str = block["name"]
        self.arguments: Json = block["input"]
        self.folder = folder
        self.time = time
        self.position = position

    def finished(self, result: Json, details: object, memory: Json) -> list[Step]:
        """`details` is what the record holds beside the result that the model saw."""
        output, failed = _text_of(result.get("content")), bool(result.get("is_error"))
        details = details if isinstance(details, dict) else {}
        if failed and output.startswith(REJECTION):
            return self._rejected(output)
        if self.tool == "Bash":
            return [self._command(output, failed, details)]
        if failed:
            return []
        if self.tool in EDIT_TOOLS:
            path = os.path.join(self.folder, self._file())
            return [FileEdit(path)] if os.path.isabs(path) and "\0" not in path else []
        if self.tool == "AskUserQuestion":
            return self._answers(output, details)
        if self.tool == "ExitPlanMode":
            return [Plan(str(details.get("plan") or self.arguments.get("plan") or output.partition("Plan:\n")[2]))]
        return self._todos(output, memory)

    def unfinished(self) -> list[Step]:
        if self.tool == "Bash":
            return [InFlight(self.arguments["command"].strip())]
        if self.tool == "AskUserQuestion":
            return [Asked(" ".join(self._questions()))]
        return [ProposedPlan(self.arguments["plan"].strip())] if self.tool == "ExitPlanMode" else []

    def _file(self) -> str:
        return self.arguments.get("file_path") or self.arguments["notebook_path"]  # type: ignore[no-any-return]

    def _questions(self) -> list[str]:
        return [asked["question"].strip() for asked in self.arguments["questions"]]

    def _rejected(self, output: str) -> list[Step]:
        reason = output.partition("the user said:")[2].partition("\n\nNote: The user's next message")[0].strip()
        if self.tool == "AskUserQuestion" and (not reason or reason.startswith("The user wants to clarify")):
            return []
        if self.tool == "ExitPlanMode":  # with no reason, it is how the client takes a plan to a new session
            return [Rejected("the plan", reason)] if reason else self.unfinished()
        if self.tool in EDIT_TOOLS:
            return [Rejected(an_edit_of(self._file()), reason)]
        return [Rejected(f"`{self.arguments['command']}`" if self.tool == "Bash" else self.tool, reason)]

    def _command(self, output: str, failed: bool, details: Json) -> Command:
        code = _exit_code_in(output) if failed else 0
        if self.arguments.get("run_in_background") or details.get("backgroundTaskId") or details.get("interrupted"):
            code = None
        command = Command(self.arguments["command"].strip(), code, both_ends_of(output), self.folder, self.time)
        command.commit = str(details.get("gitOperation", {}).get("commit", {}).get("sha", ""))
        return command

    def _answers(self, output: str, details: Json) -> list[Step]:
        steps: list[Step] = []
        for question in self._questions():
            quoted = output.partition(f'"{question}"="')[2].partition('", "')[0].partition('". You can')[0]
            answer = details.get("answers", {}).get(question) or quoted
            note = (details.get("annotations") or {}).get(question, {}).get("notes")
            if answer:
                steps.append(Answered(question, f"{answer}: {note}" if note else str(answer)))
        return steps

    def _todos(self, output: str, memory: Json) -> list[Step]:
        given = self.arguments
        if self.tool == "TodoWrite":
            return [todo_list((todo["content"], todo.get("status", "pending")) for todo in given["todos"])]
        if self.tool == "TaskCreate":
            number = output.partition("#")[2].partition(" ")[0]
            memory["last_task"] = int(number) if number.isdecimal() else memory.get("last_task", 0) + 1
            item = (given["subject"].strip(), "pending")
            return [TodosChanged({str(memory["last_task"]): item}, whole=memory["last_task"] == 1)]
        if self.tool == "TaskUpdate":
            status = "completed" if given.get("status") == "deleted" else str(given.get("status", ""))
            return [TodosChanged({str(given["taskId"]): (given.get("subject", "").strip(), status)})]
        return []


def _exit_code_in(failure: str) -> int | None:
    """None for a command that never ran, and 1 where the client gives no number."""
    if failure.startswith(_NEVER_RAN):
        return None
    number = failure[:20].removeprefix("Exit code ").partition("\n")[0]
    return int(number) if number.isdecimal() else 1


def _text_of(content: Any) -> str:
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content or ())
