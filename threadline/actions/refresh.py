"""Refresh: which threads it covers, and when it runs unasked. `board` imports this, so the work is loaded late."""

from __future__ import annotations

import sys

from threadline.model import times
from threadline.model.errors import WrongCall
from threadline.model.states import FORGOTTEN_AFTER, Standing
from threadline.store import checks
from threadline.system import clock, files, process
from threadline.system.locks import Busy, Lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.actions.call import Call
    from threadline.model.refreshed import Refreshed
    from threadline.store.roots import Root

_DUE_AFTER = 15 * times.MINUTE
_LAST_LOOK_WITHIN = 2 * FORGOTTEN_AFTER


def refresh(call: Call) -> Refreshed:
    """The named or current thread, and those that it waits for; where there is none, as `refresh_all`.

    Not inside `with call`: a session's hooks must not wait for the network.
    """
    from threadline.actions import lookup
    from threadline.actions.evidence import gather
    from threadline.actions.standing import awaited_threads

    try:
        thread_id = lookup.to_change(call)
    except WrongCall:
        if call.named_thread:
            raise
        return refresh_all(call)
    awaited = awaited_threads(call.index, lookup.head_of(call, thread_id))
    return gather(call, [thread_id, *(other.id for other in awaited.values())])


def refresh_all(call: Call) -> Refreshed:
    """The threads on the root's board. Finished ones are left as they are, so the cost follows the open work."""
    from threadline.actions.evidence import gather

    if refusal := call.refusal():
        raise refusal
    cards, now = call.index.check_all(), call.index.now
    listed = [thread_id for thread_id, card in cards.items() if card.listed]
    working = [each.thread for each in call.live_sessions if each.working and each.root == call.root.name]
    if not cards:
        return gather(call, [])
    checks.note_attempt(call.root, now)
    # One that has lately been forgotten gets a last look: it may have an open PR or edits that no refresh saw.
    earliest, latest = times.shifted(now, -_LAST_LOOK_WITHIN), times.shifted(now, -FORGOTTEN_AFTER)
    lately = {each: card.rank[1] for each, card in cards.items() if card.word == "forgotten"}
    lately = {each: active for each, active in lately.items() if earliest < active <= latest}
    unseen = call.index.heads(each for each, _ in lately.items() - checks.last_looks(call.root).items())
    faded = [thread.id for thread in unseen if not (thread.override or Standing(thread, now).is_conversation)]
    result = gather(call, sorted({*listed, *working, *faded}))
    checks.note_last_looks(call.root, lately)
    return result


def refresh_in_background(call: Call) -> None:
    """What the process that `start_in_background_if_due` starts does."""
    try:
        with Lock(call.root.local("refresh.lock"), patience=1):  # a board may hold it for a moment
            refresh_all(call)
    except Busy:
        return


def start_in_background_if_due(call: Call, root: Root | None = None) -> bool:
    """Start a refresh of the root if the last attempt, good or bad, is over 15 minutes old. Returns whether it did."""
    root = root or call.root
    if call.hook or not call.config.auto_refresh or not _is_due(root):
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
