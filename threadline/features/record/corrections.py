"""Takes an entry back; or moves it, or all that one session wrote, to another thread of the same root."""

from collections.abc import Sequence

from threadline.events import make
from threadline.events.event import WRITTEN
from threadline.events.schema import Draft, Event, Fields
from threadline.features.record.entries import matching_entries
from threadline.features.record.writing import Written, finish
from threadline.sessions import attachment, lookup, tend_cards, thread_names
from threadline.sessions.context import Context, as_session
from threadline.sessions.routing_facts import choose_thread
from threadline.store import heads, threads
from threadline.store.roots import Root
from threadline.system import ids
from threadline.text.errors import ThreadlineError, UsageError
from threadline.text.strings import excerpt, shell_word
from threadline.threads import replay


def undo(ctx: Context, typed: str | None, entry: str | None) -> tuple[Written, Event]:
    """Retract the named entry; or a session's own last one; or, for a person, the thread's. Returns it too."""
    if typed and not entry:
        try:
            thread_names.named(thread_names.where_to_write(ctx, typed), typed, by_words=not _names_an_entry(ctx, typed))
        except UsageError:
            typed, entry = None, typed
    ctx, thread_id = _source_thread(ctx, typed)
    undone: list[Event] = []

    def retraction(_: object) -> list[Draft]:
        standing = _entries_of(ctx.root, thread_id)
        own = [each for each in standing if not ctx.caller.session_id or each.get("session") == ctx.caller.session_id]
        if not entry and not own:
            whose = "this session has" if ctx.caller.session_id else "there is"
            raise UsageError(f"{whose} nothing to undo in {thread_id}", f"threadline log {shell_word(thread_id)}")
        undone.append(_one_entry(entry, standing, thread_id) if entry else own[-1])
        return [ctx.caller.signed(make.retract(undone[0]["id"]))]

    return finish(ctx, Written(thread_id, threads.append(ctx.index, thread_id, retraction)[0])), undone[0]


def _names_an_entry(ctx: Context, typed: str) -> bool:
    """Of the caller's own thread, which is likelier to be meant than another that has the word in its title."""
    try:
        ctx, thread_id = _source_thread(ctx, None)
    except ThreadlineError:
        return False
    return bool(matching_entries(typed, _entries_of(ctx.root, thread_id)))


def _source_thread(ctx: Context, typed: str | None) -> tuple[Context, str]:
    """The thread that was named, or else the one that the session last wrote to."""
    last = ctx.session.last_written
    if not (typed or ctx.caller.thread) and last and last[0] == ctx.root.name and ctx.index.head(last[1]):
        return ctx, last[1]
    if not (typed or ctx.caller.thread or ctx.caller.session_id) and (rules := _rules_if_written_last(ctx)):
        ctx.require_writable()
        return ctx, rules
    return lookup.to_change(ctx, typed)


def _rules_if_written_last(ctx: Context) -> str | None:
    """The thread of the repository's rules, if it has a later entry than any thread of this place."""
    holders = lookup.threads_of_rules(ctx)
    if not holders:
        return None
    choice = choose_thread(ctx, "read")
    rivals = {choice.thread, *choice.others, *ctx.index.threads_at(*ctx.place.key)}
    last_entries = [
        (entry["ts"], thread_id)
        for thread_id in filter(None, (*holders, *rivals))
        for entry in _entries_of(ctx.root, thread_id)[-1:]
    ]
    _, latest = max(last_entries, default=("", ""))
    return latest if latest in holders else None


def _entries_of(root: Root, thread_id: str) -> list[Event]:
    """What people and agents have said there and not taken back, apart from starting the thread."""
    standing = replay.standing_events(heads.history(root, thread_id))
    return [each for each in standing if each["type"] in WRITTEN - {"open"} and each.get("by") != "tool"]


def _one_entry(typed: str, entries: list[Event], thread_id: str) -> Event:
    found = matching_entries(typed, entries)
    if len(found) != 1:
        cause = f"{excerpt(typed, 60)!r} matches {len(found) or 'no'} entries in {thread_id}; give one's id"
        raise UsageError(cause, f"threadline log {shell_word(thread_id)}")
    return found[0]


def move_entry(ctx: Context, entry: str, target: str) -> tuple[Written, int]:
    """Returns the last copy, and how many entries moved."""
    ctx, target_id = ctx.naming(ctx.caller.thread), thread_names.named(ctx, target)  # the target says where
    source, found = _find(ctx, entry, target_id)
    standing = replay.standing_events(heads.history(ctx.root, source))
    endings = [each for each in standing if each["type"] == "resolve" and each["item"] == found["id"]]
    return _move(ctx, source, [found, *endings], target_id)


def move_session(ctx: Context, typed: str, target: str) -> tuple[Written, int]:
    """`typed` is a session's id or the start of one; empty for the calling session."""
    if not (typed := typed or ctx.caller.session_id):
        raise UsageError("which session? Outside one, --session needs its id", "threadline log")
    ctx, target_id = ctx.naming(ctx.caller.thread), thread_names.named(ctx, target)  # the target says where
    source = (
        thread_names.named(ctx, ctx.caller.thread) if ctx.caller.thread else _thread_of_session(ctx, typed, target_id)
    )
    standing = replay.standing_events(heads.history(ctx.root, source))
    found = {each["session"] for each in standing if each.get("session", "").startswith(typed)}
    if len(found := {typed} if typed in found else found) != 1:
        raise UsageError(f"{len(found) or 'no'} sessions in {source} match {typed}", f"threadline log {source}")
    session_id = found.pop()
    own = [each for each in standing if each.get("session") == session_id and each["type"] not in ("open", "retract")]
    others_remain = any(each.get("session") not in (session_id, None) or each.get("by") == "human" for each in standing)
    # Where others work too, the place stays theirs as well.
    moved = _move(ctx, source, [each for each in own if not (others_remain and "bind" in each["type"])], target_id)
    as_session(ctx, session_id, lambda theirs: _reattach(theirs, source, target_id))
    return moved


def _find(ctx: Context, entry: str, target_id: str) -> tuple[str, Event]:
    """The entry in the current thread; or, by its whole id, in any thread of the root."""
    try:
        source = _source_thread(ctx, None)[1]
        return source, _one_entry(entry, _entries_of(ctx.root, source), source)
    except UsageError:
        for source in () if ctx.caller.thread else ctx.index.all_threads().keys() - {target_id}:
            if found := [each for each in _entries_of(ctx.root, source) if each["id"] == entry]:
                return source, found[0]
        raise


def _thread_of_session(ctx: Context, typed: str, target_id: str) -> str:
    found = sorted(ctx.index.threads_of_sessions_starting(typed).keys() - {target_id})
    if len(found) > 1:
        raise lookup.Ambiguous(f"that session wrote to {len(found)} threads; say which to move from", found)
    return found[0] if found else _source_thread(ctx, None)[1]


def _move(ctx: Context, source: str, moving: Sequence[Fields], target_id: str) -> tuple[Written, int]:
    if source == target_id:
        raise UsageError(f"it is already in {target_id}", f"threadline log {target_id}")
    if not moving:
        raise ThreadlineError(f"there is nothing to move in {source}", f"threadline log {source}")
    # The copy is durable before the retraction, and one left by a move that was killed is not made twice.
    there: dict[object, Draft] = {
        each.get("moved_from"): dict(each) for each in replay.standing_events(heads.history(ctx.root, target_id))
    }
    copies = {each["id"]: there.get(f"{source}/{each['id']}") or {"id": ids.event_id()} for each in moving}
    drafts = []
    for event in moving:
        if len(copy := copies[event["id"]]) == 1:
            renamed = {name: copies[event[name]]["id"] for name in ("item", "replaces") if event.get(name) in copies}
            copy |= {**event, **renamed, "id": copy["id"], "order": True, "moved_from": f"{source}/{event['id']}"}
            drafts.append(copy)
    threads.append(ctx.index, target_id, drafts)
    threads.append(ctx.index, source, [ctx.caller.signed(make.retract(each["id"])) for each in moving])
    left = lookup.head_of(ctx, source)
    if not (_entries_of(ctx.root, source) or left.files or left.sessions or left.status != "active"):
        closing = make.status("closed", f"moved to {target_id}")
        threads.append(ctx.index, source, [ctx.caller.signed(closing, "tool")])
    for thread_id in (source, target_id):
        tend_cards.show_next_action(ctx, lookup.head_of(ctx, thread_id))
    entries = [copy for copy in copies.values() if copy["type"] in WRITTEN]
    return Written(target_id, (entries or list(copies.values()))[-1]), len(entries)


def _reattach(ctx: Context, source: str, target_id: str) -> None:
    """A running session follows its words."""
    if ctx.attached == source:
        attachment.switch(ctx, target := lookup.head_of(ctx, target_id))
        ctx.session.note_entry(ctx.root.name, target_id)
        tend_cards.show_next_action(ctx, target, only_own=True)
