"""The steps that are left in a thread, in order. Views get them from `open_items`; the states need them before that."""

from __future__ import annotations

import re

from threadline.events.schema import GitFacts
from threadline.threads.open_item import OpenItem, Source, recorded
from threadline.threads.thread import BY_A_MODEL, Thread, same_words

_LEFT_IN_A_SUMMARY = r"(?is)(?:^|[.;\n]) {0,4}(?:left|remaining|to ?do) ?:(.*)"
_MOST_IN_A_SUMMARY = 50
_SAID_BY_AN_AGENT = ("note", "answer", "earlier answer")


def open_steps(thread: Thread) -> list[OpenItem]:
    """Each step once: the recorded ones, then the quoted ones. A request that got its answer is never one."""
    queued = [recorded("step", entry) for entry in thread.queued_steps.values()]
    quoted = _quoted_steps(thread)
    if "next_action" in thread.fields:
        steps = [recorded("step", thread.fields["next_action"]), *queued, *quoted]
    elif queued:  # behind what was next when it was added
        ahead = [step for step in quoted if step.since <= queued[0].since and is_real_work(step)]
        steps = [*ahead, *queued, *quoted]
    else:
        steps = quoted
    distinct: dict[str, OpenItem] = {}
    for step in steps:
        distinct.setdefault(same_words(step.text), step)
    return list(distinct.values())


def outlives_a_merge(step: OpenItem) -> bool:
    """True for a recorded step, and for real work that an answer or a note says remains."""
    return not step.is_quoted or (step.source in _SAID_BY_AN_AGENT and is_real_work(step))


def is_real_work(step: OpenItem) -> bool:
    """False for a request in hand, and for a step that is only to commit, push or merge."""
    from threadline.text.answers import is_landing

    return not step.is_a_request and not is_landing(step.text)


def _quoted_steps(thread: Thread) -> list[OpenItem]:
    latest = _from_the_last_session(thread)
    earlier = [_earlier_step(thread, text, since) for text, since in thread.earlier_remains.items()]
    earlier += _from_the_summary(thread)
    latest, earlier = _still_open(thread, latest), _still_open(thread, earlier)
    # "Ready to push" was said before the request in hand, and never stands in for real work.
    landing = [step for step in (*latest, *earlier) if step.source != "todo" and not is_real_work(step)]
    steps = [*latest, *_request_in_hand(thread), *earlier]
    return [step for step in steps if step not in landing] + landing


def _from_the_last_session(thread: Thread) -> list[OpenItem]:
    """A model's note stands for the todos and the answer that the model has read."""
    if thread.noted_steps and thread.handoff:
        return [OpenItem("step", "note", text, thread.handoff["ts"], thread.handoff) for text in thread.noted_steps]
    todos = [OpenItem("step", "todo", text, thread.todos_at) for text in thread.open_todos]
    return todos + [OpenItem("step", "answer", text, thread.answered_at) for text in thread.remains]


def _earlier_step(thread: Thread, text: str, since: str) -> OpenItem:
    if text.startswith(BY_A_MODEL):
        return OpenItem("step", "note", text.removeprefix(BY_A_MODEL), since, thread.handoff)
    return OpenItem("step", "earlier answer", text, since)


def _request_in_hand(thread: Thread) -> list[OpenItem]:
    if not thread.unanswered:
        return []
    source: Source = "interrupted" if thread.turn == "interrupted" else "request"
    return [OpenItem("step", source, thread.unanswered, thread.turn_at)]


def _from_the_summary(thread: Thread) -> list[OpenItem]:
    """A summary is written as "Done: … Left: one thing; another". It says nothing of work that came after it."""
    summary = thread.fields.get("summary")
    if not summary or summary["ts"] < thread.worked_at:
        return []
    left = re.search(_LEFT_IN_A_SUMMARY, summary["value"])
    if not left:
        return []
    parts = [part.strip(" \t\r.-*") for part in re.split(r"[;\n]", left[1])]
    texts = [text for text in parts if text.lower() not in ("", "nothing", "none")]
    return [OpenItem("step", "summary", text, summary["ts"], summary) for text in texts[:_MOST_IN_A_SUMMARY]]


def _still_open(thread: Thread, steps: list[OpenItem]) -> list[OpenItem]:
    return [step for step in steps if same_words(step.text) not in thread.ticked_off and not _has_landed(thread, step)]


def _has_landed(thread: Thread, step: OpenItem) -> bool:
    """True for a step such as "not committed yet", once git or later work says otherwise."""
    if step.source not in _SAID_BY_AN_AGENT or is_real_work(step):
        return False
    from threadline.text.answers import only_commits

    facts: GitFacts = next(reversed(thread.git.values()), None) or {}
    work_went_on = thread.turn == "working" and step.source != "note"
    if work_went_on or _is_all_merged(facts):
        return True
    is_clean = facts.get("dirty") == 0 and not facts.get("gone")
    return is_clean and only_commits(step.text)


def _is_all_merged(facts: GitFacts) -> bool:
    if not facts.get("merged") or facts.get("own_dirty", facts.get("dirty")) or facts.get("unpushed"):
        return False
    return "dirty" in facts or facts["merged"] != "commits"  # a transcript alone does not show what was left out
