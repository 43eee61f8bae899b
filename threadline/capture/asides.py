"""The turns that are no part of the work: side questions and pleasantries. They must not hide how the work ended."""

from threadline.capture.kept import Captured, Turn
from threadline.text.requests import subjects_of
from threadline.threads.thread import Thread

MOST_CALLS = 2  # in a side question; more is an investigation
_LONGEST_PLEASANTRY = 200
_MESSAGES_WEIGHED = 20


def side_questions(captured: Captured, thread: Thread) -> list[Turn]:
    """The unlogged turns that asked a general question, did nothing, and share no subject with the work until then."""
    turns = captured.get("turns", [])
    if not any(may_be_side_question(turn) and not turn.get("logged") for turn in turns):
        return []
    work_subjects = _subjects_of_work(captured, thread)
    answer_subjects = subjects_of("\n".join(thread.answers))
    questions = []
    for turn in turns:
        if not may_be_side_question(turn):
            work_subjects |= subjects_of("\n".join(turn.get("said", ())))
            answer_subjects |= subjects_of(turn.get("words", ""))
        elif work_subjects and not turn.get("logged"):
            asked_about = subjects_of(turn["request"])
            follows_an_answer = 2 * len(asked_about & answer_subjects) >= len(asked_about)
            if asked_about.isdisjoint(work_subjects) and not follows_an_answer:
                questions.append(turn)
    return questions


def _subjects_of_work(captured: Captured, thread: Thread) -> set[str]:
    texts = [text for _, text in thread.said[-_MESSAGES_WEIGHED:]]
    texts += [*thread.remains, *thread.earlier_remains, *thread.todos, *thread.files, *captured.get("files", ())]
    texts += [thread.text(field) for field in thread.fields]
    texts += [decision["what"] for decision in thread.decisions.values()]
    if thread.opened:
        texts.append(thread.title)
    return subjects_of("\n".join(texts))


def may_be_side_question(turn: Turn) -> bool:
    did_little = not turn.get("worked") and turn.get("calls", 0) <= MOST_CALLS
    return turn["kind"] == "general" and did_little and len(turn.get("said", ())) == 1


def is_pleasantry(turn: Turn) -> bool:
    """Such as "thanks" and "you're welcome", or a word about a background task."""
    if turn["kind"] not in ("courtesy", "notice"):
        return False
    did_something = turn.get("calls") or turn.get("worked")
    said_something = turn.get("said") or turn.get("remains") or turn.get("recap")
    return not did_something and not said_something and turn.get("words_size", 0) < _LONGEST_PLEASANTRY
