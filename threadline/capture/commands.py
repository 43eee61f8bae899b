"""Which shell commands are worth reading. Most only look around, and reading one costs a hook the import of `re`."""

from __future__ import annotations

from threadline.clients.steps import Command, FileEdit, Step

_WRITES = (">", "sed ", "perl ", "tee ", "touch ", "rm ", "mv ", "cp ")
_CHECKS = """
test spec build compile check lint vet clippy verify package analyze make tox nox jest mocha ava pest bats prove
tsc ninja webpack mypy pyright flake8 rubocop phpunit e2e ci
"""
# A command with none of these is no edit, commit or check.
CUES = (*_WRITES, "commit", *_CHECKS.split())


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
    from threadline.capture.commits import commits_in

    return commits_in(step)


def check_run_by(step: Command) -> list[str] | None:
    if not any(cue in step.line for cue in _CHECKS.split()):
        return None
    from threadline.capture.checks import run_in

    return run_in(step)


def may_write_unnamed_files(step: Command) -> bool:
    """As a script, a formatter or a generator may. What a test or git leaves behind is not the session's work."""
    from threadline.capture import checks, shell

    run = shell.commands_in(step.line, step.ran_in)
    return step.exit_code is not None and not all(shell.only_reads(each) or checks.kind_of(each) for each in run)
