"""Any error as a cause and its mends."""

from __future__ import annotations

from threadline.model.errors import Failure
from threadline.views.style import lines_of, one_line


def as_failure(error: BaseException, mend_if_unexpected: str = "threadline doctor") -> Failure:
    if isinstance(error, Failure):
        return error
    if isinstance(error, OSError):
        where = f": {error.filename}" if error.filename else ""
        return Failure(f"{error.strerror or error}{where}", "threadline doctor")
    return Failure(f"unexpected {type(error).__name__}: {error}", mend_if_unexpected)


def cause_and_mends(error: BaseException) -> tuple[str, list[str]]:
    """All are safe lines."""
    failure = as_failure(error)
    return one_line(failure.cause), [line for line in lines_of(failure.hint) if line]


def failure_text(error: BaseException) -> str:
    cause, mends = cause_and_mends(error)
    return "\n  ".join([cause, *mends])
