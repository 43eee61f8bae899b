"""Gathers the facts for `model.routing.choose`: which threads have a tie to a place, and how the session got there."""

from __future__ import annotations

from threadline.actions import binding
from threadline.git import branches
from threadline.model.routing import NO, PERHAPS, Candidate, Choice, Facts, choose, own_threads
from threadline.store.cards import key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.actions.call import Call
    from threadline.git.place import Place
    from threadline.model.thread import Thread
    from threadline.store.cards import Card


class Route:
    """The choice for the call's place. `why` says, for each thread, why a session would join it."""

    def __init__(self, call: Call, act: str, *, committed: bool = False) -> None:
        self.call = call
        self.why: dict[str, str] = {}
        place, session = call.place, call.session
        attached = _attached_thread(call)
        facts = Facts(act, place.kind, attached=attached, pinned=session.pinned, in_session=bool(call.session_id))
        self.home = binding.home_in(session, place) if attached else None
        if attached:
            facts.came_from = _came_from(call, self.home)
            facts.switched = self.home is not None and self.home["worktree"] == place.key[0]
            only_talk = not any(each.recorded or each.files for each in call.index.heads([attached]))
            facts.loose = only_talk or (session.passing and not session.working)
        if not attached or facts.came_from != "here":
            facts.candidates = self._candidates()
            # /clear sets aside the work where it was typed, not that of every place the session reaches later.
            tied_here = session.left in [each.id for each in facts.candidates]
            facts.cleared = session.cleared_at is not None and (session.cleared_at == place.key or tied_here)
            if attached and place.kind == "feature" and facts.came_from in ("default", "detached"):
                facts.fresh = _is_fresh(place, committed or not call.hook or facts.came_from == "detached")
            if act in ("write", "edit") and call.session_id:
                facts.candidates += self._near(attached, {each.id for each in facts.candidates})
                self._weigh(facts)
        self.choice = choose(facts)
        if place.failure:
            call.trouble(place.failure)
            if attached and call.hook:  # with no answer from git, a session stays where it is
                self.choice = Choice("use", attached)

    def own_threads(self) -> list[str]:
        """The threads that this place is for, whatever the session is attached to."""
        return own_threads(self._candidates())

    def _candidates(self) -> list[Candidate]:
        call, session = self.call, self.call.session
        call.index.check_open()
        ties = self._ties(call.place)
        before_clear = call.index.card(session.left) if session.cleared_at == call.place.key and not ties else None
        if before_clear and before_clear.unfinished:
            ties[session.left] = ("offer", before_clear)
        first = (session.offered, session.left if session.cleared_at else "")
        order = sorted(ties, key=lambda each: (each in first, ties[each][1].rank[1], each), reverse=True)
        return [self._candidate(each, *ties[each]) for each in order if each not in session.declined]

    def _candidate(self, thread_id: str, tie: str, card: Card) -> Candidate:
        held = any(each is not self.call.session for each in self.call.sessions_on(thread_id))
        return Candidate(thread_id, tie, done=card.word == "complete", held=held)

    def _near(self, attached: str | None, tied: set[str]) -> list[Candidate]:
        """On a default branch, the thread just left; on a branch made by hand with no commits, the default's."""
        index, place, found = self.call.index, self.call.place, {}
        if place.kind == "default" and (left := attached or self.call.session.left) and (card := index.card(left)):
            found = {left: card} if key("place", place.key[0], "")[:-1] in card.keys else {}
        elif place.kind == "feature" and not tied and not attached and not place.reflog.has_commits:
            found = index.having(*(key("place", place.key[0], name) for name in place.default_names))
        latest_first = sorted(found.keys() - tied - {*self.call.session.declined}, key=lambda each: found[each].rank)[
            ::-1
        ]
        return [self._candidate(each, "near", found[each]) for each in latest_first if found[each].unfinished]

    def _ties(self, place: Place) -> dict[str, tuple[str, Card]]:
        index, (worktree, branch) = self.call.index, place.key
        names = [branch, *place.reflog.former_names] if place.kind == "feature" else [branch]
        here = index.having(*(key("place", worktree, name) for name in names))
        if place.kind == "folder" and not (here and place.can_hold_threads):
            return {}
        names += [place.upstream] if place.kind == "feature" and place.upstream else []
        elsewhere = index.having(*(key("branch", repo, name) for repo in place.repos for name in names if name))
        ties: dict[str, tuple[str, Card]] = {}
        offers_only = place.kind in ("default", "folder")
        for thread_id, card in (elsewhere | here).items():
            if not (card.unfinished or (card.active and not offers_only) or card.listed):
                continue
            in_this_repository = thread_id in elsewhere and offers_only
            if in_this_repository or ((thread := index.head(thread_id)) and binding.still_holds(thread, place, names)):
                ties[thread_id] = ("offer" if offers_only else "place" if thread_id in here else "branch", card)
                self.why[thread_id] = f"it ran on {branch}" if branch else f"it ran in {worktree}"
        if place.kind == "feature" and not ties:
            from threadline.model.tickets import ticket_keys

            for ticket in ticket_keys(branch, branch=True):
                for thread_id, card in index.having(key("ticket", ticket)).items():
                    if card.unfinished and thread_id not in elsewhere | here:
                        ties[thread_id], self.why[thread_id] = ("ticket", card), f"the ticket {ticket}"
        return ties

    def _weigh(self, facts: Facts) -> None:
        """Whether the session continues each thread that it is only offered."""
        offered = [each for each in facts.candidates if facts.cleared or each.done or each.tie in ("offer", "near")]
        if not offered:
            return
        from threadline.actions.capture import requests_so_far
        from threadline.model.continuing import continues

        call, session = self.call, self.call.session
        requests = requests_so_far(call)
        for candidate in offered:
            if not candidate.held and (thread := call.index.head(candidate.id)):
                title = (
                    "" if session.left else session.captured.get("title", "")
                )  # a title outlives the work that it was for
                candidate.continues, self.why[thread.id] = continues(thread, requests, title, call.index.now)
                unasked = thread.id == session.shown or (candidate.tie == "near" and not requests)
                if candidate.continues == PERHAPS and unasked:
                    candidate.continues = NO


def _attached_thread(call: Call) -> str | None:
    """An automatic attachment ends with its thread."""
    thread = call.index.head(call.attached) if call.attached else None
    return thread.id if thread and (thread.status == "active" or call.session.pinned) else None


def _came_from(call: Call, home: dict[str, str] | None) -> str:
    if home is None:
        return "elsewhere" if any(each["kind"] != "folder" for each in call.session.homes) else "nowhere"
    if (home["worktree"], home["branch"]) != call.place.key:
        return home["kind"]
    # The same name can mean a new branch by now.
    reborn = call.place.kind == "feature" and (thread := call.index.head(call.session.thread))
    return "feature" if reborn and thread and binding.is_reborn(thread, call.place) else "here"


def _is_fresh(place: Place, made_its_commits: bool) -> bool:
    """`git switch -c x && git commit` in one step leaves a branch whose only commits are the session's."""
    if place.upstream and place.reflog.from_remote:
        return False
    own = branches.own_commits(place)
    return not own or (made_its_commits and not place.reflog.from_remote and place.reflog.steps <= 2)


def parent_thread(call: Call) -> Thread | None:
    """The thread on whose unmerged commits this branch is stacked."""
    place = call.place
    if place.kind != "feature" or not call.index.having(*(key("repo", repo) for repo in place.repos)):
        return None
    below, sharing = branches.stacked_on(place)
    for name in (*below, *sharing):
        found = call.index.having(*(key("branch", repo, name) for repo in place.repos))
        ids = [each for each, card in found.items() if card.unfinished and (name in below or each == call.session.left)]
        if ids:
            return call.index.head(max(ids, key=lambda each: found[each].rank[1]))
    return None
