"""What the tool calls in a transcript come to, as steps."""

from __future__ import annotations

import re
from typing import Any

from threadline.clients import pointing, reading
from threadline.clients.copilot.edits import files_named_in
from threadline.clients.hook_input import text_in
from threadline.clients.reading import Json
from threadline.clients.steps import Answered, Asked, InFlight, Plan, ProposedPlan, Rejected, Step

SHELL = "bash"
_EDITS = ("create", "edit", "apply_patch", "str_replace_editor")
_REFUSAL = "The user rejected this tool call."
_HOOKS_WORDS = re.compile(r'\n\nTool "[^"\n]+" \w+\. Additional guidance from \w+ hooks:\n')
_STATUS_LINE = re.compile(r"<[^<>\n]*(?:shellId|exit code)[^\n]*>")
_EXIT_CODE = re.compile(r"exit code (\d{1,9})>")
_SHELL_ID = re.compile(r"shellId: ([\w.-]{1,80})")


class Call:
    """A tool call, from the record of its start. `position` is that record's."""

    def __init__(self, start: Json, time: str, position: int) -> None:
        self.tool: str = start["toolName"]
        self.arguments: Any = start.get("arguments") or {}
        self.time = time
        self.position = position

    @property
    def command(self) -> str:
        return str(self.arguments["command"]).strip()

    @property
    def is_an_edit(self) -> bool:
        return self.tool in _EDITS and text_in(self.arguments, "command") != "view"

    @property
    def changes_todos(self) -> bool:
        query = text_in(self.arguments, "query").lower()
        return self.tool == "sql" and "todos" in query and bool(re.search(r"\b(insert|update|delete|replace)\b", query))

    def seen(self, folder: str) -> list[Step]:
        if isinstance(self.arguments, str):
            return pointing.paths_seen(files_named_in(self.arguments), folder)
        arguments = {name: value for name, value in self.arguments.items() if name != "command"}
        return pointing.seen_by_call(self.tool, arguments, folder)

    def unfinished(self) -> list[Step]:
        if self.tool == SHELL:
            return [InFlight(self.command)]
        if self.tool == "ask_user":
            return [Asked(_question_in(self.arguments))]
        if self.tool == "exit_plan_mode":
            return [ProposedPlan(self.arguments["summary"].strip())]
        return []

    def finished(self, end: Json, folder: str) -> list[Step]:
        """`end` is the record of its completion."""
        error = text_in(end.get("error"), "message")
        if error.startswith(_REFUSAL):
            return [Rejected(self._name(), error.partition("User feedback: ")[2].strip())]
        if "fileEdits" in end:
            return reading.edits(folder, [edit["path"] for edit in end["fileEdits"]])
        if self.tool == SHELL:
            return self.ran(end, folder)
        if self.is_an_edit and end["success"]:  # earlier versions do not list the edits
            return reading.edits(folder, files_named_in(self.arguments))
        return []

    def ran(self, end: Json, folder: str) -> list[Step]:
        """The command's steps. `end` is its own completion, or that of the call which read it in the background."""
        printed, _ = _printed_and_status(end)
        return reading.ran(self.command, exit_code_in(end), printed, folder, self.time)

    def _name(self) -> str:
        if self.tool == SHELL:
            return f"`{self.command}`"
        if self.is_an_edit and (files := files_named_in(self.arguments)):
            return reading.an_edit_of(files[0])
        return self.tool


def output_of(end: Json) -> str:
    """What the tool returned, without what a hook added."""
    output = text_in(end.get("result"), "content") or text_in(end.get("error"), "message")
    return _HOOKS_WORDS.split(output, maxsplit=1)[0]


def exit_code_in(end: Json) -> int | None:
    if "shellExecution" in end:
        return int(end["shellExecution"]["exitCode"])
    code = _EXIT_CODE.search(_printed_and_status(end)[1])
    return int(code[1]) if code else None


def shell_left_running(end: Json) -> str:
    """The id of the shell in which a command goes on, after the agent has stopped waiting for it."""
    shell = _SHELL_ID.search(_printed_and_status(end)[1])
    return shell[1] if shell and exit_code_in(end) is None else ""


def _printed_and_status(end: Json) -> tuple[str, str]:
    """The client ends a command's output with a line on how it stands."""
    output = output_of(end)
    printed, _, last_line = output.rpartition("\n")
    if _STATUS_LINE.fullmatch(last_line[:1000]):
        return printed, last_line
    return output, ""


def steps_in_response(response: Json) -> list[Step]:
    """What the person replied to a question, or to a plan."""
    kind = response["responseKind"]
    if kind == "user_input":
        return [Answered(_question_in(response), response["answer"].strip())]
    if kind == "ask_user" and response.get("content"):
        return [Answered(_question_in(response), "; ".join(map(_words_for, response["content"].values())))]
    if kind != "exit_plan_mode":
        return []
    plan = (response.get("planContent") or response["summary"]).strip()
    if not response["approved"]:
        return [Rejected("the plan", text_in(response, "feedback").strip())]
    if response.get("selectedAction") == "exit_only":
        return [ProposedPlan(plan)]
    return [Plan(plan)]


def _question_in(asked: Json) -> str:
    return str(asked.get("message") or asked["question"]).strip()


def _words_for(value: object) -> str:
    """One field of the form that the person filled in."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return str(value)
