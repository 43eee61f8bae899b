"""Who is calling, from where, and what they named. A front end makes one, and nothing changes it."""

from __future__ import annotations

import os

from threadline.clients import registry
from threadline.sessions import state
from threadline.system import paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Final

    from threadline.events.schema import Actor, Draft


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
        thread: str | None = None,
        root: str | None = None,
        said_where: bool = False,
        hook: str = "",
        visitor: str = "",
    ) -> None:
        self.by: Final = by
        self.cwd: Final = cwd
        self.session_id: Final = session_id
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
    session_id = registry.client().session_from_environment()
    in_an_agent = session_id or any(map(os.environ.get, ("CLAUDECODE", "AI_AGENT", "CODEX_THREAD_ID", "GEMINI_CLI")))
    by = by or ("agent" if in_an_agent else "human")
    named = thread or thread_from_environment(session_id)
    return Caller(by, paths.working_folder(), session_id, thread=named, root=root, said_where=bool(thread))


def thread_from_environment(session_id: str) -> str | None:
    """`resume` names a thread for its session's start only, and says so with THREADLINE_LAUNCHED."""
    is_spent = os.environ.get("THREADLINE_LAUNCHED") and state.load(session_id)
    return None if is_spent else os.environ.get("THREADLINE_THREAD") or None
