"""Who is on the other end of the pipe, and where they are now.

The server's folder and environment are those of its launch, and only Codex names the session in a request.
But the client is the server's parent, and the hooks keep each client's present session and place.
"""

import os
from functools import cached_property
from itertools import islice, takewhile

from threadline.clients import registry
from threadline.clients.hook_input import process_in
from threadline.git.place import locate
from threadline.sessions import state_files
from threadline.sessions.caller import Caller, calling_session, session_in, thread_from_environment
from threadline.sessions.state import SessionState
from threadline.system import ids, liveness, paths
from threadline.text.errors import UsageError
from threadline.text.known_clients import CLIENTS

_MOST_WRAPPERS = 3  # such as `sh -c` and `uvx`, between the client and the server


class McpClient:
    """One for the server's life. Requests take turns, since each moves the process to its caller's folder."""

    def __init__(self) -> None:
        self.launch_folder = paths.working_folder()
        self.launch_client, self.launch_session = calling_session()
        # With no session, as where hooks are off, the root rules for a session hold for the server's life.
        self.visitor = f"mcp-{ids.event_id()}"
        if os.environ.get("THREADLINE_HOME"):
            os.environ["THREADLINE_HOME"] = paths.store_home()  # it may be relative to the launch folder

    def caller(
        self, thread: str | None = None, root: str | None = None, folder: str | None = None, meta: object = None
    ) -> Caller:
        """`meta` is the request's, in which some clients name the session."""
        told_by, told = registry.session_in_call(meta)
        session = state_files.load(told) if told else self._session()
        cwd = (session and session.where.cwd) or self.launch_folder
        if folder:
            cwd = os.path.join(cwd, os.path.expanduser(folder))
            if not os.path.isdir(cwd):
                raise UsageError(f"{cwd} is not a folder", "give the folder where you work, or leave it out")
        os.chdir(cwd if os.path.isdir(cwd) else "/")  # for the relative paths that a tool is given
        edited_in = session.where.edited_in if session and not folder else ""
        cwd = edited_in if os.path.isdir(edited_in) and locate(cwd).folder != edited_in else cwd
        client, session_id = (told_by, told) if told else (self.launch_client, self.launch_session)
        session_id = session.id if session else session_id
        named = thread or thread_from_environment(session_id)
        return Caller(
            "agent",
            cwd,
            session_id,
            client=client,
            thread=named,
            root=root,
            said_where=bool(thread),
            visitor=self.visitor,
        )

    def _session(self) -> SessionState | None:
        if nearest := state_files.load(session_in(self._possible_clients)):
            return nearest
        launched = state_files.load(self.launch_session)
        return launched if launched and not launched.process.id else None

    @cached_property
    def _possible_clients(self) -> list[int]:
        """The parent, then its parents. An inherited process id is an outer session's, which started our client."""
        above = (pid for pid, _ in islice(liveness.ancestors(), 1, 1 + _MOST_WRAPPERS))
        outer = {process_in(known.pid_variable) for known in CLIENTS.values() if known.pid_variable}
        return [os.getppid(), *takewhile(lambda pid: pid not in outer, above)]
