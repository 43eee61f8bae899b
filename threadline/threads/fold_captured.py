"""What the captured fields of a `heartbeat` or a `detach` do to a thread."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Final

from threadline.events.schema import Detach, Heartbeat
from threadline.threads import naming
from threadline.threads.fold_turns import fold_excerpts, has_only_excerpts, read_last_answer, take_back_turns
from threadline.threads.thread import ANSWERS_KEPT, WORK_IN_A_COMMIT, SessionRecord, Thread, message_id, same_words

_OCCASIONAL = frozenset(
    ("title", "todos", "plan", "failing", "prs", "tickets", "asides", "withdrawn", "reread", "rewound_to")
)
CAPTURED = _OCCASIONAL | {"turn", "said", "request", "last_words", "files", "commits", "edits", "requests", "pr_title"}
_UNREAD: Final = "unread"  # as a thread's `turn`: its last words are from before there were `remains` and `asked`
_WRAPPERS = ("<system_", "<task-", "Read the output file to retrieve")


def fold_captured(thread: Thread, session: SessionRecord, event: Heartbeat | Detach) -> None:
    if not _OCCASIONAL.isdisjoint(event):
        _occasional(thread, session, event)
    if "edits" in event or "files" in event or "commits" in event:
        add_all(thread.files, event.get("files", ()))
        add_all(thread.commits, event.get("commits", ()))
        thread.work_since_next += event.get("edits", 0) + WORK_IN_A_COMMIT * len(event.get("commits", ()))
        thread.worked_at = event.get("worked_at") or event["ts"]
        session["took_part"] = session["worked"] = True
        _set_note_back(thread)
    thread.work_since_next += event.get("requests", 0)
    if "turn" in event:
        _turn(thread, session, event)
    elif "request" in event or "last_words" in event:
        _old_turn(thread, session, event)
    if has_only_excerpts(event):
        fold_excerpts(thread, event)
    naming.note_captured(thread, event)


def add_all(collection: dict[str, None], keys: Iterable[str]) -> None:
    for key in keys:
        collection.pop(key, None)
        collection[key] = None


def read_old_answer(thread: Thread) -> None:
    """Older logs hold only an answer's start. One that was short enough to be whole still says what remains."""
    if thread.turn == _UNREAD:
        thread.turn = ""
        if thread.last_words and not thread.last_words.endswith("…"):
            from threadline.text import answers

            said = "\n".join(answers.sentences(thread.last_words))
            thread.remains, thread.asked = answers.what_remains(said), answers.closing_question(said)


def _occasional(thread: Thread, session: SessionRecord, event: Heartbeat | Detach) -> None:
    own = session["id"]
    if "reread" in event or "withdrawn" in event or "rewound_to" in event:
        take_back_turns(thread, event)
    if "plan" in event:
        thread.whole_plan = ""  # a `turn` after this event has it
    if "reread" in event:  # it tells the session's part again, whole
        is_first = not thread.said or thread.said[0][0] == own
        thread.said = [each for each in thread.said if each[0] != own]
        if is_first:
            thread.first_request, thread.has_goal, thread.answers = "", False, []
        elif session.get("answered"):
            del thread.answers[-session["answered"] :]
    if withdrawn := event.get("withdrawn"):
        thread.said = [each for each in thread.said if each[0] != own or each[1] not in withdrawn]
        thread.answers = [each for each in thread.answers if each not in withdrawn]
        thread.remains, thread.unanswered = [], ""
        thread.unread_answers.pop("remains", None)
        if any(text.startswith(thread.first_request[:100]) for text in withdrawn):
            thread.first_request, thread.has_goal = "", False
    if "asides" in event:
        session["aside"] = True
    if "todos" in event:
        thread.todos, thread.todo_ids = event["todos"], event.get("todo_ids", [])
        thread.todos_at = event["ts"]
    thread.plan, thread.failing = event.get("plan", thread.plan), event.get("failing", thread.failing)
    thread.set_by |= {name: own for name in ("todos", "plan", "failing") if name in event}
    add_all(thread.prs, event.get("prs", ()))
    add_all(thread.tickets, event.get("tickets", ()))


def _turn(thread: Thread, session: SessionRecord, event: Heartbeat | Detach) -> None:
    own = session["id"]
    session["took_part"] = True
    thread.turn = session["turn"] = event["turn"]
    session["limit"] = bool(event.get("limit"))
    session["proposed"] = bool(event.get("proposed"))
    thread.said += [(own, text) for text in event.get("said", ())]
    if thread.resolved_messages and "reread" not in event:
        said_again = set(map(message_id, event.get("said", ())))
        thread.resolved_messages = [message for message in thread.resolved_messages if message not in said_again]
    if "first_request" in event and not thread.has_goal:
        thread.first_request, thread.has_goal = event["first_request"], True
    if "request" in event:
        thread.request = event["request"]
        thread.first_request = thread.first_request or (event.get("said") or [thread.request])[0]
    thread.last_words, thread.asked, thread.running = (
        event.get("last_words", ""),
        event.get("asked", ""),
        event.get("running", ""),
    )
    thread.unread_answers.pop("asked", None)
    thread.recap, thread.turn_at, thread.noted_questions = event.get("recap", ""), event["ts"], []
    if "requests" in event:
        thread.answered_questions = []
    if "remains" in event:
        _remains(thread, event)
        if thread.ticked_off and "worked" in session:
            _take_back_ticks(thread, before=session["started"])
    is_answered = thread.turn == "answered"
    answers = [*event.get("earlier_answers", ()), *([thread.last_words] if is_answered and thread.last_words else ())]
    thread.compaction = event.get("summary", "" if answers else thread.compaction)
    thread.unanswered = event.get("unanswered", "" if is_answered or thread.turn == "left" else thread.unanswered)
    if answers:
        thread.answers = [*(each for each in thread.answers if each not in answers), *answers][-ANSWERS_KEPT:]
        if "worked" in session or event.get("remains"):
            _outrank_earlier_sessions(thread, own)
            thread.replies = [reply | {"is_history": True} for reply in thread.replies]


def _remains(thread: Thread, event: Heartbeat | Detach) -> None:
    """What an answer says remains, and what still stands of earlier ones, each of which keeps its date."""
    own, earlier = event["remains"], event.get("earlier_remains", [])
    if event.get("remains_are_older"):
        own, earlier = [], own
    if own:
        _set_note_back(thread)
    if not thread.earlier_remains.keys() >= set(earlier):
        read_last_answer(thread)
    thread.unread_answers.pop("remains", None)
    said_at = dict.fromkeys(thread.remains, thread.answered_at) | thread.earlier_remains
    thread.earlier_remains = {step: said_at.get(step, event["ts"]) for step in earlier}
    thread.remains, thread.answered_at = own, event["ts"]


def _take_back_ticks(thread: Thread, before: str) -> None:
    """A step that a later session's work leaves is due again, as running a migration is.

    A session that was already running may only be repeating its list.
    """
    named = set(map(same_words, thread.remains))
    ticks = thread.ticked_off.items()
    thread.ticked_off = {step: ticked_at for step, ticked_at in ticks if step not in named or ticked_at >= before}


def _set_note_back(thread: Thread) -> None:
    """Once work goes on, what a model's note left is as an earlier answer's: it stands until a turn takes it up."""
    if thread.noted_steps and thread.handoff:
        thread.earlier_remains = thread.earlier_remains | dict.fromkeys(thread.marked_steps, thread.handoff["ts"])
        thread.noted_steps, thread.remains = [], []
        thread.unread_answers.pop("remains", None)


def _old_turn(thread: Thread, session: SessionRecord, event: Heartbeat | Detach) -> None:
    """From a log that kept only the first request, the latest, and the start of the last words."""
    own = session["id"]
    session["took_part"] = True
    thread.turn, thread.unanswered, thread.asked, thread.running, thread.recap = _UNREAD, "", "", "", ""
    thread.turn_at, thread.noted_questions = event["ts"], []
    thread.unread_answers.pop("asked", None)
    if "request" in event:
        thread.answered_questions = []
        thread.request, thread.last_words = event["request"], ""
        for text in (event.get("first_request"), event["request"]):
            if text and not text.startswith(_WRAPPERS):
                thread.said.append((own, text.removeprefix("Implement the following plan: # ")))
                thread.first_request, thread.has_goal = thread.first_request or thread.said[-1][1], True
    if "last_words" in event:
        thread.last_words, thread.remains = event["last_words"], []
        thread.answered_at, thread.earlier_remains = event["ts"], {}
        thread.unread_answers.pop("remains", None)
        thread.answers = [*thread.answers[1 - ANSWERS_KEPT :], thread.last_words]
        session["answered"] = session.get("answered", 0) + 1
        if thread.set_by and "worked" in session:
            _outrank_earlier_sessions(thread, own)


def _outrank_earlier_sessions(thread: Thread, own: str) -> None:
    thread.set_by = {name: session for name, session in thread.set_by.items() if session == own}
    if "plan" not in thread.set_by:
        thread.plan = ""
