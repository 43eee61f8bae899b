"""Which thread? One pure function of the facts. A wrong thread is worse than none, so when in doubt it splits."""

from __future__ import annotations

# How surely a session continues a thread: by a ticket, files or a like request; by "go on" or silence; or not.
CLEARLY, PERHAPS, NO = 2, 1, 0


class Candidate:
    """An active thread with a tie to the place.

    `tie` is `place`, `branch` (the same repository and feature branch elsewhere), `ticket`, or `offer`: a default
    branch, a plain folder, or the thread from before /clear. A thread that is only `near`, on the branch that this
    one was just switched from or to, is never mentioned, and joined only when the session continues it.
    `done`: its work is complete. `held`: another live session is attached to it.
    """

    def __init__(self, id: str, tie: str, *, done: bool = False, held: bool = False, continues: int = PERHAPS) -> None:
        self.id = id
        self.tie = tie
        self.done = done
        self.held = held
        self.continues = continues


class Facts:
    """
    `act`: a command that will `read` or `write`, or a hook that sees the session `arrive`, `resume` or `edit`.
    `here`: a `feature` or `default` branch, a `detached` HEAD, or a `folder` outside git.
    `came_from`: where the attachment was made. `here`; another place of this repository, by its kind;
    `elsewhere`, in other repositories; or `nowhere`.
    `switched`: this is the attachment's own worktree, on another branch.
    `loose`: the thread is a mere conversation, or the session only passed through its place.
    `fresh`: the branch has no commits of its own, and is nobody else's. `candidates`: the latest first.
    """

    def __init__(
        self,
        act: str,
        here: str,
        candidates: list[Candidate] | None = None,
        *,
        named: str | None = None,
        in_session: bool = True,
        attached: str | None = None,
        pinned: bool = False,
        came_from: str = "here",
        switched: bool = False,
        loose: bool = False,
        fresh: bool = False,
        cleared: bool = False,
        subagent: bool = False,
    ) -> None:
        self.act = act
        self.here = here
        self.candidates = candidates or []
        self.named = named
        self.in_session = in_session
        self.attached = attached
        self.pinned = pinned
        self.came_from = came_from
        self.switched = switched
        self.loose = loose
        self.fresh = fresh
        self.cleared = cleared
        self.subagent = subagent


class Choice:
    """What to do, with which thread, and which `others` to mention.

    `use` it and change nothing; `join` it, attaching the session here; `settle` the session's thread here, or
    also `bind` it; `carry` it here from the place it leaves; `offer` it; only `show` it; `start` a new one;
    `ambiguous`; or `none`. After any of the last five the session has no thread.
    """

    def __init__(self, action: str, thread: str | None = None, others: list[str] | None = None) -> None:
        self.action = action
        self.thread = thread
        self.others = others or []


def choose(facts: Facts) -> Choice:
    if facts.named:
        return Choice("use", facts.named)
    if facts.subagent:
        return Choice("use", facts.attached) if facts.attached else Choice("none")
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
    free = [each for each in offered if not (each.held and facts.in_session)]
    if facts.act not in ("write", "edit"):
        shown = free or offered
        others = [each.id for each in offered if each is not shown[0]]
        return Choice("offer" if free else "show", shown[0].id, others) if shown else Choice("none")
    if not facts.in_session and len(unfinished := [each.id for each in free if not each.done]) > 1:
        return Choice("ambiguous", None, unfinished)
    best = max(free, key=lambda each: each.continues, default=None)
    if best and best.continues != NO:
        return Choice("join", best.id)
    return Choice("start", None, [each.id for each in offered if each.tie != "near"][:1])
