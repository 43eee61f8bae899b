"""Whether a run of the tests, the build or a linter passed.

The exit status decides where it is the check's own. Behind a pipe or a `;` it is another program's, and then only
the runner's summary does. A run whose result is unknown is not reported, so it neither adds a failure nor clears one.
"""

import shlex
from itertools import takewhile

from threadline.capture import output, shell
from threadline.capture.runners import check_kind
from threadline.capture.shell import Simple
from threadline.clients.steps import Command

Run = list[str]  # "passed" or "failed", the command, and the names of what failed

_NEVER_FINISHED = (None, 126, 127, 130, 137, 141, 143)
_PIPES = ("|", "|&")
_SUMS_UP_EACH_PART = ("go", "cargo", "mise", "make", "just", "task", "turbo", "nx", "tox", "nox")


def run_in(step: Command, top: str = "") -> Run | None:
    """None when the command is no check, or its result is unknown. Folders are named from the worktree `top`."""
    commands = shell.commands_in(step.line, step.ran_in)
    # For each check, the commands from it to the end of the line.
    tails = [commands[at:] for at, command in enumerate(commands) if check_kind(command)]
    if not tails or step.exit_code in _NEVER_FINISHED:
        return None
    lines = output.lines_of(step.output)
    if _has_failed(step, tails, lines):
        names = output.failing_tests(lines) or output.files_named(lines)
        return ["failed", _as_typed([tail[0] for tail in tails], top), *names]
    if passed := [tail[0] for tail in tails if _has_passed(step, tail, lines)]:
        return ["passed", _as_typed(passed, top)]
    return None


def _has_failed(step: Command, tails: list[list[Simple]], lines: list[str]) -> bool:
    if step.exit_code != 0:
        last = tails[-1]
        is_its_status = len(last) == 1 or "pipefail" in step.line
        if is_its_status or output.failing_tests(lines):
            return True
    for tail in tails:
        if _succeeded(step, tail):
            continue
        kind = check_kind(tail[0])
        if output.shows_a_failure(lines, kind):
            return True
        if output.failing_tests(lines) and not output.shows_a_pass(lines, kind):
            return True
    return False


def _has_passed(step: Command, tail: list[Simple], lines: list[str]) -> bool:
    """Of a check in a line that shows no failure."""
    if _succeeded(step, tail):
        return True
    check, filters = tail[0], _filters_after(tail)
    kind = check_kind(check)
    if output.shows_a_pass(lines, kind):
        # One package's "ok" says nothing of the next, if that was cut off.
        may_be_partial = check.program in _SUMS_UP_EACH_PART
        return not may_be_partial or all(_lets_failures_through(command, step.output) for command in filters)
    # A compiler or a linter that is content prints nothing.
    is_heard = check.errors_in_output or check.program == "tsc"
    is_unfiltered = bool(filters) and all(command.program in ("head", "tail", "cat", "tee") for command in filters)
    is_silent = not lines and step.exit_code == 0 and not any(command.targets for command in (check, *filters))
    return kind != "test" and is_heard and is_unfiltered and is_silent


def _succeeded(step: Command, tail: list[Simple]) -> bool:
    """Whether the line's exit status proves that the first of these commands succeeded."""
    passes_status_on = ("&&", *_PIPES) if "pipefail" in step.line else ("&&",)
    if step.exit_code != 0:
        return False
    if len(tail) == 1:
        return tail[0].then != "&"
    # In `check && other | tail` the pipe is the other's alone.
    return tail[0].then in passes_status_on and all(command.then in ("&&", *_PIPES) for command in tail[1:-1])


def _filters_after(tail: list[Simple]) -> list[Simple]:
    """The commands that the first one's output is piped through."""
    piped = list(takewhile(lambda command: command.then in _PIPES, tail))
    return tail[1 : len(piped) + 1]


def _lets_failures_through(command: Simple, printed: str) -> bool:
    if command.program in ("grep", "egrep", "rg"):
        names_failures = "fail" in " ".join(command.operands).lower()
        return names_failures != ("-v" in command.words)
    if command.program == "head":
        counts = [word.lstrip("-n") for word in command.words[1:]]
        limit = next((int(count) for count in counts if count.isdecimal() and len(count) < 10), 10)
        return len(printed.splitlines()) < limit
    return command.program in ("tail", "cat", "tee")


def _as_typed(checks: list[Simple], top: str) -> str:
    typed = " && ".join(shlex.join(check.words) for check in checks)
    if top and checks[0].folder.startswith(f"{top}/"):
        folder = checks[0].folder.removeprefix(f"{top}/")
        return f"cd {shlex.quote(folder)} && {typed}"
    return typed
