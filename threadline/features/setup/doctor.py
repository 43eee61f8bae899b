"""Checks the whole set-up, and gives the mend for each fault."""

import os
import shlex
from collections import Counter
from collections.abc import Iterator

from threadline.clients import registry
from threadline.clients.setup.checks import misplaced_problems
from threadline.clients.setup.report import Check, Problem, check
from threadline.clients.setup.wiring import Wiring
from threadline.features.setup.install import found_clients, is_damaged, is_set_up, put_settings_back, wirings
from threadline.features.setup.notes_check import acknowledge, notes_checks
from threadline.features.setup.path_check import path_check
from threadline.features.setup.repair import repair, store_problems
from threadline.features.setup.transcript_check import transcript_problems
from threadline.features.setup.version_check import version_check
from threadline.sessions import state_files
from threadline.store import hook_errors
from threadline.store.database import require_fts5
from threadline.store.roots import Roots, expanded
from threadline.system import config, paths
from threadline.text.errors import ThreadlineError
from threadline.text.known_clients import DEFAULT_CLIENT

_MOST_ERRORS = 5


def examine() -> list[Check]:
    """For a new check, add a line: its name, what holds when it passes, and a function that gives its problems."""
    return [
        *_client_checks(),
        path_check(),
        check("store", paths.store_home(), store_problems),
        check("config", "its folders exist", _config_problems),
        check("search", "SQLite has FTS5", _search_problems),
        *notes_checks(),
        check("transcripts", "the latest are understood", transcript_problems),
        check("salvage", "no session is set aside", _set_aside_problems),
        check("hook errors", "none in the last week", _recent_errors),
    ]


def _client_checks() -> Iterator[Check]:
    """Once any client is set up, another that is not is no fault."""
    known = wirings(registry.INSTALLABLE)
    present = found_clients()
    plugins = {wiring.client: registry.plugin_check(wiring) for wiring in known if not is_set_up(wiring)}
    is_any_set_up = any(map(is_set_up, known)) or any(plugins.values())
    for wiring in known:
        if is_set_up(wiring):
            yield from _checks_of(wiring)
        elif plugin := plugins[wiring.client]:
            yield plugin
            yield from filter(None, [version_check(wiring.client)])
        elif wiring.client in present and is_any_set_up:
            misplaced = list(misplaced_problems(wiring)) if is_damaged(wiring) else []
            yield Check(wiring.client, f"not set up: threadline install --client {wiring.client}", misplaced)
        elif wiring.client in present:
            yield from _checks_of(wiring)


def _checks_of(wiring: Wiring) -> Iterator[Check]:
    """A file that does not parse fails every check that reads it, and is reported once."""
    prefix = "" if wiring.client == DEFAULT_CLIENT else f"{wiring.client} "
    told: set[Problem] = set()
    checks = [*registry.setup(wiring.client).checks(wiring), version_check(wiring.client)]
    for name, holds, problems in filter(None, checks):
        untold = [problem for problem in problems if problem not in told]
        told.update(problems)
        if untold or not problems:
            yield Check(prefix + name, holds, untold)


def mend() -> list[str]:
    """Put misplaced settings back, rebuild caches, acknowledge damage and forget hook errors. Says what was done."""
    done = [f"put back {settings}" for settings in put_settings_back()]
    done += repair()
    if errors := hook_errors.recent():
        done.append(f"cleared the hook errors ({len(errors)})")
    hook_errors.clear()
    acknowledge()
    return done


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


def _set_aside_problems() -> Iterator[Problem]:
    for session in state_files.load_all():
        if session.reading.is_set_aside:
            cause = f"the session {session.id} could not be salvaged in a hook's time, so its end is not recorded yet"
            yield cause, "threadline backfill"


def _recent_errors() -> Iterator[Problem]:
    errors = hook_errors.recent()
    counts = Counter((error["hook"], error["cause"]) for error in errors)
    latest = {(error["hook"], error["cause"]): error["ts"] for error in errors}
    for hook, cause in sorted(latest, key=latest.__getitem__, reverse=True)[:_MOST_ERRORS]:
        when = f"{counts[hook, cause]}×, last at {latest[hook, cause]}"
        mend = f"threadline doctor --repair   # once the cause is mended; details are in {hook_errors.log_path()}"
        yield f"the {hook} hook failed ({when}): {cause}", mend
