"""What a rewind does to a thread when the session no longer remembers the turns that it takes back."""

from threadline.threads.thread import Thread
from threadline.threads.turns import StoredTurn

_COMPARED = 60  # characters: an excerpt keeps at least this much of a text's start


def forget_turns(thread: Thread, session: str, dropped: list[StoredTurn]) -> None:
    """Remove the excerpts of these turns, and end the thread as the turn before them did."""
    for turn in dropped:
        for message in turn["messages"]:
            quoted = [at for at, (who, text) in enumerate(thread.said) if who == session and _quotes(text, message)]
            if quoted:
                del thread.said[quoted[-1]]
            if _quotes(thread.first_request, message) and not thread.said:
                thread.first_request, thread.has_goal = "", False
        thread.answers = [answer for answer in thread.answers if not _quotes(answer, turn["answer"])]
        if turn["plans"]:
            thread.plan = thread.whole_plan = ""

    standing = [turn for turn in thread.turns if not turn["aside"]]
    if standing and standing[-1]["ts"] > dropped[-1]["ts"]:
        return  # another session has gone on since
    answer = standing[-1]["answer"] if standing and not standing[-1]["unfinished"] else ""
    thread.turn = "answered"
    thread.request = thread.said[-1][1] if thread.said else ""
    thread.last_words = thread.answers[-1] if answer and thread.answers else ""
    thread.asked = thread.unanswered = thread.running = thread.recap = ""
    thread.remains, thread.earlier_remains = [], {}
    thread.unread_answers = {"remains": answer, "asked": answer}


def _quotes(excerpt: str, whole: str) -> bool:
    start = " ".join(whole.split())[:_COMPARED]
    excerpt = " ".join(excerpt.split())
    if len(start) < _COMPARED:  # it is quoted whole, perhaps after the question that it answers
        return bool(start) and (excerpt == start or excerpt.endswith(f") {start}"))
    return start in excerpt
