"""Regular expressions that are compiled when they are first used.

A hook loads some eighty of them and uses a few. Compiling them all would take a tenth of its time.
"""

import re
from typing import cast


class LazyPattern:
    """Stands in for the compiled pattern. Call its methods: the functions of `re` do not take it."""

    def __init__(self, pattern: str, flags: int) -> None:
        self._arguments = pattern, flags

    def __getattr__(self, name: str) -> object:
        attribute = getattr(re.compile(*self._arguments), name)
        setattr(self, name, attribute)
        return attribute


def lazy(pattern: str, flags: int = re.NOFLAG) -> re.Pattern[str]:
    """Like `re.compile`, for a module's constant."""
    return cast("re.Pattern[str]", LazyPattern(pattern, flags))
