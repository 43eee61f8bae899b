"""Which thread? One pure function of the facts. A wrong thread is worse than none, so when in doubt it splits."""

from __future__ import annotations

from typing import Literal

# A command will `read` or `write`. A hook sees the session `arrive`, `resume`, `edit`, or `delegate` to a subagent.
Act = Literal["read", "write", "arrive", "resume", "edit", "delegate"]
Action = Literal["use", "join", "pin", "settle", "bind", "carry", "offer", "show", "start", "ambiguous", "none"]

# How surely a session continues a thread: by a ticket or a like request; by "go on" or silence; or not.
CLEARLY, PERHAPS, NO = 2, 1, 0


class Candidate:
    """An active thread with a tie to the place.

    `tie` is `place`, `branch` (the same repository and feature branch elsewhere), `ticket`, or `offer`: a default
    branch, a plain folder, or the thread from before /clear. One that is only `near`, on the branch that this one
    was just switched from or to, is joined only when the session continues it. One that is `aside`, in another folder
    of the checkout, only when it clearly does. Neither is mentioned.
    `done`: its work is complete. `held`: another live session is attached to it.
    """

    why = ""  # a session would join it

    def __init__(self, id: str, tie: str, *, done: bool = False, held: bool = False, continues: int = PERHAPS) -> None:
        self.id = id
        self.tie = tie
        self.done = done
        self.held = held
        self.continues = continues


class Facts:
    """`here` is the place's kind. `candidates` come the latest first."""

    named: str | None = None  # by the caller
    in_session = True
    attached: str | None = None
    pinned = False
    # Where the attachment was made: `here`; another place of this repository, by its kind; `elsewhere`; or `nowhere`.
    came_from = "here"
    switched = False  # this is the attachment's own worktree, on another branch
    loose = False  # its thread is a mere conversation, or the session only passed through that thread's place
    fresh = False  # the branch has no commits of its own, and is nobody else's
    cleared = False
    offered: str | None = None  # to the session, earlier
    git_failed = False  # in a hook

    def __init__(self, act: Act, here: str, candidates: list[Candidate] | None = None) -> None:
        self.act = act
        self.here = here
        self.candidates = candidates or []


class Choice:
    """What to do, with which thread, and which `others` to mention.

    `use` it and change nothing; `join` it, attaching the session here; `pin` the session to it; `settle` the session's
    thread here, or also `bind` it; `carry` it here from the place it leaves; `offer` it; only `show` it; `start` a new
    one; `ambiguous`; or `none`. After any of the last five the session has no thread.
    """

    why = ""  # a session would join it

    def __init__(self, action: Action, thread: str | None = None, others: list[str] | None = None) -> None:
        self.action = action
        self.thread = thread
        self.others = others or []


def choose(facts: Facts) -> Choice:
    is_a_command = facts.act in ("read", "write")
    if facts.named:
        return Choice("use" if is_a_command else "pin", facts.named)
    # A subagent never moves its parent, and with no answer from git a session stays where it is.
    if facts.attached and (facts.act == "delegate" or facts.git_failed):
        return Choice("use", facts.attached)
    if facts.act == "delegate":
        return Choice("offer", facts.offered) if facts.offered else Choice("none")
    own = own_threads(facts.candidates)
    if facts.attached and (choice := _with_thread(facts, facts.attached, own)):
        return choice
    if own and not facts.cleared:
        if len(own) > 1 and facts.act == "write" and not facts.in_session:
            return Choice("ambiguous", None, own)
        return Choice("join", own[0], own[1:])
    return _from_offers(facts, [each for each in facts.candidates if each.tie != "ticket" or each.id in own])


def own_threads(candidates: list[Candidate]) -> list[str]:
    """The threads that this place is for, by the first rule that finds any."""
    for tie in ("place", "branch", "ticket"):
        if found := [each.id for each in candidates if each.tie == tie and not each.done]:
            return found if tie != "ticket" or len(found) == 1 else []
    return []


def _with_thread(facts: Facts, thread: str, own: list[str]) -> Choice | None:
    """None when the session leaves its thread behind."""
    same_repository = facts.came_from not in ("elsewhere", "nowhere")
    may_switch = (same_repository or facts.loose) and not facts.pinned
    if facts.came_from == "here":
        return Choice("use", thread)
    comes_along = facts.here == "feature" and same_repository and facts.came_from != "feature" and facts.fresh
    # Two sessions in one checkout both come along, and neither takes the other's thread.
    if comes_along and facts.switched and all(each.held for each in facts.candidates if each.id in own):
        own = []
    if facts.act in ("read", "write"):
        if own or not (facts.switched and facts.act == "write"):
            # A command elsewhere may be a subagent's, so it never moves the session.
            return Choice("use", own[0] if may_switch and own and thread not in own else thread)
        return Choice("use", thread) if comes_along or _stays(facts) else None
    if thread in own:
        return Choice("bind", thread)
    if own:
        switches = may_switch and facts.act in ("edit", "resume")
        return Choice("join", own[0], own[1:]) if switches else Choice("use", thread, own)
    if not same_repository:
        if facts.act != "edit" or facts.here == "folder":
            return Choice("use", thread)
        return Choice("bind" if facts.here == "feature" or facts.came_from == "nowhere" else "settle", thread)
    if comes_along:
        return Choice("carry", thread)
    return Choice("use", thread) if _stays(facts) else None


def _stays(facts: Facts) -> bool:
    """Whether a session keeps its thread in another place of its repository that has none."""
    return facts.pinned or facts.here == "detached" or facts.here == facts.came_from == "default"


def _from_offers(facts: Facts, offered: list[Candidate]) -> Choice:
    asked_for = facts.act in ("write", "edit")
    offered = [each for each in offered if each.tie != "aside" or (asked_for and each.continues == CLEARLY)]
    free = [each for each in offered if not (each.held and facts.in_session)]
    if not asked_for:
        shown = free or offered
        others = [each.id for each in offered if each is not shown[0]]
        return Choice("offer" if free else "show", shown[0].id, others) if shown else Choice("none")
    if not facts.in_session and len(unfinished := [each.id for each in free if not each.done]) > 1:
        return Choice("ambiguous", None, unfinished)
    best = max(free, key=lambda each: each.continues, default=None)
    if best and best.continues != NO:
        return Choice("join", best.id)
    return Choice("start", None, [each.id for each in offered if each.tie != "near"][:1])
