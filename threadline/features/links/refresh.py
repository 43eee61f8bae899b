"""Asks local git and GitHub about some threads, and appends what changed. None of it is activity, or a session's."""

from concurrent.futures import ThreadPoolExecutor

from threadline.events import make
from threadline.events.event import content
from threadline.events.schema import Draft
from threadline.features.links import github_facts
from threadline.features.links.github_queries import Inquiry
from threadline.features.links.view import Refreshed
from threadline.features.record.writing import checked
from threadline.git import run
from threadline.sessions import lookup
from threadline.sessions.context import Context
from threadline.sessions.derived_state import awaited_and_finished, awaited_threads, derived_state_of
from threadline.sessions.git_facts import new_evidence
from threadline.store import link_checks, threads
from threadline.store.index import Index
from threadline.system.locks import Busy, Lock
from threadline.text import times
from threadline.text.errors import ThreadlineError, UsageError
from threadline.threads import waits
from threadline.threads.states import FORGOTTEN_AFTER, DerivedState
from threadline.threads.thread import Thread, place_key

_LAST_LOOK_WITHIN = 2 * FORGOTTEN_AFTER


def refresh(ctx: Context) -> Refreshed:
    """The named or current thread, and those that it waits for; where there is none, as `refresh_all`.

    Call it without the session's lock: a session's hooks must not wait for the network.
    """
    try:
        ctx, thread_id = lookup.to_change(ctx)
    except UsageError:
        if ctx.caller.thread:
            raise
        return refresh_all(ctx)
    awaited = awaited_threads(ctx.index, lookup.head_of(ctx, thread_id))
    return _check(ctx, [thread_id, *(other.id for other in awaited.values())])


def refresh_all(ctx: Context) -> Refreshed:
    """The threads on the root's board. Finished ones are left as they are, so the cost follows the open work."""
    ctx.require_writable()
    cards, now = ctx.index.all_threads(), ctx.index.now
    listed = [thread_id for thread_id, card in cards.items() if card.listed]
    working = [
        each.thread for each in ctx.running_sessions if each.attachment.working and each.where.root == ctx.root.name
    ]
    if not cards:
        return _check(ctx, [])
    link_checks.note_attempt(ctx.root, now)
    # One that has lately been forgotten gets a last look: it may have an open PR or edits that no refresh saw.
    earliest, latest = times.shifted(now, -_LAST_LOOK_WITHIN), times.shifted(now, -FORGOTTEN_AFTER)
    lately = {each: card.rank[1] for each, card in cards.items() if card.word == "forgotten"}
    lately = {each: active for each, active in lately.items() if earliest < active <= latest}
    unseen = ctx.index.heads(each for each, _ in lately.items() - link_checks.last_looks(ctx.root).items())
    faded = [thread.id for thread in unseen if not (thread.override or DerivedState(thread, now).is_conversation)]
    result = _check(ctx, sorted({*listed, *working, *faded}))
    link_checks.note_last_looks(ctx.root, lately)
    return result


def refresh_in_background(ctx: Context) -> None:
    """What the process that `start_in_background_if_due` starts does."""
    try:
        with Lock(ctx.root.local("refresh.lock"), patience=1):  # a board may hold it for a moment
            refresh_all(ctx)
    except Busy:
        return


def _check(ctx: Context, thread_ids: list[str]) -> Refreshed:
    result = Refreshed(ctx.index.now)
    found = _read(ctx.index, list(dict.fromkeys(thread_ids)))
    words = {thread.id: derived_state_of(ctx, thread).word for thread in found}
    result.appended = {thread.id: [] for thread in found}
    _from_git(ctx.index, found, result)
    _from_github(ctx, _read(ctx.index, list(words)), result)
    # Last, since the threads that are waited for may only just have finished.
    for thread in _read(ctx.index, list(words)):
        _append(ctx.index, result, thread, _ended_by_the_logs(ctx, thread))
    for thread in _read(ctx.index, list(words)):
        result.states[thread.id] = (words[thread.id], derived_state_of(ctx, thread).word)
    return result


def _read(index: Index, thread_ids: list[str]) -> list[Thread]:
    return [_with_links_and_waits(index, head) for head in index.heads(thread_ids)]


def _with_links_and_waits(index: Index, head: Thread) -> Thread:
    return index.whole(head.id) if head.omitted.keys() & {"links", "waits"} else head


def _from_git(index: Index, found: list[Thread], result: Refreshed) -> None:
    def ask(thread: Thread) -> list[Draft]:
        try:
            return new_evidence(thread)
        except ThreadlineError as failure:
            result.problems.append(failure)
            return []

    # Enough workers that a few slow repositories do not hold up the rest.
    with run.asking_once(), ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(ask, found))
    for thread, drafts in zip(found, answers, strict=True):
        _append(index, result, thread, drafts)


def _from_github(ctx: Context, found: list[Thread], result: Refreshed) -> None:
    asked = {thread.id: github_facts.questions(thread) for thread in found}
    inquiry = Inquiry([question for questions in asked.values() for question in questions])
    result.problems += inquiry.problems
    for thread in found:
        links = [checked(draft)[0] for draft in github_facts.link_drafts(thread, inquiry.answers)]
        drafts = [link for link in links if link != content(thread.links.get(link["ref"], {}))]
        for wait in thread.waits.values():
            over_already = waits.ending(thread, wait, result.now, {})
            if not over_already and (why := github_facts.why_wait_ended(thread, wait, inquiry.answers)):
                drafts.append(make.resolve(wait["id"], why))
        written = _append(ctx.index, result, thread, drafts)
        # A branch on another kind of forge is nothing to report; a link to a GitHub that gh does not know is.
        due = [each for each in asked[thread.id] if each.about != "branch" or each not in inquiry.skipped]
        for host in {each.host for each in due if each in inquiry.skipped}:
            result.problems.append(
                ThreadlineError(f"gh is not logged in to {host}", f"gh auth login --hostname {host}")
            )
        if not all(each in inquiry.answers or each in inquiry.missing for each in due):
            linked = (link["ts"] for link in thread.links.values() if "status" in link)
            result.unanswered[thread.id] = link_checks.last_check(ctx.root, thread.id) or max(linked, default=None)
        elif due and written:
            dead = {ref for ref, link in thread.links.items() if github_facts.about_link(link) in inquiry.missing}
            link_checks.note_dead_links(ctx.root, thread, dead)
            link_checks.note_check(ctx.root, thread.id, result.now)


def _ended_by_the_logs(ctx: Context, thread: Thread) -> list[Draft]:
    """A wait that is over stays over, even when the thread or PR that it was for is reopened."""
    finished, drafts = awaited_and_finished(ctx.index, thread, ctx), []
    for wait in thread.waits.values():
        if waits.kind_of(wait) != "time" and (ended := waits.ending(thread, wait, ctx.index.now, finished)):
            # An end that someone has seen is dated when it happened, or it would be news again.
            when = {"ts": ended[0]} if ended[0] <= thread.seen else {}
            drafts.append(make.resolve(wait["id"], ended[1]) | when)
    return drafts


def _append(index: Index, result: Refreshed, read: Thread, drafts: list[Draft]) -> bool:
    """What others wrote since the thread was `read` is newer than these drafts, and stays."""

    def still_news(head: Thread) -> list[Draft]:
        now = _with_links_and_waits(index, head)
        return [draft | {"by": "tool"} for draft in drafts if _replaced(now, draft) == _replaced(read, draft)]

    try:
        result.appended[read.id] += threads.append(index, read.id, still_news) if drafts else []
    except ThreadlineError as failure:  # one thread's trouble is not the others'
        result.problems.append(failure)
        return False
    return True


def _replaced(thread: Thread, draft: Draft) -> object:
    """What the draft would take the place of."""
    if draft["type"] == "evidence":
        key = place_key(draft["worktree"], draft.get("branch"))
        return thread.git.get(key), thread.places.get(key)
    return thread.links.get(draft["ref"]) if draft["type"] == "link" else thread.waits.get(draft["item"])
