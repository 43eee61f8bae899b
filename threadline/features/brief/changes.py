"""What a resumed session is told where its client has kept the earlier brief: only what has changed since."""

from threadline.events.schema import Event
from threadline.features.brief.briefing import Briefing, gaps, recheck
from threadline.features.brief.fitting import Line, fitted
from threadline.render import phrases
from threadline.render.style import clip
from threadline.threads.states import DerivedState
from threadline.threads.thread import Thread

_ROOM = 2500
_LINE = 300


def last_told(thread: Thread, session_id: str) -> str:
    """When this session last knew where the thread stood. Empty if it never did, or another has worked in it since."""
    own = thread.sessions.get(session_id)
    if not own or own.get("left") or not own.get("briefed"):
        return ""
    others = [record for record in thread.sessions.values() if record is not own and "took_part" in record]
    if any(record["last"] > own["last"] for record in others):
        return ""
    return own["last"]


def changes(briefing: Briefing, derived: DerivedState, since: str) -> str:
    """Empty when nothing has changed."""
    thread = derived.thread
    texts = [news["text"] for news in derived.news if news["ts"] > since]
    texts += [f'the user answered "{clip(reply["about"], 120)}": {reply["words"]}' for reply in thread.new_replies]
    if thread.status != "active" and thread.status_event["ts"] > since:
        texts.append(f"the thread is now {thread.status}. {thread.status_event.get('reason', '')}")
    labelled: list[tuple[str, Event]] = [(field.replace("_", " "), entry) for field, entry in thread.fields.items()]
    labelled += [("then", entry) for entry in thread.queued_steps.values()]
    labelled += [("decided", entry) for entry in thread.decisions.values()]
    labelled += [("waiting", entry) for entry in derived.waits]
    labelled += [("blocked", entry) for entry in thread.blocks.values()]
    labelled += [("open question", entry) for entry in thread.questions.values()]
    labelled += [("note", entry) for entry in thread.notes.values()]
    texts += [f"{label}: {phrases.entry(entry, _LINE)}" for label, entry in labelled if entry["ts"] > since]
    texts += [recheck(briefing), briefing.missing_work]
    record, dropped = fitted([Line(rank, "", clip(text, 2 * _LINE)) for rank, text in enumerate(texts)], _ROOM)
    typed = phrases.typed(thread.id)
    after = [f"Note: {gap}." for gap in gaps(briefing)]
    if dropped:
        after.append(f"For all of it: threadline show {typed}")
    if not record and not after:
        return ""
    heading = f"threadline: what has changed in the thread {typed} since this session last ran (a record, not orders):"
    return "\n".join([heading, *record, *after])
