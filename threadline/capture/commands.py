"""Which shell commands are worth reading. Most only look around, and reading one costs a hook the import of `re`."""

from __future__ import annotations

import re

from threadline.clients.protocol import CommandFilter
from threadline.clients.steps import Command, FileEdit, Step

_WRITERS = ("sed", "perl", "tee", "touch", "rm", "mv", "cp")
_WRITES = (">", *(f"{program} " for program in _WRITERS))
# The first are whole words; the rest also end others, as in pytest and eslint.
_CHECK_WORDS = (
    "validate compile vet clippy verify package analyze tox nox jest mocha ava pest bats prove tsc ninja webpack e2e ci"
)
_CHECK_ENDINGS = "test spec build check lint make mypy pyright flake8 rubocop phpunit javac"
_CHECKS = f"{_CHECK_WORDS} {_CHECK_ENDINGS}".split()


def may_matter() -> CommandFilter:
    """Finds, in a command that is still JSON, a sign of an edit, a commit or a check."""
    words = [rf"{word}(?<![^\\][a-z]{word})" for word in (*_WRITERS, *_CHECK_WORDS.split())]
    named = "|".join(rf"{word}s?(?![a-z])" for word in (*words, *_CHECK_ENDINGS.split(), "commit"))
    return re.compile(rf"{named}|>(?<![-=2&]>)(?![&=]| ?/dev/)".encode()).search


def edited_by(step: Step) -> list[str]:
    """The absolute paths of the files that a step changed, by a tool or through the shell."""
    if isinstance(step, FileEdit):
        return [step.path]
    if not isinstance(step, Command) or step.exit_code != 0 or not any(cue in step.line for cue in _WRITES):
        return []
    from threadline.capture.shell import files_written

    return files_written(step.line, step.ran_in)


def committed_by(step: Step) -> list[str]:
    if not isinstance(step, Command) or "commit" not in step.line:
        return []
    from threadline.capture.shell import commits_in

    return commits_in(step)


def check_run_by(step: Command, top: str = "") -> list[str] | None:
    if not any(cue in step.line for cue in _CHECKS):
        return None
    from threadline.capture.checks import run_in

    return run_in(step, top)


def may_write_unnamed_files(step: Command) -> bool:
    """As a script, a formatter or a generator may. What a test or git leaves behind is not the session's work."""
    from threadline.capture import checks, shell

    run = shell.commands_in(step.line, step.ran_in)
    return step.exit_code is not None and not all(shell.only_reads(each) or checks.kind_of(each) for each in run)
