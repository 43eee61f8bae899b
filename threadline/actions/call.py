"""Who is calling, from where, and so in which root. Every action starts from one of these."""

from __future__ import annotations

import os

from threadline.clients.claude import liveness
from threadline.git.place import Place, locate
from threadline.model import times
from threadline.model.errors import Failure
from threadline.model.memo import cached_property
from threadline.store import cards, sessions
from threadline.store.index import Index
from threadline.store.roots import Root, Roots
from threadline.system import clock, paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.model.events import Event
    from threadline.system.locks import Lock

_PRESUMED_ALIVE = 15 * times.MINUTE  # after its last hook, where its process cannot be seen


class Call:
    """`thread` and `root` are what the caller named. Inside `with`, the session is locked, and saved at the end.

    A hook passes its name as `hook`: troubles that it can work around are then noted for `doctor`.
    """

    def __init__(
        self,
        *,
        cwd: str | None = None,
        session_id: str | None = None,
        thread: str | None = None,
        root: str | None = None,
        by: str | None = None,
        hook: str = "",
    ) -> None:
        self.roots = Roots()
        self.config = self.roots.config
        self.hook = hook
        self.session_id = os.environ.get("CLAUDE_CODE_SESSION_ID", "") if session_id is None else session_id
        self.named_thread = thread or _thread_from_environment(self.session_id, hook)
        self.named_root = self.roots.named(root) if root else None
        self.said_where = bool(thread or root)
        self.by = by or ("tool" if hook else "agent" if self.session_id or _inside_an_agent() else "human")
        self._indexes: dict[str, Index] = {}
        self._lock: Lock | None = None
        self._load_session()
        self._cwd = cwd or paths.working_folder()
        self.cwd_place = locate(self._cwd)
        # A command run from a parent folder is about the repository where its session works.
        in_parent = not self.cwd_place.checkout and paths.contains(self.cwd_place.folder, self.session.edited_in)
        self.go_to(locate(self.session.edited_in) if in_parent else self.cwd_place)

    def go_to(self, place: Place) -> None:
        self.place = place
        self.use_root(self.named_root or self.root_of(place))

    def use_root(self, root: Root) -> None:
        """A place's path and branch belong to its own root, so in any other the call is nowhere."""
        self.root = root
        if self.root_of(self.place) is not root:
            self.place = Place(os.devnull, None)
        self.note_visit(root)

    def root_of(self, place: Place) -> Root:
        moved_to = self.session.taken_along.get((self.session.thread, place.clone), "")
        return self.roots.by_name.get(moved_to) or self.roots.containing(place.folder, place.clone)

    def note_visit(self, root: Root) -> None:
        if not root.syncable:
            try:
                sessions.mark_private(self.session_id)
            except OSError as error:  # reading must work on a read-only home, where nothing can leak either
                self.trouble(error)

    @property
    def index(self) -> Index:
        return self.index_of(self.root)

    def index_of(self, root: Root) -> Index:
        if root.name not in self._indexes:
            root.require()
            self._indexes[root.name] = Index(root)
        return self._indexes[root.name]

    @property
    def attached(self) -> str | None:
        """The session's thread, if it has one in this root."""
        self.recover_session()
        return self.session.thread or None if self.session.root == self.root.name else None

    def begin_afresh(self) -> None:
        """The session is new, so the logs need not be searched for it."""
        self._known = True

    def been_in_private(self) -> bool | None:
        """None for a lone command: it has no past, and the refusals for sessions do not hold for it."""
        return sessions.is_private(self.session_id) if self.session_id else None

    def refusal(self) -> Failure | None:
        """Why nothing may be written to this root unless the caller names it, if that is so."""
        if not self.root.syncable or self.said_where:
            return None
        hint = f"say where it belongs: add --root NAME ({', '.join(self.roots.by_name)}) or --thread ID"
        if self.place is self.cwd_place and self.config.roots and self.place.checkout:
            own = self.roots.containing(os.path.realpath(self._cwd))
            if not own.syncable:
                return Failure(f"this folder is {own.name}'s, but its repository is {self.root.name}'s", hint)
        if (been_in_private := self.been_in_private()) is None:
            return None
        if been_in_private:
            return Failure(f"this session has been in a root that is not syncable, and {self.root.name} is", hint)
        if (below := self.roots.private_below(self.place.folder)) and not (self.attached or self.named_thread):
            return Failure(
                f"{self.place.folder} contains a folder of the root {below.name}, so the root is unclear", hint
            )
        return None

    def signed(self, draft: Event, by: str | None = None) -> Event:
        return {"by": by or self.by, "session": self.session_id or None} | draft

    def trouble(self, error: BaseException) -> None:
        if self.hook:
            from threadline.store import hook_errors

            hook_errors.record(self.hook, error)

    @cached_property
    def live_sessions(self) -> list[sessions.Session]:
        """This machine's running sessions, this one included."""
        others = [each for each in sessions.load_all() if each.id != self.session_id and is_running(each)]
        return [*others, self.session] if self.session_id else others

    def sessions_on(self, thread_id: str, root: Root | None = None) -> list[sessions.Session]:
        return [
            each for each in self.live_sessions if (each.thread, each.root) == (thread_id, (root or self.root).name)
        ]

    def __enter__(self) -> Call:
        if self.session_id:
            try:
                self._lock = sessions.lock(self.session_id).__enter__()
            except OSError as error:  # an unwritable store can still be read
                self.trouble(error)
            self._load_session()
            if self.session.taken_along:  # its thread may have moved while this call waited for the lock
                self.go_to(self.place)
        return self

    def __exit__(self, *_: object) -> None:
        if self._lock is None:
            return
        try:
            if self._known:
                self.session.seen = clock.now()
                sessions.save(self.session)
        except OSError as error:
            self.trouble(error)
        finally:
            self._lock.__exit__()
            self._lock = None

    def _load_session(self) -> None:
        loaded = sessions.load(self.session_id)
        self._known = loaded is not None
        self.session = loaded or sessions.Session(self.session_id)
        vars(self).pop("live_sessions", None)

    def recover_session(self) -> None:
        """A resumed session's local state is gone, but its thread's log knows it."""
        if self._known or not self.session_id:
            return
        from threadline.clients.claude.cursors import from_bookmark

        self._known = True
        self.index.check_open()
        found = self.index.heads(self.index.having(cards.key("session", self.session_id)))
        if not (thread := max(found, key=lambda each: each.sessions[self.session_id]["last"], default=None)):
            return
        record, session = thread.sessions[self.session_id], self.session
        session.cursor = from_bookmark(record.get("read_to", "")) or {"after": record["last"]}
        session.root = self.root.name
        if record.get("left"):
            session.left = thread.id
            return
        session.thread, session.pinned = thread.id, bool(record.get("pinned"))
        binds = sorted(thread.places.values(), key=lambda bind: bind["worktree"] == record.get("worktree"))
        session.homes = [home_from(bind) for bind in binds]


def home_from(bind: Event) -> dict[str, str]:
    """A bind as a session remembers it."""
    kind = "default" if bind.get("default") else "feature" if bind.get("branch") else "detached"
    home = {key: bind.get(key) or "" for key in ("worktree", "branch", "repo")}
    return home | {"clone": bind.get("clone") or bind["worktree"], "kind": "folder" if bind.get("folder") else kind}


def is_running(session: sessions.Session) -> bool:
    alive = liveness.is_alive(session.process)
    if alive is None:
        return session.hooked and (times.age(session.seen, clock.now()) or 0) < _PRESUMED_ALIVE
    return alive


def _thread_from_environment(session_id: str, hook: str) -> str | None:
    """`resume` names a thread for its session's start only, and says so with THREADLINE_LAUNCHED."""
    spent = os.environ.get("THREADLINE_LAUNCHED") and hook != "start" and sessions.load(session_id)
    return None if spent else os.environ.get("THREADLINE_THREAD") or None


def _inside_an_agent() -> bool:
    return any(os.environ.get(name) for name in ("CLAUDECODE", "AI_AGENT", "CODEX_THREAD_ID", "GEMINI_CLI"))
