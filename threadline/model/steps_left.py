"""What is left to do in a thread, and which thread is closest to done."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from threadline.model import events
from threadline.model.completion import is_done_ticket
from threadline.model.inference import remaining_steps
from threadline.model.states import is_default_bind

if TYPE_CHECKING:
    from collections.abc import Iterable

    from threadline.model.events import Event
    from threadline.model.states import Standing
    from threadline.model.thread import Thread

# How far each stage is from done, in steps. Work that has not begun has few known steps, but is the furthest.
_MERGED, _APPROVED, _IN_REVIEW, _PUSHED, _COMMITTED, _BEGUN, _NOT_BEGUN = 0, 1, 2, 3, 4, 5, 8
_SAID_TO_BE_LEFT = re.compile(r"(?:^|[.;\n]) {0,4}(?:left|remaining|to ?do) ?:(.*)", re.IGNORECASE | re.DOTALL)
_NOTHING = ("", "nothing", "none")
_MOST_IN_A_SUMMARY = 50


@dataclass(frozen=True)
class Left:
    """`steps` are in the order in which they would be taken. `distance` only orders threads."""

    standing: Standing
    steps: tuple[str, ...]
    distance: int


def closest_first(standings: Iterable[Standing]) -> list[Left]:
    """Of two that are equally close, the one that the board puts higher comes first."""
    in_board_order = sorted(standings, key=lambda each: (each.rank, each.thread.id), reverse=True)
    return sorted(map(steps_left, in_board_order), key=lambda left: left.distance)


def steps_left(standing: Standing) -> Left:
    thread = standing.thread
    held = [f"unblock: {_said(each)}" for each in thread.blocks.values()]
    held += [f"wait for: {_said(each)}" for each in standing.waits]
    held += [f"get an answer: {_said(each)}" for each in thread.questions.values()]
    held += [f"get an answer: {thread.asked}"] if thread.asked else []
    work = [_said(thread.fields["next_action"])] if "next_action" in thread.fields else []
    for step in (*_left_in_summary(thread), *thread.open_todos, *remaining_steps(thread)):
        work += [step] if step.casefold() not in map(str.casefold, work) else []
    work = work or ([f"a request that got no answer: {thread.unanswered}"] if thread.unanswered else [])
    stage, landing = (_MERGED, []) if standing.completed_at else _landing(thread)
    tickets = [
        f"finish {each.get('key') or each['ref']}" for each in thread.links_of("ticket") if not is_done_ticket(each)
    ]
    # Every thread has a next step, said or not, so saying it must not count against it.
    distance = stage + 2 * len(held) + max(len(work), 1)
    return Left(standing, (*held, *work, *landing, *tickets), distance)


def _said(event: Event) -> str:
    return ("[imported] " if event.get("imported") else "") + events.wording(event).strip()


def _left_in_summary(thread: Thread) -> list[str]:
    """A summary is written as "Done: … Left: one thing; another"."""
    found = _SAID_TO_BE_LEFT.search(thread.text("summary"))
    parts = [each.strip(" \t\r.-*") for each in re.split(r"[;\n]", found[1])] if found else []
    steps = [each for each in parts if each.lower() not in _NOTHING][:_MOST_IN_A_SUMMARY]
    return [_said(thread.fields["summary"] | {"value": each}) for each in steps]


def _landing(thread: Thread) -> tuple[int, list[str]]:
    """The stage of the work that is furthest behind, and the steps from there to the default branch."""
    facts = [each for each in thread.git.values() if not each.get("gone")]
    prs = [each for each in thread.links_of("pr") if each.get("status", "").lower() not in ("merged", "closed")]
    stages, steps = [], []
    if dirty := any(each.get("own_dirty", each.get("dirty")) for each in facts):
        stages.append(_BEGUN)
        steps.append("commit the changes")
    if any(each.get("unpushed") and not each.get("merged") for each in facts):
        stages.append(_COMMITTED)
        steps.append("push")
    on_a_branch = any(bind.get("branch") and not is_default_bind(bind) for bind in thread.places.values())
    if not prs and on_a_branch and (dirty or any(each.get("worked") and not each.get("merged") for each in facts)):
        stages.append(_PUSHED)
        steps.append("open a PR, or merge the branch")
    for pr in prs:
        before = _before_merging(pr)
        stages.append(
            _APPROVED if pr.get("review") == "approved" and not before else _IN_REVIEW + max(len(before) - 1, 0)
        )
        steps += [*before, f"merge {pr['ref']}"]
    return max(stages, default=_BEGUN if thread.files or thread.commits else _NOT_BEGUN), steps


def _before_merging(pr: Event) -> list[str]:
    steps = {"failed": ["fix the checks of"], "pending": ["wait for the checks of"]}.get(pr.get("checks", ""), [])
    steps += ["finish the draft"] if pr.get("status", "").lower() == "draft" else []
    steps += ["make the changes requested in"] if pr.get("review") == "changes requested" else []
    steps += ["get a review of"] if pr.get("review") in ("pending", "changes requested") else []
    return [f"{step} {pr['ref']}" for step in steps]
