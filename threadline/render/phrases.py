"""The wording that several views share. Each phrase is one safe line."""

from __future__ import annotations

from threadline.events.event import wording
from threadline.events.schema import Event, Fields, LinkFacts, Wait
from threadline.render.style import ago, clip, one_line, span
from threadline.text import times
from threadline.text.known_clients import client_label
from threadline.text.strings import count, shell_word
from threadline.threads import waits
from threadline.threads.inference import is_overtaken, last_client
from threadline.threads.open_item import OpenItem, OpenItems
from threadline.threads.open_items import newly_cut_off, open_items
from threadline.threads.states import DerivedState
from threadline.threads.thread import BY_A_MODEL, Thread

WHOLE = 1 << 21  # a limit that no stored text reaches
WORD_COLOURS = {"open": "green", "loose_ends": "yellow", "todo": "cyan", "dead-end": "red"}
SOURCES = {
    "note": "from a note by a model",
    "todo": "an open todo",
    "answer": "from the last answer",
    "earlier answer": "from an earlier answer",
    "summary": "from the summary",
    "request": "a request that got no answer",
    "interrupted": "a request that the user interrupted, so ask first",
}
_SHORT_SOURCES = {"note": "by a model", "request": "unanswered", "interrupted": "interrupted"}


def word(derived: DerivedState) -> str:
    return derived.word.replace("_", " ")


def typed(thread_id: str) -> str:
    """An id as it must be typed in a command."""
    plain = thread_id.replace("-", "").replace("_", "").isalnum()
    return clip(thread_id if plain else shell_word(thread_id), 300)


def imported(event: Fields) -> str:
    """The mark before words that are not the owner's or their agent's."""
    if event.get("imported"):
        return f"[imported, by {author(event)}] "
    return BY_A_MODEL if event.get("by") == "model" else ""


def note_lines(note: Fields, with_decisions: bool = True) -> list[str]:
    lists = {
        "done": "done",
        "left": "remains",
        "question": "questions",
        **({"decided": "decided"} if with_decisions else {}),
    }
    return [f"{label}: {one_line(text)}" for label, name in lists.items() for text in note.get(name, ())]


def author(event: Fields) -> str:
    return clip(event.get("author") or event.get("by") or "unknown", 40)


def entry(event: Fields, limit: int) -> str:
    """An entry's text. A long decision keeps a share of the room for its reason."""
    text = wording(event)
    if why := event.get("why"):
        what = clip(text, max(limit // 2, limit - len(why)))
        return f"{imported(event)}{what}{rejects(event, limit // 4)}: {clip(why, limit - len(what))}"
    return imported(event) + clip(text, limit)


def rejects(decision: Fields, limit: int) -> str:
    return f" (rejects {clip(', '.join(decision['rejects']), limit)})" if decision.get("rejects") else ""


def item_text(item: OpenItem) -> str:
    """An open item's words, whole and not yet safe, after the mark of a model or a stranger."""
    return imported(item.entry or {}) + item.text


def item(item: OpenItem, limit: int) -> str:
    """An open item's words, after the mark of a model or a stranger."""
    return imported(item.entry or {}) + clip(item.text, limit)


def source(item: OpenItem, now: str) -> str:
    """Where a quoted item is from; and how old it is, if later answers have come."""
    if item.source == "earlier answer":
        return f"{SOURCES[item.source]}, {ago(item.since, now)}"
    return SOURCES[item.source]


def quoted_next(items: OpenItems) -> str:
    """A quoted next step with the rest of its list, whole and not yet safe. Of todos, only the first."""
    if not items.next or not items.next.is_quoted:
        return ""
    if items.next.source == "todo":
        return items.next.text
    return "; ".join(step.text for step in items.next_steps)


def asked(items: OpenItems) -> str:
    """The quoted questions, whole and not yet safe."""
    return " ".join(item_text(question) for question in items.questions if question.is_quoted)


def next_action(derived: DerivedState, limit: int) -> str:
    """With what qualifies it, as briefly as a row needs."""
    items = open_items(derived)
    step = items.next
    if not step:
        return ""
    if step.is_quoted:
        whole_list = step._replace(text=quoted_next(items))
        return f"({_SHORT_SOURCES.get(step.source, 'inferred')}) {quoted_step(whole_list, limit)}"
    if derived.next_is_stale:
        return f"(stale) {item(step, limit)}"
    declared = derived.thread.fields.get("next_action")
    return item(step, limit) + (overtaken(derived.thread, declared) if declared else "")


def next_with_source(derived: DerivedState, limit: int) -> str:
    items = open_items(derived)
    if not items.next or not items.next.is_quoted:
        return next_action(derived, limit)
    whole_list = items.next._replace(text="; ".join(step.text for step in items.next_steps))
    return step_with_source(whole_list, derived.now, limit)


def step_with_source(step: OpenItem, now: str, limit: int) -> str:
    """A step, after its source if it is quoted."""
    if not step.is_quoted:
        return item(step, limit)
    return f"({source(step, now)}) {quoted_step(step, limit)}"


def quoted_step(step: OpenItem, limit: int) -> str:
    """For a line that names the step's source, and so need only mark a stranger's words."""
    if step.entry and step.entry.get("imported"):
        return item(step, limit)
    return clip(step.text, limit)


def overtaken(thread: Thread, declared: Event) -> str:
    return " [later work may have overtaken this]" if is_overtaken(thread, declared) else ""


def cut_off(thread: Thread, now: str) -> str:
    session = newly_cut_off(thread)
    why = " by a usage limit" if session and session.get("limit") else ""
    return f"the last session was cut off{why} (last seen {ago(session['last'], now)})" if session else ""


def client(thread: Thread) -> str:
    """The one that last worked on it."""
    return one_line(client_label(last_client(thread)))


def failures(thread: Thread) -> list[str]:
    """The latest first."""
    age = "" if "failing" in thread.set_by else " (in an earlier session, and not run since)"
    parts = (each.partition("\n") for each in reversed(thread.failing))
    return [command + (f": {', '.join(names.splitlines())}" if names else "") + age for command, _, names in parts]


def pull_requests(thread: Thread) -> list[str]:
    """The latest first, without those that a link tells more of."""
    return [url for url in reversed(thread.prs) if url not in thread.links]


def cautions(derived: DerivedState) -> str:
    marks = "⚠ damaged · " if derived.thread.damage else ""
    marks += "⚠ future time · " if derived.has_future_time else ""
    return marks + ("imported · " if derived.thread.opening.get("imported") else "")


def headline(derived: DerivedState, limit: int) -> str:
    """What a board's row says about a thread."""
    thread = derived.thread
    marks = cautions(derived) + ("wait ended · " if derived.wait_ended and thread.status == "active" else "")
    if thread.status != "active" and (reason := thread.status_event.get("reason")):
        return marks + clip(reason, limit)
    if thread.status == "active" and (step := derived.still_noted):
        return f"{marks}merged, still noted: {item(step, limit)}"
    return marks + (next_action(derived, limit) or _held_by(open_items(derived), limit) or clip(thread.title, limit))


def _held_by(items: OpenItems, limit: int) -> str:
    if holding := [*items.waits, *items.blocks]:
        return item(holding[0], limit)
    question = asked(items)
    return question and f"asked you: {clip(question, limit)}"


def moment(instant: str) -> str:
    return f"{instant[:16].replace('T', ' ')} UTC"


def wait(event: Wait, now: str, limit: int) -> str:
    facts = [clip(event.get("kind", ""), 20), span(times.age(event["ts"], now))]
    if due := waits.due(event):
        facts.append(f"{'until' if due > now else 'overdue since'} {moment(due)}")
    return f"{entry(event, limit)} ({', '.join(filter(None, facts))})"


def wait_check(thread: Thread, event: Wait, checked: str | None, now: str) -> str:
    """When a wait was last checked, and the command that settles it."""
    kind = waits.kind_of(event)
    if waits.is_on_github(thread, event):
        link: LinkFacts = waits.link_for(thread, event) or {}
        last = max(checked or "", link["ts"] if "status" in link else "")
        when = f"checked {ago(last, now)}" if last >= event["ts"] else "not checked yet"
        return f"{when}: threadline refresh {typed(thread.id)}"
    how = "ends by itself, or" if kind == "thread" or (kind == "time" and waits.due(event)) else "when it is over"
    return f"{how}: threadline resolve {typed(event['id'])}"


def git(branch: str | None, facts: Fields) -> str:
    parts = [clip(branch or "detached HEAD", 100)]
    parts += ["dirty" if facts.get("dirty") else "", f"{facts['unpushed']} unpushed" if facts.get("unpushed") else ""]
    parts += [f"{facts['behind']} behind" if facts.get("behind") else "", "gone" if facts.get("gone") else ""]
    parts += ["merged" if facts.get("merged") not in (None, "commits") else ""]
    return " · ".join(filter(None, parts))


def git_line(thread: Thread, preferred_place: str) -> str:
    known = list(thread.git) or [key for key, bind in thread.places.items() if not bind.get("folder")]
    key = preferred_place if preferred_place in known else next(reversed(known), None)
    return git(key.rpartition("\t")[2], thread.git.get(key, {})) if key else ""


def link(event: LinkFacts, limit: int) -> str:
    review = {"pending": "awaiting review"}.get(event.get("review", ""), event.get("review"))
    facts = [event.get("status"), event.get("checks") and f"checks {event['checks']}", review]
    details = ", ".join(clip(fact, 40) for fact in (*facts, event.get("assignee")) if fact)
    title = f" {clip(event['title'], limit)}" if event.get("title") else ""
    return f"{imported(event)}{clip(event['ref'], limit)}{title}{f' ({details})' if details else ''}"


def files(thread: Thread, most: int) -> str:
    names = list(thread.files)[::-1]
    more = f" and {len(names) - most}{'+' if 'files' in thread.omitted else ''} more" if len(names) > most else ""
    return ", ".join(clip(name, 100) for name in names[:most]) + more


def damage(thread: Thread) -> str:
    first = thread.damage[0]
    if thread.unreadable:
        return "one of its logs cannot be read, so this is not all of it; threadline doctor"
    where = f"{clip(first['file'], 60)}:{first['line']}"
    return f"{count(len(thread.damage), 'damaged line')}, first {where}; threadline doctor"
