"""What `install`, `uninstall` and `doctor` have to report."""

import os
import shlex
import shutil
import sys
from collections.abc import Callable, Iterable
from typing import NamedTuple

from threadline.system import paths
from threadline.text.errors import ThreadlineError

INSTALL = "threadline install"

Problem = tuple[str, str]  # the cause, and the command that mends it


class Check(NamedTuple):
    name: str
    found: str  # what holds when there is no problem
    problems: list[Problem]


class Outcome(NamedTuple):
    client: str
    changed: list[str]
    backups: list[str]
    left_alone: list[str]
    put_back: list[str]


def check(name: str, found: str, problems: Callable[[], Iterable[Problem]]) -> Check:
    try:
        return Check(name, found, list(problems()))
    except ThreadlineError as failure:
        return Check(name, found, [(failure.cause, failure.hint)])
    except OSError as error:
        return Check(name, found, [(str(error), f"ls -ld {shlex.quote(str(error.filename or paths.store_home()))}")])


def own_command() -> list[str]:
    """How to run this very copy of threadline, whatever the PATH holds."""
    script = shutil.which("threadline", path=os.path.dirname(sys.executable))
    return [script] if script else [sys.executable, "-P", "-m", "threadline"]
