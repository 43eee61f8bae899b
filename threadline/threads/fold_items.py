"""What the entries that add and end open items do to a thread."""

from __future__ import annotations

from typing import cast

from threadline.events import schema
from threadline.events.event import wording
from threadline.threads.fold_turns import read_last_answer
from threadline.threads.open_steps import open_steps
from threadline.threads.thread import Thread, same_words

_TICKS_KEPT = 100


def queue_step(thread: Thread, step: schema.Remark) -> None:
    """Put the step behind the others. With no other, it is the next action."""
    read_last_answer(thread)
    is_alone = not open_steps(thread)
    thread.queued_steps[step["id"]] = step
    if is_alone:
        _move_up(thread, step["ts"])


def set_next_action(thread: Thread, event: schema.Set) -> None:
    """Replace the next action. Once it is cleared, the first queued step takes its place."""
    if not event["value"].strip():
        if thread.fields.pop("next_action", None):
            _move_up(thread, event["ts"])
        return
    thread.fields["next_action"] = event
    thread.work_since_next = 0
    for step in list(thread.queued_steps.values()):
        if same_words(step["text"]) == same_words(event["value"]):
            del thread.queued_steps[step["id"]]


def end_next_action(thread: Thread, event: schema.Resolve) -> schema.Set | None:
    """Remove and return the next action, if the event names it."""
    next_action = thread.fields.get("next_action")
    if not next_action or event["item"].strip() not in (next_action["id"], wording(next_action).strip()):
        return None
    del thread.fields["next_action"]
    _move_up(thread, event["ts"])
    return next_action


def _move_up(thread: Thread, now: str) -> None:
    """Make the first queued step the next action. It is dated anew, since the work before it has not overtaken it."""
    if not thread.queued_steps:
        return
    step = thread.queued_steps.pop(next(iter(thread.queued_steps)))
    envelope = {name: value for name, value in step.items() if name != "text"}
    as_next = {"type": "set", "field": "next_action", "value": step["text"], "ts": now}
    thread.fields["next_action"] = cast("schema.Set", envelope | as_next)
    thread.work_since_next = 0


def end_quoted(thread: Thread, text: str, now: str) -> bool:
    """End what a session said in these words. False if none did.

    The words are remembered, since a turn or a todo list can be logged again.
    """
    words = same_words(text)
    if not words:
        return False
    questions = [
        question for question in (thread.closing_question, *thread.noted_questions) if same_words(question) == words
    ]
    if questions:
        thread.answered_questions += questions
        return True
    if words == same_words(thread.unanswered):
        thread.unanswered = ""
        return True
    is_quoted = any(same_words(step.text) == words for step in open_steps(thread))
    if is_quoted:
        thread.ticked_off = dict([*thread.ticked_off.items(), (words, now)][-_TICKS_KEPT:])
    return is_quoted
