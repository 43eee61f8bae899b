"""What a session with no thread is told once its first request says what it is for.

Hard evidence puts it on a thread. Otherwise it gets a brief, or a few rows for the agent to judge by, or nothing.
"""

from __future__ import annotations

from threadline.clients.steps import Continues, Plan, Step
from threadline.features.brief import gather
from threadline.features.brief.briefing import Briefing
from threadline.features.brief.pointers import earlier_work
from threadline.features.brief.telling import tell
from threadline.features.tracking import follow
from threadline.sessions import attachment, continuing, tend_cards
from threadline.sessions.context import Context
from threadline.sessions.derived_state import derived_state_of
from threadline.sessions.git_news import learn_from_git
from threadline.sessions.imported import is_for_elsewhere
from threadline.sessions.routing import CLEARLY
from threadline.sessions.routing_facts import offered_here, recent_here
from threadline.text import subjects
from threadline.threads.thread import Thread

_MOST_ROWS = 3
_MOST_RANKED = 60


def on_first_request(ctx: Context, request: str, steps: list[Step]) -> tuple[Briefing | None, str]:
    """A brief, or else rows of earlier work, or neither. `steps` are those in the request."""
    if any(isinstance(step, Plan) for step in steps) and not ctx.refusal():
        _join_where_it_was_planned(ctx, steps)
        if ctx.attached:
            return _brief(ctx, ctx.attached, "attached"), ""

    latest = continuing.meant_by(request, (derived_state_of(ctx, thread) for thread in recent_here(ctx)))
    if latest and continuing.leans_on(latest, request):
        ctx.session.known.offer(latest.id)
        return _brief(ctx, latest.id, "offered"), ""

    alike = _most_alike(ctx, request)
    clear = [thread for thread in alike if continuing.continues(thread, [request], "", ctx.index.now)[0] == CLEARLY]
    if len(clear) == 1 and clear[0].id in offered_here(ctx) and not ctx.session.known.briefed:
        ctx.session.known.offer(clear[0].id)
        return _brief(ctx, clear[0].id, "offered"), ""

    untold = [thread.id for thread in alike if thread.id not in ctx.session.known.briefed]
    learn_from_git(ctx, untold)
    return None, earlier_work([derived_state_of(ctx, thread) for thread in ctx.index.heads(untold)])


def _join_where_it_was_planned(ctx: Context, steps: list[Step]) -> None:
    """A client can clear the context as the person accepts a plan. That is one conversation, and sets nothing aside."""
    session = ctx.session
    thread_id = session.known.left if session.where.cleared_at else ""
    for step in steps:
        if isinstance(step, Continues):
            its_threads = ctx.index.heads(ctx.index.threads_of_session(step.session_id))
            thread_id = _last_of(step.session_id, its_threads) or thread_id
    thread = ctx.index.head(thread_id) if thread_id else None
    if thread and thread.status == "active":
        attachment.join(ctx, thread.id, "it carries out the plan made there")
    else:
        session.where.forget_clear()
        follow.follow(ctx, "arrive")


def _last_of(session_id: str, threads: list[Thread]) -> str:
    """The thread that the session was on when it ended."""
    for thread in threads:
        record = thread.sessions.get(session_id)
        if record and not record.get("left"):
            return thread.id
    return ""


def _most_alike(ctx: Context, request: str) -> list[Thread]:
    """The repository's recent threads that are most like the request, finished ones too and in any worktree."""
    place = ctx.place
    cards = ctx.index.recent_threads([place.key[0]], place.repos, most_finished=_MOST_RANKED)
    thread_ids = [thread_id for thread_id in cards if thread_id not in ctx.session.declined][:_MOST_RANKED]
    threads = {thread.id: thread for thread in ctx.index.heads(thread_ids) if not is_for_elsewhere(thread, place)}
    texts = {thread_id: continuing.summed_up(thread) for thread_id, thread in threads.items()}
    return [threads[thread_id] for thread_id in subjects.most_alike(request, texts)[:_MOST_ROWS]]


def _brief(ctx: Context, thread_id: str, relation: str) -> Briefing | None:
    """The thread's brief, unless the session has had it."""
    if thread_id in ctx.session.known.briefed:
        return None
    briefing, _ = gather.of_thread(ctx, thread_id, relation, [])
    if briefing.derived:
        tend_cards.show_next_action(ctx, briefing.derived.thread, only_own=True)
    return tell(ctx, briefing)
