"""Runs git so that it reads only: no locks, no fetches, and the same answer in any environment or language."""

import os
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from threadline.system import clock, process
from threadline.text.errors import ThreadlineError

# Other GIT_* variables, such as the GIT_DIR of a surrounding git hook, would point git at another repository.
_KEPT = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH")
_FIXED = {"LC_ALL": "C", "GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
_SETTINGS = ("-c", "core.fsmonitor=false", "-c", "log.showSignature=false", "-c", "color.ui=false")

SECONDS_IN_A_HOOK = 0.7

_this_thread = threading.local()
_answers: dict[object, subprocess.CompletedProcess[bytes]] | None = None  # inside `asking_once`


class GitUnavailable(ThreadlineError):
    """git is missing, or did not answer in time."""


def environment() -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if not name.startswith("GIT_") or name in _KEPT}
    return kept | _FIXED


def allow(seconds: float) -> None:
    """From here on, this thread's git commands give up once `seconds` have passed between them all."""
    _this_thread.deadline = clock.stopwatch() + seconds


@contextmanager
def at_most(seconds: float) -> Iterator[None]:
    """As `allow`, for one block."""
    outer_deadline = getattr(_this_thread, "deadline", float("inf"))
    _this_thread.deadline = min(outer_deadline, clock.stopwatch() + seconds)
    try:
        yield
    finally:
        _this_thread.deadline = outer_deadline


def set_git_budget(seconds: float) -> None:
    """As `allow`, but only the time spent in git counts. It is for a hook, which has other slow work."""
    _this_thread.budget = seconds


def time_left() -> float:
    until_deadline = getattr(_this_thread, "deadline", float("inf")) - clock.stopwatch()
    return min(until_deadline, getattr(_this_thread, "budget", float("inf")))


@contextmanager
def asking_once() -> Iterator[None]:
    """Inside, a repeated question gets its first answer. Many threads share a checkout, and each would start git."""
    global _answers
    _answers = {}
    try:
        yield
    finally:
        _answers = None


def is_asking_once() -> bool:
    return _answers is not None


def run(
    folder: str, *arguments: str, timeout: float = 15, stdin: bytes = b"", env: dict[str, str] | None = None
) -> subprocess.CompletedProcess[bytes]:
    answers = _answers
    if answers is None:
        return _start(folder, arguments, timeout, stdin, env)
    question = (folder, arguments, stdin, *(env or {}).items())
    if question not in answers:
        answers[question] = _start(folder, arguments, timeout, stdin, env)
    return answers[question]


def _start(
    folder: str, arguments: tuple[str, ...], timeout: float, stdin: bytes, env: dict[str, str] | None
) -> subprocess.CompletedProcess[bytes]:
    argv = ["git", "--no-pager", *_SETTINGS, "-C", folder, *arguments]
    timeout, began = min(timeout, clock.in_real_time(time_left())), clock.stopwatch()
    try:
        return process.run(argv, timeout=timeout, env=environment() | (env or {}), stdin=stdin)
    except TimeoutError:
        raise GitUnavailable(f"git did not answer in time in {folder}", "git status") from None
    except OSError as error:
        raise GitUnavailable(f"git cannot be run: {error.strerror}", "install git, or put it on the PATH") from None
    finally:
        if hasattr(_this_thread, "budget"):
            _this_thread.budget -= clock.stopwatch() - began


def ask(folder: str, *arguments: str, timeout: float = 15) -> str | None:
    """git's output without the last newline, or None when it exits with an error."""
    finished = run(folder, *arguments, timeout=timeout)
    return os.fsdecode(finished.stdout).removesuffix("\n") if finished.returncode == 0 else None


def require(folder: str, *arguments: str, stdin: bytes = b"") -> str:
    """git's output, for a question whose failure must not pass for "nothing"."""
    finished = run(folder, *arguments, stdin=stdin)
    if finished.returncode != 0:
        said = os.fsdecode(finished.stderr).strip().partition("\n")[0].removeprefix("fatal: ").removeprefix("error: ")
        raise ThreadlineError(said or f"git {arguments[0]} failed", "git status")
    return os.fsdecode(finished.stdout).removesuffix("\n")
