"""Refresh: which threads it covers, and when it runs unasked. `board` imports this, so the work is loaded late."""

from __future__ import annotations

import sys

from threadline.store import checks
from threadline.system import clock, files, process
from threadline.system.locks import Busy, Lock
from threadline.text import times
from threadline.text.errors import UsageError
from threadline.threads.states import FORGOTTEN_AFTER, DerivedState

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.features.links.view import Refreshed
    from threadline.sessions.context import Context
    from threadline.store.roots import Root

_DUE_AFTER = 15 * times.MINUTE
_LAST_LOOK_WITHIN = 2 * FORGOTTEN_AFTER


def refresh(ctx: Context) -> Refreshed:
    """The named or current thread, and those that it waits for; where there is none, as `refresh_all`.

    Not inside `with call`: a session's hooks must not wait for the network.
    """
    from threadline.features.links.checking import gather
    from threadline.sessions import lookup
    from threadline.sessions.derived_state import awaited_threads

    try:
        ctx, thread_id = lookup.to_change(ctx)
    except UsageError:
        if ctx.caller.thread:
            raise
        return refresh_all(ctx)
    awaited = awaited_threads(ctx.index, lookup.head_of(ctx, thread_id))
    return gather(ctx, [thread_id, *(other.id for other in awaited.values())])


def refresh_all(ctx: Context) -> Refreshed:
    """The threads on the root's board. Finished ones are left as they are, so the cost follows the open work."""
    from threadline.features.links.checking import gather

    ctx.require_writable()
    cards, now = ctx.index.check_all(), ctx.index.now
    listed = [thread_id for thread_id, card in cards.items() if card.listed]
    working = [
        each.thread for each in ctx.running_sessions if each.attachment.working and each.where.root == ctx.root.name
    ]
    if not cards:
        return gather(ctx, [])
    checks.note_attempt(ctx.root, now)
    # One that has lately been forgotten gets a last look: it may have an open PR or edits that no refresh saw.
    earliest, latest = times.shifted(now, -_LAST_LOOK_WITHIN), times.shifted(now, -FORGOTTEN_AFTER)
    lately = {each: card.rank[1] for each, card in cards.items() if card.word == "forgotten"}
    lately = {each: active for each, active in lately.items() if earliest < active <= latest}
    unseen = ctx.index.heads(each for each, _ in lately.items() - checks.last_looks(ctx.root).items())
    faded = [thread.id for thread in unseen if not (thread.override or DerivedState(thread, now).is_conversation)]
    result = gather(ctx, sorted({*listed, *working, *faded}))
    checks.note_last_looks(ctx.root, lately)
    return result


def refresh_in_background(ctx: Context) -> None:
    """What the process that `start_in_background_if_due` starts does."""
    try:
        with Lock(ctx.root.local("refresh.lock"), patience=1):  # a board may hold it for a moment
            refresh_all(ctx)
    except Busy:
        return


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
            if not _is_due(root) or not checks.note_attempt(root, clock.now()):
                return False
        command = ("refresh", "--all", "--background", f"--root={root.name}")
        process.start_detached([sys.executable, "-P", "-m", "threadline", *command])
    except (Busy, OSError):
        return False
    return True


def _is_due(root: Root) -> bool:
    age = times.age(checks.last_attempt(root), clock.now())
    return age is None or age > _DUE_AFTER
