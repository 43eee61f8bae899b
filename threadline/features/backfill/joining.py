"""Which thread each piece of past work goes to. They are taken in the order of time, and judged as hooks judge."""

from collections import defaultdict
from collections.abc import Hashable, Iterator

from threadline.features.backfill import offers
from threadline.features.backfill.pieces import Group, Piece, branch_of
from threadline.features.backfill.places import PastPlaces
from threadline.sessions import continuing
from threadline.text import times
from threadline.threads.thread import Thread

STARTED = "it started the thread"
WENT_ON = "it went on from there"
_TO_CLEAR_THE_CONTEXT = 10  # seconds

Reasons = Iterator[tuple[Group, str]]  # threads that a piece could join, each with why


def join(threads: list[Thread], pieces: list[Piece]) -> list[Group]:
    """The threads that get something, of one root. The slight pieces that join none are left out."""
    joiner = _Joiner(threads)
    origins = {piece.origin for piece in pieces if not piece.slight}
    slight = []
    for piece in sorted(pieces, key=lambda piece: (piece.began, piece.session)):
        if not piece.slight or piece.continues in joiner.by_id or piece.session in origins:
            joiner.place(piece)
        else:
            slight.append(piece)
    _place_the_slight(joiner.groups, slight)
    return [group for group in joiner.groups if group.members]


class _Joiner:
    def __init__(self, threads: list[Thread]) -> None:
        self.groups = sorted(map(Group, threads), key=lambda group: (group.last_active(), group.thread.id))
        self.by_id = {group.thread.id: group for group in self.groups}
        self._places = PastPlaces()
        # By a session's id, a ticket, a branch, or a worktree and its branch. The latest comes last.
        self._by_key: dict[Hashable, dict[Group, None]] = defaultdict(dict)
        for group in self.groups:
            thread = group.thread
            self._note(group, [*thread.sessions, *group.tickets, *group.branches])
            self._note(group, [branch_of(bind) for bind in thread.places.values()])
            for place in thread.places.values() or thread.sessions.values():
                self._note(group, [(place.get("worktree"), place.get("branch", ""))])

    def place(self, piece: Piece) -> None:
        """Put the piece in the first thread that has a reason to take it, or else in a new one."""
        if piece.continues in self.by_id:
            group, why = self.by_id[piece.continues], WENT_ON
        else:
            group, why = next(self._reasons(piece), None) or (self._start(piece), STARTED)
        group.add(piece, why)
        self._note(group, [piece.session, *piece.tickets[:1], *_keys_of_its_place(piece)])

    def _reasons(self, piece: Piece) -> Reasons:
        """The surest first. Work on a thread's own branch is that thread's, whatever else it names."""
        for rule in (self._by_branch, self._by_task, self._by_conversation, self._by_ticket, self._by_request):
            yield from rule(piece)

    def _by_branch(self, piece: Piece) -> Reasons:
        if branch := piece.branch:
            for group in self._having(piece, branch):
                if branch in group.branches:
                    yield group, f"the branch {branch.name}"

    def _by_task(self, piece: Piece) -> Reasons:
        """What is new to a session may be a follow-up of what earlier ones did in its thread."""
        group = self._thread_of(piece.session, piece) if piece.is_next_task else None
        if group and not continuing.is_another_task(piece.asked[0], continuing.told_of(group.thread)):
            yield group, WENT_ON

    def _by_conversation(self, piece: Piece) -> Reasons:
        group = self._thread_of(piece.origin, piece)
        if piece.begins_with_a_plan and not piece.origin:
            group = self._just_cleared(piece)
        if group and not (piece.branch and group.has_a_branch_in(piece.place)):
            yield group, "it carries out the plan made there" if piece.begins_with_a_plan else "the same conversation"

    def _by_ticket(self, piece: Piece) -> Reasons:
        """Beside a key in the branch's name, others are only mentioned."""
        for key in piece.place.get("tickets") or piece.tickets:
            for group in self._having(piece, key):
                yield group, f"the ticket {key}"

    def _by_request(self, piece: Piece) -> Reasons:
        """The threads of its place, or on a new branch those of the branch that it was made from."""
        here = self._having(piece, *_keys_of_its_place(piece))
        if here or not piece.branch:
            yield from offers.continued_by(piece, here)
            return
        place = self._places.of_bind(piece.place)
        on_defaults = self._having(piece, *((place.key[0], name) for name in sorted(place.default_names)))
        yield from offers.taken_to_its_branch(piece, place, on_defaults)

    def _thread_of(self, session_id: str, piece: Piece) -> Group | None:
        """The thread that the session was last on before the piece began."""
        since = {
            group: stint.ended
            for group in self._having(piece, session_id)
            for stint in group.stints
            if stint.session == session_id and stint.began <= piece.began
        }
        return max(since, key=since.__getitem__, default=None)

    def _just_cleared(self, piece: Piece) -> Group | None:
        """Older clients hand over a plan without naming the session that made it. That ended just before."""
        since = times.shifted(piece.began, -_TO_CLEAR_THE_CONTEXT)
        for group in self._having(piece, *_keys_of_its_place(piece)):
            if any(since <= stint.ended <= piece.began for stint in group.stints):
                return group
        return None

    def _start(self, piece: Piece) -> Group:
        thread = Thread("")
        thread.opened = {"type": "open", "ts": piece.began, "by": "tool", "session": piece.session}
        self.groups.append(Group(thread))
        return self.groups[-1]

    def _note(self, group: Group, keys: list[Hashable]) -> None:
        for key in keys:
            self._by_key[key].pop(group, None)
            self._by_key[key][group] = None

    def _having(self, piece: Piece, *keys: Hashable) -> list[Group]:
        """The threads with one of these keys that would take the piece, the latest first."""
        groups = dict.fromkeys(group for key in keys for group in reversed(self._by_key.get(key, {})))
        return [group for group in groups if group.takes(piece)]


def _keys_of_its_place(piece: Piece) -> list[Hashable]:
    if not piece.place:
        return []
    return [(piece.place["worktree"], piece.place.get("branch", "")), branch_of(piece.place)]


def _place_the_slight(groups: list[Group], slight: list[Piece]) -> None:
    """They join by what a thread's log will hold, so that a second run places no more of them than the first."""
    holders: dict[Hashable, list[Group]] = defaultdict(list)
    for group in reversed(groups):
        mentioned = {key for member in group.members for key in member.tickets}
        for key in (*group.branches, *group.tickets, *mentioned):
            holders[key].append(group)
    for piece in slight:
        reasons: dict[Hashable, str] = {piece.branch: f"the branch {piece.branch.name}"} if piece.branch else {}
        reasons |= {key: f"the ticket {key}" for key in piece.tickets}
        takers = [(group, why) for key, why in reasons.items() for group in holders[key] if group.takes(piece)]
        for group, why in takers[:1]:
            group.members[piece] = why
