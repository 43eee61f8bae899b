"""Lets a hook learn from local git that other threads' work has landed, so that nobody has to run `refresh`."""

from __future__ import annotations

import zlib
from collections.abc import Iterable
from functools import cache

from threadline.events.schema import Draft, GitFacts
from threadline.git import remembered, run
from threadline.git.place import Place, locate
from threadline.sessions import binding, git_facts
from threadline.sessions.context import Context
from threadline.store import threads
from threadline.store.git_checks import GitChecks
from threadline.store.index import Index
from threadline.store.logs import OutOfTime
from threadline.system import clock
from threadline.text.errors import ThreadlineError
from threadline.threads.completion import is_default_bind, own_dirty
from threadline.threads.thread import Thread, place_key

_SECONDS_TO_LEARN = 0.5
_SECONDS_TO_SWEEP = 0.2
_THREADS_IN_A_SWEEP = 10
# What the rest of the hook may still need.
_SECONDS_KEPT_BACK = 0.35
_GIT_SECONDS_KEPT_BACK = 0.1


def learn_from_git(ctx: Context, thread_ids: Iterable[str]) -> set[str]:
    """Record what local git says of these threads, in their order, while the hook has time.

    Afterwards `ctx.index` answers with their new states. Returns the ids of those that are now up to date.
    git is not started for a thread while its refs and its facts are as they were at its last check.
    Outside a hook, and where the caller may not write, it does nothing.
    """
    return _learn(ctx, GitChecks(ctx.root), list(thread_ids), _SECONDS_TO_LEARN)


def sweep_repository(ctx: Context, but: str | None = None) -> None:
    """Check a few of this repository's open threads, those that have waited longest first."""
    cards = ctx.index.recent_threads([], list(ctx.place.repos), most_finished=0)
    oldest_first = sorted(cards, key=lambda thread_id: cards[thread_id].last_active)
    unfinished = [thread_id for thread_id in oldest_first if cards[thread_id].unfinished and thread_id != but]
    if unfinished:
        checks = GitChecks(ctx.root)
        _learn(ctx, checks, checks.longest_unchecked(unfinished)[:_THREADS_IN_A_SWEEP], _SECONDS_TO_SWEEP)


def _learn(ctx: Context, checks: GitChecks, thread_ids: list[str], seconds: float) -> set[str]:
    if not thread_ids or not ctx.caller.hook or ctx.refusal():
        return set()
    up_to_date = set()
    seconds = min(seconds, clock.time_left() - _SECONDS_KEPT_BACK, run.time_left() - _GIT_SECONDS_KEPT_BACK)
    with run.at_most(seconds), run.asking_once():
        # The marks are taken before git is asked, so that a ref that moves meanwhile is noticed next time.
        marked = [(thread, _marks_of(thread)) for thread in ctx.index.heads(thread_ids)]
        for thread, marks in marked:
            proof: int | None = _checksum_of_inputs(thread, marks)
            if proof != checks.proof_of(thread.id) or _is_merged_but_for_stray_files(thread):
                if run.time_left() <= 0:
                    continue
                proof = _check(ctx, thread, marks)
            checks.note(thread.id, proof)
            if proof is not None:
                up_to_date.add(thread.id)
    checks.save()
    return up_to_date


def _is_merged_but_for_stray_files(thread: Thread) -> bool:
    """True if its work is merged, but uncommitted files remain.

    Deleting them finishes it and changes nothing in .git, so such a thread is always checked again.
    """
    return any(facts.get("merged") and own_dirty(facts) for facts in thread.git.values())


def _check(ctx: Context, thread: Thread, marks: list[remembered.Marks]) -> int | None:
    """Ask git, and record its news. Returns the proof of that, or None if it could not be done."""
    try:
        if moves := binding.relocation(thread, ctx.place):  # or its checkout would be taken for gone
            thread = _record(ctx.index, thread, moves)
        news = [draft for draft in git_facts.new_evidence(thread) if _is_worth_recording(thread, draft)]
        if news:
            thread = _record(ctx.index, thread, news)
    except (run.GitUnavailable, OutOfTime):  # a later hook tries again, once the others have had their turn
        return None
    except (ThreadlineError, OSError) as error:
        ctx.caller.log_hook_error(error)
        return None
    return _checksum_of_inputs(thread, marks)


def _record(index: Index, thread: Thread, news: list[Draft]) -> Thread:
    """Append the news, and return the thread with it. What its own session wrote meanwhile is newer, and stays."""
    asked_about = _logged_facts(thread)

    def unless_overtaken(head: Thread) -> list[Draft]:
        if _logged_facts(head) != asked_about:
            return []
        return [draft | {"by": "tool"} for draft in news]

    if not threads.append(index, thread.id, unless_overtaken):
        return thread
    return index.head(thread.id) or thread


def _is_worth_recording(thread: Thread, draft: Draft) -> bool:
    """False if a default branch has only moved on, or each commit there would add a line to all its open threads."""
    key = place_key(draft["worktree"], draft.get("branch"))
    if not is_default_bind(thread.places.get(key, draft)):
        return True
    return _standing(draft) != _standing(thread.git.get(key, {}))


def _standing(facts: GitFacts | Draft) -> list[bool]:
    """Whether the work is merged, gone, unpushed or uncommitted, without the counts and the commit."""
    return [bool(fact) for fact in (facts.get("merged"), facts.get("gone"), facts.get("unpushed"), own_dirty(facts))]


def _marks_of(thread: Thread) -> list[remembered.Marks]:
    """The state of the files in which git keeps what decides about each of the thread's places."""
    marks = []
    for bind in git_facts.places_in_git(thread).values():
        place = _located(bind["worktree"])
        if not git_facts.is_checkout_of(place, bind):
            place = git_facts.clone_of(bind)
        marks.append(remembered.marks_of_branch(place, bind.get("branch", "")))
    return marks


@cache
def _located(worktree: str) -> Place:
    """`locate`, cached for this hook, since many threads share a checkout."""
    return locate(worktree)


def _logged_facts(thread: Thread) -> list[object]:
    return [*thread.places.values(), *thread.git.values(), thread.worked_at]


def _checksum_of_inputs(thread: Thread, marks: list[remembered.Marks]) -> int:
    """A checksum of all that a check depends on."""
    return zlib.crc32(ascii([thread.id, _logged_facts(thread), marks]).encode())
