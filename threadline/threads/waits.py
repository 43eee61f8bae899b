"""Waits that end by themselves, as far as the logs and the clock can tell."""

from __future__ import annotations

from collections.abc import Mapping

from threadline.events.schema import Link, Wait
from threadline.text import times
from threadline.text.resources import Resource
from threadline.threads.completion import link_to, pr_state
from threadline.threads.thread import News, Thread


def kind_of(wait: Wait) -> str:
    return str(wait.get("kind", "")).strip().lower()


def subject_of(wait: Wait) -> str:
    return str(wait.get("ref") or wait["text"]).strip()


def due(wait: Wait) -> str | None:
    return times.read_logged(wait["until"]) if "until" in wait else None


def awaited(thread: Thread, wait: Wait) -> Resource | None:
    """The PR, run or commit of a `pr` or `ci` wait. A number or a hash alone is in the thread's repository."""
    if (kind := kind_of(wait)) not in ("pr", "ci"):
        return None
    from threadline.text.resources import resource

    words = [word.strip(".,;:()<>") for word in subject_of(wait).split()]
    repos = (bind.get("repo", "") for bind in reversed(thread.places.values()))
    repo = next((name for name in repos if name.count("/") == 2 and name[0] != "/"), None)
    for word in sorted(words, key=lambda word: "/" not in word):
        if repo and word.removeprefix("#").isdigit() and len(word) < 7 and (word[0] == "#" or len(words) == 1):
            word = f"https://{repo}/pull/{word.removeprefix('#')}"
        elif repo and len(words) == 1 and "/" not in word:
            word = f"https://{repo}/commit/{word}"
        found = resource(word)
        if found.number is not None or (kind == "ci" and (found.run or found.commit)):
            return found
    return None


def is_on_github(thread: Thread, wait: Wait) -> bool:
    """Whether `refresh` can settle it."""
    found = awaited(thread, wait)
    return found is not None and found.service == "github"


def link_for(thread: Thread, wait: Wait) -> Link | None:
    """The thread's link to what the wait is for, however either is spelled."""
    if not thread.links:
        return None
    found = awaited(thread, wait)
    return link_to(thread.links.values(), found.ref if found else subject_of(wait))


def sort_out(thread: Thread, now: str, finished: Mapping[str, str]) -> tuple[list[Wait], list[News]]:
    """The waits that go on, and news of those that ended unseen. `finished` says when other threads finished."""
    going_on = []
    unseen: list[News] = []
    for wait in thread.waits.values():
        if (ended := ending(thread, wait, now, finished)) is None:
            going_on.append(wait)
        elif ended[0] > thread.seen:
            unseen.append({"ts": ended[0], "kind": "wait", "text": f"the wait for {wait['text']} ended: {ended[1]}"})
    return going_on, unseen


def ending(thread: Thread, wait: Wait, now: str, finished: Mapping[str, str]) -> tuple[str, str] | None:
    """When and why the wait ended, if it has."""
    kind = kind_of(wait)
    if kind == "time" and (until := due(wait)) and until <= now:
        at, why = until, "the time has come"
    elif kind == "thread" and subject_of(wait) in finished:
        at, why = finished[subject_of(wait)], "that thread is finished"
    elif kind == "pr" and (link := link_for(thread, wait)) and pr_state(link) in ("merged", "closed"):
        at, why = link["ts"], f"the PR is {pr_state(link)}"
    else:
        return None
    return max(at, wait["ts"]), why
