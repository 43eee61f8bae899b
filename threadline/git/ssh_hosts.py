"""The real host behind an alias in ~/.ssh/config. `ssh -G` would tell too, but runs the file's `Match exec` lines."""

import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from glob import glob

from threadline.system import files, paths

_DEEPEST_INCLUDE = 4


def real_host(alias: str) -> str:
    applies = True
    for keyword, *values in _settings(f"{paths.user_home()}/.ssh/config", 0):
        if keyword in ("host", "match"):
            matching = [pattern for pattern in values if fnmatchcase(alias, pattern.lower().lstrip("!"))]
            applies = keyword == "host" and bool(matching) and not any(each[0] == "!" for each in matching)
        elif keyword == "hostname" and values and applies:
            return values[0].replace("%h", alias)
    return alias


def _settings(path: str, depth: int) -> Iterator[list[str]]:
    for line in files.read_text(path).splitlines():
        keyword, *values = line.partition("#")[0].replace("=", " ", 1).replace('"', "").split() or [""]
        if keyword.lower() != "include":
            yield [keyword.lower(), *values]
        elif depth < _DEEPEST_INCLUDE:
            patterns = (os.path.join(paths.user_home(), ".ssh", os.path.expanduser(each)) for each in values)
            for included in (each for pattern in patterns for each in sorted(glob(pattern))):
                yield from _settings(included, depth + 1)
