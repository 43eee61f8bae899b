"""What the tool calls of a rollout's turn come to, as steps.

An item or an event tells how a command or a patch ended. A call that neither has reported is told by its output.
"""

from __future__ import annotations

import re
import zlib

from threadline.clients import pointing, reading
from threadline.clients.codex.calls import Call, command_line
from threadline.clients.pointing import files_in_patch
from threadline.clients.reading import Json, Reading
from threadline.clients.steps import Answered, Asked, InFlight, Rejected, ToolCalls
from threadline.text import times

_COMMANDS_KEPT = 200
_EXIT_CODE = re.compile(r"(?m)(?:Exit code:|with code) (\d{1,9})$")
_STILL_RUNNING = re.compile(r"Process running with session ID (\S+)")


class Tools:
    """Adds to `read`. Its cursor keeps the turn's commands that have `returned`, and the `processes` that run on."""

    def __init__(self, read: Reading, is_paginated: bool) -> None:
        self.read = read
        self.is_paginated = is_paginated
        self.calls: dict[str, Call] = {}  # those of this turn that have no result yet, by id
        self.returned: list[int] = read.cursor.setdefault("returned", [])
        self.processes: dict[str, str] = read.cursor.setdefault("processes", {})

    def forget_turn(self) -> None:
        self.calls.clear()
        self.returned.clear()
        self.processes.clear()

    def take_call(self, payload: Json) -> None:
        read = self.read
        read.add(ToolCalls(1))
        call = Call(payload, read.folder, read.time, read.position)
        self.calls[payload["call_id"]] = call
        read.add(*call.seen())
        if plan := call.plan():
            read.add(reading.todo_list(plan))

    def take_command(self, event: Json) -> None:
        call = self._pop_call_of(event)
        line = command_line(event["command"])
        self.returned.append(_checksum(line))
        del self.returned[:-_COMMANDS_KEPT]
        if event.get("status") == "declined":
            self.read.add(Rejected(f"`{line}`", ""))
            return
        call = call or next(reversed(self.calls.values()), None)  # or the script that ran it
        began = times.read_logged(event.get("started_at_ms")) or (call.time if call else self.read.time)
        output = event.get("aggregated_output") or event.get("stdout") or ""
        folder = pointing.without_file_scheme(event.get("cwd") or self.read.folder)
        self._add_command(line, event.get("exit_code"), output, folder, began)

    def take_patch(self, event: Json) -> None:
        self._pop_call_of(event)
        self.read.cursor["patched_at"] = self.read.position
        changes = event["changes"]
        if event.get("status") == "declined":
            self.read.add(Rejected(reading.an_edit_of(next(iter(changes))), ""))
        elif event.get("success", event.get("status") == "completed"):
            moved_to = [change["move_path"] for change in changes.values() if change.get("move_path")]
            self.read.add(*reading.edits(self.read.folder, [*changes, *moved_to]))

    def take_output(self, call_id: str, output: str) -> None:
        call = self.calls.pop(call_id, None)
        if call and call.tool == "write_stdin":  # it polls a command that is still running
            call_id = self.processes.get(str(call.arguments["session_id"]), "")
            call = self.calls.pop(call_id, None)
        if not call:
            return
        status = output.partition("Output:\n")[0]
        if running := _STILL_RUNNING.search(status):
            self.processes[running[1]] = call_id
            self.calls[call_id] = call
        elif call.script:
            self._take_script_output(call_id, call, output)
        elif call.questions():
            self._take_answers(call, output)
        elif call.patch:
            self._take_patch_output(call, output)
        elif call.commands():
            self._take_command_output(call, output)

    def add_unfinished(self) -> None:
        for call in self.calls.values():
            if commands := self._unreturned(call):
                self.read.add(InFlight(commands[0]))
            if questions := call.questions():
                self.read.add(Asked(" ".join(questions.values())))

    def _pop_call_of(self, event: Json) -> Call | None:
        return self.calls.pop(event.get("call_id") or event["id"], None)

    def _take_script_output(self, call_id: str, call: Call, output: str) -> None:
        if output.startswith("Script running") or '"session_id":' in output:
            self.calls[call_id] = call  # one of its commands runs on
        elif not self.is_paginated or self.read.cursor.get("migrated"):  # otherwise items tell of its commands
            for line in self._unreturned(call):  # the output does not say how each one ended
                self._add_command(line, None, output, call.folder, call.time)
            is_told = self.read.cursor.get("patched_at", 0) > call.position
            if not is_told and output.startswith("Script completed"):  # a patch that fails ends the script
                self.read.add(*reading.edits(call.folder, call.files_in_script()))

    def _take_answers(self, call: Call, output: str) -> None:
        questions = call.questions()
        for question_id, reply in reading.parsed(output).get("answers", {}).items():
            if reply["answers"]:
                self.read.add(Answered(questions[question_id], ": ".join(reply["answers"])))

    def _take_patch_output(self, call: Call, output: str) -> None:
        if _is_rejection(output):
            self.read.add(Rejected("an edit", ""))
        elif "Success." in output[:200] or output.startswith("Exit code: 0\n"):
            self.read.add(*reading.edits(call.folder, files_in_patch(call.patch)))

    def _take_command_output(self, call: Call, output: str) -> None:
        line = call.commands()[0]
        if _is_rejection(output):
            self.read.add(Rejected(f"`{line}`", ""))
        elif result := reading.parsed(output):  # as the oldest rollouts have it
            self._add_command(line, result["metadata"]["exit_code"], result["output"], call.folder, call.time)
        else:
            status, _, printed = output.partition("Output:\n")
            code = _EXIT_CODE.search(status)
            self._add_command(line, int(code[1]) if code else None, printed, call.folder, call.time)

    def _add_command(self, line: str, exit_code: object, output: str, folder: str, began: str) -> None:
        if "*** Begin Patch" in line and exit_code == 0:
            unquoted = line.replace("'\"'\"'", "'")
            self.read.add(*reading.edits(folder, files_in_patch(unquoted)))
            return
        self.read.add(*reading.ran(line, exit_code, output, folder, began))
        if "git checkout" in line or "git switch" in line:
            self.read.move(self.read.folder)  # a rollout names only the branch that it began on

    def _unreturned(self, call: Call) -> list[str]:
        if not call.script:
            return call.commands()
        return [line for line in call.commands() if _checksum(line) not in self.returned]


def _is_rejection(output: str) -> bool:
    return "rejected by user" in output.partition("Output:\n")[0][:200]


def _checksum(line: str) -> int:
    return zlib.crc32(line.encode(errors="replace"))
