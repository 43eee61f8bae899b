"""Tells a session when a file that it begins to edit is being changed by another thread, in another worktree."""

from __future__ import annotations

import os
import zlib
from collections.abc import Iterator, Sequence

from threadline.git.place import Place
from threadline.render import phrases
from threadline.render.style import clip
from threadline.sessions.context import Context
from threadline.sessions.state import KnownThreads
from threadline.system import paths
from threadline.threads.thread import Thread


def take_warning(ctx: Context, edited: Sequence[str]) -> str:
    """One line, or none. Each file is looked at once."""
    if not ctx.place.checkout:
        return ""
    names = _take_first_edits(ctx.session.known, ctx.place.folder, edited)
    if not names:
        return ""
    cards = ctx.index.open_threads_in_repos(ctx.place.repos)
    others = [other for other, card in cards.items() if card.listed and card.active and other != ctx.attached]
    for thread in ctx.index.heads(others):
        for worktree, branch in _unmerged_elsewhere(thread, ctx.place):
            shared = [name for name in names if name in thread.files or f"{worktree}/{name}" in thread.files]
            if shared:
                return _warning(shared, worktree, branch, thread.id)
    return ""


def _take_first_edits(known: KnownThreads, top: str, edited: Sequence[str]) -> list[str]:
    """The names of the checkout's files that the session edits for the first time."""
    names = []
    for path in map(os.path.realpath, edited):
        checksum = zlib.crc32(os.fsencode(path))
        if paths.contains(top, path) and checksum not in known.edited:
            known.note_compared([checksum])
            names.append(os.path.relpath(path, top))
    return names


def _unmerged_elsewhere(thread: Thread, here: Place) -> Iterator[tuple[str, str]]:
    """The thread's other worktrees of this repository that hold unmerged work, each with its branch."""
    for key, bind in thread.places.items():
        worktree = bind["worktree"]
        if bind.get("repo") not in here.repos or worktree == here.folder or not os.path.isdir(worktree):
            continue
        facts = thread.git.get(key, {})
        if facts.get("dirty") or not facts.get("merged"):
            yield worktree, bind.get("branch", "")


def _warning(shared: list[str], worktree: str, branch: str, thread_id: str) -> str:
    where = f"{worktree}, on {branch}" if branch else worktree
    return (
        f"threadline: {clip(', '.join(shared), 200)} is also being changed in {clip(where, 200)}, "
        f"by the open thread {phrases.typed(thread_id)}."
    )
