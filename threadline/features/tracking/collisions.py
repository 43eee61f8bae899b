"""Tells a session when a file that it begins to edit is being changed by another thread, in another worktree."""

from __future__ import annotations

import os
import zlib
from collections.abc import Sequence

from threadline.render import phrases
from threadline.render.style import clip
from threadline.sessions.context import Context
from threadline.system import paths
from threadline.threads.thread import Thread

_FILES_REMEMBERED = 2000


def take_warning(ctx: Context, edited: Sequence[str]) -> str:
    """One line, or none. Each file is looked at once."""
    top, known = ctx.place.folder, ctx.session.known
    inside = [os.path.relpath(path, top) for path in map(os.path.realpath, edited) if paths.contains(top, path)]
    new = {
        checksum: name for name in inside if (checksum := zlib.crc32(os.fsencode(f"{top}/{name}"))) not in known.edited
    }
    if not new or not ctx.place.checkout:
        return ""
    known.edited = [*known.edited, *new][-_FILES_REMEMBERED:]
    in_this_repository = ctx.index.open_threads_in_repos(ctx.place.repos)
    others = [name for name, card in in_this_repository.items() if card.listed and card.active]
    for thread in ctx.index.heads(name for name in others if name != ctx.attached):
        for worktree, branch in _elsewhere(ctx, thread):
            if shared := [
                name for name in new.values() if name in thread.files or f"{worktree}/{name}" in thread.files
            ]:
                where = clip(f"{worktree}, on {branch}" if branch else worktree, 200)
                return (
                    f"threadline: {clip(', '.join(shared), 200)} is also being changed in {where}, "
                    f"by the open thread {phrases.typed(thread.id)}."
                )
    return ""


def _elsewhere(ctx: Context, thread: Thread) -> list[tuple[str, str]]:
    """Its other worktrees of this repository, where its work has not been merged."""
    return [
        (bind["worktree"], bind.get("branch", ""))
        for place, bind in thread.places.items()
        if bind.get("repo") in ctx.place.repos
        and bind["worktree"] != ctx.place.folder
        and os.path.isdir(bind["worktree"])
        and (not (facts := thread.git.get(place, {})).get("merged") or facts.get("dirty"))
    ]
