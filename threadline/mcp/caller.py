"""Who is on the other end of the pipe, and where they are now.

The server's folder and environment are those of its launch. Claude Code gives it that first session's id and no
CLAUDE_PID, and a request names no session. But the client is the server's parent, and the hooks keep each client's
present session and place.
"""

from __future__ import annotations

import os
from functools import cached_property

from threadline.actions.call import Call
from threadline.clients.claude import liveness
from threadline.git.place import locate
from threadline.model.errors import WrongCall
from threadline.store import sessions
from threadline.store.roots import Root
from threadline.system import files, paths, process

_MOST_WRAPPERS = 3  # such as `sh -c` and `uvx`, between the client and the server


class Caller:
    """One for the server's life. Requests take turns, since each moves the process to its caller's folder."""

    def __init__(self) -> None:
        self.launch_folder = paths.working_folder()
        self.launch_session = os.environ.get("CLAUDE_CODE_SESSION_ID", "")
        self.been_in_private = False
        if os.environ.get("THREADLINE_HOME"):
            os.environ["THREADLINE_HOME"] = paths.store_home()  # it may be relative to the launch folder

    def call(self, thread: str | None = None, root: str | None = None, folder: str | None = None) -> Call:
        session = self._session()
        cwd = (session and session.cwd) or self.launch_folder
        if folder:
            cwd = os.path.join(cwd, os.path.expanduser(folder))
            if not os.path.isdir(cwd):
                raise WrongCall(f"{cwd} is not a folder", "give the folder where you work, or leave it out")
        os.chdir(cwd if os.path.isdir(cwd) else "/")  # for the relative paths that a tool is given
        if not (session_id := session.id if session else self.launch_session):
            return _CallWithoutSession(self, cwd, thread, root)
        call = Call(cwd=cwd, session_id=session_id, thread=thread, root=root, by="agent")
        if session and not folder and session.edited_in != call.place.folder and os.path.isdir(session.edited_in):
            call.go_to(locate(session.edited_in))
        return call

    def _session(self) -> sessions.Session | None:
        if not self.launch_session:
            return None
        running = [each for each in sessions.load_all() if liveness.is_alive(each.process)]
        for pid in self._possible_clients:
            if own := [each for each in running if each.process and each.process[0] == pid]:
                return max(own, key=lambda each: each.seen)
        launched = sessions.load(self.launch_session)
        return launched if launched and not launched.process else None

    @cached_property
    def _possible_clients(self) -> list[int]:
        """The parent, then its parents. An inherited CLAUDE_PID is an outer session's, which started our client."""
        found = [os.getppid()]
        while len(found) <= _MOST_WRAPPERS and (pid := _parent_of(found[-1])) > 1:
            if str(pid) == os.environ.get("CLAUDE_PID"):
                break
            found.append(pid)
        return found


class _CallWithoutSession(Call):
    """Under Codex or Gemini CLI. The root rules that hold for a session hold for the server's life."""

    def __init__(self, caller: Caller, cwd: str, thread: str | None, root: str | None) -> None:
        self._caller = caller
        super().__init__(cwd=cwd, session_id="", thread=thread, root=root, by="agent")

    def note_visit(self, root: Root) -> None:
        self._caller.been_in_private |= not root.syncable

    def been_in_private(self) -> bool:
        return self._caller.been_in_private


def _parent_of(pid: int) -> int:
    if os.path.exists("/proc/self/stat"):
        said = "".join(files.read_text(f"/proc/{pid}/stat").rpartition(")")[2].split()[1:2])
    else:
        try:
            said = process.run(["ps", "-o", "ppid=", "-p", str(pid)], timeout=5).out.decode().strip()
        except OSError:
            return 0
    return int(said) if said.isdecimal() else 0
