"""Records one entry in the right thread, starting one when there is none."""

from __future__ import annotations

from threadline.events import make
from threadline.events.event import NEEDS, content, wording
from threadline.events.schema import Draft, Envelope, Fields
from threadline.sessions import attachment, binding, lookup, tend_cards, thread_names
from threadline.sessions.context import Context
from threadline.sessions.routing import Choice
from threadline.sessions.routing_facts import choose_thread
from threadline.store import threads, writer
from threadline.text import names
from threadline.text.errors import UsageError
from threadline.text.strings import TEXT_LIMIT, valid_unicode
from threadline.text.times import read_logged, seconds
from threadline.threads.thread import Thread


class Written:
    """What a write did. `passed_over` is a thread that was on offer here, but that the session did not continue."""

    def __init__(
        self, thread: str, event: Fields, secrets: int = 0, *, started: bool = False, retry: bool = False
    ) -> None:
        self.thread = thread
        self.event = event
        self.secrets = secrets
        self.password_dropped = False
        self.lacks_an_answer = False
        self.ended_a_step = False
        self.started = started
        self.retry = retry
        self.passed_over: str | None = None
        self.head: Thread | None = None  # of the thread, afterwards

    @property
    def status(self) -> str:
        return self.head.status if self.head else "active"

    @property
    def is_among_rules(self) -> bool:
        return self.head is not None and self.head.holds_rules

    def as_json(self) -> dict[str, object]:
        return {"thread": self.thread, "event": self.event["id"], "started": self.started, "secrets": self.secrets}


def checked(draft: Draft) -> tuple[Draft, int]:
    """The draft with valid text within the limit and no secrets, and how many secrets it had."""
    clean = {name: value for name, value in draft.items() if value is not None}
    for name, value in clean.items():
        if isinstance(value, str):
            clean[name] = value = valid_unicode(value)
            if (size := len(value.encode())) > TEXT_LIMIT:
                cause = f"the text is {size:,} bytes, and the limit is {TEXT_LIMIT:,} (64 KiB); nothing was written"
                raise UsageError(cause, "put it in a file, then: threadline link PATH")
    for name in NEEDS[draft["type"]]:
        if not clean[name].strip() and (draft["type"], name) != ("set", "value"):
            command = "next" if draft["type"] == "step" else draft["type"]
            raise UsageError("the text is empty; nothing was written", f"threadline {command} --help")
    return writer.without_secrets(clean)


def record(ctx: Context, draft: Draft, thread_id: str | None = None) -> Written:
    """Write to `thread_id`, or else to the thread that the rules choose."""
    draft, secrets = checked(draft)
    ctx = ctx if thread_id else thread_names.where_to_write(ctx)
    choice = Choice("use", thread_id) if thread_id else choose_thread(ctx, "write")
    ctx.require_writable()
    is_named = thread_id or ctx.caller.thread
    if not is_named and ctx.caller.root and ctx.session.thread and not ctx.attached:
        written = _aside(ctx, draft)
    else:
        written = _append(ctx, str(choice.thread), draft) if is_named else _route(ctx, choice, draft)
    written.secrets = secrets
    return finish(ctx, written)


def finish(ctx: Context, written: Written) -> Written:
    """What follows every entry: the session's own record, and tend's notes."""
    session, thread = ctx.session, lookup.head_of(ctx, written.thread)
    session.note_entry(ctx.root.name, thread.id)
    if ctx.attached == thread.id and written.event["type"] not in ("link", "status", "state"):
        session.attachment.note_work()
    written.head = thread
    tend_cards.show_next_action(ctx, thread)
    return written


def _aside(ctx: Context, draft: Draft) -> Written:
    """An entry for another root, from a session that stays on its own thread."""
    root, last = ctx.session.last_written or ("", "")
    if root == ctx.root.name and (thread := ctx.index.head(last)) and thread.status == "active":
        return _append(ctx, last, draft)
    opening = ctx.caller.signed(_opening_for(draft))
    thread_id, whole = threads.start(ctx.index, opening["title"], [opening, ctx.caller.signed(draft)])
    return Written(thread_id, whole[-1], started=True)


def _opening_for(draft: Draft) -> Draft:
    from threadline.text.secrets import scrub_strictly  # every command imports this module, and few write

    if title := names.title_from(draft.get("title") or scrub_strictly(wording(draft))[0]):
        return make.unnamed_opening(title, "entry")
    raise UsageError("there is no thread here, so nothing to clear", "threadline board")


def _route(ctx: Context, choice: Choice, draft: Draft) -> Written:
    if choice.action == "start":
        opening = _opening_for(draft)
        with threads.starting_lock(ctx.root):
            ctx.index.look_again()
            choice = choose_thread(ctx, "write")
            if choice.action == "start":
                ctx.index.require_places_known()
                thread_id, entries = attachment.start(ctx, opening, [ctx.caller.signed(draft)])
                written = Written(thread_id, entries[-1], started=True)
                written.passed_over = next(iter(choice.others), None)
                return written
    if choice.thread is None:
        raise lookup.several_here(choice.others)
    if choice.action == "join":
        attachment.join(ctx, choice.thread, choice.why)
    elif choice.thread == ctx.attached and not ctx.session.attachment.bound_places and ctx.place.checkout:
        _bind_if_placeless(ctx, choice.thread)
    return _append(ctx, choice.thread, draft)


def _bind_if_placeless(ctx: Context, thread_id: str) -> None:
    """A thread that began in a parent folder or as a conversation must be found here by the next session."""
    if not lookup.head_of(ctx, thread_id).places and choose_thread(ctx, "edit").action == "bind":
        threads.append(ctx.index, thread_id, [ctx.caller.signed(binding.bind_of(ctx.place), "tool")])
        binding.remember_place(ctx.session, ctx.place)


def _append(ctx: Context, thread_id: str, draft: Draft) -> Written:
    repeated: list[Envelope] = []

    def unless_a_retry(thread: Thread) -> list[Draft]:
        thread = ctx.index.whole(thread_id) if thread.unreadable else thread  # which raises; a hook's words cannot wait
        last = thread.in_force(thread.last_entries.get(ctx.caller.session_id, ""))
        by_an_agent = ctx.caller.session_id or ctx.caller.by == "agent"
        if by_an_agent and last and last.get("by") == ctx.caller.by and _says_the_same(last, draft):
            repeated.append(last)
        return [] if repeated else [ctx.caller.signed(draft)]

    appended = threads.append(ctx.index, thread_id, unless_a_retry)
    return Written(thread_id, [*appended, *repeated][0], retry=bool(repeated))


def _says_the_same(last: Envelope, draft: Draft) -> bool:
    said = content(last)
    if "until" in said and "until" in draft:  # "3d" is a little later each time it is typed
        before = read_logged(said["until"])
        said["until"] = draft["until"] if before and abs(seconds(before) - seconds(draft["until"])) < 120 else None
    return said == draft
