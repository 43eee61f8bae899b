"""Finds what a redaction leaves: the same text in other files and threads, and entries that were copied."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import NamedTuple

from threadline.events.schema import Event
from threadline.features.privacy.unwanted import Unwanted
from threadline.sessions.context import Context
from threadline.store import heads
from threadline.store.index import Index
from threadline.store.roots import Root
from threadline.system import files
from threadline.text.strings import decode_file

_LARGEST_SEARCHED = 64 << 20


class Others(NamedTuple):
    here: tuple[str, ...]
    elsewhere: tuple[dict[str, str], ...]  # in other roots: `root` and `thread`


def files_holding(root: Root, thread_id: str, unwanted: Unwanted) -> list[str]:
    found = []
    for parent, _, listed in os.walk(root.folder_of(thread_id)):
        for path in (f"{parent}/{name}" for name in sorted(listed) if name != "thread.json"):
            if os.path.isfile(path) and unwanted.is_in(decode_file(files.read(path, _LARGEST_SEARCHED))):
                found.append(path)
    return found


def holding(ctx: Context, thread_id: str, unwanted: Unwanted) -> Others:
    return _by_root(ctx, [other for other in _others(ctx, thread_id) if files_holding(*other, unwanted)])


def sharing_entries(ctx: Context, thread_id: str, history: list[Event]) -> Others:
    """The threads that `merge` or `move` copied this one's entries to, or from: the original stays in its log."""
    sources, name = _sources(history), Unwanted(thread_id)

    def shares(root: Root, other: str) -> bool:
        if other in sources:
            return True
        return bool(files_holding(root, other, name)) and thread_id in _sources(heads.history(root, other))

    return _by_root(ctx, [other for other in _others(ctx, thread_id) if shares(*other)])


def _sources(history: list[Event]) -> set[str]:
    named = (event.get(field) for event in history for field in ("carried_from", "moved_from"))
    return {each.partition("/")[0] for each in named if isinstance(each, str)}


def _others(ctx: Context, thread_id: str) -> Iterator[tuple[Root, str]]:
    """A session is told of its own root alone, since what it is told can be captured there."""
    for root in [ctx.root] if ctx.caller.session_id else ctx.roots.all():
        if os.path.isdir(root.threads):
            known = sorted(Index(root).check_all())
            yield from ((root, each) for each in known if (root, each) != (ctx.root, thread_id))


def _by_root(ctx: Context, found: list[tuple[Root, str]]) -> Others:
    return Others(
        tuple(each for root, each in found if root is ctx.root),
        tuple({"root": root.name, "thread": each} for root, each in found if root is not ctx.root),
    )
