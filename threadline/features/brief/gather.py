"""Gathers what a session is told: a thread's brief, or the short board."""

from itertools import islice

from threadline.events.event import Draft
from threadline.features.brief.briefing import Briefing
from threadline.sessions import tend_cards
from threadline.sessions.caller import Caller
from threadline.sessions.context import Context, enter
from threadline.sessions.derived_state import ancestors, check_git, derived_state_of
from threadline.sessions.git_news import learn_from_git, sweep_repository
from threadline.sessions.imported import is_for_elsewhere
from threadline.sessions.routing import Choice
from threadline.sessions.routing_facts import choose_thread, own_threads, parent_thread
from threadline.store import link_checks
from threadline.store.cards import Card
from threadline.store.index import Index
from threadline.threads.thread import Thread, place_key

_ROWS = 5
_RELATIONS = {"offer": "offered", "show": "shown"}


def for_choice(ctx: Context, choice: Choice) -> tuple[Briefing, list[Draft]]:
    """The brief, and the drafts for what git showed that the thread's log does not yet hold."""
    session = ctx.session
    if choice.thread and choice.action == "offer":
        session.known.offer(choice.thread)
    elif choice.thread and choice.action == "show":
        session.known.show(choice.thread)
    return of_thread(ctx, choice.thread, _RELATIONS.get(choice.action, "attached"), choice.others)


def of_thread(ctx: Context, thread_id: str | None, relation: str, others: list[str]) -> tuple[Briefing, list[Draft]]:
    from threadline.sessions.git_drift import changed_since, missing_work

    index = ctx.index
    if thread_id and relation != "attached":
        learn_from_git(ctx, [thread_id])
    thread = index.head(thread_id) if thread_id else None
    briefing, evidence = Briefing(None, relation), []
    if thread:
        briefing.missing_work = missing_work(thread, ctx.place) if ctx.place.checkout else ""
        evidence = check_git(ctx, thread)
        briefing.derived, briefing.checked = derived_state_of(ctx, thread), link_checks.last_check(ctx.root, thread.id)
        if not any(each.attachment.working for each in ctx.sessions_on(thread.id)):
            briefing.changed_files, briefing.moved_from = changed_since(thread)
        lineage = ancestors(index, thread)
    else:
        here = index.open_threads_in_repos(ctx.place.repos) | index.threads_at(*ctx.place.key)
        listed = _listed(ctx.index)
        others = sorted(listed, key=lambda other: (other in here, listed[other].rank))[::-1]
        parent = parent_thread(ctx) if listed else None
        lineage = [parent, *ancestors(index, parent)] if parent else []
    rows = _rows(ctx, others)
    learn_from_git(ctx, [ancestor.id for ancestor in lineage])
    if ctx.caller.hook == "start":
        sweep_repository(ctx, but=thread_id)
    briefing.ancestors = [derived_state_of(ctx, index.head(ancestor.id) or ancestor) for ancestor in lineage]
    briefing.others = [derived_state_of(ctx, head) for head in rows]
    briefing.open_count = index.count_listed() - bool(thread_id and _is_listed(ctx.index, thread_id))
    mentioned = [*(head.id for head in (*rows, *lineage)), *([thread.id] if thread else [])]
    briefing.names = index.short_names(mentioned)
    briefing.place, briefing.here, briefing.stale = place_key(*ctx.place.key), ctx.place, index.stale
    return briefing, evidence


def _listed(index: Index) -> dict[str, Card]:
    return {thread_id: card for thread_id, card in index.open_threads().items() if card.listed}


def _is_listed(index: Index, thread_id: str) -> bool:
    card = index.card(thread_id)
    return bool(card and card.listed)


def _rows(ctx: Context, thread_ids: list[str]) -> list[Thread]:
    """The first few that may be told here, without those that git now shows to be finished.

    No more heads are read than that takes.
    """
    heads = filter(None, map(ctx.index.head, thread_ids))
    candidates = (head.id for head in heads if not is_for_elsewhere(head, ctx.place))
    rows: list[str] = []
    while batch := list(islice(candidates, _ROWS - len(rows))):
        were_listed = [thread_id for thread_id in batch if _is_listed(ctx.index, thread_id)]
        learn_from_git(ctx, batch)
        gone_quiet = [thread_id for thread_id in were_listed if not _is_listed(ctx.index, thread_id)]
        rows += [thread_id for thread_id in batch if thread_id not in gone_quiet]
    return ctx.index.heads(rows)


def wind_back(ctx: Context, briefing: Briefing, thread_id: str, version: int) -> None:
    from threadline.store.versions import thread_at

    briefing.derived, briefing.version = derived_state_of(ctx, thread_at(ctx.index.root, thread_id, version)), version


def on_request(ctx: Context) -> Briefing:
    """The brief of the named thread, or what a session here is told. It changes nothing."""
    choice = choose_thread(ctx, "read")
    if not ctx.caller.thread:
        return for_choice(ctx, choice)[0]
    return of_thread(ctx, choice.thread, "attached" if choice.thread == ctx.attached else "recalled", [])[0]


def on_arrival(ctx: Context, choice: Choice | None) -> Briefing | None:
    """The brief of a thread that the session has just joined, or whose own place it has just reached, once for each."""
    session = ctx.session
    just_walked_in = session.where.visit(ctx.cwd_place.key)
    if choice and choice.thread and choice.action != "use":
        is_joined = choice.action in ("join", "pin")
        # What another session starts next door is no reason to speak.
        is_offered = choice.action in _RELATIONS and just_walked_in and not choice.is_a_guess
        if choice.thread in session.known.briefed or not (is_joined or is_offered):
            return None
        briefing, _ = for_choice(ctx, choice)
        if briefing.derived:
            tend_cards.show_next_action(ctx, briefing.derived.thread, only_own=True)
        return briefing

    threads_there = choice.others if choice and choice.action == "use" else []
    walked_elsewhere = just_walked_in and ctx.cwd_place.key != ctx.place.key and ctx.cwd_place.checkout
    if not threads_there and walked_elsewhere and ctx.root_of(ctx.cwd_place) is ctx.root:
        ctx = ctx.go_to(ctx.cwd_place, ctx.root)
        threads_there = own_threads(ctx)
    threads_there = [thread_id for thread_id in threads_there if thread_id != session.thread]
    if not threads_there or threads_there[0] in session.known.briefed:
        return None
    briefing, _ = of_thread(ctx, threads_there[0], "visiting", threads_there[1:])
    briefing.own_thread = session.thread
    return briefing


def for_subagent(caller: Caller) -> Briefing | None:
    """The parent's thread, or the one that it was offered."""
    ctx = enter(caller)
    where = ctx.session.where
    in_another_root = ctx.cwd_place.checkout and ctx.root_of(ctx.cwd_place).name != where.root and not where.edited_in
    if where.root not in ctx.roots.by_name or in_another_root:
        return None
    choice = choose_thread(ctx := ctx.go_to(ctx.place, ctx.roots.named(where.root)), "delegate")
    if not (thread := choice.thread and ctx.index.head(choice.thread)):
        return None
    briefing = Briefing(derived_state_of(ctx, thread), _RELATIONS.get(choice.action, "attached"))
    briefing.ancestors, briefing.here = (
        [derived_state_of(ctx, each) for each in ancestors(ctx.index, thread)],
        ctx.place,
    )
    return briefing
