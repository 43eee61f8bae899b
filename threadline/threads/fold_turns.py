"""How events build `Thread.turns`: a `turn` event whole, and a heartbeat from before there were any in excerpts."""

from __future__ import annotations

from threadline.events.event import TURN_TEXTS
from threadline.events.schema import Fields, TurnEvent
from threadline.text import times
from threadline.threads import goal, naming
from threadline.threads.fold_rewind import forget_turns
from threadline.threads.thread import Thread
from threadline.threads.turns import StoredTurn, new_turn

_EXCERPTS = frozenset(("said", "asides", "request", "last_words", "earlier_answers"))


def fold_turn(thread: Thread, event: TurnEvent) -> None:
    if TURN_TEXTS.isdisjoint(event):
        return  # its texts were redacted
    session = event["session"]
    turn = _take_last_turn(thread, session) if event.get("continues") else None
    turn = turn or new_turn(session, event["ts"])
    turn["messages"] += event.get("messages", ())
    turn["plans"] += event.get("plans", ())
    turn["commands"] += event.get("commands", ())
    turn["errors"] += event.get("errors", ())
    turn["aside"] = bool(event.get("aside"))
    if event.get("messaging"):
        turn["messaging"] = True
    if "answer" in event:
        turn["answer"], turn["unfinished"] = event["answer"], bool(event.get("unfinished"))
    thread.turns.append(turn)
    if event.get("plans"):
        thread.whole_plan = event["plans"][-1]
    naming.note_turn(thread, event, turn)
    if event.get("worked"):
        turn["worked"] = True
    goal.note_turn(thread, turn)
    if thread.turn == "answered" and not turn["aside"]:
        answer = "" if event.get("unfinished") else event.get("answer", "")
        thread.unread_answers = {"remains": answer, "asked": answer}


def read_last_answer(thread: Thread) -> None:
    """Work out what remains and what was asked from the whole answer, so that a better rule improves old threads.

    Most answers are soon followed by others, so this waits until somebody needs the result.
    """
    unread, thread.unread_answers = thread.unread_answers, {}
    if not any(unread.values()):
        return
    from threadline.text import answers

    if unread.get("asked"):
        thread.asked = answers.quoted_question(unread["asked"])
    if unread.get("remains"):
        thread.remains = answers.quoted_remains(unread["remains"])


def take_back_turns(thread: Thread, event: Fields) -> None:
    """Drop the turns that a rewind left, or that `backfill --refresh` is about to tell again."""

    def is_taken_back(turn: StoredTurn) -> bool:
        if "reread" in event:
            return True
        if turn["excerpts"]:
            return any(text in event.get("withdrawn", ()) for text in (*turn["messages"], turn["answer"]))
        return "rewound_to" in event and turn["ts"] > event["rewound_to"]

    dropped = [turn for turn in thread.turns if turn["session"] == event["session"] and is_taken_back(turn)]
    thread.turns = [turn for turn in thread.turns if turn["session"] != event["session"] or not is_taken_back(turn)]
    forgotten = [turn for turn in dropped if not set(turn["messages"]) & set(event.get("withdrawn", ()))]
    if forgotten and "reread" not in event:
        forget_turns(thread, event["session"], forgotten)
    naming.note_turns_taken_back(thread)
    goal.note_turns_taken_back(thread)


def has_only_excerpts(event: Fields) -> bool:
    """Whether it quotes a conversation that no `turn` events hold whole."""
    return "whole" not in event and not _EXCERPTS.isdisjoint(event)


def fold_excerpts(thread: Thread, event: Fields) -> None:
    """Each thing said begins a turn. An answer is dated by its request, and so follows it."""
    session = event["session"]
    said = event.get("said", [])
    if "turn" not in event:
        said = [text for text in dict.fromkeys((event.get("first_request"), event.get("request"))) if text]
    answers = [text for text in (*event.get("earlier_answers", ()), event.get("last_words")) if text]
    texts = _dated(event, "said", said, event.get("said_ago"))
    texts += _dated(event, "aside", event.get("asides", []), None)
    texts += _dated(event, "answer", answers, event.get("answers_ago"))
    for ts, kind, text in sorted(texts, key=lambda dated: dated[0]):
        if kind == "answer":
            _add_excerpt_of_answer(thread, session, ts, text)
        else:
            turn = new_turn(session, ts, excerpts=True)
            turn["messages"], turn["aside"] = [text], kind == "aside"
            thread.turns.append(turn)


def _add_excerpt_of_answer(thread: Thread, session: str, ts: str, answer: str) -> None:
    last = next((turn for turn in reversed(thread.turns) if turn["session"] == session), None)
    if last and last["answer"] == answer:
        return  # a turn can be logged again
    if not last or last["answer"] or last["aside"]:
        last = new_turn(session, ts, excerpts=True)
        thread.turns.append(last)
    last["answer"] = answer


def _dated(event: Fields, kind: str, texts: list[str], ago: object) -> list[tuple[str, str, str]]:
    """Where the event has no good times for its texts, each gets the event's own."""
    ts = event["ts"]
    if isinstance(ago, list) and len(ago) == len(texts) and all(type(gap) is int and 0 <= gap < 1 << 30 for gap in ago):
        return [(times.shifted(ts, -gap), kind, text) for gap, text in zip(ago, texts, strict=True)]
    return [(ts, kind, text) for text in texts]


def _take_last_turn(thread: Thread, session: str) -> StoredTurn | None:
    for at in reversed(range(len(thread.turns))):
        if thread.turns[at]["session"] == session:
            return thread.turns.pop(at)
    return None


def needs_omitted_turns(head: Thread, appended: list[Fields]) -> bool:
    """Whether these events may change a turn that the head has left out."""
    if "turns" not in head.omitted:
        return False
    at_hand = {turn["session"] for turn in head.turns}
    for event in appended:
        if "rewound_to" in event or "withdrawn" in event or "reread" in event:
            return True
        if (event.get("continues") or has_only_excerpts(event)) and event.get("session") not in at_hand:
            return True
        if event["type"] == "turn":
            at_hand.add(event["session"])
    return False
