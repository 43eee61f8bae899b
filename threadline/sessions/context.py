"""A caller at a location, with its session and the workspace. Going elsewhere gives a new context."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from typing import Final

from threadline.git.place import Place, as_seen_from, locate
from threadline.sessions import privacy_record, state_files
from threadline.sessions.caller import Caller
from threadline.sessions.location import Location, write_refusal
from threadline.sessions.state import SessionState
from threadline.sessions.workspace import Workspace
from threadline.store.index import Index
from threadline.store.roots import Root
from threadline.system import clock, paths
from threadline.system.locks import Lock
from threadline.text.errors import ThreadlineError


class Context:
    def __init__(
        self, caller: Caller, workspace: Workspace, session: SessionState, location: Location, cwd_place: Place
    ) -> None:
        self.caller: Final = caller
        self.workspace: Final = workspace
        self.session: Final = session
        self.location: Final = location
        self.cwd_place: Final = cwd_place
        self.roots: Final = workspace.roots
        self.root: Final = location.root
        self.place: Final = location.place

    @property
    def index(self) -> Index:
        return self.workspace.index(self.root)

    @property
    def attached(self) -> str | None:
        """The session's thread, if it has one in this root."""
        return self.session.thread or None if self.session.where.root == self.root.name else None

    @property
    def running_sessions(self) -> list[SessionState]:
        """This one as it is now, and the others as they were saved."""
        others = [each for each in self.workspace.running_sessions() if each.id != self.session.id]
        return [*others, self.session] if self.session.id else others

    def sessions_on(self, thread_id: str, root: Root | None = None) -> list[SessionState]:
        return [each for each in self.running_sessions if each.is_on((root or self.root).name, thread_id)]

    def root_of(self, place: Place) -> Root:
        moved_to = self.session.root_override(place.clone)
        root = self.roots.by_name.get(moved_to) or self.roots.containing(*place.anchors)
        may_be_lost = root is self.roots.default and not place.checkout and self.roots.config.roots
        return (may_be_lost and self.roots.last_known(place.folder)) or root

    def go_to(self, place: Place, root: Root | None = None) -> Context:
        """A place's path and branch belong to its own root, so in any other the caller is nowhere."""
        own = self.root_of(place)
        root = root or (self.roots.named(self.caller.root) if self.caller.root else own)
        self.note_visit(root, place if root is own else None)
        location = Location(root, place if root is own else Place(os.devnull, None))
        return Context(self.caller, self.workspace, self.session, location, self.cwd_place)

    def naming(self, thread: str | None) -> Context:
        """As if the caller had named this thread, which is saying where."""
        caller = self.caller.but(thread=thread, said_where=True)
        return Context(caller, self.workspace, self.session, self.location, self.cwd_place)

    def note_visit(self, root: Root, place: Place | None = None) -> None:
        try:
            if not root.syncable:
                state_files.mark_private(self.caller.visitor)
            privacy_record.note_root(self.caller.visitor, root)
            if (
                place
                and (place.checkout or place.repository_files)
                and not root.is_default
                and not self.session.where.root_overrides
            ):
                self.roots.note_checkout(root, place.folder)
        except OSError as error:  # reading must work on a read-only home, where nothing can leak either
            self.caller.log_hook_error(error)

    def refusal(self) -> ThreadlineError | None:
        caller, in_own_checkout = self.caller, self.place is self.cwd_place and self.place.checkout
        return write_refusal(
            self.roots,
            self.location,
            said_where=caller.said_where,
            folder=os.path.realpath(caller.cwd) if in_own_checkout and self.roots.config.roots else "",
            been_in_private=state_files.is_private(caller.visitor) if caller.visitor else None,
            has_thread=bool(self.attached or caller.thread),
        )

    def require_writable(self) -> None:
        if refusal := self.refusal():
            raise refusal


def enter(
    caller: Caller, workspace: Workspace | None = None, session: SessionState | None = None, is_new: bool = False
) -> Context:
    """The caller where it is. Its session is read, and only `Locked` saves it. One that `is_new` is in no log."""
    workspace, cwd_place = workspace or Workspace(), locate(caller.cwd)
    known = session or state_files.load(caller.session_id)
    session = known or SessionState(caller.session_id)
    session.process.client = session.process.client if known else caller.client or session.process.client
    # A command run from a parent folder is about the repository where its session works.
    in_parent = not cwd_place.checkout and paths.contains(cwd_place.folder, session.where.edited_in)
    place = locate(session.where.edited_in) if in_parent else as_seen_from(session.where.started_in, cwd_place)
    outset = Context(caller, workspace, session, Location(workspace.roots.default, cwd_place), cwd_place)
    ctx = outset.go_to(place)
    if session.id and not known and not is_new:
        from threadline.sessions.recovery import recover_from_logs

        with suppress(ThreadlineError):  # the root is missing, which whatever needs it will say
            recover_from_logs(session, ctx.index)
    return ctx


class Locked:
    """`with Locked(caller) as ctx`: as `enter`, with the session locked until it is saved at the end."""

    def __init__(self, caller: Caller, workspace: Workspace | None = None, is_new: bool = False) -> None:
        self._caller, self._workspace, self._is_new = caller, workspace or Workspace(), is_new
        self._lock: Lock | None = None

    def __enter__(self) -> Context:
        try:
            self._lock = state_files.lock(self._caller.session_id).__enter__() if self._caller.session_id else None
        except OSError as error:  # an unwritable store can still be read
            self._caller.log_hook_error(error)
        try:
            ctx = enter(self._caller, self._workspace, is_new=self._is_new)
        except BaseException:
            if self._lock:
                self._lock.__exit__()
            raise
        self._session = ctx.session
        return ctx

    def __exit__(self, *_: object) -> None:
        if self._lock is None:
            return
        try:
            self._session.process.seen = clock.now()
            state_files.save(self._session)
        except OSError as error:
            self._caller.log_hook_error(error)
        finally:
            self._lock.__exit__()


def as_session(ctx: Context, session_id: str, change: Callable[[Context], None]) -> None:
    """Make a change as a session of this machine, in this root. The caller's own is locked already."""
    if session_id == ctx.session.id:
        change(ctx)
    elif session := state_files.load(session_id):
        with Locked(ctx.caller.but(cwd=session.where.cwd or "/", session_id=session_id, root=ctx.root.name)) as theirs:
            change(theirs)
