"""The lines of a brief that tell what its sessions left to do, and what they did."""

import re

from threadline.features.brief.conversation import REPEATED, Conversation
from threadline.features.brief.fitting import Line
from threadline.render import phrases
from threadline.text.strings import both_ends, excerpt
from threadline.threads.inference import inferred_steps, is_overtaken, noted_steps, remaining_steps
from threadline.threads.thread import BY_A_MODEL, FILES_NAMED, NO_HASH, Thread

_COMMITS, _PRS, _LONGEST = 4, 3, 800
_BEFORE_CHOICES = r"(?<=[?？]) (?:\d+[.)]|[-*]) "


def cut_off(thread: Thread, now: str) -> Line:
    cut = phrases.cut_off(thread, now)
    if not cut:
        return _line(0, "left running, with no result: ", thread.running, 200)
    if thread.running:
        return _line(0, f"{cut} in the command: ", thread.running, 200)
    return Line(0, "", cut)


def ahead(conversation: Conversation) -> list[Line]:
    """What is next and what was asked, then whatever else is open."""
    thread = conversation.thread
    source, steps = inferred_steps(thread) or ("", [])
    lines = []
    if source:
        lines.append(_next(conversation, source, steps))
    if thread.asked not in steps:
        lines.append(_line(0.2, "asked you: ", _question(thread), 300, 0.5))
    if not thread.open_todos:
        lines.append(_line(6, "todos of an earlier session, perhaps done: ", _listed(thread.todos), 160))
    elif source != "todo":
        lines.append(_line(1.7, "open todos: ", _listed(thread.todos), 160))
    if source != "answer" and thread.remains_are_older:  # the last answer is there to speak for itself
        lines.append(_line(6, "an earlier answer says this remains: ", _listed(remaining_steps(thread)), 160))
    if source not in ("request", "interrupted"):
        kind = "interrupted" if thread.turn == "interrupted" else "request"
        lines.append(conversation.unanswered(1.7, f"{phrases.SOURCES[kind]}: "))
    lines += _from_the_note(thread, is_next=source == "note")
    for age, failure in enumerate(phrases.failures(thread)):
        lines.append(_line(1.6 + 2 * age, "failing: ", failure, 200))
    return lines


def _next(conversation: Conversation, source: str, steps: list[str]) -> Line:
    thread = conversation.thread
    label = f"next ({phrases.source_of_next(thread, source)}): "
    if source in ("request", "interrupted"):
        return conversation.unanswered(0.1, label)
    if source == "answer" and not thread.remains_are_older and _is_last_answer_whole(thread):
        steps = [excerpt(step, REPEATED) for step in steps]
    return _line(0.1, label, _listed(steps), 400, 0.95)


def _question(thread: Thread) -> str:
    """Without the choices that follow it, when the last answer has them line for line."""
    is_from_the_answer = thread.turn == "answered" and BY_A_MODEL not in thread.asked
    if not is_from_the_answer or not _is_last_answer_whole(thread):
        return thread.asked
    question = re.split(_BEFORE_CHOICES, thread.asked)[0]
    return both_ends(question, 2 * REPEATED)


def _is_last_answer_whole(thread: Thread) -> bool:
    return bool(thread.turns) and not thread.turns[-1]["excerpts"]


def _from_the_note(thread: Thread, is_next: bool) -> list[Line]:
    note = thread.handoff
    if not note:
        return []
    whose, rank, left = "a model's note", 4.6, noted_steps(thread)
    if is_overtaken(thread, note):
        whose, rank, left = "a model's note on earlier work", 7, note.get("remains", [])
    done = _line(rank, f"done ({whose}): ", _listed(note.get("done", [])), 200)
    if is_next:
        return [done]
    return [_line(rank, f"left ({whose}): ", _listed(left), 160), done]


def history(conversation: Conversation) -> list[Line]:
    thread = conversation.thread
    commits = [commit.removeprefix(NO_HASH).strip() for commit in reversed(thread.commits)]
    return [
        *conversation.said(),
        *conversation.answers(),
        _line(3.6, "the client's recap: ", thread.recap, 200, 0.4),
        _line(3.6, "at the last compaction: ", thread.compaction, 250, 0.4),
        conversation.plan(),
        _line(3.4, "pull requests: ", ", ".join(_first(_PRS, phrases.pull_requests(thread)))),
        _line(3.4, "files edited: ", phrases.files(thread, FILES_NAMED), 260),
        _line(3.8, "last commits: ", _listed(_first(_COMMITS, commits)), 100, 0.9),
    ]


def _line(rank: float, label: str, text: str, least: int = 0, start: float = 0.8) -> Line:
    return Line(rank, label, both_ends(text, _LONGEST, start), least, start)


def _first(most: int, texts: list[str]) -> list[str]:
    return texts if len(texts) <= most else [*texts[:most], "…"]


def _listed(texts: list[str]) -> str:
    return "; ".join([*(text.removesuffix(".") for text in texts[:-1]), *texts[-1:]])
