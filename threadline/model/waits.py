"""Waits that end by themselves, as far as the logs and the clock can tell."""

from __future__ import annotations

from threadline.model import times

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from threadline.model.events import Event
    from threadline.model.thread import Thread


def kind_of(wait: Event) -> str:
    return str(wait.get("kind", "")).lower()


def subject_of(wait: Event) -> str:
    return str(wait.get("ref") or wait["text"]).strip()


def due(wait: Event) -> str | None:
    return times.read_logged(wait["until"]) if "until" in wait else None


def sort_out(thread: Thread, now: str, finished: Mapping[str, str]) -> tuple[list[Event], list[dict[str, Any]]]:
    """The waits that go on, and news of those that ended unseen. `finished` says when other threads finished."""
    going_on, unseen = [], []
    for wait in thread.waits.values():
        ending = _ending(thread, wait, now, finished)
        if ending is None:
            going_on.append(wait)
        elif (ended := max(ending[0], wait["ts"])) > thread.seen:
            unseen.append({"ts": ended, "kind": "wait", "text": f"the wait for {wait['text']} ended: {ending[1]}"})
    return going_on, unseen


def _ending(thread: Thread, wait: Event, now: str, finished: Mapping[str, str]) -> tuple[str, str] | None:
    kind, subject = kind_of(wait), subject_of(wait)
    if kind == "time" and (until := due(wait)) and until <= now:
        return until, "the time has come"
    if kind == "thread" and subject in finished:
        return finished[subject], "that thread is finished"
    if kind == "pr" and (link := thread.links.get(subject)) and link.get("status", "").lower() in ("merged", "closed"):
        return link["ts"], f"the PR is {link['status'].lower()}"
    return None
