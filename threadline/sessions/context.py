"""A caller at a location, with its session and the workspace. Going elsewhere gives a new context."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Final

from threadline.git.place import Place, as_seen_from, locate
from threadline.sessions import privacy_record, private_marks, state_files
from threadline.sessions.caller import Caller
from threadline.sessions.location import NOWHERE, Location, write_refusal
from threadline.sessions.state import SessionState
from threadline.sessions.workspace import Workspace
from threadline.store.index import Index
from threadline.store.roots import Root
from threadline.system import clock, paths
from threadline.text.errors import ThreadlineError


class Context:
    """`place` is where the call counts as made, and `cwd_place` is that of the caller's own folder."""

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
        if self.session.thread and self.session.where.root == self.root.name:
            return self.session.thread
        return None

    @property
    def is_nowhere(self) -> bool:
        """True if the caller's real place belongs to another root than this one."""
        return self.place.folder == NOWHERE

    @property
    def running_sessions(self) -> list[SessionState]:
        """This one as it is now, and the others as they were saved."""
        sessions = [other for other in self.workspace.running_sessions() if other.id != self.session.id]
        if self.session.id:
            sessions.append(self.session)
        return sessions

    def sessions_on(self, thread_id: str, root: Root | None = None) -> list[SessionState]:
        root = root or self.root
        return [session for session in self.running_sessions if session.is_on(root.name, thread_id)]

    def root_of(self, place: Place) -> Root:
        """The root that a place belongs to, for this session: `move --root` may have taken it along to another."""
        moved_to = self.session.root_override(place.clone)
        root = self.roots.by_name.get(moved_to) or self.roots.containing(*place.anchors)
        may_be_a_lost_checkout = root.is_default and not place.checkout and self.roots.config.roots
        if may_be_a_lost_checkout:
            return self.roots.last_known(place.folder) or root
        return root

    def go_to(self, place: Place, root: Root | None = None) -> Context:
        """The caller at this place, in `root`, or else in the root that it named, or else in the place's own.

        A place's path and branch belong to its own root, so in any other the caller is nowhere.
        """
        own_root = self.root_of(place)
        if root is None:
            root = self.roots.named(self.caller.root) if self.caller.root else own_root
        if root is not own_root:
            place = Place(NOWHERE, None)
        self.note_visit(root, place)
        return Context(self.caller, self.workspace, self.session, Location(root, place), self.cwd_place)

    def naming(self, thread: str | None) -> Context:
        """As if the caller had named this thread, which is saying where."""
        caller = self.caller.but(thread=thread, said_where=True)
        return Context(caller, self.workspace, self.session, self.location, self.cwd_place)

    def note_visit(self, root: Root, place: Place | None = None) -> None:
        """Remember that the caller has been in this root, and that the checkout at `place` belongs to it."""
        try:
            if not root.syncable:
                private_marks.mark(self.caller.visitor, root.name, clock.now())
            privacy_record.note_root(self.caller.visitor, root)
            is_a_checkout = place is not None and (place.checkout or place.repository_files)
            if place and is_a_checkout and not root.is_default and not self.session.where.root_overrides:
                self.roots.note_checkout(root, place.folder)
        except OSError as error:  # reading must work on a read-only home, where nothing can leak either
            self.caller.log_hook_error(error)

    def refusal(self) -> ThreadlineError | None:
        """Why nothing may be written here, if that is so."""
        caller = self.caller
        is_in_its_own_checkout = self.place is self.cwd_place and self.place.checkout
        return write_refusal(
            self.roots,
            self.location,
            said_where=caller.said_where,
            folder=os.path.realpath(caller.cwd) if is_in_its_own_checkout and self.roots.config.roots else "",
            been_in_private=private_marks.is_private(caller.visitor) if caller.visitor else None,
            has_thread=bool(self.attached or caller.thread),
        )

    def require_writable(self) -> None:
        """For a command. What its session has done since the last hook counts too."""
        if self.session.id and self.root.syncable and self.roots.config.roots:
            self.note_subagents_reach()
            self._note_roots_in_unread_steps()
        if refusal := self.refusal():
            raise refusal

    def note_subagents_reach(self) -> bool:
        """Mark the session if one of its subagents has reached a private root. False if a hook's time ran out first."""
        if all(root.syncable for root in self.roots.all()):
            return True
        from threadline.sessions.private_roots import PrivateRoots
        from threadline.sessions.subagent_reach import note_private_reach

        return note_private_reach(self.session, PrivateRoots(self.roots, self.root_of))

    def _note_roots_in_unread_steps(self) -> None:
        from threadline.sessions import unread
        from threadline.sessions.private_roots import PrivateRoots

        private_roots = PrivateRoots(self.roots, self.root_of)
        if private_roots.exist and (root := private_roots.reached_by(unread.unread_steps(self.session))):
            self.note_visit(root)


def enter(
    caller: Caller, workspace: Workspace | None = None, session: SessionState | None = None, is_new: bool = False
) -> Context:
    """The caller where it is. Its session is read, and only `Locked` saves it. One that `is_new` is in no log."""
    workspace = workspace or Workspace()
    saved = session or state_files.load(caller.session_id)
    session = saved or SessionState(caller.session_id, caller.client)
    cwd_place = locate(caller.cwd)
    outset = Context(caller, workspace, session, Location(workspace.roots.default, cwd_place), cwd_place)
    ctx = outset.go_to(_place_meant(session, cwd_place))
    if session.id and not saved and not is_new:
        from threadline.sessions.recovery import recover_from_logs

        with suppress(ThreadlineError):  # the root is missing, which whatever needs it will say
            recover_from_logs(session, workspace, ctx.root)
    return ctx


def _place_meant(session: SessionState, cwd_place: Place) -> Place:
    """A command that is run from a parent folder is about the repository where its session works."""
    if not cwd_place.checkout and paths.contains(cwd_place.folder, session.where.edited_in):
        return locate(session.where.edited_in)
    return as_seen_from(session.where.started_in, cwd_place)


class Locked:
    """`with Locked(caller) as ctx`: as `enter`, with the session locked until it is saved at the end."""

    def __init__(self, caller: Caller, workspace: Workspace | None = None, is_new: bool = False) -> None:
        self._caller = caller
        self._workspace = workspace or Workspace()
        self._is_new = is_new
        self._at_exit = ExitStack()

    def __enter__(self) -> Context:
        with ExitStack() as stack:
            is_locked = self._lock(stack)
            ctx = enter(self._caller, self._workspace, is_new=self._is_new)
            if is_locked:
                stack.callback(self._save, ctx.session)
            self._at_exit = stack.pop_all()
        return ctx

    def __exit__(self, *_: object) -> None:
        self._at_exit.close()

    def _lock(self, stack: ExitStack) -> bool:
        if not self._caller.session_id:
            return False
        try:
            stack.enter_context(state_files.lock(self._caller.session_id))
        except OSError as error:  # an unwritable store can still be read
            self._caller.log_hook_error(error)
            return False
        return True

    def _save(self, session: SessionState) -> None:
        session.process.note_sign_of_life(clock.now())
        try:
            state_files.save(session)
        except OSError as error:
            self._caller.log_hook_error(error)


def as_session(ctx: Context, session_id: str, change: Callable[[Context], None]) -> None:
    """Make a change as a session of this machine, in this root. The caller's own is locked already."""
    if session_id == ctx.session.id:
        change(ctx)
    elif session := state_files.load(session_id):
        with Locked(ctx.caller.but(cwd=session.where.cwd or "/", session_id=session_id, root=ctx.root.name)) as theirs:
            change(theirs)
