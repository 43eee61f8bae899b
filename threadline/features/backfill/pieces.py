"""What is joined: a piece of a session's work, and the group of pieces that one thread gets."""

from copy import deepcopy
from dataclasses import dataclass, field
from typing import NamedTuple, cast

from threadline.events.schema import Draft, Event, Fields
from threadline.text import times
from threadline.text.tickets import ticket_keys
from threadline.threads.completion import is_default_bind
from threadline.threads.fold import fold
from threadline.threads.thread import Thread


class Branch(NamedTuple):
    """A branch of a repository, or a folder outside git."""

    repo: str
    name: str
    is_superseded: bool  # its name has been used again since


@dataclass(eq=False)
class Piece:
    """One task of a session, in one place."""

    session: str
    began: str
    ended: str
    place: Fields  # as a `bind` describes it; empty if it has none
    folder: str = ""  # where it began
    began_on_default: bool = False  # and may have made its branch itself
    events: list[Draft] = field(default_factory=list)  # enough to tell what it did to its thread
    slight: bool = False  # it may join, but makes no thread and draws nothing else in
    bound: bool = True  # false for a conversation, which leaves no claim on its branch

    continues: str = ""  # the thread that holds the start of this same work
    origin: str = ""  # the session in which its conversation began, as a fork's or a plan's does
    begins_its_session: bool = False
    begins_with_a_plan: bool = False
    is_next_task: bool = False  # of its session, as far as that session's own words tell
    tickets: list[str] = field(default_factory=list)  # the first is what it is about
    asked: list[str] = field(default_factory=list)  # its requests until its work began. They are never stored.
    title: str = ""

    @property
    def branch(self) -> Branch | None:
        """Its feature branch."""
        if not is_feature(self.place):
            return None
        return branch_of(self.place)


class Stint(NamedTuple):
    """A session's time on a thread."""

    session: str
    began: str
    ended: str


class Group:
    """A thread as the pieces so far have left it, and why each is there. A new thread has no id."""

    def __init__(self, thread: Thread) -> None:
        self.thread = thread
        self.members: dict[Piece, str] = {}
        self.stints = [Stint(record["id"], record["started"], record["last"]) for record in thread.sessions.values()]
        self.branches: set[Branch] = set()  # its feature branches
        for bind in filter(is_feature, thread.places.values()):
            branch = branch_of(bind)
            self.branches |= {branch, branch._replace(name=bind.get("upstream", branch.name))}
        self.tickets = set(thread.ticket_keys())
        if thread.has_given_title:
            self.tickets.update(ticket_keys(thread.title))

    def add(self, piece: Piece, why: str) -> None:
        if not self.members:
            self.thread = deepcopy(self.thread)  # it is the index's
        self.members[piece] = why
        self.stints.append(Stint(piece.session, piece.began, piece.ended))
        self.tickets.update(piece.tickets[:1])
        if piece.branch and piece.bound:
            self.branches.add(piece.branch)
        fold(self.thread, cast("list[Event]", piece.events))

    def takes(self, piece: Piece) -> bool:
        """A thread takes no work that began after it was closed."""
        return self.thread.status == "active" or piece.began <= self.thread.status_event["ts"]

    def last_active(self, until: str = times.NEVER) -> str:
        """When it was last at work before this time. Empty if it had not begun."""
        moments = [min(stint.ended, until) for stint in self.stints if stint.began < until]
        moments += [moment for moment in (*self.thread.activity, self.thread.opening.get("ts", "")) if moment < until]
        return max(moments, default="")

    def is_held_against(self, piece: Piece) -> bool:
        """True if another session was on it when the piece began."""
        return any(stint.began < piece.began < stint.ended for stint in self.stints if stint.session != piece.session)

    def has_a_branch_in(self, place: Fields) -> bool:
        """True if it has a feature branch of this place's repository."""
        return bool(place) and any(branch.repo == branch_of(place).repo for branch in self.branches)


def is_feature(bind: Fields) -> bool:
    return bool(bind.get("branch")) and not is_default_bind(bind)


def branch_of(bind: Fields) -> Branch:
    repo = bind.get("repo") or bind.get("clone") or bind["worktree"]
    return Branch(repo, bind.get("branch", ""), bool(bind.get("superseded")))
