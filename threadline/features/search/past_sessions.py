"""The sessions of a root's threads whose transcripts are still on disk, and which of those a search may show."""

import os
from collections.abc import Callable, Iterator
from functools import cached_property

from threadline.clients import registry
from threadline.clients.protocol import PastSession
from threadline.clients.steps import FileEdit, Step
from threadline.events.event import digest
from threadline.git.place import locate
from threadline.sessions import privacy_record, restricted
from threadline.sessions.context import Context
from threadline.sessions.private_roots import PrivateRoots
from threadline.store import backfilled, heads, sessions
from threadline.store.tombstones import Tombstones
from threadline.text.errors import ThreadlineError
from threadline.threads.thread import Thread


class PastSessions:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx

    def latest_first(self, check_time: Callable[[], None]) -> Iterator[PastSession]:
        """It goes by what is on disk, so that its cost ignores the threads whose transcripts are gone."""
        index = self._ctx.index
        clients = [client for client in sessions.clients(index) if client in registry.NAMES]
        on_disk = [past for client in clients for past in registry.history(client).on_disk()]
        for past in sorted(on_disk, key=lambda past: past.modified, reverse=True):
            check_time()
            if sessions.threads_of(index, past.id):
                yield past

    def threads_of(self, past: PastSession) -> list[Thread]:
        index = self._ctx.index
        return [index.whole(thread_id, partly=True) for thread_id in sessions.threads_of(index, past.id)]

    def allowed_steps(self, past: PastSession, threads: list[Thread], check_time: Callable[[], None]) -> list[Step]:
        """Its steps and its subagents'. Empty if it was ever off, uncaptured, redacted or in another root."""
        ctx = self._ctx
        if privacy_record.load(past.id).withholds_words or self._logs_withhold(past, threads):
            return []
        steps: list[Step] = []
        for subagent in ("", *past.subagents):
            check_time()
            steps += registry.history(past.client).transcript(past, {}, subagent).read({})[0]
        if restricted.is_restricted(past.id, steps, ctx.root, ctx.roots):
            return []
        if ctx.roots.config.roots and (self._touches_another_root(steps) or self._moved_to_another_root(past, steps)):
            return []
        return steps

    def _logs_withhold(self, past: PastSession, threads: list[Thread]) -> bool:
        """What the root itself tells of choices that were made on another machine, or by an earlier release."""
        for thread in threads:
            if thread.redacted or thread.unreadable:
                return True
            own_events = [
                event for event in heads.history(self._ctx.root, thread.id) if event.get("session") == past.id
            ]
            if restricted.was_logged_without_words(own_events):
                return True
        once_in = {mark for mark in self._marks if mark.startswith(f"{digest(past.id)} ")}
        still_in = {backfilled.mark(past.id, thread.id) for thread in threads}
        return bool(once_in - still_in)

    @cached_property
    def _marks(self) -> set[str]:
        return backfilled.marks(self._ctx.root)

    def _touches_another_root(self, steps: list[Step]) -> bool:
        """Syncable ones too. The default root has every folder that no other names, so only work there counts."""
        ctx = self._ctx
        folders = {step.folder for step in steps if step.folder}
        folders |= {os.path.dirname(step.path) for step in steps if isinstance(step, FileEdit)}
        for place in map(locate, folders):
            root = ctx.root_of(place)
            if root is not ctx.root and (place.checkout or not root.is_default):
                return True
        named = {path for step in steps for path in self._private_roots.paths_in(step)}
        return any(ctx.roots.containing(path) not in (ctx.root, ctx.roots.default) for path in named)

    @cached_property
    def _private_roots(self) -> PrivateRoots:
        return PrivateRoots(self._ctx.roots, self._ctx.root_of)

    def _moved_to_another_root(self, past: PastSession, steps: list[Step]) -> bool:
        """Whether `move --root` has taken one of its threads away."""
        ctx = self._ctx
        began = next((step.time for step in steps if step.time), "")
        if not Tombstones(ctx.root).any_since(began):
            return False
        try:
            others = [root for root in ctx.roots.all() if root is not ctx.root]
            for root in others:
                root.require()
            return any(sessions.threads_of(ctx.workspace.index(root), past.id) for root in others)
        except ThreadlineError:  # a root that is not mounted may hold it
            return True
