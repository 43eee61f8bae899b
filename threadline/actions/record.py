"""Records one entry in the right thread, starting one when there is none."""

from __future__ import annotations

from threadline.actions import attachment, binding, lookup
from threadline.actions.routing import Route
from threadline.model import events, names
from threadline.model.errors import WrongCall
from threadline.model.secrets import scrub
from threadline.model.text import TEXT_LIMIT, valid_unicode
from threadline.store import threads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.actions.call import Call
    from threadline.model.events import Event
    from threadline.model.thread import Thread


class Written:
    """What a write did. `passed_over` is a thread that was on offer here, but that the session did not continue."""

    def __init__(self, thread: str, event: Event, secrets: int = 0) -> None:
        self.thread = thread
        self.event = event
        self.secrets = secrets
        self.password_dropped = False
        self.started = False
        self.retry = False
        self.passed_over: str | None = None
        self.status = "active"

    def as_json(self) -> dict[str, object]:
        return {"thread": self.thread, "event": self.event["id"], "started": self.started, "secrets": self.secrets}


def checked(draft: Event) -> tuple[Event, int]:
    """The draft with valid text within the limit and no secrets, and how many secrets it had."""
    clean, secrets = {name: value for name, value in draft.items() if value is not None}, 0
    for name, value in clean.items():
        if isinstance(value, str):
            clean[name] = value = valid_unicode(value)
            if (size := len(value.encode())) > TEXT_LIMIT:
                cause = f"the text is {size:,} bytes, and the limit is {TEXT_LIMIT:,} (64 KiB); nothing was written"
                raise WrongCall(cause, "put it in a file, then: threadline link PATH")
            if name in events.PROSE_FIELDS:
                clean[name], found = scrub(value)
                secrets += found
    for name in events.NEEDS[draft["type"]]:
        if not clean[name].strip() and (draft["type"], name) != ("set", "value"):
            raise WrongCall("the text is empty; nothing was written", f"threadline {draft['type']} --help")
    return clean, secrets


def record(call: Call, draft: Event, thread_id: str | None = None) -> Written:
    """Write to `thread_id`, or else to the thread that the rules choose. Call it inside `with call`."""
    draft, secrets = checked(draft)
    if thread_id is None and call.named_thread:
        thread_id = lookup.named(call, call.named_thread, to_write=True)
    if refusal := call.refusal():
        raise refusal
    if thread_id:
        written = _append(call, thread_id, draft)
    elif call.named_root and call.session.thread and not call.attached:
        written = _aside(call, draft)
    else:
        written = _route(call, draft)
    written.secrets = secrets
    return finish(call, written)


def finish(call: Call, written: Written) -> Written:
    """What follows every entry: the session's own record, and tend's notes."""
    session, thread = call.session, lookup.head_of(call, written.thread)
    call.recover_session()
    session.last_written, session.unrecorded_work = (call.root.name, thread.id), 0
    session.working |= call.attached == thread.id and written.event["type"] not in ("link", "status", "state")
    written.status = thread.status
    attachment.update_notes(call, thread)
    return written


def _aside(call: Call, draft: Event) -> Written:
    """An entry for another root, from a session that stays on its own thread."""
    root, last = call.session.last_written or ("", "")
    if root == call.root.name and (thread := call.index.head(last)) and thread.status == "active":
        return _append(call, last, draft)
    title = _title_for(draft)
    thread_id, whole = threads.start(
        call.index, title, [call.signed({"type": "open", "title": title}), call.signed(draft)]
    )
    written = Written(thread_id, whole[-1])
    written.started = True
    return written


def _title_for(draft: Event) -> str:
    if title := names.title_from(draft.get("title") or events.wording(draft)):
        return title
    raise WrongCall("there is no thread here, so nothing to clear", "threadline board")


def _route(call: Call, draft: Event) -> Written:
    route = Route(call, "write")
    if route.choice.action == "start":
        title = _title_for(draft)
        with threads.starting_lock(call.root):
            call.index.look_again()
            call.index.check_all()
            route = Route(call, "write")
            if route.choice.action == "start":
                thread_id, entries = attachment.start(call, title, [call.signed(draft)])
                written = Written(thread_id, entries[-1])
                written.started, written.passed_over = True, next(iter(route.choice.others), None)
                return written
    choice = route.choice
    if choice.thread is None:
        raise lookup.several_here(choice.others)
    if choice.action == "join":
        attachment.join(call, choice.thread, route.why.get(choice.thread, ""))
    elif choice.thread == call.attached and not call.session.homes and call.place.checkout:
        _bind_if_placeless(call, choice.thread)
    return _append(call, choice.thread, draft)


def _bind_if_placeless(call: Call, thread_id: str) -> None:
    """A thread that began in a parent folder or as a conversation must be found here by the next session."""
    if not lookup.head_of(call, thread_id).places and Route(call, "edit").choice.action == "bind":
        threads.append(call.index, thread_id, [call.signed(binding.bind_of(call.place), "tool")])
        binding.settle(call.session, call.place)


def _append(call: Call, thread_id: str, draft: Event) -> Written:
    repeated: list[Event] = []

    def unless_a_retry(thread: Thread) -> list[Event]:
        last = thread.in_force(thread.last_entries.get(call.session_id, ""))
        by_an_agent = call.session_id or call.by == "agent"
        if by_an_agent and last and last.get("by") == call.by and _says_the_same(last, draft):
            repeated.append(last)
        return [] if repeated else [call.signed(draft)]

    written = Written(thread_id, [*threads.append(call.index, thread_id, unless_a_retry), *repeated][0])
    written.retry = bool(repeated)
    return written


def _says_the_same(last: Event, draft: Event) -> bool:
    said = events.content(last)
    if "until" in said and "until" in draft:  # "3d" is a little later each time it is typed
        from threadline.model.times import read_logged, seconds

        before = read_logged(said["until"])
        said["until"] = draft["until"] if before and abs(seconds(before) - seconds(draft["until"])) < 120 else None
    return said == draft
