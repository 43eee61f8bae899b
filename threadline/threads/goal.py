"""Which request asked for the work. People often look around first, so it need not be the first that they typed."""

from __future__ import annotations

from threadline.threads.thread import FROM_AN_AGENT, Thread
from threadline.threads.turns import StoredTurn


def note_turn(thread: Thread, turn: StoredTurn) -> None:
    """Take the first request that orders a change, up to the turn in which work begins.

    What is ordered after that is a step in the work. Where nothing is ordered, the first request stays the goal.
    """
    if thread.worked_at and thread.worked_at < turn["ts"]:
        thread.has_begun_work = True
    if not thread.has_begun_work and not thread.work_request and turn["messages"] and not turn["aside"]:
        from threadline.text.orders import orders_a_change

        if orders_a_change(turn["messages"][0].removeprefix(FROM_AN_AGENT)):
            thread.work_request = turn["messages"][0]
    if turn["worked"]:
        thread.has_begun_work = True


def note_turns_taken_back(thread: Thread) -> None:
    thread.has_begun_work, thread.work_request = False, ""
    for turn in thread.turns:
        if turn["excerpts"]:  # these do not tell when work began
            thread.has_begun_work = True
        note_turn(thread, turn)
