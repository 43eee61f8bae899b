"""Makes one thread of several. The parents stay as they were, closed and pointing at it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from threadline.events import make
from threadline.features.record.writing import Written, checked
from threadline.features.tangents import merging
from threadline.sessions import attachment, lookup, thread_names
from threadline.sessions.context import Context, as_session
from threadline.sessions.derived_state import derived_state_of
from threadline.sessions.git_facts import FACTS
from threadline.store import threads
from threadline.store.cards import key
from threadline.system import ids
from threadline.text import names
from threadline.text.errors import UsageError
from threadline.text.strings import shell_word
from threadline.threads import waits
from threadline.threads.thread import Thread

if TYPE_CHECKING:
    from threadline.events.schema import Draft


def merge(ctx: Context, typed: list[str], title: str | None = None) -> Written:
    """Run again, it finishes a merge that was cut off, and adds no second thread."""
    parent_ids = list(dict.fromkeys(thread_names.named(ctx, each) for each in typed))
    if len(parent_ids) < 2:
        raise UsageError("a merge needs two different threads", "threadline merge ID ID")
    with threads.starting_lock(ctx.root):
        ctx.index.look_again()
        ctx.index.check_all()
        parents = [ctx.index.whole(each) for each in parent_ids]
        written = _merged_before(ctx, parents) or _start(ctx, parents, title)
        _redirect_waits(ctx, parent_ids, written.thread)
        for parent in parents:
            _retire(ctx, parent, written.thread)
    _move_sessions(ctx, parent_ids, written.thread)
    ctx.session.last_written = (ctx.root.name, written.thread)
    return written


def _merged_before(ctx: Context, parents: list[Thread]) -> Written | None:
    for child in ctx.index.heads(ctx.index.having(key("parent", parents[0].id))):
        opened = child.opening
        same = opened.get("source") == "merge" and set(child.parents) == {each.id for each in parents}
        if same and child.status == "active":
            written = Written(child.id, opened)
            written.retry = True
            return written
    for parent in parents:
        if target := merging.merged_into(parent):
            others = [each.id for each in parents if each is not parent and each.id != target]
            hint = " ".join(map(shell_word, ["threadline", "merge" if others else "show", target, *others]))
            raise UsageError(f"{parent.id} is already merged into {target}", hint)
    return None


def _start(ctx: Context, parents: list[Thread], title: str | None) -> Written:
    parent_ids = [each.id for each in parents]
    opening, secrets = checked(make.opening((title or "").strip() or merging.title_for(parents)))
    drafts = [opening | {"parents": parent_ids, "source": "merge"}, *merging.fields(parents)]
    for parent in parents:
        drafts += _git_facts(parent)
        if parent.status == "dead-end":
            ruled_out = make.decide(f"ruled out: {parent.title}", parent.status_event.get("reason", ""))
            drafts.append(merging.copy_of(parent.status_event, parent.id) | ruled_out | {"value": None, "reason": None})
    drafts += merging.carried([derived_state_of(ctx, each) for each in parents], _names_for(ctx, parent_ids))
    signed = [draft if "ts" in draft else ctx.caller.signed(draft) for draft in drafts]
    thread_id, whole = threads.start(ctx.index, opening["title"], signed)
    written = Written(thread_id, whole[0], secrets)
    written.started = True
    return written


def _git_facts(parent: Thread) -> list[Draft]:
    """What was last known of each place, by which the next session tells that its branch is still this work."""
    return [
        make.evidence(bind["worktree"], bind.get("branch"), {})
        | {name: parent.git[place].get(name) for name in (*FACTS, "ts", "host")}
        for place, bind in parent.places.items()
        if place in parent.git
    ]


def _names_for(ctx: Context, parent_ids: list[str]) -> set[str]:
    """What a wait may call these threads: a hand-writer leaves off the suffix."""
    return {*parent_ids, *names.shortened(parent_ids, ctx.index.folder_names()).values()}


def _redirect_waits(ctx: Context, parent_ids: list[str], merged: str) -> None:
    """Closing a parent would end every wait for it, though its work goes on."""
    subjects = _names_for(ctx, parent_ids)
    unfinished = [each for each, card in ctx.index.check_all().items() if card.unfinished or card.word == "parked"]
    for thread in ctx.index.heads(set(unfinished) - {*parent_ids, merged}):
        if any(waits.kind_of(wait) == "thread" for wait in thread.waits.values()):
            drafts = []
            for wait in (each for each in derived_state_of(ctx, thread).waits if merging.is_wait_for(each, subjects)):
                drafts.append({**wait, "id": ids.event_id(), "ref": merged})
                drafts.append(ctx.caller.signed(make.retract(wait["id"]), "tool"))
            threads.append(ctx.index, thread.id, drafts)


def _retire(ctx: Context, parent: Thread, merged: str) -> None:
    if merging.merged_into(parent) == merged:
        return
    status = make.status("closed", f"merged into {merged}") | {"merged_into": merged}
    if parent.status in ("dead-end", "landed"):  # the guard and the pointer to a project rest on these
        reason = "; ".join(filter(None, (parent.status_event.get("reason"), status["reason"])))
        status |= {"value": parent.status, "reason": reason, "project": parent.status_event.get("project", "")}
    unbinds = [make.unbind(bind["worktree"], bind.get("branch", "")) for bind in parent.places.values()]
    threads.append(
        ctx.index, parent.id, [*(ctx.caller.signed(each, "tool") for each in unbinds), ctx.caller.signed(status)]
    )


def _move_sessions(ctx: Context, parent_ids: list[str], merged: str) -> None:
    """A running session goes on in the merged thread, and not in one that nobody will look at."""
    for session in [each for parent in parent_ids for each in ctx.sessions_on(parent)]:
        as_session(ctx, session.id, lambda theirs: _follow(theirs, parent_ids, merged))


def _follow(ctx: Context, parent_ids: list[str], merged: str) -> None:
    session = ctx.session
    if ctx.attached in parent_ids:
        kept = session.attachment
        attachment.join(ctx, merged, "its thread was merged into this one", pinned=kept.pinned, bind=False)
        kept.thread, session.attachment = merged, kept
        attachment.update_notes(ctx, lookup.head_of(ctx, merged), only_own=True)
