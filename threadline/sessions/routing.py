"""Which thread? One pure function of the facts. A wrong thread is worse than none, so when in doubt it splits."""

from __future__ import annotations

from typing import Literal

from threadline.text import times

# A command will `read` or `write`. A hook sees the session `arrive`, `resume`, `edit`, or `delegate` to a subagent.
Act = Literal["read", "write", "arrive", "resume", "edit", "delegate"]
Action = Literal["use", "join", "pin", "settle", "bind", "carry", "offer", "show", "start", "ambiguous", "none"]
TieKind = Literal["place", "branch", "ticket", "offer", "leftovers", "near", "aside"]

# How surely a session continues a thread: by a ticket or a like request; by "go on" or silence; or not.
CLEARLY, PERHAPS, NO = 2, 1, 0
RECENT = 3 * times.DAY  # for how long a finished thread or a conversation can be what a session goes on with


class Candidate:
    """An active thread with a tie to the place.

    `tie` is `place`, `branch` (the same repository and feature branch elsewhere), `ticket`, or `offer`: a default
    branch, a plain folder, or the thread from before /clear. One that is only `near`, on the branch that this one
    was just switched from or to, is joined only when the session continues it. One that is `aside`, in another folder
    of the checkout, only when it clearly does. Neither is mentioned. One whose `leftovers` came along to this branch
    is offered.
    `done`: its work is complete. `held`: another live session is attached to it.
    """

    def __init__(
        self, id: str, tie: TieKind, *, done: bool = False, held: bool = False, continues: int = PERHAPS, why: str = ""
    ) -> None:
        self.id = id
        self.tie = tie
        self.done = done
        self.held = held
        self.continues = continues
        self.why = why  # a session would join it

    @property
    def is_only_offered(self) -> bool:
        """True if a session joins it only by continuing it."""
        return self.done or self.tie in ("offer", "leftovers", "near", "aside")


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

    @property
    def is_a_command(self) -> bool:
        return self.act in ("read", "write")

    @property
    def is_same_repository(self) -> bool:
        """True if the session's attachment was made in this place's repository."""
        return self.came_from not in ("elsewhere", "nowhere")


class Choice:
    """What to do, with which thread, and which `others` to mention.

    `use` it and change nothing; `join` it, attaching the session here; `pin` the session to it; `settle` the session's
    thread here, or also `bind` it; `carry` it here from the place it leaves; `offer` it; only `show` it; `start` a new
    one; `ambiguous`; or `none`. After any of the last five the session has no thread.
    """

    why = ""  # a session would join it
    is_a_guess = False  # only the request can tell whether the session is for this thread

    def __init__(self, action: Action, thread: str | None = None, others: list[str] | None = None) -> None:
        self.action = action
        self.thread = thread
        self.others = others or []


def choose(facts: Facts) -> Choice:
    if facts.named:
        return Choice("use" if facts.is_a_command else "pin", facts.named)
    # A subagent never moves its parent, and with no answer from git a session stays where it is.
    if facts.attached and (facts.act == "delegate" or facts.git_failed):
        return Choice("use", facts.attached)
    if facts.act == "delegate":
        return Choice("offer", facts.offered) if facts.offered else Choice("none")
    own = own_threads(facts.candidates)
    if facts.attached and (choice := _for_an_attached_session(facts, facts.attached, own)):
        return choice
    if own and not facts.cleared:
        if len(own) > 1 and facts.act == "write" and not facts.in_session:
            return Choice("ambiguous", None, own)
        return Choice("join", own[0], own[1:])
    offers = [candidate for candidate in facts.candidates if candidate.tie != "ticket" or candidate.id in own]
    if facts.act in ("write", "edit"):
        return _join_or_start(facts, offers)
    return _offer(facts, offers)


def own_threads(candidates: list[Candidate]) -> list[str]:
    """The threads that this place is for, by the first rule that finds any. Two with one ticket say nothing."""
    for tie in ("place", "branch", "ticket"):
        thread_ids = [candidate.id for candidate in candidates if candidate.tie == tie and not candidate.done]
        if tie == "ticket" and len(thread_ids) > 1:
            return []
        if thread_ids:
            return thread_ids
    return []


def _for_an_attached_session(facts: Facts, thread: str, own: list[str]) -> Choice | None:
    """What a session on `thread` does in a place whose `own` threads are these. None if it leaves its thread behind."""
    if facts.came_from == "here":
        return Choice("use", thread)
    # Two sessions in one checkout both come along, and neither takes the other's thread.
    all_are_held = all(candidate.held for candidate in facts.candidates if candidate.id in own)
    if _comes_along(facts) and facts.switched and all_are_held:
        own = []
    if facts.is_a_command:
        return _for_its_command(facts, thread, own)
    if thread in own:
        return Choice("carry" if _comes_along(facts) else "bind", thread)
    if own:
        if _may_switch(facts) and facts.act in ("edit", "resume"):
            return Choice("join", own[0], own[1:])
        return Choice("use", thread, own)
    if not facts.is_same_repository:
        return _in_another_repository(facts, thread)
    if _comes_along(facts):
        return Choice("carry", thread)
    return Choice("use", thread) if _stays(facts) else None


def _for_its_command(facts: Facts, thread: str, own: list[str]) -> Choice | None:
    """Choose the thread for a command that an attached session runs away from its place.

    It may be a subagent's, so it never moves the session, unless the session's own branch has changed.
    """
    if own and thread not in own and _may_switch(facts):
        return Choice("use", own[0])
    writes_on_a_new_branch = facts.switched and facts.act == "write" and not own
    if writes_on_a_new_branch and not _comes_along(facts) and not _stays(facts):
        return None
    return Choice("use", thread)


def _in_another_repository(facts: Facts, thread: str) -> Choice:
    """The session keeps its thread. An edit binds it there too, unless that would claim a shared branch."""
    if facts.act != "edit" or facts.here == "folder":
        return Choice("use", thread)
    if facts.here == "feature" or facts.came_from == "nowhere":
        return Choice("bind", thread)
    return Choice("settle", thread)


def _may_switch(facts: Facts) -> bool:
    """True if the place's own thread may take the place of the session's."""
    return not facts.pinned and (facts.is_same_repository or facts.loose)


def _comes_along(facts: Facts) -> bool:
    """True if the session has taken its work to a new branch, from one that was not a feature's."""
    return facts.here == "feature" and facts.fresh and facts.is_same_repository and facts.came_from != "feature"


def _stays(facts: Facts) -> bool:
    """True if a session keeps its thread in another place of its repository that has none."""
    return facts.pinned or facts.here == "detached" or facts.here == facts.came_from == "default"


def _offer(facts: Facts, offers: list[Candidate]) -> Choice:
    """For a caller that only looks: the first thread that is free, or else the first that another session holds."""
    offers = [candidate for candidate in offers if candidate.tie != "aside"]
    if not offers:
        return Choice("none")
    free = _free(facts, offers)
    first = (free or offers)[0]
    others = [candidate.id for candidate in offers if candidate is not first]
    return Choice("offer" if free else "show", first.id, others)


def _join_or_start(facts: Facts, offers: list[Candidate]) -> Choice:
    """For a caller that writes or edits: the offered thread that it most surely continues, or else a new one."""
    offers = [candidate for candidate in offers if candidate.tie != "aside" or candidate.continues == CLEARLY]
    free = _free(facts, offers)
    unfinished = [candidate.id for candidate in free if not candidate.done]
    if not facts.in_session and len(unfinished) > 1:
        return Choice("ambiguous", None, unfinished)
    best = max(free, key=lambda candidate: candidate.continues, default=None)
    if best and best.continues != NO:
        return Choice("join", best.id)
    passed_over = [candidate.id for candidate in offers if candidate.tie != "near"]
    return Choice("start", None, passed_over[:1])


def _free(facts: Facts, offers: list[Candidate]) -> list[Candidate]:
    """A person may write to any thread, but a session joins none that another session holds."""
    return [candidate for candidate in offers if not (candidate.held and facts.in_session)]
