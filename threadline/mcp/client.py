"""Who is on the other end of the pipe, and where they are now.

The server's folder and environment are those of its launch. Claude Code gives it that first session's id and no
CLAUDE_PID, and a request names no session. But the client is the server's parent, and the hooks keep each client's
present session and place.
"""

import os
from functools import cached_property

from threadline.clients import registry
from threadline.git.place import locate
from threadline.sessions import state
from threadline.sessions.caller import Caller, thread_from_environment
from threadline.system import files, ids, liveness, paths, process
from threadline.text.errors import UsageError

_MOST_WRAPPERS = 3  # such as `sh -c` and `uvx`, between the client and the server


class McpClient:
    """One for the server's life. Requests take turns, since each moves the process to its caller's folder."""

    def __init__(self) -> None:
        self.launch_folder = paths.working_folder()
        self.launch_session = registry.client().session_from_environment()
        # With no session, as under Codex, the root rules for a session hold for the server's life.
        self.visitor = f"mcp-{ids.event_id()}"
        if os.environ.get("THREADLINE_HOME"):
            os.environ["THREADLINE_HOME"] = paths.store_home()  # it may be relative to the launch folder

    def caller(self, thread: str | None = None, root: str | None = None, folder: str | None = None) -> Caller:
        session = self._session()
        cwd = (session and session.where.cwd) or self.launch_folder
        if folder:
            cwd = os.path.join(cwd, os.path.expanduser(folder))
            if not os.path.isdir(cwd):
                raise UsageError(f"{cwd} is not a folder", "give the folder where you work, or leave it out")
        os.chdir(cwd if os.path.isdir(cwd) else "/")  # for the relative paths that a tool is given
        edited_in = session.where.edited_in if session and not folder else ""
        cwd = edited_in if os.path.isdir(edited_in) and locate(cwd).folder != edited_in else cwd
        session_id = session.id if session else self.launch_session
        named = thread or thread_from_environment(session_id)
        return Caller("agent", cwd, session_id, thread=named, root=root, said_where=bool(thread), visitor=self.visitor)

    def _session(self) -> state.SessionState | None:
        if not self.launch_session:
            return None
        running = [each for each in state.load_all() if liveness.is_alive(each.process.id)]
        for pid in self._possible_clients:
            if own := [each for each in running if each.process.id and each.process.id[0] == pid]:
                return max(own, key=lambda each: each.process.seen)
        launched = state.load(self.launch_session)
        return launched if launched and not launched.process.id else None

    @cached_property
    def _possible_clients(self) -> list[int]:
        """The parent, then its parents. An inherited CLAUDE_PID is an outer session's, which started our client."""
        found = [os.getppid()]
        while len(found) <= _MOST_WRAPPERS and (pid := _parent_of(found[-1])) > 1:
            if pid == registry.client().process_from_environment():
                break
            found.append(pid)
        return found


def _parent_of(pid: int) -> int:
    if os.path.exists("/proc/self/stat"):
        said = "".join(files.read_text(f"/proc/{pid}/stat").rpartition(")")[2].split()[1:2])
    else:
        try:
            said = process.run(["ps", "-o", "ppid=", "-p", str(pid)], timeout=5).out.decode().strip()
        except OSError:
            return 0
    return int(said) if said.isdecimal() else 0
