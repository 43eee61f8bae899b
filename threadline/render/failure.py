"""Any error as a cause and its mends."""

from threadline.render.style import lines_of, one_line
from threadline.text.errors import ThreadlineError


def as_failure(error: BaseException, mend_if_unexpected: str = "threadline doctor") -> ThreadlineError:
    if isinstance(error, ThreadlineError):
        return error
    if isinstance(error, OSError):
        where = f": {error.filename}" if error.filename else ""
        return ThreadlineError(f"{error.strerror or error}{where}", "threadline doctor")
    return ThreadlineError(f"unexpected {type(error).__name__}: {error}", mend_if_unexpected)


def cause_and_mends(error: BaseException) -> tuple[str, list[str]]:
    """All are safe lines."""
    failure = as_failure(error)
    return one_line(failure.cause), [line for line in lines_of(failure.hint) if line]


def failure_text(error: BaseException) -> str:
    cause, mends = cause_and_mends(error)
    return "\n  ".join([cause, *mends])
