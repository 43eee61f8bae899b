"""The lines of a brief that tell what its sessions left to do, and what they did."""

import re
from itertools import groupby

from threadline.features.brief.conversation import REPEATED, Conversation
from threadline.features.brief.fitting import Line
from threadline.render import phrases
from threadline.render.style import ago
from threadline.text.strings import both_ends
from threadline.threads.inference import is_overtaken
from threadline.threads.open_item import OpenItem, OpenItems
from threadline.threads.thread import FILES_NAMED, NO_HASH, Thread, same_words

_COMMITS, _PRS, _LONGEST = 4, 3, 800
# The rank and the label of a quoted list that is not next.
_LATER = {
    "todo": (1.7, "open todos: "),
    "note": (4.6, "left (a model's note): "),
    "earlier answer": (4.6, "an earlier answer says this remains ({ago}): "),
}
_BEFORE_CHOICES = r"(?<=[?？]) (?:\d+[.)]|[-*]) "


def cut_off(thread: Thread, now: str) -> Line:
    cut = phrases.cut_off(thread, now)
    if not cut:
        return _line(0, "left running, with no result: ", thread.running, 200)
    if thread.running:
        return _line(0, f"{cut} in the command: ", thread.running, 200)
    return Line(0, "", cut)


def ahead(conversation: Conversation, items: OpenItems, now: str) -> list[Line]:
    """What is next, unless that was recorded; what follows it and what was asked; then whatever else is open."""
    thread = conversation.thread
    lines = []
    if items.next and items.next.is_quoted:
        lines.append(_next(conversation, items.next_steps, now))
    lines += _later_steps(conversation, items.later_steps, now)
    if phrases.asked(items) not in (step.text for step in items.next_steps):
        lines.append(_line(0.2, "asked you: ", _question(thread, phrases.asked(items)), 300, 0.5))
    ticked_off = [step for step in thread.remains if same_words(step) in thread.ticked_off]
    lines.append(_line(2.5, "ticked off since the last answer: ", _listed(ticked_off), 160))
    if not thread.open_todos:
        lines.append(_line(6, "todos of an earlier session, perhaps done: ", _listed(thread.todos), 160))
    lines.append(_done_by_the_note(thread))
    for age, failure in enumerate(phrases.failures(thread)):
        lines.append(_line(1.6 + 2 * age, "failing: ", failure, 200))
    return lines


def _next(conversation: Conversation, steps: list[OpenItem], now: str) -> Line:
    label = f"next ({phrases.source(steps[0], now)}): "
    if steps[0].is_a_request:
        return conversation.unanswered(0.1, label)
    texts = [phrases.quoted_step(step, _LONGEST) for step in steps]
    if steps[0].source == "answer" and _is_last_answer_whole(conversation.thread):
        texts = [both_ends(text, 2 * REPEATED) for text in texts]
    return _line(0.1, label, _listed(texts), 400, 0.95)


def _later_steps(conversation: Conversation, steps: list[OpenItem], now: str) -> list[Line]:
    """A line for each queued step, and one for each list that is quoted. The last answer speaks for itself."""
    lines = []
    for source, group in groupby(steps, lambda step: step.source):
        listed = list(group)
        if source == "entry":
            lines += [
                _line(1.2 + 0.3 * at, "then: ", phrases.item(step, _LONGEST), 160) for at, step in enumerate(listed)
            ]
        elif listed[0].is_a_request:
            lines.append(conversation.unanswered(1.7, f"{phrases.SOURCES[source]}: "))
        elif source in _LATER:
            texts = [phrases.quoted_step(step, _LONGEST) for step in listed]
            rank, label = _LATER[source]
            lines.append(_line(rank, label.format(ago=ago(listed[0].since, now)), _listed(texts), 160))
    return lines


def _question(thread: Thread, asked: str) -> str:
    """Without the choices that follow it, when the last answer has them line for line."""
    is_from_the_answer = thread.turn == "answered" and asked == thread.asked
    if not is_from_the_answer or not _is_last_answer_whole(thread):
        return asked
    question = re.split(_BEFORE_CHOICES, asked)[0]
    return both_ends(question, 2 * REPEATED)


def _is_last_answer_whole(thread: Thread) -> bool:
    return bool(thread.turns) and not thread.turns[-1]["excerpts"]


def _done_by_the_note(thread: Thread) -> Line:
    note = thread.handoff
    if not note:
        return Line(0, "", "")
    whose, rank = "a model's note", 4.6
    if is_overtaken(thread, note):
        whose, rank = "a model's note on earlier work", 7
    return _line(rank, f"done ({whose}): ", _listed(note.get("done", [])), 200)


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
