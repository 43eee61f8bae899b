"""Errors that a person can act on: one line for the cause, and the command that mends it."""


class ThreadlineError(Exception):
    """The call was right, but could not be carried out."""

    exit_code = 1

    def __init__(self, cause: str, hint: str = "") -> None:
        super().__init__(cause)
        self.cause = cause
        self.hint = hint


class UsageError(ThreadlineError):
    """The call was wrong or ambiguous."""

    exit_code = 2
