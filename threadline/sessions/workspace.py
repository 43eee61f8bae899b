"""This machine's store: its roots, their indexes, and its running sessions. Making one writes nothing."""

from threadline.sessions import state_files
from threadline.sessions.state import ClientProcess, SessionState
from threadline.store.index import Index
from threadline.store.roots import Root, Roots
from threadline.system import clock, liveness
from threadline.text import times

_PRESUMED_ALIVE = 15 * times.MINUTE  # after its last hook, where its process cannot be seen


class Workspace:
    """It reads each thing once, so it serves one command or one hook."""

    def __init__(self) -> None:
        self.roots = Roots()
        self._indexes: dict[str, Index] = {}
        self._running: list[SessionState] | None = None

    def index(self, root: Root) -> Index:
        if root.name not in self._indexes:
            root.require()
            self._indexes[root.name] = Index(root)
        return self._indexes[root.name]

    def running_sessions(self) -> list[SessionState]:
        if self._running is None:
            self._running = [session for session in state_files.load_all() if _is_running(session.process)]
        return self._running


def _is_running(process: ClientProcess) -> bool:
    if process.has_ended:
        return False
    if (alive := liveness.is_alive(process.id)) is None:
        return process.hooked and (times.age(process.seen, clock.now()) or 0) < _PRESUMED_ALIVE
    return alive
