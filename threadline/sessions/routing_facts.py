"""The one way to choose a thread: gathers the facts about a caller and its place, for `routing.choose`."""

from __future__ import annotations

import os
from collections.abc import Iterator

from threadline.git import branches
from threadline.git.place import Place
from threadline.sessions import binding, routing
from threadline.sessions.context import Context
from threadline.sessions.routing import NO, PERHAPS, RECENT, Act, Candidate, Choice, Facts
from threadline.sessions.state import SessionState
from threadline.sessions.ties import Tie, share_of_work_under, ties_to
from threadline.store.index import Index
from threadline.system import paths
from threadline.text import times
from threadline.text.errors import ThreadlineError
from threadline.threads.thread import Thread


def choose_thread(ctx: Context, act: Act, *, committed: bool = False) -> Choice:
    """Which thread the caller's act is for. It changes nothing. `committed`: the session has just made a commit."""
    facts = Facts(act, ctx.place.kind)
    facts.named = _named(ctx, act)
    facts.in_session = bool(ctx.session.id)
    if act == "delegate":
        facts.attached = ctx.attached
        facts.offered = ctx.session.known.offered
    elif not facts.named:
        _add_own_thread(facts, ctx)
        if not facts.attached or facts.came_from != "here":
            _add_other_threads(facts, ctx, committed)
        if ctx.place.failure:
            ctx.caller.log_hook_error(ctx.place.failure)
            facts.git_failed = bool(ctx.caller.hook)
    choice = routing.choose(facts)
    for candidate in facts.candidates:
        if candidate.id == choice.thread and choice.action in ("join", "offer", "show"):
            choice.why = candidate.why
            choice.is_a_guess = choice.action != "join" and (ctx.place.is_shared or candidate.tie == "leftovers")
    return choice


def own_threads(ctx: Context) -> list[str]:
    """The threads that this place is for, whatever the session is attached to."""
    return routing.own_threads(_candidates(ctx))


def offered_here(ctx: Context) -> list[str]:
    """The unfinished threads that a session here joins by continuing them."""
    return [candidate.id for candidate in _candidates(ctx) if not candidate.held]


def recent_here(ctx: Context) -> Iterator[Thread]:
    """The work that "go on" may mean here, the latest first. Not what is held, or was finished days ago."""
    ties = _ties_in_order(ctx, with_finished=True)
    for candidate in _as_candidates(ctx, ties):
        card = ties[candidate.id].card
        is_recent = (times.age(card.last_active, ctx.index.now) or 0) <= RECENT
        if not candidate.held and candidate.tie != "aside" and (card.unfinished or is_recent):
            yield from ctx.index.heads([candidate.id])


def _named(ctx: Context, act: Act) -> str | None:
    """The thread that the caller named, if any.

    For hooks, THREADLINE_THREAD holds until the session is attached by name, and a wrong one is only logged.
    """
    caller = ctx.caller
    if not caller.thread:
        return None
    if caller.hook:
        is_pinned = ctx.attached and ctx.session.attachment.pinned
        if act == "delegate" or (is_pinned and caller.hook != "start") or ctx.refusal():
            return None
    from threadline.sessions.thread_names import named

    try:
        return named(ctx, caller.thread)
    except ThreadlineError as error:
        if not caller.hook:
            raise
        caller.log_hook_error(error)
        return None


def _add_own_thread(facts: Facts, ctx: Context) -> None:
    """Add the facts about the thread that the session is on. An automatic attachment ends with its thread."""
    attachment = ctx.session.attachment
    thread = ctx.index.head(ctx.attached) if ctx.attached else None
    if thread is None or (thread.status != "active" and not attachment.pinned):
        return
    home = binding.home_in(ctx.session, ctx.place)
    is_a_conversation = not thread.recorded and not thread.files
    facts.attached = thread.id
    facts.pinned = attachment.pinned
    facts.came_from = _came_from(ctx.session, ctx.place, thread)
    facts.switched = home is not None and home["worktree"] == ctx.place.key[0]
    facts.loose = is_a_conversation or (attachment.by_visit and not attachment.working)


def _came_from(session: SessionState, place: Place, thread: Thread) -> str:
    """Where the session's attachment was made, seen from this place: see `Facts.came_from`."""
    home = binding.home_in(session, place)
    if home is None:
        is_in_git = any(bound["kind"] != "folder" for bound in session.attachment.bound_places)
        return "elsewhere" if is_in_git else "nowhere"
    if (home["worktree"], home["branch"]) != place.key:
        return home["kind"]
    if place.kind == "feature" and binding.branch_was_recreated(thread, place):
        return "feature"  # the same name means a new branch by now
    return "here"


def _add_other_threads(facts: Facts, ctx: Context, committed: bool) -> None:
    """Add the threads that the caller could go to, and the facts that decide whether it does."""
    place, session = ctx.place, ctx.session
    facts.candidates = _candidates(ctx)
    tied = {candidate.id for candidate in facts.candidates}
    if cleared_at := session.where.cleared_at:
        # /clear sets aside the work where it was typed, not that of every place the session reaches later.
        facts.cleared = cleared_at == place.key or session.known.left in tied
    if facts.attached and place.kind == "feature" and facts.came_from in ("default", "detached"):
        facts.fresh = _is_fresh(place, committed or not ctx.caller.hook or facts.came_from == "detached")
    if facts.act in ("write", "edit") and session.id:
        near = _near(ctx.index, place, facts.attached, session.known.left, has_ties=bool(tied))
        near = {thread_id: tie for thread_id, tie in near.items() if thread_id not in tied}
        facts.candidates += _as_candidates(ctx, near)
        _weigh(facts, session, ctx.index, ctx.root.capture)


def _candidates(ctx: Context) -> list[Candidate]:
    """The threads that the caller could go to at its place, the likeliest first. That is the one it was offered."""
    offered = ctx.session.known.offered
    is_finished = bool(offered) and (card := ctx.index.card(offered)) is not None and not card.unfinished
    ties = _ties_in_order(ctx, with_finished=is_finished)
    if is_finished and ctx.place.is_shared:
        ties = {thread_id: tie for thread_id, tie in ties.items() if tie.card.unfinished or thread_id == offered}
    return sorted(_as_candidates(ctx, ties), key=lambda candidate: candidate.id != offered)


def _ties_in_order(ctx: Context, with_finished: bool) -> dict[str, Tie]:
    """The threads with a tie to the call's place, the latest first."""
    index, place, session = ctx.index, ctx.place, ctx.session
    ties = ties_to(index, place, with_finished=with_finished)
    before_clear = session.known.left if session.where.cleared_at else ""
    if not ties and session.where.cleared_at == place.key and (card := index.card(before_clear)) and card.unfinished:
        ties[before_clear] = Tie("offer", card)

    # In a monorepo, the folder where the caller began says which of the checkout's threads it is about.
    folder = session.where.started_in or os.path.realpath(ctx.caller.cwd)
    shares = {}
    if folder != place.folder and paths.contains(place.folder, folder):
        shares = {thread.id: share_of_work_under(thread, folder, place.folder) for thread in index.heads(ties)}
    for thread_id, share in shares.items():
        if share < 0 and ties[thread_id].kind == "offer":
            ties[thread_id] = ties[thread_id]._replace(kind="aside")

    def likelihood(thread_id: str) -> tuple[bool, float, str, str]:
        return thread_id == before_clear, shares.get(thread_id, 0), ties[thread_id].card.last_active, thread_id

    return {thread_id: ties[thread_id] for thread_id in sorted(ties, key=likelihood, reverse=True)}


def _near(index: Index, place: Place, attached: str | None, left: str, has_ties: bool) -> dict[str, Tie]:
    """The unfinished threads next door, the latest first.

    On a default branch, that is the thread just left. On a branch with no commits yet, the default branch's.
    """
    worktree = place.key[0]
    cards = {}
    if place.kind == "default" and (attached or left):
        in_checkout = index.open_threads_in_checkout(worktree)
        cards = {thread_id: card for thread_id, card in in_checkout.items() if thread_id == (attached or left)}
    elif place.kind == "feature" and not has_ties and not attached and not place.reflog.has_commits:
        cards = index.threads_at(worktree, *place.default_names)
    latest_first = sorted(cards, key=lambda thread_id: cards[thread_id].rank, reverse=True)
    return {thread_id: Tie("near", cards[thread_id]) for thread_id in latest_first if cards[thread_id].unfinished}


def _as_candidates(ctx: Context, ties: dict[str, Tie]) -> list[Candidate]:
    """Without the threads that the session was detached from."""
    candidates = []
    for thread_id, tie in ties.items():
        if thread_id in ctx.session.declined:
            continue
        others = [other for other in ctx.sessions_on(thread_id) if other is not ctx.session]
        # Where one process runs many sessions, an idle one may have been closed.
        is_held = any(other.is_at_work or not other.process.is_shared for other in others)
        candidates.append(Candidate(thread_id, tie.kind, done=tie.card.word == "complete", held=is_held, why=tie.why))
    return candidates


def _weigh(facts: Facts, session: SessionState, index: Index, keeps_text: bool) -> None:
    """Judge how surely the session continues each thread that it is only offered."""
    offered = [candidate for candidate in facts.candidates if facts.cleared or candidate.is_only_offered]
    if not offered:
        return
    from threadline.sessions.continuing import continues
    from threadline.sessions.unread import requests_so_far

    requests = requests_so_far(session, keeps_text)
    title = "" if session.known.left else session.captured.get("title", "")  # it outlives the work that it was for
    for candidate in offered:
        thread = None if candidate.held else index.head(candidate.id)
        if thread is None:
            continue
        candidate.continues, candidate.why = continues(thread, requests, title, index.now)
        was_never_offered = thread.id == session.known.shown or (candidate.tie == "near" and not requests)
        if candidate.continues == PERHAPS and was_never_offered:
            candidate.continues = NO


def _is_fresh(place: Place, made_its_commits: bool) -> bool:
    """True if the branch holds no work but the session's own, as after `git switch -c x && git commit`."""
    if place.upstream and place.reflog.from_remote:
        return False
    if not branches.own_commits(place):
        return True
    return made_its_commits and not place.reflog.from_remote and place.reflog.steps <= 2


def parent_thread(ctx: Context) -> Thread | None:
    """The thread on whose unmerged commits this branch is stacked."""
    index, place = ctx.index, ctx.place
    if place.kind != "feature" or not index.open_threads_in_repos(place.repos):
        return None
    below, sharing = branches.stacked_on(place)
    for branch in (*below, *sharing):
        cards = index.threads_on_branches(place.repos, [branch])
        thread_ids = [thread_id for thread_id, card in cards.items() if card.unfinished]
        if branch not in below:  # it only shares commits, which counts for the thread that the session has just left
            thread_ids = [thread_id for thread_id in thread_ids if thread_id == ctx.session.known.left]
        if thread_ids:
            return index.head(max(thread_ids, key=lambda thread_id: cards[thread_id].rank[1]))
    return None
