"""Tells a session when a file that it begins to edit is being changed by another thread, in another worktree."""

import os
import zlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from threadline.events.schema import GitFacts
from threadline.git.branches import is_hash
from threadline.git.place import Place
from threadline.git.run import GitUnavailable, ask
from threadline.git.status import status
from threadline.render import phrases
from threadline.render.style import clip
from threadline.sessions.context import Context
from threadline.sessions.git_news import learn_from_git
from threadline.sessions.state import KnownThreads
from threadline.system import paths
from threadline.threads.completion import own_dirty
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
    others.sort(key=lambda other: cards[other].last_active, reverse=True)
    suspects = [thread.id for thread in ctx.index.heads(others) if any(_overlaps(thread, ctx.place, names))]
    if not suspects:
        return ""
    try:
        return _confirmed_warning(ctx, suspects, names)
    except GitUnavailable:
        return ""


class _Overlap(NamedTuple):
    """Files that a thread has edited in another worktree, where its log shows work that is not merged."""

    worktree: str
    branch: str
    facts: GitFacts
    names: list[str]


def _confirmed_warning(ctx: Context, suspects: list[str], names: list[str]) -> str:
    """The warning about the first of these threads whose changes git confirms in time."""
    up_to_date = learn_from_git(ctx, suspects)
    for thread in ctx.index.heads(suspect for suspect in suspects if suspect in up_to_date):
        for overlap in _overlaps(thread, ctx.place, names):
            if shared := _still_being_changed(overlap, ctx.place):
                return _warning(shared, overlap.worktree, overlap.branch, thread.id)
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


def _overlaps(thread: Thread, here: Place, names: list[str]) -> Iterator[_Overlap]:
    for key, bind in thread.places.items():
        worktree = bind["worktree"]
        if bind.get("repo") not in here.repos or worktree == here.folder or not os.path.isdir(worktree):
            continue
        facts = thread.git.get(key, {})
        if facts.get("gone") or (facts.get("merged") and not own_dirty(facts)):
            continue
        if shared := [name for name in names if name in thread.files or f"{worktree}/{name}" in thread.files]:
            yield _Overlap(worktree, bind.get("branch", ""), facts, shared)


def _still_being_changed(overlap: _Overlap, here: Place) -> list[str]:
    """Those of the files whose changes are uncommitted there, or in commits that this checkout has yet to get."""
    facts = overlap.facts
    if facts.get("worked") and not facts.get("merged") and not _has_commit(here, facts.get("commit") or ""):
        return overlap.names
    there = status(overlap.worktree)
    if there is None or (there.branch or "") != overlap.branch:
        return []
    return [name for name in overlap.names if name in there.changed]


def _has_commit(here: Place, commit: str) -> bool:
    """As `branches.head_contains`, but it raises GitUnavailable where that would answer no."""
    return is_hash(commit) and ask(here.folder, "merge-base", "--is-ancestor", commit, "HEAD") is not None


def _warning(shared: list[str], worktree: str, branch: str, thread_id: str) -> str:
    where = f"{worktree}, on {branch}" if branch else worktree
    return (
        f"threadline: {clip(', '.join(shared), 200)} is also being changed in {clip(where, 200)}, "
        f"by the open thread {phrases.typed(thread_id)}."
    )
