"""Any error as a cause and its mends, for the front ends that must go on after one."""

from __future__ import annotations

from threadline.model.errors import Failure
from threadline.views.style import lines_of, one_line


def cause_and_mends(error: BaseException) -> tuple[str, list[str]]:
    """All are safe lines."""
    if isinstance(error, Failure):
        cause, hint = error.cause, error.hint
    elif isinstance(error, OSError):
        cause, hint = f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}", "threadline doctor"
    else:
        cause, hint = f"unexpected {type(error).__name__}: {error}", "threadline doctor"
    return one_line(cause), [line for line in lines_of(hint) if line]


def failure_text(error: BaseException) -> str:
    cause, mends = cause_and_mends(error)
    return "\n  ".join([cause, *mends])
