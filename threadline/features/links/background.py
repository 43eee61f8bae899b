"""Starts a refresh unasked. Apart from the work itself, which `board` must not wait to load."""

import sys

from threadline.sessions.context import Context
from threadline.store import link_checks
from threadline.store.roots import Root
from threadline.system import clock, files, process
from threadline.system.locks import Busy, Lock
from threadline.text import times

_DUE_AFTER = 15 * times.MINUTE


def start_in_background_if_due(ctx: Context, root: Root | None = None) -> bool:
    """Start a refresh of the root if the last attempt, good or bad, is over 15 minutes old. Returns whether it did."""
    root = root or ctx.root
    if ctx.caller.hook or not ctx.roots.config.auto_refresh or not _is_due(root):
        return False
    try:
        if not files.names_in(root.threads):
            return False
        # A running refresh holds this lock. The attempt is noted under it, so that of two boards one starts.
        with Lock(root.local("refresh.lock"), patience=0):
            if not _is_due(root) or not link_checks.note_attempt(root, clock.now()):
                return False
        command = ("refresh", "--all", "--background", f"--root={root.name}")
        process.start_detached([sys.executable, "-P", "-m", "threadline", *command])
    except (Busy, OSError):
        return False
    return True


def _is_due(root: Root) -> bool:
    age = times.age(link_checks.last_attempt(root), clock.now())
    return age is None or age > _DUE_AFTER
