"""What a model's handoff note does to a thread."""

from __future__ import annotations

from threadline.events.schema import Decide, Event, Fields, Handoff
from threadline.threads.fold_turns import read_last_answer
from threadline.threads.thread import Thread


def fold_handoff(thread: Thread, note: Handoff) -> None:
    read_last_answer(thread)
    thread.handoff, thread.noted_steps = note, note.get("remains", [])
    from threadline.text.words import terms

    asked = set(terms(thread.asked))
    thread.noted_questions = [question for question in note.get("questions", ()) if not set(terms(question)) <= asked]
    known = {each["what"].casefold() for each in thread.decisions.values()}
    thread.decisions |= {each["id"]: each for each in decisions_in(note) if each["what"].casefold() not in known}


def decisions_in(note: Fields) -> list[Decide]:
    """Each has an id of its own, by which it can be resolved or replaced."""
    listed = zip(note.get("decided", ()), note.get("reasons", ()), note.get("quotes", ()), strict=False)
    signed: Decide = {"type": "decide", "what": "", "ts": note["ts"], "by": "model", "session": note.get("session", "")}
    return [
        signed | {"id": f"{note['id']}.{number}", "what": what, "why": why, "quote": quote}
        for number, (what, why, quote) in enumerate(listed, 1)
    ]


def with_noted_decisions(history: list[Event]) -> list[Event]:
    """For exports and imports, to which a note's decision is an entry like any other."""
    return [*history, *(each for event in history if event["type"] == "handoff" for each in decisions_in(event))]
