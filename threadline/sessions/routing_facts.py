"""The one way to choose a thread: gathers the facts about a caller and its place, for `routing.choose`."""

from __future__ import annotations

import os

from threadline.git import branches
from threadline.git.layout import uses_jj
from threadline.git.place import Place
from threadline.sessions import binding, routing
from threadline.sessions.context import Context
from threadline.sessions.imported import is_for_elsewhere
from threadline.sessions.routing import NO, PERHAPS, Act, Candidate, Choice, Facts
from threadline.store.cards import Card
from threadline.system import paths
from threadline.text.errors import ThreadlineError
from threadline.threads.thread import Thread


def choose_thread(ctx: Context, act: Act, *, committed: bool = False) -> Choice:
    """It changes nothing. `committed` says that the session has just made a commit."""
    facts, session = Facts(act, ctx.place.kind), ctx.session
    facts.named, facts.in_session = _named(ctx, act), bool(session.id)
    if act == "delegate":
        facts.attached, facts.offered = ctx.attached, session.known.offered
    elif not facts.named:
        _gather(ctx, facts, committed)
    choice = routing.choose(facts)
    choice.why = next((each.why for each in facts.candidates if each.id == choice.thread), "")
    return choice


def own_threads(ctx: Context) -> list[str]:
    """The threads that this place is for, whatever the session is attached to."""
    return routing.own_threads(_candidates(ctx))


def _named(ctx: Context, act: Act) -> str | None:
    """For hooks, THREADLINE_THREAD holds until the session is attached by name, and a wrong one is no obstacle."""
    caller, is_pinned = ctx.caller, ctx.attached and ctx.session.attachment.pinned
    if not caller.thread or (
        caller.hook and (act == "delegate" or (is_pinned and caller.hook != "start") or ctx.refusal())
    ):
        return None
    from threadline.sessions.thread_names import named

    try:
        return named(ctx, caller.thread)
    except ThreadlineError as error:
        if not caller.hook:
            raise
        caller.log_hook_error(error)
        return None


def _gather(ctx: Context, facts: Facts, committed: bool) -> None:
    place, session, attachment = ctx.place, ctx.session, ctx.session.attachment
    thread = ctx.index.head(ctx.attached) if ctx.attached else None
    if thread and (thread.status == "active" or attachment.pinned):  # an automatic attachment ends with its thread
        home = binding.home_in(session, place)
        facts.attached, facts.pinned, facts.came_from = thread.id, attachment.pinned, _came_from(ctx, thread, home)
        facts.switched = home is not None and home["worktree"] == place.key[0]
        facts.loose = not (thread.recorded or thread.files) or (attachment.by_visit and not attachment.working)
    if not facts.attached or facts.came_from != "here":
        facts.candidates = _candidates(ctx)
        tied, cleared_at = {each.id for each in facts.candidates}, session.where.cleared_at
        # /clear sets aside the work where it was typed, not that of every place the session reaches later.
        facts.cleared = cleared_at is not None and (cleared_at == place.key or session.known.left in tied)
        if facts.attached and place.kind == "feature" and facts.came_from in ("default", "detached"):
            facts.fresh = _is_fresh(place, committed or not ctx.caller.hook or facts.came_from == "detached")
        if facts.act in ("write", "edit") and session.id:
            facts.candidates += _near(ctx, facts.attached, tied)
            _weigh(ctx, facts)
    if place.failure:
        ctx.caller.log_hook_error(place.failure)
        facts.git_failed = bool(ctx.caller.hook)


def _candidates(ctx: Context) -> list[Candidate]:
    known, cleared_at = ctx.session.known, ctx.session.where.cleared_at
    ties = _ties(ctx)
    before_clear = ctx.index.card(known.left) if cleared_at == ctx.place.key and not ties else None
    if before_clear and before_clear.unfinished:
        ties[known.left] = ("offer", before_clear, "")
    first = (known.offered, known.left if cleared_at else "")
    # In a monorepo, the folder where the caller began says which of the checkout's threads it is about.
    folder = ctx.session.where.started_in or os.path.realpath(ctx.caller.cwd)
    is_inside = folder != ctx.place.folder and paths.contains(ctx.place.folder, folder)
    nearness = {
        each.id: _worked_under(each, folder, ctx.place.folder) for each in ctx.index.heads(ties if is_inside else ())
    }
    ties |= {each: ("aside", *tie[1:]) for each, tie in ties.items() if tie[0] == "offer" and nearness.get(each, 0) < 0}
    order = sorted(ties, key=lambda each: (each in first, nearness.get(each, 0), ties[each][1].rank[1], each))[::-1]
    return [_candidate(ctx, each, *ties[each]) for each in order if each not in ctx.session.declined]


def _worked_under(thread: Thread, folder: str, top: str) -> float:
    """The share of its edits and starts that were in the folder; -1 when all were elsewhere, 0 when nothing tells."""
    below, sessions = os.path.relpath(folder, top), thread.sessions.values()
    begun = [
        os.path.relpath(each["cwd"], each["worktree"]) for each in sessions if "cwd" in each and "worktree" in each
    ]
    known = [*thread.files, *(name for name in begun if name[0] != ".")]
    inside = [
        name
        for name in known
        if paths.contains(below, name) or paths.contains(folder, name) or paths.contains(name, below)
    ]
    if inside:
        return 1 if 2 * len(inside) >= len(known) else len(inside) / len(known)
    return -1 if any("/" in name or name in begun for name in known) else 0


def _candidate(ctx: Context, thread_id: str, tie: str, card: Card, why: str = "") -> Candidate:
    others = [each for each in ctx.sessions_on(thread_id) if each is not ctx.session]
    held = any(each.is_at_work or not each.process.is_shared for each in others)  # an idle one may have been closed
    candidate = Candidate(thread_id, tie, done=card.word == "complete", held=held)
    candidate.why = why
    return candidate


def _near(ctx: Context, attached: str | None, tied: set[str]) -> list[Candidate]:
    """On a default branch, the thread just left; on a branch made by hand with no commits, the default's."""
    index, place, found = ctx.index, ctx.place, {}
    left = attached or ctx.session.known.left
    if place.kind == "default" and left:
        in_checkout = index.open_threads_in_checkout(place.key[0])
        found = {left: in_checkout[left]} if left in in_checkout else {}
    elif place.kind == "feature" and not tied and not attached and not place.reflog.has_commits:
        found = index.threads_at(place.key[0], *place.default_names)
    oldest_first = sorted(found.keys() - tied - {*ctx.session.declined}, key=lambda each: found[each].rank)
    return [_candidate(ctx, each, "near", found[each]) for each in oldest_first[::-1] if found[each].unfinished]


def _ties(ctx: Context) -> dict[str, tuple[str, Card, str]]:
    """For each thread with a tie to the place: the tie, its card, and the tie in words."""
    index, place, (worktree, branch) = ctx.index, ctx.place, ctx.place.key
    names = [branch, *place.reflog.former_names] if place.kind == "feature" else [branch]
    here = index.threads_at(worktree, *names)
    if place.kind == "folder" and not (here and place.can_hold_threads):
        return _ties_from_above(ctx)
    names += [place.upstream] if place.kind == "feature" and place.upstream else []
    elsewhere = index.threads_on_branches(place.repos, names)
    ties: dict[str, tuple[str, Card, str]] = {}
    offers_only, why = place.kind in ("default", "folder"), f"it ran on {branch}" if branch else f"it ran in {worktree}"
    for thread_id, card in (elsewhere | here).items():
        if not (card.unfinished or (card.active and not offers_only) or card.listed):
            continue
        in_this_repository = thread_id in elsewhere and offers_only
        if in_this_repository or ((thread := index.head(thread_id)) and binding.still_holds(thread, place, names)):
            ties[thread_id] = ("offer" if offers_only else "place" if thread_id in here else "branch", card, why)
    if place.kind == "feature" and not ties:
        from threadline.text.tickets import ticket_keys

        for ticket in ticket_keys(branch, branch=True):
            for thread_id, card in index.open_threads_with_ticket(ticket).items():
                head = index.head(thread_id) if card.unfinished and thread_id not in elsewhere | here else None
                if head and not is_for_elsewhere(head, place):
                    ties[thread_id] = ("ticket", card, f"the ticket {ticket}")
        if not ties and uses_jj(place.folder):
            return _ties_by_files(ctx)
    return ties


def _ties_by_files(ctx: Context) -> dict[str, tuple[str, Card, str]]:
    """With jj a bookmark is often made after the work, and a new name leaves no trace. Its files tell whose it is."""
    place, ties = ctx.place, {}
    changed = branches.own_files(place)
    for thread_id, card in ctx.index.open_threads_in_checkout(place.key[0]).items() if changed else ():
        thread = ctx.index.head(thread_id) if card.unfinished else None
        if thread and thread.files and thread.files.keys() <= changed:
            names = {bind.get("branch", "") for bind in thread.places.values()} - place.default_names
            if not any(branches.tip(place, f"refs/heads/{name}") for name in names if name):
                ties[thread_id] = ("branch", card, "the bookmark has its files")
    return ties


def _ties_from_above(ctx: Context) -> dict[str, tuple[str, Card, str]]:
    """Outside git, the threads that began in a folder further up, and worked in this one."""
    folder, ties = ctx.place.key[0], {}
    above = [name for name in paths.lineage(folder) if isinstance(name, str) and name != folder]
    for thread_id, card in ctx.index.open_threads_in_folders(above).items():
        thread = ctx.index.head(thread_id) if card.unfinished else None
        tops = [bind["worktree"] for bind in thread.places.values() if bind.get("folder")] if thread else []
        if thread and any(_worked_under(thread, folder, top) > 0 for top in tops if top in above):
            ties[thread_id] = ("offer", card, "")
    return ties


def _weigh(ctx: Context, facts: Facts) -> None:
    """Whether the session continues each thread that it is only offered."""
    offered = [
        each for each in facts.candidates if facts.cleared or each.done or each.tie in ("offer", "near", "aside")
    ]
    if not offered:
        return
    from threadline.sessions.continuing import continues
    from threadline.sessions.transcripts import requests_so_far

    known, requests = ctx.session.known, requests_so_far(ctx.session, ctx.root.capture)
    title = "" if known.left else ctx.session.captured.get("title", "")  # it outlives the work that it was for
    for candidate in offered:
        if not candidate.held and (thread := ctx.index.head(candidate.id)):
            candidate.continues, candidate.why = continues(thread, requests, title, ctx.index.now)
            unasked = thread.id == known.shown or (candidate.tie == "near" and not requests)
            if candidate.continues == PERHAPS and unasked:
                candidate.continues = NO


def _came_from(ctx: Context, thread: Thread, home: dict[str, str] | None) -> str:
    if home is None:
        in_git = any(each["kind"] != "folder" for each in ctx.session.attachment.bound_places)
        return "elsewhere" if in_git else "nowhere"
    if (home["worktree"], home["branch"]) != ctx.place.key:
        return home["kind"]
    # The same name can mean a new branch by now.
    return "feature" if ctx.place.kind == "feature" and binding.branch_was_recreated(thread, ctx.place) else "here"


def _is_fresh(place: Place, made_its_commits: bool) -> bool:
    """`git switch -c x && git commit` in one step leaves a branch whose only commits are the session's."""
    if place.upstream and place.reflog.from_remote:
        return False
    own = branches.own_commits(place)
    return not own or (made_its_commits and not place.reflog.from_remote and place.reflog.steps <= 2)


def parent_thread(ctx: Context) -> Thread | None:
    """The thread on whose unmerged commits this branch is stacked."""
    place = ctx.place
    if place.kind != "feature" or not ctx.index.open_threads_in_repos(place.repos):
        return None
    below, sharing = branches.stacked_on(place)
    for name in (*below, *sharing):
        found = ctx.index.threads_on_branches(place.repos, [name])
        ids = [
            each
            for each, card in found.items()
            if card.unfinished and (name in below or each == ctx.session.known.left)
        ]
        if ids:
            return ctx.index.head(max(ids, key=lambda each: found[each].rank[1]))
    return None
