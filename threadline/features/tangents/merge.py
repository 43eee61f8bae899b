"""Makes one thread of several. The parents stay as they were, closed and pointing at it."""

from threadline.events import make
from threadline.events.event import FIELDS, content, digest
from threadline.events.schema import Draft, Event, Fields, Set, Wait
from threadline.features.record.writing import Written, checked
from threadline.render import phrases
from threadline.sessions import attachment, lookup, tend_cards, thread_names
from threadline.sessions.binding import FACTS
from threadline.sessions.context import Context, as_session
from threadline.sessions.derived_state import derived_state_of
from threadline.store import threads
from threadline.store.index import Index
from threadline.system import ids
from threadline.text import resources
from threadline.text.errors import UsageError
from threadline.text.strings import TEXT_LIMIT, excerpt, shell_word
from threadline.threads import waits
from threadline.threads.completion import distinct
from threadline.threads.open_items import open_items
from threadline.threads.states import DerivedState
from threadline.threads.thread import Thread

_NEXT_ROOM = 560  # what a brief shows of a next action, shared among the parents
_TITLE_LENGTH = 100


def merge(ctx: Context, typed: list[str], title: str | None = None) -> Written:
    """Run again, it finishes a merge that was cut off, and adds no second thread."""
    parent_ids = list(dict.fromkeys(thread_names.named(ctx, each) for each in typed))
    if len(parent_ids) < 2:
        raise UsageError("a merge needs two different threads", "threadline merge ID ID")
    with threads.starting_lock(ctx.root):
        ctx.index.look_again()
        parents = [ctx.index.whole(each) for each in parent_ids]
        written = _merged_before(ctx.index, parents) or _start(ctx, parents, title)
        _redirect_waits(ctx, parent_ids, written.thread)
        for parent in parents:
            _retire(ctx, parent, written.thread)
    _move_sessions(ctx, parent_ids, written.thread)
    ctx.session.note_entry(ctx.root.name, written.thread)
    return written


def _merged_before(index: Index, parents: list[Thread]) -> Written | None:
    for child in index.heads(index.children_of(parents[0].id)):
        opened = child.opening
        same = opened.get("source") == "merge" and set(child.parents) == {each.id for each in parents}
        if same and child.status == "active":
            return Written(child.id, opened, retry=True)
    for parent in parents:
        if target := parent.merged_into:
            others = [each.id for each in parents if each is not parent and each.id != target]
            hint = " ".join(map(shell_word, ["threadline", "merge" if others else "show", target, *others]))
            raise UsageError(f"{parent.id} is already merged into {target}", hint)
    return None


def _start(ctx: Context, parents: list[Thread], title: str | None) -> Written:
    parent_ids = [each.id for each in parents]
    opening, secrets = checked(make.opening((title or "").strip() or _title_for(parents)))
    drafts = [opening | {"parents": parent_ids, "source": "merge"}, *_fields(parents)]
    for parent in parents:
        drafts += _git_facts(parent)
        drafts += _left_unsaid(derived_state_of(ctx, parent))
        if parent.status == "dead-end":
            ruled_out = make.decide(f"ruled out: {parent.title}", parent.status_event.get("reason", ""))
            drafts.append(_copy_of(parent.status_event, parent.id) | ruled_out | {"value": None, "reason": None})
    drafts += _carried([derived_state_of(ctx, each) for each in parents], _names_for(ctx.index, parent_ids))
    signed = [draft if "ts" in draft else ctx.caller.signed(draft) for draft in drafts]
    thread_id, whole = threads.start(ctx.index, opening["title"], signed)
    return Written(thread_id, whole[0], secrets, started=True)


def _git_facts(parent: Thread) -> list[Draft]:
    """What was last known of each place, by which the next session tells that its branch is still this work."""
    return [
        make.evidence(bind["worktree"], bind.get("branch"), {})
        | {name: parent.git[place].get(name) for name in (*FACTS, "ts", "host")}
        for place, bind in parent.places.items()
        if place in parent.git
    ]


def _left_unsaid(parent: DerivedState) -> list[Draft]:
    """Notes of what its sessions or a model's note left open. No entry holds it, so it would be lost."""
    items = open_items(parent)
    left = "; ".join(phrases.item_text(step) for step in items.steps if step.is_quoted)
    texts = {"Left": left, "Asked": phrases.asked(items)}
    title = excerpt(parent.thread.title, _TITLE_LENGTH)
    return [make.note(f"{label} in “{title}”: {text}") for label, text in texts.items() if text]


def _names_for(index: Index, parent_ids: list[str]) -> set[str]:
    """What a wait may call these threads: a hand-writer leaves off the suffix."""
    return {*parent_ids, *index.short_names(parent_ids).values()}


def _redirect_waits(ctx: Context, parent_ids: list[str], merged: str) -> None:
    """Closing a parent would end every wait for it, though its work goes on."""
    subjects = _names_for(ctx.index, parent_ids)
    unfinished = [each for each, card in ctx.index.all_threads().items() if card.unfinished or card.word == "parked"]
    for thread in ctx.index.heads(set(unfinished) - {*parent_ids, merged}):
        if any(waits.kind_of(wait) == "thread" for wait in thread.waits.values()):
            drafts = []
            for wait in (each for each in derived_state_of(ctx, thread).waits if _is_wait_for(each, subjects)):
                drafts.append({**wait, "id": ids.event_id(), "ref": merged})
                drafts.append(ctx.caller.signed(make.retract(wait["id"]), "tool"))
            threads.append(ctx.index, thread.id, drafts)


def _retire(ctx: Context, parent: Thread, merged: str) -> None:
    if parent.merged_into == merged:
        return
    status = make.status("closed", f"merged into {merged}") | {"merged_into": merged}
    if parent.status in ("dead-end", "landed"):  # recall and the pointer to a project rest on these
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
        session.follow_merge(merged, kept)
        tend_cards.show_next_action(ctx, lookup.head_of(ctx, merged), only_own=True)


def _title_for(parents: list[Thread]) -> str:
    titles = dict.fromkeys(parent.title for parent in parents)
    return " + ".join(excerpt(title, max(20, _TITLE_LENGTH // len(titles))) for title in titles)


def _copy_of(event: Fields, source: str) -> Draft:
    """The event with its id, author and date. The decision that it replaced stays behind."""
    return {"host": None, **event, "replaces": None, "moved_from": None, "carried_from": source}


def _carried(parents: list[DerivedState], own_waits: set[str]) -> list[Draft]:
    """Copies of what is in force in the parents, each said once. `own_waits` are the subjects to wait for no more."""
    copies: dict[object, Draft] = {}
    links = [link for each in parents for link in distinct(each.thread.links.values())]
    private = {resources.identity(link["ref"]) for link in links if link.get("reach") == "private"}
    for derived in parents:
        thread = derived.thread
        going_on: list[Event] = [wait for wait in derived.waits if not _is_wait_for(wait, own_waits)]
        for kind in (thread.decisions, thread.blocks, thread.questions, thread.notes, thread.links, thread.places):
            going_on += kind.values()
        going_on += thread.queued_steps.values()
        for event in going_on:
            said = {name: value for name, value in content(event).items() if not name.endswith("_from")}
            # Of two links or binds, the later wins on replay.
            same = event["ts"] if event["type"] in ("link", "bind") else ""
            copy = _copy_of(event, thread.id)
            if event["type"] == "link" and resources.identity(event["ref"]) in private:
                copy["reach"] = "private"  # the later link must not open what the other parent kept back
            copies.setdefault((digest(said), same), copy)
    return list(copies.values())


def _is_wait_for(wait: Wait, subjects: set[str]) -> bool:
    return waits.kind_of(wait) == "thread" and waits.subject_of(wait) in subjects


def _fields(parents: list[Thread]) -> list[Draft]:
    """A field that the parents agree on is copied. Where they differ, a new draft holds every value."""
    drafts: list[Draft] = []
    for field in FIELDS[1:]:
        holders = list({each.text(field): each for each in parents if field in each.fields}.values())
        if len(holders) == 1:
            drafts.append(_copy_of(holders[0].fields[field], holders[0].id))
        elif holders:
            room = (_NEXT_ROOM if field == "next_action" else TEXT_LIMIT // 5) // len(holders)
            values = [f"({number}) {each.text(field)}" for number, each in enumerate(holders, 1)]
            joined = "\n".join(value if len(value) <= room else excerpt(value, room) for value in values)
            # Joining a stranger's words to one's own must not make them one's own.
            foreign: Fields = next((each.fields[field] for each in holders if each.fields[field].get("imported")), {})
            marks = {name: foreign.get(name) for name in ("imported", "author")}
            drafts.append(make.set_field(field, joined) | marks)
            cut = [each for each, value in zip(holders, values, strict=True) if len(value) > room]
            drafts += [_as_note(each.fields[field], each.id) for each in cut]
    return drafts


def _as_note(event: Set, source: str) -> Draft:
    return _copy_of(event, source) | make.note(event["value"]) | {"field": None, "value": None}
