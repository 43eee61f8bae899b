"""A repository's rules. They are the decisions of a thread of their own, which is closed from the start."""

from __future__ import annotations

import os

from threadline.events import make
from threadline.events.event import content
from threadline.events.schema import Decide, Draft
from threadline.features.record.writing import Written, checked, finish
from threadline.git.place import Place
from threadline.sessions.context import Context
from threadline.sessions.lookup import threads_of_rules
from threadline.store import threads
from threadline.text.errors import UsageError
from threadline.text.strings import valid_unicode
from threadline.threads.thread import RULES, Thread, place_key


def rules_here(ctx: Context) -> list[tuple[str, Decide]]:
    """Each rule in force, with its thread."""
    holders = map(ctx.index.whole, threads_of_rules(ctx))
    return [(thread.id, rule) for thread in holders for rule in thread.decisions.values()]


def add_rule(ctx: Context, draft: Draft) -> Written:
    """The session stays on its thread. A rule that is given again replaces itself."""
    draft, secrets = checked(draft)
    if ctx.is_nowhere or not ctx.place.can_hold_threads:
        cause = "a rule belongs to a repository, and this folder is none of this root's; nothing was written"
        raise UsageError(cause, "run it again inside the repository")
    ctx.require_writable()
    with threads.starting_lock(ctx.root):
        ctx.index.look_again()
        written = _append(ctx, draft)
    written.secrets = secrets
    return finish(ctx, written)


def _append(ctx: Context, draft: Draft) -> Written:
    for thread_id, rule in rules_here(ctx):
        if rule["what"] != draft["what"]:
            continue
        if content(rule) | {"replaces": None} == draft | {"replaces": None}:
            return Written(thread_id, rule, retry=True)
        return _append_to(ctx, thread_id, draft | {"replaces": rule["id"]})
    if holders := threads_of_rules(ctx):
        return _append_to(ctx, holders[0], draft)
    return _start(ctx, draft)


def _append_to(ctx: Context, thread_id: str, draft: Draft) -> Written:
    def drafts(thread: Thread) -> list[Draft]:
        bind = _bind(ctx.place)
        is_bound = thread.repo_at(place_key(bind["worktree"], None)) == bind.get("repo")
        binds = [] if is_bound else [ctx.caller.signed(bind, "tool")]  # as when the repository has got a remote
        return [*binds, ctx.caller.signed(draft)]

    return Written(thread_id, threads.append(ctx.index, thread_id, drafts)[-1])


def _start(ctx: Context, draft: Draft) -> Written:
    title = f"Rules of {os.path.basename(valid_unicode(ctx.place.clone)).removesuffix('.git')}"
    frame = [make.opening(title, source=RULES), _bind(ctx.place), make.status("closed", "it holds rules, and no work")]
    drafts = [ctx.caller.signed(part, "tool") for part in frame]
    thread_id, events = threads.start(ctx.index, title, [*drafts, ctx.caller.signed(draft)])
    return Written(thread_id, events[-1])


def _bind(place: Place) -> Draft:
    """To the main checkout and no branch, so that the rules outlive a worktree."""
    bind = make.bind(valid_unicode(place.clone), None)
    if place.repos:
        bind["repo"] = place.repos[0]
    return bind
