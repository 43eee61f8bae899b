"""What this machine's sessions need from their owner, of which the logs may not know yet."""

from threadline.sessions import state_files
from threadline.sessions.context import Context
from threadline.sessions.state import SessionState
from threadline.store.roots import Root
from threadline.system import liveness
from threadline.threads.needs import Need
from threadline.threads.open_items import cut_off_text
from threadline.threads.thread import Thread


class Live:
    """By thread."""

    def __init__(self, ctx: Context, root: Root) -> None:
        self.clients: dict[str, list[str]] = {}
        self.needs: dict[str, Need] = {}
        self.at_work: set[str] = set()
        running = {each.id for each in ctx.running_sessions}
        for session in sorted(state_files.load_all(), key=lambda each: each.process.seen):
            if session.thread and session.where.root == root.name:
                if session.id in running:
                    self.clients.setdefault(session.thread, []).append(session.process.client)
                if session.process.hooked and (session.id in running or liveness.is_alive(session.process.id) is False):
                    self._read(session, session.id in running, root.capture)

    def need_of(self, thread: Thread) -> Need | None:
        """Once its question is answered with `resolve`, a session only waits to be told to go on."""
        need = self.needs.get(thread.id)
        if not need or need[0] != "question" or need[1] not in thread.answered_questions:
            return need
        return ("your turn", "it gets your answer with the next request") if thread.id in self.clients else None

    def _read(self, session: SessionState, is_running: bool, keeps_text: bool) -> None:
        from threadline.sessions.transcripts import turn_under_way

        turn = turn_under_way(session, keeps_text)
        doing, is_working = turn.get("running") or turn.get("request", ""), turn.get("state") == "working"
        if turn.get("asked"):
            self.needs[session.thread] = ("question", turn["asked"])
        elif is_working and (turn.get("limit") or not is_running):
            self.needs[session.thread] = ("cut off", cut_off_text(turn.get("limit", False), doing))
        elif is_working:
            self.at_work.add(session.thread)
        elif turn and is_running:
            self.needs[session.thread] = (
                "your turn",
                turn.get("words", "") if turn["state"] == "answered" else "you interrupted it",
            )
