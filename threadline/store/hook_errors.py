"""What went wrong in hooks, which themselves must stay silent. `doctor` shows it."""

import json
import os
from collections.abc import Callable

from threadline.system import clock, files, paths
from threadline.text import times
from threadline.text.errors import ThreadlineError

_LARGEST = 64 << 10
_RECENT = 7 * times.DAY


def _path() -> str:
    return paths.local("hook-errors.log")


def _start_failed() -> str:
    return paths.local("hook-start-failed")


def record(hook: str, error: BaseException) -> None:
    from threadline.text.secrets import scrub

    cause = error.cause if isinstance(error, ThreadlineError) else f"{type(error).__name__}: {error}"
    line = json.dumps({"ts": clock.now(), "hook": hook, "cause": scrub(cause)[0][:500]}) + "\n"
    try:
        files.make_folder(paths.local())
        descriptor = os.open(_path(), os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_NONBLOCK, 0o600)
        try:
            if os.fstat(descriptor).st_size > _LARGEST:
                os.ftruncate(descriptor, 0)
            os.write(descriptor, line.encode())
        finally:
            os.close(descriptor)
    except OSError:
        pass  # doctor finds an unwritable store by itself


def recent() -> list[dict[str, str]]:
    """The last week's errors, oldest first: `ts`, `hook` and `cause`."""
    since = times.shifted(clock.now(), -_RECENT)
    errors = []
    from_shell = files.read_text(_start_failed())
    for line in files.read_text(_path()).splitlines() + from_shell.splitlines():
        try:
            error = json.loads(line)
            if "ts" not in error:  # the shell entry has no clock
                error["ts"] = times.stamp(os.path.getmtime(_start_failed()))
            if error["ts"] >= since:
                errors.append({key: str(error[key]) for key in ("ts", "hook", "cause")})
        except (ValueError, KeyError, TypeError, OSError):
            continue
    return errors


def forget(holds_it: Callable[[str], bool]) -> None:
    """Drop the errors that quote something which was redacted."""
    for path in (_path(), _start_failed()):
        lines = files.read_text(path).splitlines(keepends=True)
        if len(kept := [line for line in lines if not holds_it(line)]) < len(lines):
            files.replace(path, os.fsencode("".join(kept)))


def clear() -> None:
    files.remove(_path())
    files.remove(_start_failed())
