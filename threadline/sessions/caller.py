"""Who is calling, from where, and what they named. A front end makes one, and nothing changes it."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any, Final

from threadline.clients import registry
from threadline.events.schema import Actor, Draft
from threadline.sessions import state_files
from threadline.system import liveness, paths


class Caller:
    """`said_where` is true for a thread or root given in so many words, which the environment's is not.

    `visitor` is the id under which its visits to private roots are remembered: a session's, or an MCP server's.
    """

    def __init__(
        self,
        by: Actor,
        cwd: str,
        session_id: str = "",
        *,
        client: str = "",
        thread: str | None = None,
        root: str | None = None,
        said_where: bool = False,
        hook: str = "",
        visitor: str = "",
    ) -> None:
        self.by: Final = by
        self.cwd: Final = cwd
        self.session_id: Final = session_id
        self.client: Final = client
        self.thread: Final = thread
        self.root: Final = root
        self.said_where: Final = said_where or bool(root)
        self.hook: Final = hook
        self.visitor: Final = session_id or visitor

    def but(self, **changes: Any) -> Caller:
        return Caller(**vars(self) | changes)

    def signed(self, draft: Draft, by: Actor | None = None) -> Draft:
        return {"by": by or self.by, "session": self.session_id or None} | draft

    def log_hook_error(self, error: BaseException) -> None:
        """Leave a trouble that a hook works around for `doctor` to show."""
        if self.hook:
            from threadline.store import hook_errors

            hook_errors.record(self.hook, error)


def command_caller(thread: str | None = None, root: str | None = None, by: Actor | None = None) -> Caller:
    """Whoever ran this process: a person, or an agent in its session."""
    client, session_id = calling_session()
    if by is None:
        by = "agent" if registry.is_under_an_agent() else "human"
    named = thread or thread_from_environment(session_id)
    return Caller(
        by, paths.working_folder(), session_id, client=client, thread=named, root=root, said_where=bool(thread)
    )


def calling_session() -> tuple[str, str]:
    """The client in whose shell this process runs, and its session. Both are empty when that cannot be told."""
    marks = registry.marks()
    named = {client: registry.client(client).session_from_environment() for client in marks}
    sessions = {}
    for client, session_id in named.items():
        sessions[client] = session_id or session_in((pid for pid, _ in liveness.ancestors()), client)
    clients = list(sessions)
    if len(clients) > 1:
        clients = _innermost(sessions, marks, named)
    if len(clients) == 1 and sessions[clients[0]]:
        return clients[0], sessions[clients[0]]
    return "", ""


def _innermost(sessions: dict[str, str], marks: dict[str, str], named: dict[str, str]) -> list[str]:
    """Of several clients whose marks are set, those that may have been started last. Each argument is by client.

    An agent that was started from another's shell has the marks of both. It is the one whose hooks saw the other's.
    """
    inner, unhooked = [], []
    for client, session_id in sessions.items():
        session = state_files.load(session_id)
        if session is None or not session.process.hooked:
            unhooked.append(client)
        elif all(session.process.outer.get(other) == marks[other] for other in marks if other != client):
            inner.append(client)
    # A mark that names no session is the same at every depth, so it may well be newer than the hooks know.
    inner.sort(key=lambda client: bool(named[client]))
    return inner[:1] or unhooked


def session_in(pids: Iterable[int], client: str = "") -> str:
    """The latest session of the first of these processes that hooks know as a client, or as that client."""
    oldest_first = sorted(state_files.load_all(), key=lambda session: session.process.seen)
    latest = {session.process.id: session.id for session in oldest_first if client in ("", session.process.client)}
    if latest:
        for pid in pids:
            if session_id := latest.get(liveness.identify(pid)):
                return session_id
    return ""


def thread_from_environment(session_id: str) -> str | None:
    """The thread in THREADLINE_THREAD. With THREADLINE_LAUNCHED, `resume` has named it for the session's start only."""
    if os.environ.get("THREADLINE_LAUNCHED") and state_files.exists(session_id):
        return None
    return os.environ.get("THREADLINE_THREAD") or None
