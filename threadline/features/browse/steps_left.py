"""What is left to do in a thread, and which thread is closest to done."""

from collections.abc import Iterable
from dataclasses import dataclass

from threadline.events.schema import LinkFacts
from threadline.features.browse.board import Board
from threadline.render import phrases
from threadline.render.style import ago, clip, one_line
from threadline.text.strings import count
from threadline.threads.completion import is_default_bind, is_done_ticket
from threadline.threads.open_item import OpenItem
from threadline.threads.open_items import open_items
from threadline.threads.states import DerivedState
from threadline.threads.thread import Thread

# How far each stage is from done, in steps. Work that has not begun has few known steps, but is the furthest.
_MERGED, _APPROVED, _IN_REVIEW, _PUSHED, _COMMITTED, _BEGUN, _NOT_BEGUN = 0, 1, 2, 3, 4, 5, 8
_STEPS, _LINE = 8, 200


@dataclass(frozen=True)
class Left:
    """`steps` are in the order in which they would be taken. `distance` only orders threads."""

    derived: DerivedState
    steps: tuple[str, ...]
    distance: int


def closest_first(standings: Iterable[DerivedState]) -> list[Left]:
    """Of two that are equally close, the one that the board puts higher comes first."""
    in_board_order = sorted(standings, key=lambda each: (each.rank, each.thread.id), reverse=True)
    return sorted(map(steps_left, in_board_order), key=lambda left: left.distance)


def steps_left(derived: DerivedState) -> Left:
    thread = derived.thread
    items = open_items(derived)
    held = [f"unblock: {_said(block)}" for block in reversed(items.blocks)]
    held += [f"wait for: {_said(wait)}" for wait in reversed(items.waits)]
    held += [f"get an answer: {_said(question)}" for question in items.questions]
    work = list(map(_said, items.steps))
    stage, landing = (_MERGED, []) if derived.completed_at else _landing(thread)
    tickets = [
        f"finish {each.get('key') or each['ref']}" for each in thread.links_of("ticket") if not is_done_ticket(each)
    ]
    # Every thread has a next step, said or not, so saying it must not count against it.
    distance = stage + 2 * len(held) + max(len(work), 1)
    return Left(derived, (*held, *work, *landing, *tickets), distance)


def _said(item: OpenItem) -> str:
    if item.is_a_request:
        return f"{phrases.SOURCES[item.source]}: {item.text}"
    if item.entry and item.entry.get("imported"):
        return f"[imported] {item.text.strip()}"
    return phrases.item_text(item).strip()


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
    has_a_pr = prs or phrases.pull_requests(thread)
    is_unmerged = dirty or any(each.get("worked") and not each.get("merged") for each in facts)
    if on_a_branch and is_unmerged and not has_a_pr:
        stages.append(_PUSHED)
        steps.append("open a PR, or merge the branch")
    for pr in prs:
        before = _before_merging(pr)
        stages.append(
            _APPROVED if pr.get("review") == "approved" and not before else _IN_REVIEW + max(len(before) - 1, 0)
        )
        steps += [*before, f"merge {pr['ref']}"]
    return max(stages, default=_BEGUN if thread.files or thread.commits else _NOT_BEGUN), steps


def _before_merging(pr: LinkFacts) -> list[str]:
    steps = {"failed": ["fix the checks of"], "pending": ["wait for the checks of"]}.get(pr.get("checks", ""), [])
    steps += ["finish the draft"] if pr.get("status", "").lower() == "draft" else []
    steps += ["make the changes requested in"] if pr.get("review") == "changes requested" else []
    steps += ["get a review of"] if pr.get("review") in ("pending", "changes requested") else []
    return [f"{step} {pr['ref']}" for step in steps]


def steps_left_text(board: Board, ranked: list[Left], limit: int) -> str:
    if not ranked:
        return f"No open threads in the root {board.root}."
    lines = [f"{count(len(ranked), 'open thread')} in the root {board.root}, closest to done first."]
    for left in ranked[:limit]:
        lines += ["", *_thread(left, left.derived.thread.id == board.current)]
    if len(ranked) > limit:
        lines += ["", f"{len(ranked) - limit:,} more; raise limit to see them."]
    return "\n".join(lines)


def _thread(left: Left, is_current: bool) -> list[str]:
    derived, thread = left.derived, left.derived.thread
    facts = [phrases.word(derived), f"active {ago(derived.last_activity, derived.now)}"]
    facts += ["the thread here"] if is_current else ["another session is on it"] if derived.running else []
    facts += ["its next action is stale"] if derived.next_is_stale else []
    declared = thread.fields.get("next_action")
    is_overtaken = declared and not derived.next_is_stale and phrases.overtaken(thread, declared)
    facts += ["later work may have overtaken its next action"] if is_overtaken else []
    title = phrases.imported(thread.opening) + clip(thread.title, _LINE)
    lines = [f"{one_line(thread.id)}: {title} ({', '.join(facts)})"]
    lines += [f"  {number}. {clip(step, _LINE)}" for number, step in enumerate(left.steps[:_STEPS], 1)]
    if len(left.steps) > _STEPS:
        lines.append(f"  and {count(len(left.steps) - _STEPS, 'more step')}")
    return lines if left.steps else [*lines, "  no steps are recorded"]
