"""Keeps each live session's next action on its card in tend, a dashboard of sessions."""

from threadline.render.style import one_line
from threadline.services import tend
from threadline.sessions import gate, state_files
from threadline.sessions.caller import Caller
from threadline.sessions.context import Context
from threadline.sessions.state import SessionState
from threadline.text.strings import excerpt
from threadline.threads.thread import Thread


def show_next_action(ctx: Context, thread: Thread, *, only_own: bool = False) -> None:
    """Show the thread's next action on the tend cards of the live sessions that are on it."""
    line = ""
    if thread.status == "active":
        line = excerpt(one_line(thread.text("next_action")[:2000]), tend.NOTE_LIMIT)
    sessions = [ctx.session] if only_own else ctx.running_sessions
    for session in sessions:
        its_thread = session.thread or session.known.offered
        if its_thread == thread.id and session.where.root == ctx.root.name:
            _write_note(ctx.caller, session, line)


def clear(ctx: Context) -> None:
    """Take the note off the calling session's card."""
    _write_note(ctx.caller, ctx.session, "")


def _write_note(caller: Caller, session: SessionState, line: str) -> None:
    if session.process.client != tend.CLIENT:
        return
    try:
        tend.write_note(state_files.file_name(session.id), line)
    except OSError as error:
        if caller.hook:
            caller.log_hook_error(error)
        else:
            gate.open_now(session.id)  # the sandbox forbids it here, but hooks run outside
