"""Takes a thread that began in the wrong root to the right one, with its sessions."""

import os
from contextlib import ExitStack
from typing import NamedTuple

from threadline.features.privacy import removal, traces
from threadline.git.place import Place, locate
from threadline.sessions import gate, lookup, private_marks, state_files
from threadline.sessions.context import Context
from threadline.store import backfilled, heads
from threadline.store.index import Index
from threadline.store.roots import Root, Roots
from threadline.text import names
from threadline.text.errors import UsageError
from threadline.text.strings import shell_word
from threadline.threads.thread import Thread


class Moved(NamedTuple):
    thread: str  # its id now
    root: str
    was: str
    was_in: str
    sessions: int
    places_elsewhere: list[str]  # its worktrees that still belong to another root

    def as_json(self) -> dict[str, object]:
        return {
            "thread": self.thread,
            "root": self.root,
            "was": self.was,
            "was_in": self.was_in,
            "sessions": self.sessions,
            "places_elsewhere": self.places_elsewhere,
        }


def find(ctx: Context, target: Root) -> tuple[Root, str]:
    """The thread that the caller names or is on, in whichever other root it is. `--from` is the caller's root."""
    others = [root for root in ([ctx.root] if ctx.caller.root else ctx.roots.all()) if root is not target]
    others = [root for root in others if ctx.caller.root or os.path.isdir(root.path)]
    typed = ctx.caller.thread
    if not typed and ctx.session.thread and ctx.session.where.root in ctx.roots.by_name and not ctx.caller.root:
        found = [(root, ctx.session.thread) for root in others if root.name == ctx.session.where.root]
    elif not typed and ctx.root in others:
        found = [(ctx.root, lookup.current(ctx))]
    else:
        found = [(root, each) for root in others for each in _matching(ctx.workspace.index(root), ctx.place, typed)]
        found = [each for each in found if each[1] == typed] or found
    if len(found) > 1:
        choices = (
            f"threadline move {shell_word(each)} --from {root.name} --root {target.name}" for root, each in found
        )
        raise UsageError(f"that could mean {len(found)} threads; nothing was moved", "\n".join(list(choices)[:8]))
    if not found:
        which = f"matches {typed!r}" if typed else "belongs to this session or place"
        raise UsageError(f"no thread outside the root {target.name} {which}", "threadline board --all --all-roots")
    return found[0]


def _matching(index: Index, place: Place, typed: str | None) -> list[str]:
    known = index.all_threads()
    if not typed:
        return sorted(index.threads_at(*place.key))
    if typed in index.hidden_copies():
        return [typed]
    return names.matching(typed, list(known)) or sorted(index.threads_with_tickets([typed.upper()]))


def move(roots: Roots, source: Root, thread_id: str, target: Root, stem: str | None = None) -> Moved:
    """With `stem`, the thread also gets a new id, and `target` may be its own root. The caller holds no session."""
    source.require()
    with ExitStack() as locks:
        # Its sessions wait, so that none finds the thread gone and starts another in the wrong root.
        on_it = sorted(each.id for each in state_files.load_all() if each.is_on(source.name, thread_id))
        for session_id in on_it:
            locks.enter_context(state_files.lock(session_id))
        if target is not source:
            _keep_sessions_out(source, thread_id, target)
        new_id = removal.move(source, thread_id, target, stem)
        followed = [each for each in on_it if _follow(roots, each, (source.name, thread_id), target, new_id)]
    traces.forget_thread(source, thread_id)
    (index := Index(target)).note_append(new_id)
    elsewhere = _places_elsewhere(roots, index.head(new_id) or Thread(new_id), target)
    return Moved(new_id, target.name, thread_id, source.name, len(followed), elsewhere)


def _keep_sessions_out(source: Root, thread_id: str, target: Root) -> None:
    """Their transcripts still have its words, which no resume or backfill may put back, here or on another machine."""
    session_ids = {event["session"] for event in heads.history(source, thread_id) if "session" in event}
    backfilled.remember(source, [(session_id, thread_id) for session_id in session_ids])
    if not target.syncable:
        for session_id in sorted(session_ids):
            private_marks.mark(session_id, target.name)


def merged_into_it(root: Root, thread_id: str) -> list[str]:
    """The threads that `merge` made this one of, the earliest merged first. They hold its conversation."""
    index, found = Index(root), [thread_id]
    for child in found:
        head = index.head(child)
        parents = index.heads(head.parents if head else ())
        found += [parent.id for parent in parents if parent.merged_into == child and parent.id not in found]
    return found[:0:-1]


def _follow(roots: Roots, session_id: str, old: tuple[str, str], target: Root, new_id: str) -> bool:
    session = state_files.load(session_id)
    if session is None or not session.is_on(*old):
        return False
    if not target.syncable:
        private_marks.mark(session_id, target.name)
    places = map(locate, session.folders)
    clones = [place.clone for place in places if roots.containing(*place.anchors).name == old[0]]
    session.follow_moved_thread(target.name, new_id, clones)
    state_files.save(session)
    gate.open_now(session_id)
    return True


def _places_elsewhere(roots: Roots, thread: Thread, target: Root) -> list[str]:
    worktrees = dict.fromkeys(bind["worktree"] for bind in thread.places.values())
    places = [locate(each) for each in worktrees if os.path.isabs(each) and os.path.isdir(each)]
    return [place.folder for place in places if roots.containing(*place.anchors) is not target]
