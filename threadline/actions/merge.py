"""Makes one thread of several. The parents stay as they were, closed and pointing at it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from threadline.actions import attachment, binding, lookup
from threadline.actions.call import Call
from threadline.actions.git_facts import FACTS
from threadline.actions.record import Written, checked
from threadline.actions.standing import standing_of
from threadline.model import merging, names, waits
from threadline.model.errors import WrongCall
from threadline.model.text import shell_word
from threadline.model.thread import Thread
from threadline.store import threads
from threadline.store.cards import key
from threadline.system import ids

if TYPE_CHECKING:
    from threadline.model.events import Event


def merge(call: Call, typed: list[str], title: str | None = None) -> Written:
    """Call it inside `with call`. Run again, it finishes a merge that was cut off, and adds no second thread."""
    parent_ids = list(dict.fromkeys(lookup.named(call, each) for each in typed))
    if len(parent_ids) < 2:
        raise WrongCall("a merge needs two different threads", "threadline merge ID ID")
    with threads.starting_lock(call.root):
        call.index.look_again()
        call.index.check_all()
        parents = [call.index.whole(each) for each in parent_ids]
        written = _merged_before(call, parents) or _start(call, parents, title)
        _redirect_waits(call, parent_ids, written.thread)
        for parent in parents:
            _retire(call, parent, written.thread)
    _move_sessions(call, parent_ids, written.thread)
    call.session.last_written = (call.root.name, written.thread)
    return written


def _merged_before(call: Call, parents: list[Thread]) -> Written | None:
    for child in call.index.heads(call.index.having(key("parent", parents[0].id))):
        opened = child.opened or {}
        same = opened.get("source") == "merge" and set(child.parents) == {each.id for each in parents}
        if same and child.status == "active":
            written = Written(child.id, opened)
            written.retry = True
            return written
    for parent in parents:
        if target := merging.merged_into(parent):
            others = [each.id for each in parents if each is not parent and each.id != target]
            hint = " ".join(map(shell_word, ["threadline", "merge" if others else "show", target, *others]))
            raise WrongCall(f"{parent.id} is already merged into {target}", hint)
    return None


def _start(call: Call, parents: list[Thread], title: str | None) -> Written:
    parent_ids = [each.id for each in parents]
    opening, secrets = checked({"type": "open", "title": (title or "").strip() or merging.title_for(parents)})
    drafts = [opening | {"parents": parent_ids, "source": "merge"}, *merging.fields(parents)]
    for parent in parents:
        drafts += _git_facts(parent)
        if parent.status == "dead-end":
            ruled_out = {"type": "decide", "what": f"ruled out: {parent.title}", "value": None, "reason": None}
            why = parent.status_event.get("reason", "")
            drafts.append(merging.copy_of(parent.status_event, parent.id) | ruled_out | {"why": why})
    drafts += merging.carried([standing_of(call, each) for each in parents], _names_for(call, parent_ids))
    signed = [draft if "ts" in draft else call.signed(draft) for draft in drafts]
    thread_id, whole = threads.start(call.index, opening["title"], signed)
    written = Written(thread_id, whole[0], secrets)
    written.started = True
    return written


def _git_facts(parent: Thread) -> list[Event]:
    """What was last known of each place, by which the next session tells that its branch is still this work."""
    return [
        {name: parent.git[place].get(name) for name in (*FACTS, "ts", "host")}
        | {"type": "evidence", "by": "tool", "worktree": bind["worktree"], "branch": bind.get("branch")}
        for place, bind in parent.places.items()
        if place in parent.git
    ]


def _names_for(call: Call, parent_ids: list[str]) -> set[str]:
    """What a wait may call these threads: a hand-writer leaves off the suffix."""
    return {*parent_ids, *names.shortened(parent_ids, call.index.folder_names()).values()}


def _redirect_waits(call: Call, parent_ids: list[str], merged: str) -> None:
    """Closing a parent would end every wait for it, though its work goes on."""
    subjects = _names_for(call, parent_ids)
    unfinished = [each for each, card in call.index.check_all().items() if card.unfinished or card.word == "parked"]
    for thread in call.index.heads(set(unfinished) - {*parent_ids, merged}):
        if any(waits.kind_of(wait) == "thread" for wait in thread.waits.values()):
            drafts = []
            for wait in (each for each in standing_of(call, thread).waits if merging.is_wait_for(each, subjects)):
                drafts.append(wait | {"id": ids.event_id(), "ref": merged})
                drafts.append(call.signed({"type": "retract", "item": wait["id"]}, "tool"))
            threads.append(call.index, thread.id, drafts)


def _retire(call: Call, parent: Thread, merged: str) -> None:
    if merging.merged_into(parent) == merged:
        return
    status = {"type": "status", "value": "closed", "reason": f"merged into {merged}", "merged_into": merged}
    if parent.status in ("dead-end", "landed"):  # the guard and the pointer to a project rest on these
        reason = "; ".join(filter(None, (parent.status_event.get("reason"), status["reason"])))
        status |= {"value": parent.status, "reason": reason, "project": parent.status_event.get("project", "")}
    unbinds = [binding.unbind_of(bind["worktree"], bind.get("branch", "")) for bind in parent.places.values()]
    threads.append(call.index, parent.id, [*(call.signed(each, "tool") for each in unbinds), call.signed(status)])


def _move_sessions(call: Call, parent_ids: list[str], merged: str) -> None:
    """A running session goes on in the merged thread, and not in one that nobody will look at."""
    for session in [each for parent in parent_ids for each in call.sessions_on(parent)]:
        if session.id == call.session_id:
            _follow(call, parent_ids, merged)
        else:
            with Call(cwd=session.cwd or "/", session_id=session.id, root=call.root.name) as theirs:
                _follow(theirs, parent_ids, merged)


def _follow(call: Call, parent_ids: list[str], merged: str) -> None:
    session = call.session
    if call.attached in parent_ids:
        homes, working = session.homes, session.working
        attachment.join(call, merged, "its thread was merged into this one", pinned=session.pinned, bind=False)
        session.homes, session.working = homes, working
        attachment.update_notes(call, lookup.head_of(call, merged), only_own=True)
