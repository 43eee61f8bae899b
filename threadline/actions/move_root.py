"""Takes a thread that began in the wrong root to the right one, with its sessions."""

import os
from contextlib import ExitStack
from typing import NamedTuple

from threadline.actions import lookup, traces
from threadline.actions.call import Call
from threadline.git.place import locate
from threadline.model import names
from threadline.model.errors import WrongCall
from threadline.model.text import shell_word
from threadline.model.thread import Thread
from threadline.store import gate, removal, sessions
from threadline.store.cards import key
from threadline.store.index import Index
from threadline.store.roots import Root, Roots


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


def find(call: Call, target: Root) -> tuple[Root, str]:
    """The thread that the call names or is about, in whichever other root it is. `--from` is the call's named root."""
    others = [root for root in ([call.named_root] if call.named_root else call.roots.all()) if root is not target]
    others = [root for root in others if call.named_root or os.path.isdir(root.path)]
    typed = call.named_thread
    if not typed and call.session.thread and call.session.root in call.roots.by_name and not call.named_root:
        found = [(root, call.session.thread) for root in others if root.name == call.session.root]
    elif not typed and call.root in others:
        found = [(call.root, lookup.current(call))]
    else:
        found = [(root, each) for root in others for each in _matching(call, call.index_of(root), typed)]
        found = [each for each in found if each[1] == typed] or found
    if len(found) > 1:
        choices = (
            f"threadline move {shell_word(each)} --from {root.name} --root {target.name}" for root, each in found
        )
        raise WrongCall(f"that could mean {len(found)} threads; nothing was moved", "\n".join(list(choices)[:8]))
    if not found:
        which = f"matches {typed!r}" if typed else "belongs to this session or place"
        raise WrongCall(f"no thread outside the root {target.name} {which}", "threadline board --all --all-roots")
    return found[0]


def _matching(call: Call, index: Index, typed: str | None) -> list[str]:
    known = index.check_all()
    if not typed:
        return sorted(index.having(key("place", *call.place.key)))
    if typed in index.hidden_copies():
        return [typed]
    return names.matching(typed, list(known)) or sorted(index.having(key("ticket", typed.upper())))


def move(roots: Roots, source: Root, thread_id: str, target: Root, stem: str | None = None) -> Moved:
    """With `stem`, the thread also gets a new id, and `target` may be its own root. The caller holds no session."""
    source.require()
    with ExitStack() as locks:
        # Its sessions wait, so that none finds the thread gone and starts another in the wrong root.
        on_it = sorted(each.id for each in sessions.load_all() if (each.root, each.thread) == (source.name, thread_id))
        for session_id in on_it:
            locks.enter_context(sessions.lock(session_id))
        new_id = removal.move(source, thread_id, target, stem)
        followed = [each for each in on_it if _follow(roots, each, (source.name, thread_id), target, new_id)]
    traces.forget_thread(source, thread_id)
    (index := Index(target)).written(new_id)
    elsewhere = _places_elsewhere(roots, index.head(new_id) or Thread(new_id), target)
    return Moved(new_id, target.name, thread_id, source.name, len(followed), elsewhere)


def _follow(roots: Roots, session_id: str, old: tuple[str, str], target: Root, new_id: str) -> bool:
    session = sessions.load(session_id)
    if session is None or (session.root, session.thread) != old:
        return False
    if not target.syncable:
        sessions.mark_private(session_id)
    session.root, session.thread, session.briefed = target.name, new_id, [new_id]
    session.left = session.offered = session.shown = ""
    session.declined, session.last_written = [], session.last_written and (target.name, new_id)
    # Where it works now counts as the new root's, for as long as it stays on this thread.
    folders = {session.cwd, session.edited_in, *(home["worktree"] for home in session.homes)} - {""}
    places = [locate(folder) for folder in folders]
    old_root = [place for place in places if roots.containing(place.folder, place.clone).name == old[0]]
    kept = {(new_id, clone): target.name for _, clone in session.taken_along}
    session.taken_along = kept | {(new_id, place.clone): target.name for place in old_root}
    sessions.save(session)
    gate.open_now(session_id)
    return True


def _places_elsewhere(roots: Roots, thread: Thread, target: Root) -> list[str]:
    worktrees = dict.fromkeys(bind["worktree"] for bind in thread.places.values())
    places = [locate(each) for each in worktrees if os.path.isabs(each) and os.path.isdir(each)]
    return [place.folder for place in places if roots.containing(place.folder, place.clone) is not target]
