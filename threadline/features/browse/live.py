"""What this machine's sessions need from their owner, of which the logs may not know yet."""

from typing import NamedTuple

from threadline.capture.kept import Turn
from threadline.sessions import permission_prompts, private_marks, state_files
from threadline.sessions.context import Context
from threadline.sessions.state import SessionState
from threadline.store.roots import Root
from threadline.system import liveness
from threadline.threads.needs import KINDS, Need
from threadline.threads.open_items import cut_off_text
from threadline.threads.thread import Thread

# A running session is stuck on these, however little it has done.
_ASKED = ("question", "plan", "permission")


class WaitingSession(NamedTuple):
    """One that waits for the person before it has a thread."""

    session: SessionState
    request: str
    need: Need


class Live:
    """All but `without_a_thread` are by thread."""

    def __init__(self, ctx: Context, root: Root) -> None:
        self.clients: dict[str, list[str]] = {}
        self.at_work: set[str] = set()
        self.without_a_thread: list[WaitingSession] = []
        self._needs: dict[str, list[Need]] = {}
        running = {session.id for session in ctx.running_sessions}
        for session in sorted(state_files.load_all(), key=lambda session: session.process.seen, reverse=True):
            if session.where.root != root.name:
                continue
            is_running = session.id in running
            if is_running and session.thread:
                self.clients.setdefault(session.thread, []).insert(0, session.process.client)
            was_killed = not is_running and session.thread and liveness.is_alive(session.process.id) is False
            if session.process.hooked and (is_running or was_killed):
                self._read(session, is_running, root)

    def need_of(self, thread: Thread, is_listed: bool) -> Need | None:
        """The most pressing. Of a thread that is off the board, only what a running session asks."""
        needs = [self._unless_answered(need, thread) for need in self._needs.get(thread.id, ())]
        if not is_listed:
            needs = [need for need in needs if need and need[0] in _ASKED and thread.id in self.clients]
        return min(filter(None, needs), key=lambda need: KINDS.index(need[0]), default=None)

    def _unless_answered(self, need: Need, thread: Thread) -> Need | None:
        """Once its question is answered with `resolve`, a session only waits to be told to go on."""
        if need[0] != "question" or need[1] not in thread.answered_questions:
            return need
        if thread.id in self.clients:
            return "your turn", "it gets your answer with the next request"
        return None

    def _read(self, session: SessionState, is_running: bool, root: Root) -> None:
        from threadline.sessions.unread import turn_under_way

        mark = private_marks.mark_of(session.id)
        has_reached_another_root = mark is not None and mark.root != root.name
        turn = turn_under_way(session, root.capture and not has_reached_another_root)
        need = _need_in(turn, is_running)
        if not need and is_running and permission_prompts.is_waiting(session):
            need = "permission", turn.get("running") or "it asks to use a tool"
        if not session.thread:
            if need and need[0] in _ASKED:
                self.without_a_thread.append(WaitingSession(session, turn.get("request", ""), need))
        elif need:
            self._needs.setdefault(session.thread, []).append(need)
        elif turn.get("state") == "working":
            self.at_work.add(session.thread)


def _need_in(turn: Turn, is_running: bool) -> Need | None:
    """What a session whose last turn this is needs from the person."""
    state = turn.get("state")
    if state == "answered" and turn.get("proposed") and is_running:
        return "plan", f"to approve: {turn.get('words', '')}"
    if turn.get("asked"):
        return "question", turn["asked"]
    if state == "working" and (turn.get("limit") or not is_running):
        doing = turn.get("running") or turn.get("request", "")
        return "cut off", cut_off_text(turn.get("limit", False), doing)
    if state == "answered" and is_running:
        return "your turn", turn.get("words", "")
    if state == "interrupted" and is_running:
        return "your turn", "you interrupted it"
    return None
