"""What went wrong in hooks, which themselves must stay silent. `doctor` shows it."""

import json
import os
import re
import sys
from collections.abc import Callable

import threadline
from threadline.system import clock, files, paths
from threadline.text import names, times
from threadline.text.errors import ThreadlineError

_LARGEST = 512 << 10
_MOST_FRAMES, _MOST_CHAINED = 40, 3
_RECENT = 7 * times.DAY
# Their messages name files, types or attributes. Another kind's may quote a value, and so the person.
_SAFE_TO_QUOTE = (OSError, AttributeError, ImportError, NameError, RecursionError, TypeError)


def log_path() -> str:
    return paths.local("hook-errors.log")


def _start_failure_path() -> str:
    return paths.local("hook-start-failed")


def record(hook: str, error: BaseException) -> None:
    """Append the error's cause, its traceback and the versions that ran."""
    entry = {
        "ts": clock.now(),
        "hook": hook,
        "cause": _cause_of(error),
        "traceback": _traceback_of(error),
        "versions": _versions(),
    }
    line = json.dumps(entry) + "\n"
    try:
        files.make_folder(paths.local())
        descriptor = os.open(log_path(), os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_NONBLOCK, 0o600)
        try:
            _drop_older_half_if_full(descriptor)
            os.write(descriptor, line.encode())
        finally:
            os.close(descriptor)
    except OSError:
        pass  # doctor finds an unwritable store by itself


def _drop_older_half_if_full(log: int) -> None:
    size = os.fstat(log).st_size
    if size > _LARGEST:
        newer_half = os.pread(log, _LARGEST // 2, size - _LARGEST // 2)
        os.ftruncate(log, 0)
        os.write(log, newer_half.partition(b"\n")[2])


def _cause_of(error: BaseException) -> str:
    from threadline.text.secrets import scrub

    kind = type(error).__name__
    if isinstance(error, ThreadlineError):
        cause = error.cause
    elif isinstance(error, _SAFE_TO_QUOTE):
        cause = f"{kind}: {error}"
    else:
        cause = getattr(error, "sqlite_errorname", kind)
    return _without_thread_names(scrub(cause)[0])[:500]


def _without_thread_names(cause: str) -> str:
    return re.sub(r"[\w-]+", lambda word: name_in_log(word[0]), cause)


def name_in_log(thread_id: str) -> str:
    """A thread's id is made of a request's words. Its random end is enough to find it by."""
    stem = names.stem(thread_id)
    return thread_id if stem == thread_id else "…" + thread_id.removeprefix(stem)


def _traceback_of(error: BaseException) -> list[str]:
    """The calls that led to the error and to those behind it, each followed by its kind. It holds no values."""
    import traceback

    chain = [error]
    while len(chain) < _MOST_CHAINED and (earlier := chain[0].__cause__ or chain[0].__context__):
        chain.insert(0, earlier)
    lines = []
    for link in chain:
        # A timeout is never raised: it is noted on top of the calls that it interrupts.
        frames = list(traceback.walk_tb(link.__traceback__)) or list(traceback.walk_stack(None))[::-1]
        for frame, number in frames[-_MOST_FRAMES:]:
            lines.append(f"{frame.f_globals.get('__name__')}:{number} in {frame.f_code.co_qualname}")
        lines.append(type(link).__name__)
    return lines


def _versions() -> dict[str, str]:
    system = os.uname()
    return {
        "threadline": threadline.__version__,
        "python": sys.version.split()[0],
        "system": f"{system.sysname} {system.release} {system.machine}",
    }


def recent() -> list[dict[str, str]]:
    """The last week's errors, oldest first: `ts`, `hook` and `cause`."""
    since = times.shifted(clock.now(), -_RECENT)
    errors = []
    from_shell = files.read_text(_start_failure_path())
    for line in files.read_text(log_path()).splitlines() + from_shell.splitlines():
        try:
            error = json.loads(line)
            if "ts" not in error:  # the shell entry has no clock
                error["ts"] = times.stamp(os.path.getmtime(_start_failure_path()))
            if error["ts"] >= since:
                errors.append({key: str(error[key]) for key in ("ts", "hook", "cause")})
        except (ValueError, KeyError, TypeError, OSError):
            continue
    return errors


def forget(holds_it: Callable[[str], bool]) -> None:
    """Drop the errors that quote something which was redacted."""
    for path in (log_path(), _start_failure_path()):
        lines = files.read_text(path).splitlines(keepends=True)
        if len(kept := [line for line in lines if not holds_it(line)]) < len(lines):
            files.replace(path, os.fsencode("".join(kept)))


def clear() -> None:
    files.remove(log_path())
    files.remove(_start_failure_path())
