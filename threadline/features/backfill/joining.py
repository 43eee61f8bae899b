"""Which past sessions are one piece of work. All the pieces given are of one root."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field

from threadline.text import likeness, subjects, times

WITHIN = 3 * times.DAY
STARTED = "it started the thread"

Branch = tuple[str, str]  # a repository and a feature branch


@dataclass(eq=False)
class Piece:
    """A session's work in one place, or a thread that exists. Times are in seconds."""

    spans: list[tuple[float, float]]
    thread: str = ""
    continues: str = ""  # the thread that holds the start of this same work
    sessions: set[str] = field(default_factory=set)
    origin: str = ""  # the session in which its conversation began, as a fork's or a plan's does
    closed: float = float("inf")  # a thread takes no work that began after it was closed
    slight: bool = False  # it may join, but makes no thread and draws nothing else in
    tickets: list[str] = field(default_factory=list)  # the first is what it is about
    ticket_is_sure: bool = False  # the first is in its branch's name, so the others are only mentioned
    branches: list[Branch] = field(default_factory=list)
    bound: bool = True  # false for a conversation, which leaves no claim on its branch
    repos: set[str] = field(default_factory=set)
    files: set[str] = field(default_factory=set)
    title: str = ""
    requests: list[str] = field(default_factory=list)
    offered_in: list[str] = field(default_factory=list)  # its places on a default branch or outside git
    left: list[str] = field(default_factory=list)  # what it leaves to do

    @property
    def began(self) -> float:
        return self.spans[0][0]


@dataclass(eq=False)
class Group:
    """The pieces for one thread, oldest first, each with why it is there. `existing` is None for a new thread."""

    existing: Piece | None
    members: dict[Piece, str]
    tickets: set[str]
    branches: set[Branch]


def join(pieces: list[Piece]) -> list[Group]:
    """The threads that get something. Two that exist are never merged, and the slight that join none are left out."""
    threads = sorted((each for each in pieces if each.thread), key=lambda each: (-each.spans[-1][1], each.thread))
    new = sorted((each for each in pieces if not each.thread), key=lambda each: each.began)
    by_id = {each.thread: each for each in threads}
    origins = {each.origin for each in new if not each.slight}
    solid = [each for each in new if not each.slight or each.continues in by_id or each.sessions & origins]
    groups = _Groups([*threads, *solid])
    for piece in solid:
        if piece.continues in by_id:
            groups.merge(piece, by_id[piece.continues], "it went on from there")
    # The branch comes first: work on a thread's own branch is that thread's, whatever ticket it names.
    on_branch = _listed([*threads, *solid], lambda each: each.branches)
    on_ticket = _listed([*threads, *solid], lambda each: each.tickets if each.thread else each.tickets[:1])
    for piece in solid:
        for branch in piece.branches:
            groups.join_first(piece, on_branch[branch], f"the branch {branch[1]}")
    for piece in solid:
        for key in piece.tickets[:1]:
            groups.join_first(piece, on_ticket[key], f"the ticket {key}", stronger=True)
    for piece in solid:
        for key in () if piece.ticket_is_sure else piece.tickets[1:]:
            if groups.is_alone(piece):
                groups.join_first(piece, on_ticket[key], f"the ticket {key}")
    of_session = _listed([*threads, *solid[::-1]], lambda each: each.sessions)
    for piece in solid:
        began_in = [other for other in of_session.get(piece.origin, ()) if groups.may_be_alike(piece, other)]
        groups.join_first(piece, began_in[:1], "the same conversation")
    _join_the_offered(groups, threads, solid)
    _join_alike(groups, threads, solid, _file_keys, _same_files, "the same files")
    _join_alike(groups, threads, solid, lambda each: likeness.own_terms(each.title), _same_title, "a matching title")
    return _with_the_slight(groups.all(), [each for each in new if each not in groups.of])


class _Groups:
    def __init__(self, pieces: list[Piece]) -> None:
        self.of: dict[Piece, Group] = {}
        for piece in pieces:
            about = set(piece.tickets if piece.thread else piece.tickets[:1])
            existing, members = (piece, {}) if piece.thread else (None, {piece: ""})
            self.of[piece] = Group(existing, members, about, set(piece.branches))

    def is_alone(self, piece: Piece) -> bool:
        return len(self.of[piece].members) == 1 and not self.of[piece].existing

    def join_first(self, piece: Piece, others: list[Piece], why: str, *, stronger: bool = False) -> None:
        """Join the first of the others that will have it."""
        for other in others:
            if other is piece or piece.began > other.closed:
                continue
            if self.of[piece] is self.of[other] or self.merge(piece, other, why):
                if stronger and not piece.continues:
                    self.of[piece].members[piece] = why
                return

    def may_be_alike(self, piece: Piece, other: Piece) -> bool:
        """A likeness does not outweigh different tickets, or different feature branches of one repository."""
        ours, theirs = self.of[piece], self.of[other]
        if ours is theirs or (ours.existing and theirs.existing) or piece.began > other.closed:
            return False
        if ours.tickets and theirs.tickets and ours.tickets.isdisjoint(theirs.tickets):
            return False
        return {repo for repo, _ in ours.branches}.isdisjoint(repo for repo, _ in theirs.branches)

    def merge(self, piece: Piece, other: Piece, why: str) -> bool:
        ours, theirs = self.of[piece], self.of[other]
        if ours.existing and theirs.existing:
            return False
        for group, member in ((ours, piece), (theirs, other)):
            if group.members.get(member) == "":
                group.members[member] = why
        kept, merged = (ours, theirs) if len(ours.members) > len(theirs.members) else (theirs, ours)
        kept.existing = kept.existing or merged.existing
        kept.members |= merged.members
        kept.tickets |= merged.tickets
        kept.branches |= merged.branches
        self.of |= dict.fromkeys([*merged.members, *filter(None, [merged.existing])], kept)
        return True

    def all(self) -> list[Group]:
        return list(dict.fromkeys(self.of.values()))


def _listed(pieces: list[Piece], keys: Callable[[Piece], Iterable[Hashable]]) -> dict[Hashable, list[Piece]]:
    found = defaultdict(list)
    for piece in pieces:
        for key in keys(piece):
            found[key].append(piece)
    return found


def _join_the_offered(groups: _Groups, threads: list[Piece], solid: list[Piece]) -> None:
    """Hooks would have offered each piece the latest in its place. It joins if it asks for what that left to do."""
    in_place = _listed([*threads, *solid], lambda each: each.offered_in)
    for piece in solid:
        ended = [other for key in piece.offered_in for other in in_place[key] if other.spans[-1][1] < piece.began]
        offered = max(ended, key=lambda other: other.spans[-1][1], default=None)
        if offered and offered.left and groups.may_be_alike(piece, offered):
            for request in piece.requests[:1]:
                if not subjects.stands_alone(request):
                    groups.merge(piece, offered, "it was asked to go on")
                elif likeness.like_request(request, offered.left):
                    groups.merge(piece, offered, "a like request")


def _join_alike(
    groups: _Groups,
    threads: list[Piece],
    solid: list[Piece],
    keys: Callable[[Piece], Iterable[Hashable]],
    alike: Callable[[Piece, Piece], bool],
    why: str,
) -> None:
    """Each piece joins the nearest that is like it. Only those that share a key and are near in time are compared."""
    earlier = _listed(threads, keys)
    for piece in solid:
        own = list(keys(piece))
        for key in own:
            earlier[key] = [each for each in earlier[key] if each.spans[-1][1] >= piece.began - WITHIN]
        sharing = dict.fromkeys(other for key in own for other in earlier[key] if groups.may_be_alike(piece, other))
        gaps = {other: gap for other in sharing if (gap := _gap(piece, other)) <= WITHIN}
        for other in sorted(gaps, key=lambda each: (gaps[each], each.began, each.thread)):
            if alike(piece, other):
                groups.merge(piece, other, why)
                break
        for key in own:
            earlier[key].append(piece)


def _gap(piece: Piece, other: Piece) -> float:
    return min(max(0, start - piece.spans[-1][1], piece.began - end) for start, end in other.spans)


def _file_keys(piece: Piece) -> list[tuple[str, str]]:
    return [(repo, file) for repo in piece.repos for file in piece.files]


def _same_files(piece: Piece, other: Piece) -> bool:
    shared = piece.files & other.files
    return likeness.same_files(shared, shared) and likeness.same_files(piece.files, other.files)


def _same_title(piece: Piece, other: Piece) -> bool:
    return likeness.titles_match(piece.title, other.title)


def _with_the_slight(groups: list[Group], slight: list[Piece]) -> list[Group]:
    """The slight join by what a thread's log will hold, so that a second run places no more of them than the first."""
    holders: dict[Hashable, list[Group]] = defaultdict(list)
    for group in groups:
        group.members = dict(sorted(group.members.items(), key=lambda member: member[0].began))
        if not group.existing:
            group.members[next(iter(group.members))] = STARTED
        for piece in filter(None, (group.existing, *group.members)):
            for key in (*piece.tickets, *(piece.branches if piece.bound else ())):
                holders[key].append(group)
    for piece in slight:
        reasons: dict[Hashable, str] = {branch: f"the branch {branch[1]}" for branch in piece.branches}
        reasons |= {key: f"the ticket {key}" for key in piece.tickets}
        found = ((group, why) for key, why in reasons.items() for group in holders.get(key, ()))
        for group, why in found:
            if not group.existing or piece.began <= group.existing.closed:
                group.members[piece] = why
                break
    return [group for group in groups if group.members]
