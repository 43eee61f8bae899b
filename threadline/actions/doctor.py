"""Checks the whole set-up, and gives the mend for each fault."""

import os
import shlex
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from threadline.actions import doctor_client
from threadline.actions.doctor_hooks import hook_problems
from threadline.actions.repair import repair, store_problems
from threadline.clients.claude import settings_entries as entries
from threadline.model.errors import Failure
from threadline.model.setup import Check, Problem
from threadline.store import hook_errors
from threadline.system import paths, process

_MOST_ERRORS = 5


def examine() -> list[Check]:
    checks = [_check("settings", f"Claude Code will load {entries.settings_path()}", doctor_client.load_problems)]
    with suppress(Failure):  # a file that does not parse has just been reported, and hides the rest
        settings = doctor_client.read_settings()
        checks += [
            _check("hooks", f"all {len(entries.HOOKS)} ran against a scratch store", lambda: hook_problems(settings)),
            _check(
                "permissions", "recording and reading need no prompt", lambda: doctor_client.rule_problems(settings)
            ),
            _check("sandbox", "it may write to the store", lambda: doctor_client.sandbox_problems(settings)),
        ]
    return [
        *checks,
        _check("mcp", f"registered in {entries.servers_path()}", doctor_client.server_problems),
        _check("skills", "open-threads and wrap-up are there", doctor_client.skill_problems),
        _check("path", f"threadline is {process.find('threadline')}", _path_problems),
        _check("store", paths.store_home(), store_problems),
        _check("hook errors", "none in the last week", _recent_errors),
    ]


def mend() -> list[str]:
    """Rebuild caches, acknowledge damage and forget past hook errors. Returns what was done."""
    done = repair()
    if errors := hook_errors.recent():
        done.append(f"cleared the hook errors ({len(errors)})")
    hook_errors.clear()
    return done


def _check(name: str, found: str, problems: Callable[[], Iterable[Problem]]) -> Check:
    try:
        return Check(name, found, list(problems()))
    except Failure as failure:
        return Check(name, found, [(failure.cause, failure.hint)])
    except OSError as error:
        return Check(name, found, [(str(error), f"ls -ld {shlex.quote(str(error.filename or paths.store_home()))}")])


def _path_problems() -> Iterator[Problem]:
    own, found = entries.own_command(), process.find("threadline")
    link = os.path.join(paths.user_home(), ".local", "bin", "threadline")
    folder = os.path.dirname(link if os.path.realpath(link) == os.path.realpath(own[0]) else own[0])
    export = f'export PATH={shlex.quote(folder)}:"$PATH"   # and add this line to your shell\'s profile'
    if found is None:
        yield "threadline is not on the PATH, so agents cannot record anything", export
    elif len(own) == 1 and os.path.realpath(found) != os.path.realpath(own[0]) and not _is_shim(found):
        yield f"the PATH finds {found}, which is not this threadline", export
    if process.find("git") is None:
        yield "git is not on the PATH", "install git"


def _is_shim(program: str) -> bool:
    """A version manager such as pyenv starts this very copy through a script of its own."""
    return os.path.basename(os.path.dirname(program)) == "shims"


def _recent_errors() -> Iterator[Problem]:
    errors = hook_errors.recent()
    counts = Counter((error["hook"], error["cause"]) for error in errors)
    latest = {(error["hook"], error["cause"]): error["ts"] for error in errors}
    for hook, cause in sorted(latest, key=latest.__getitem__, reverse=True)[:_MOST_ERRORS]:
        when = f"{counts[hook, cause]}×, last at {latest[hook, cause]}"
        yield f"the {hook} hook failed ({when}): {cause}", "threadline doctor --repair   # once the cause is mended"
