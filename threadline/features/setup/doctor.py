"""Checks the whole set-up, and gives the mend for each fault."""

import os
import shlex
from collections import Counter
from collections.abc import Iterator

from threadline.clients import registry
from threadline.clients.setup.checks import misplaced_problems
from threadline.clients.setup.report import Check, Problem, check, own_command
from threadline.clients.setup.wiring import Wiring
from threadline.features.setup.install import found_clients, is_damaged, is_set_up, put_settings_back, wirings
from threadline.features.setup.notes_check import acknowledge, notes_checks
from threadline.features.setup.repair import repair, store_problems
from threadline.store import hook_errors
from threadline.store.roots import Roots, expanded
from threadline.store.search_db import require_fts5
from threadline.system import config, paths, process
from threadline.text.errors import ThreadlineError

_MOST_ERRORS = 5


def examine() -> list[Check]:
    return [
        *_client_checks(),
        check("path", f"threadline is {process.find('threadline')}", _path_problems),
        check("store", paths.store_home(), store_problems),
        check("config", "its folders exist", _config_problems),
        check("search", "SQLite has FTS5", _search_problems),
        *notes_checks(),
        check("hook errors", "none in the last week", _recent_errors),
    ]


def _client_checks() -> Iterator[Check]:
    """Once any client is set up, another that is not is no fault."""
    known, found = wirings(registry.NAMES), found_clients()
    set_up = [each for each in known if is_set_up(each)]
    for wiring in (each for each in known if each in set_up or each.client in found):
        if wiring not in set_up and wiring.client == registry.FIRST and _has_the_plugin(wiring):
            yield Check("plugin", "it is enabled in Claude Code", [])
            continue
        if set_up and wiring not in set_up:
            not_set_up = f"not set up: threadline install --client {wiring.client}"
            yield Check(wiring.client, not_set_up, list(misplaced_problems(wiring)) if is_damaged(wiring) else [])
            continue
        told: set[Problem] = set()
        for name, holds, problems in registry.setup(wiring.client).checks(wiring):
            # A file that does not parse fails every check that reads it, and is reported once.
            new = [each for each in problems if each not in told]
            told.update(problems)
            if new or not problems:
                yield Check(name if wiring.client == registry.FIRST else f"{wiring.client} {name}", holds, new)


def _has_the_plugin(wiring: Wiring) -> bool:
    try:
        plugins = wiring.parts[-1].load().data().get("enabledPlugins")
    except ThreadlineError:
        return False
    return isinstance(plugins, dict) and any(
        name.startswith("threadline@") and is_on for name, is_on in plugins.items()
    )


def mend() -> list[str]:
    """Put misplaced settings back, rebuild caches, acknowledge damage and forget hook errors. Says what was done."""
    done = [f"put back {settings}" for settings in put_settings_back()]
    done += repair()
    if errors := hook_errors.recent():
        done.append(f"cleared the hook errors ({len(errors)})")
    hook_errors.clear()
    acknowledge()
    return done


def _path_problems() -> Iterator[Problem]:
    own, found = own_command(), process.find("threadline")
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


def _config_problems() -> Iterator[Problem]:
    try:
        roots = Roots()
    except ThreadlineError:
        return  # the store's check has said why
    for root in roots.all():
        for folder in root.named_folders:
            if not any(map(os.path.isdir, expanded(folder))):
                cause = f"{folder}, a folder of the root {root.name}, matches nothing; work meant for it goes elsewhere"
                yield cause, f"$EDITOR {shlex.quote(config.path())}"
    words = roots.config.model_command.split()
    if "claude" in map(os.path.basename, words) and not {"--safe-mode", "--strict-mcp-config"} & set(words):
        yield "model_command reads untrusted pages with your MCP tools on", f"add --safe-mode to it in {config.path()}"


def _search_problems() -> list[Problem]:
    require_fts5()
    return []


def _recent_errors() -> Iterator[Problem]:
    errors = hook_errors.recent()
    counts = Counter((error["hook"], error["cause"]) for error in errors)
    latest = {(error["hook"], error["cause"]): error["ts"] for error in errors}
    for hook, cause in sorted(latest, key=latest.__getitem__, reverse=True)[:_MOST_ERRORS]:
        when = f"{counts[hook, cause]}×, last at {latest[hook, cause]}"
        mend = f"threadline doctor --repair   # once the cause is mended; details are in {hook_errors.log_path()}"
        yield f"the {hook} hook failed ({when}): {cause}", mend
