"""Opens a session beside this one: through the `launcher` setting, or in a new tmux window."""

import contextlib
import os
import re
import shlex
import subprocess
import tempfile
from collections.abc import Iterable

from threadline.services.environment import CONFIG_FOLDERS, belongs_to_session, without_session
from threadline.system import process
from threadline.text.errors import ThreadlineError
from threadline.text.strings import decode, excerpt

_PLACEHOLDER = re.compile(r"\{(command|folder|id)\}")
_WHOLE_WORD = re.compile(rf"(--?[\w-]+=)?{_PLACEHOLDER.pattern}")
_SECONDS_TO_FAIL = 0.5  # a terminal that is still running by then has opened


def through_launcher(template: str, command: str, folder: str, thread_id: str) -> None:
    """The template is split into words and run with no shell, so no value can become part of a command."""
    values = {"command": _detached_from_session(command, os.environ), "folder": folder, "id": thread_id}
    argv = [_PLACEHOLDER.sub(lambda found: values[found[1]], word) for word in _words(template)]
    with tempfile.TemporaryFile() as said:
        try:
            started = subprocess.Popen(
                argv,
                cwd=folder,
                env=without_session(),
                stdin=subprocess.DEVNULL,
                stdout=said,
                stderr=said,
                start_new_session=True,
            )
        except OSError as error:
            raise ThreadlineError(f"the launcher {argv[0]} cannot be run: {error.strerror}") from None
        with contextlib.suppress(subprocess.TimeoutExpired):
            if code := started.wait(_SECONDS_TO_FAIL):
                said.seek(0)
                raise ThreadlineError(
                    f"the launcher failed: {excerpt(decode(said.read(2000)), 200) or f'exit code {code}'}"
                )


def _words(template: str) -> list[str]:
    try:
        program, *words = shlex.split(template)
    except ValueError as error:
        raise ThreadlineError(f"the launcher setting cannot be read: {str(error).lower()}") from None
    for word in words:
        if (found := _PLACEHOLDER.search(word)) and not _WHOLE_WORD.fullmatch(word):
            raise ThreadlineError(f"in the launcher setting, {found[0]} must be a word of its own, or follow --option=")
    default = [] if _PLACEHOLDER.search(template) else ["/bin/sh", "-c", "{command}"]
    return [os.path.expanduser(program), *words, *default]


def in_tmux_window(command: str, name: str) -> None:
    """The window opens behind the current one."""
    # A window gets the server's environment, which may be that of the session that started the server.
    listing = _tmux("show-environment", "-g", ";", "show-environment").splitlines()
    command = _detached_from_session(command, [*os.environ, *(line.partition("=")[0] for line in listing)])
    # tmux runs any #(…) in a window's name.
    _tmux("new-window", "-d", "-n", re.sub(r"[^\w-]", "_", name), "/bin/sh", "-c", command)


def _tmux(*arguments: str) -> str:
    try:
        done = process.run(["tmux", *arguments], timeout=10, env=without_session())
    except OSError as error:
        raise ThreadlineError(f"tmux cannot be run: {error.strerror or error}") from None
    if done.returncode:
        raise ThreadlineError(f"tmux failed: {excerpt(decode(done.stderr), 200)}")
    return decode(done.stdout)


def _detached_from_session(command: str, inherited: Iterable[str]) -> str:
    """The command, to be run wherever a terminal's own server may run it."""
    names = sorted({name for name in inherited if belongs_to_session(name) and name.isascii() and name.isidentifier()})
    steps = [f"unset {' '.join(names)}"] if names else []
    steps += [f"export {name}={shlex.quote(folder)}" for name in CONFIG_FOLDERS if (folder := os.environ.get(name))]
    return "; ".join([*steps, command])
