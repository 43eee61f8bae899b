"""Whether the `threadline` that an agent's shell finds is this one, and can record."""

import os
import shlex
from collections.abc import Iterator

from threadline.clients.setup.report import Check, Problem, check, own_command
from threadline.clients.setup.trial import scratch_trial
from threadline.system import paths, process


def path_check() -> Check:
    program = process.find("threadline")
    return check("path", f"threadline is {program}, and it can record", lambda: _problems(program))


def _problems(program: str | None) -> Iterator[Problem]:
    has_git = process.find("git") is not None
    if program is None:
        yield "threadline is not on the PATH, so agents cannot record anything", _export_line()
    elif _is_another_copy(program):
        yield f"the PATH finds {program}, which is not this threadline", _export_line()
    elif has_git:
        with scratch_trial() as trial:
            if fault := trial.fault_of_command(program):
                yield f"{program} cannot record: {fault}", _export_line()
    if not has_git:
        yield "git is not on the PATH", "install git"


def _is_another_copy(program: str) -> bool:
    """A version manager such as pyenv starts this very copy through a script of its own, and so does the plugin."""
    own = own_command()
    if len(own) > 1 or os.path.realpath(program) == os.path.realpath(own[0]):
        return False
    folder = os.path.dirname(program)
    return os.path.basename(folder) != "shims" and not os.path.isdir(f"{folder}/../.claude-plugin")


def _export_line() -> str:
    program = own_command()[0]
    link = os.path.join(paths.user_home(), ".local", "bin", "threadline")
    if os.path.realpath(link) == os.path.realpath(program):
        program = link
    return f'export PATH={shlex.quote(os.path.dirname(program))}:"$PATH"   # and add this line to your shell\'s profile'
