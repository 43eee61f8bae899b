"""The environment variables that turn something on or off, such as THREADLINE_OFF."""

import os


def is_set(variable: str) -> bool:
    """False if it is missing, empty or 0, as the shell gate also has it."""
    return os.environ.get(variable, "") not in ("", "0")
