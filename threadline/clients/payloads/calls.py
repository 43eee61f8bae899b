"""What a hook's payload says of the tool call that it follows."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from threadline.clients import pointing, reading
from threadline.clients.hook_input import HookInput, text_in
from threadline.clients.reading import Json
from threadline.clients.steps import Step, ToolCalls
from threadline.system import clock
from threadline.text import times

_NAMES_FOR_A_FILE = ("file_path", "filePath", "notebook_path", "path", "files")
_NAMES_FOR_A_PATCH = ("input", "patch")
_NAMES_FOR_OUTPUT = ("llmContent", "text_result_for_llm", "output", "stdout", "stderr")
_NAMES_FOR_BACKGROUND = ("run_in_background", "is_background", "isBackground", "fireAndForget")
_EXIT_CODE = r"(?im)(?:^exit code:?|exited with code|with exit code) (\d{1,3})[\]>]?$"
_FRAME_BEFORE_OUTPUT = r"(?s)\ACommand: .*?\nOutput: "
_FRAME_AFTER_OUTPUT = r"(?:\n(?:Error|Exit Code|Signal|Process Group PGID): .*){1,4}\Z"
_HOOK_DELAY = 1  # seconds, from the end of a call until its hook is told


def edited_by(fields: Json, folder: str) -> list[str]:
    """The files that a call of an editing tool changed."""
    if _has_failed(fields):
        return []
    files = _files_among(_decoded(fields.get("tool_input", fields)))
    return list(dict.fromkeys(os.path.normpath(os.path.join(folder, file)) for file in files))


def steps_of_call(hook: HookInput) -> list[Step]:
    """The call, the paths that it was pointed at, and the command that it ran. Its edits are in `hook.edited`."""
    tool = text_in(hook.call, "tool_name")
    if not tool:
        return []
    arguments = _decoded(hook.call.get("tool_input"))
    steps = [ToolCalls(1), *pointing.seen_by_call(tool, arguments, hook.cwd)]
    if tool == hook.shell_tool and isinstance(arguments, dict) and text_in(arguments, "command"):
        steps += _command(hook.call, arguments, hook.cwd)
    return steps


def _decoded(value: object) -> object:
    """Some clients give an object as the text of its JSON."""
    if isinstance(value, str):
        return reading.parsed(value) or value
    return value


def _files_among(arguments: object) -> Iterator[str]:
    for name, text in pointing.named_texts(arguments, "input"):
        if not text or "\0" in text:
            continue
        if name in _NAMES_FOR_A_FILE:
            yield pointing.without_file_scheme(text)
        elif name in _NAMES_FOR_A_PATCH:
            yield from pointing.files_in_patch(text)


def _result_in(fields: Json) -> object:
    given = (fields.get(name) for name in ("tool_response", "tool_result", "tool_output", "error", "error_message"))
    return _decoded(next(filter(None, given), ""))


def _has_failed(fields: Json) -> bool:
    result = _result_in(fields)
    if isinstance(result, dict) and result.get("success") is False:
        return True
    return text_in(fields, "hook_event_name").endswith("Failure")


def _command(fields: Json, arguments: Json, folder: str) -> list[Step]:
    output = reading.both_ends_of(_output_in(_result_in(fields)))
    exit_code = _exit_code(fields, output)
    if fields.get("is_interrupt") or any(map(arguments.get, _NAMES_FOR_BACKGROUND)):
        exit_code = None
    if re.match(_FRAME_BEFORE_OUTPUT, output):
        output = re.sub(_FRAME_AFTER_OUTPUT, "", re.sub(_FRAME_BEFORE_OUTPUT, "", output))
    subfolder = text_in(arguments, "directory") or text_in(arguments, "cwd")
    ran_in = os.path.normpath(os.path.join(folder, subfolder))
    return reading.ran(arguments["command"], exit_code, output, ran_in, _began(fields))


def _output_in(result: object) -> str:
    if isinstance(result, str):
        return result
    return "\n".join(filter(None, (text_in(result, name) for name in _NAMES_FOR_OUTPUT)))


def _exit_code(fields: Json, output: str) -> int | None:
    """None where the result is only what was printed, since the command may well have failed."""
    result = _result_in(fields)
    if isinstance(result, dict) and isinstance(code := result.get("exitCode"), int):
        return code
    if stated := re.findall(_EXIT_CODE, output):
        return int(stated[-1])
    if _has_failed(fields):
        return 1
    return 0 if isinstance(result, dict) else None


def _began(fields: Json) -> str:
    """When the call began. Empty if the payload does not say how long it took."""
    milliseconds = fields.get("duration_ms", fields.get("duration"))
    if not isinstance(milliseconds, int | float) or not 0 <= milliseconds < 1000 * times.DAY:
        return ""
    ended = times.read_logged(fields.get("timestamp")) or clock.now()
    return times.shifted(ended, -milliseconds / 1000 - _HOOK_DELAY)
