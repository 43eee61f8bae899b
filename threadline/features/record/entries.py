"""The recording verbs, from what was typed to an entry. The CLI and the MCP server share them."""

from __future__ import annotations

from collections.abc import Sequence

from threadline.capture.kept import requests_in
from threadline.events import make
from threadline.events.event import FIELDS, field_name, wording
from threadline.events.schema import Draft, Event, RemarkType
from threadline.features.record import premises, rules
from threadline.features.record.writing import Written, finish, record
from threadline.sessions import lookup, thread_names
from threadline.sessions.context import Context
from threadline.sessions.routing_facts import choose_thread
from threadline.store import heads, threads
from threadline.system.when import typed_time
from threadline.text.errors import UsageError
from threadline.text.secrets import scrub
from threadline.text.strings import excerpt, shell_word, valid_unicode
from threadline.text.words import words
from threadline.threads import replay
from threadline.threads.open_item import OpenItem
from threadline.threads.open_items import open_items
from threadline.threads.states import DerivedState
from threadline.threads.thread import RESOLVABLE

_WAIT_KINDS = ("human", "pr", "ci", "time", "thread")
_MOST_NAMES, _LONGEST_NAME = 20, 200
_FINISHED_SEARCHED = 20  # merged work can still have a step


class InAnotherThread(UsageError):
    """The words name nothing in the caller's thread, but an open item of another."""


class SeveralEntries(UsageError):
    """More than one of the thread's open entries has these words."""


def set_field(ctx: Context, field: str, value: str) -> Written:
    if (name := field_name(field)) not in FIELDS:
        cause = f"{excerpt(field, 40)!r} is not a field; the fields are {', '.join(FIELDS)}"
        raise UsageError(cause, "threadline set next_action 'what to do next'")
    return record(ctx, make.set_field(name, value))


def say(ctx: Context, kind: RemarkType, text: str) -> Written:
    return record(ctx, make.remark(kind, text))


def decide(
    ctx: Context,
    what: str,
    why: str,
    replaces: str | None = None,
    rejects: Sequence[str] = (),
    rests_on: str | None = None,
    always: bool = False,
) -> Written:
    if not why.strip():
        raise UsageError("a decision needs its reason; nothing was written", "threadline decide 'what' 'why'")
    names = list(dict.fromkeys(filter(None, (" ".join(valid_unicode(name).split()) for name in rejects))))
    if len(names) > _MOST_NAMES or any(len(name) > _LONGEST_NAME for name in names):
        cause = f"a decision rejects at most {_MOST_NAMES} names, of {_LONGEST_NAME} characters; nothing was written"
        raise UsageError(cause, "give the thing's names, and the rest as the reason")
    more: Draft = {"rejects": [scrub(name)[0] for name in names] or None}
    more |= {} if rests_on is None else premises.resting_on(rests_on, ctx.caller.cwd, ctx.place)
    draft = make.decide(what, why) | more
    if replaces is not None:
        return _replace(ctx, draft, replaces, always)
    return rules.add_rule(ctx, draft) if always else record(ctx, draft)


def _replace(ctx: Context, draft: Draft, typed: str, always: bool) -> Written:
    """Replace a decision of the caller's thread, or else of the repository. What replaces a rule is a rule."""
    try:
        ctx, thread_id = lookup.to_change(ctx)
        earlier = _item(ctx, thread_id, typed, ("decide",))[0]
    except UsageError:
        ctx = thread_names.where_to_write(ctx)
        if not (replaced := _standing(ctx, typed)):
            raise
    else:
        if not always:
            return record(ctx, draft | {"replaces": earlier["id"]}, thread_id)
        replaced = [(thread_id, earlier)]
    holder, earlier = replaced[0]
    if lookup.head_of(ctx, holder).holds_rules:
        written = record(ctx, draft | {"replaces": earlier["id"]}, holder)
        replaced = replaced[1:]
    else:
        written = rules.add_rule(ctx, draft) if always else record(ctx, draft)
    for holder, decision in replaced:
        ending = make.resolve(decision["id"], f"replaced in {written.thread}")
        threads.append(ctx.index, holder, [ctx.caller.signed(ending, "tool")])  # which does not wake that thread
    return written


def _standing(ctx: Context, typed: str) -> list[tuple[str, Event]]:
    """The one decision that `typed` names among this repository's, in each thread that holds it. Rules come first."""
    cards = ctx.index.threads_in_repos(ctx.place.repos)
    held: list[tuple[str, Event]] = [*rules.rules_here(ctx)]
    held += [(name, each) for name in cards if cards[name].rulings for each in ctx.index.whole(name).decisions.values()]
    found = matching_entries(typed, [each for _, each in held])
    return [pair for pair in held if pair[1] in found] if len(set(map(wording, found))) == 1 else []


def kind_and_text(words: Sequence[str], until: str | None, ref: str | None) -> tuple[str, str]:
    """As typed, where the kind may be left out."""
    first, rest = words[0].strip().lower() if words else "", " ".join(words[1:])
    if first in ("for", "on") and rest:
        return "", rest
    if first in _WAIT_KINDS:  # it stays in a text that would make no sense without it
        is_part = "to" in words[1:2] or (not rest and until and not ref and first != "time")
        return first, " ".join(words) if is_part else rest
    is_kind = len(first.split()) == 1 and (len(words) == 2 or (not rest and ref))
    return (first, rest) if is_kind else ("", " ".join(words))


def wait(ctx: Context, kind: str, text: str, until: str | None = None, ref: str | None = None) -> Written:
    kind = kind.strip().lower()
    if kind.split()[1:] or not (text.strip() or until or ref):
        raise UsageError("a wait needs what is waited for, after any kind in one word", "threadline wait 'a reply'")
    if not kind and len((subject := ref or text).split()) < 2:  # an address or a time alone says what it is
        kind = "pr" if "/pull/" in subject else "ci" if "/actions/runs/" in subject else "" if subject else "time"
    draft: Draft = make.wait(kind or None, text if text.strip() else ref or until or "", ref)
    if when := until or (text if kind == "time" else None):
        draft["until"] = typed_time(when)
    if kind == "thread":
        draft["ref"] = thread_names.named(ctx, ref or text)
        if draft["ref"] == choose_thread(ctx, "write").thread:
            raise UsageError(f"{draft['ref']} cannot wait for itself", "name the waiting thread with --thread ID")
    elif kind in ("pr", "ci") and not ref:
        draft["ref"] = next((word.rstrip(".,;)") for word in text.split() if "://" in word), None)
    return record(ctx, draft)


def resolve(ctx: Context, item: str, note: str | None = None) -> Written:
    ctx, thread_id = lookup.to_change(ctx)
    entry, done_by = _item(ctx, thread_id, item, RESOLVABLE)
    if done_by and done_by["type"] == "resolve":
        return finish(ctx, Written(thread_id, done_by, retry=True))
    written = record(ctx, make.resolve(entry["id"], note), thread_id)
    written.ended_a_step = entry["type"] in ("set", "step")
    written.lacks_an_answer = entry["type"] == "ask" and not note and ctx.caller.by == "human"
    return written


def may_mean_an_entry(ctx: Context, typed: str, error: UsageError) -> bool:
    """True if `resolve` failed only for not knowing which entry, or in which thread."""
    if not isinstance(error, lookup.Ambiguous):
        return isinstance(error, SeveralEntries | InAnotherThread)
    states = (DerivedState(head, ctx.index.now) for head in ctx.index.heads(error.choices))
    return any(_open_entries_matching(typed, derived) for derived in states)


def _item(ctx: Context, thread_id: str, typed: str, kinds: tuple[str, ...]) -> tuple[Event, Event | None]:
    """The open entry that `typed` names. For a retry: the entry, and the session's last one, which ended it."""
    history = heads.history(ctx.root, thread_id)
    thread = replay.thread_from(thread_id, history)
    if kinds == ("decide",):
        found = matching_entries(typed, list(thread.decisions.values()))
    else:
        if thread.unanswered in requests_in(ctx.session.captured):
            thread.unanswered = ""  # the agent is answering it, and means a step that has some of its words
        found = _open_entries_matching(typed, DerivedState(thread, ctx.index.now))
    last = next((each for each in history if each["id"] == thread.last_entries.get(ctx.caller.session_id)), None)
    ended = [each for each in history if last and each["id"] == last.get("item", last.get("replaces"))]
    if last and last["type"] == "resolve" and not ended:  # it ended a quotation
        ended = [{"type": "step", "id": last["item"], "text": last["item"]}]
    if ctx.caller.session_id and matching_entries(typed, ended) and not any(_is_named(each, typed) for each in found):
        return ended[0], last
    what = "decision" if kinds == ("decide",) else "step, wait, block, question or decision"
    if not found:
        cause = f"no open {what} in {thread_id} matches {excerpt(typed, 60)!r}"
        if kinds == RESOLVABLE and (holders := _others_with_it(ctx, thread_id, typed)):
            hints = [f"another thread has one: add --thread {shell_word(holder)}" for holder in holders]
            raise InAnotherThread(cause, "\n".join(hints))
        raise UsageError(cause, f"threadline show {shell_word(thread_id)}")
    if len({(entry["type"], wording(entry)) for entry in found}) > 1:
        choices = "\n".join(map(_as_a_choice, found[:8]))
        raise SeveralEntries(f"{excerpt(typed, 60)!r} matches {len(found)} entries; give one's id or words", choices)
    return found[-1], None


def _others_with_it(ctx: Context, thread_id: str, typed: str) -> list[str]:
    """The repository's other open threads that have a step, wait, block or question with these words."""
    cards = ctx.index.recent_threads([ctx.place.key[0]], ctx.place.repos, most_finished=_FINISHED_SEARCHED)
    holders = []
    for other in ctx.index.heads(name for name, card in cards.items() if card.listed and name != thread_id):
        matches = _open_entries_matching(typed, DerivedState(other, ctx.index.now))
        if any(entry["type"] != "decide" for entry in matches):  # a decision is withdrawn from any thread
            holders.append(other.id)
    return holders[: thread_names.MOST_CHOICES]


def _open_entries_matching(typed: str, derived: DerivedState) -> list[Event]:
    """What `resolve` may mean. A recorded item goes before a quotation that repeats it, but a decision does not."""
    thread, items = derived.thread, open_items(derived)
    recorded: list[Event] = [entry for kind in RESOLVABLE for entry in thread.items(kind).values()]
    if "next_action" in thread.fields:
        recorded.append(thread.fields["next_action"])
    quoted = [_as_an_entry(item) for item in items.resolvable if item.is_quoted]
    matches = matching_entries(typed, recorded + quoted)
    if any(entry in recorded and entry["type"] != "decide" for entry in matches):
        return [entry for entry in matches if entry in recorded]
    if matches:
        return matches
    # An answer has Markdown between its words, and nobody types that.
    typed_words = set(words(typed))
    return [_as_an_entry(item) for item in items.resolvable if typed_words and typed_words <= set(words(item.text))]


def _as_an_entry(item: OpenItem) -> Event:
    """A quotation has no event of its own, so its words stand for an id."""
    if item.entry and not item.is_quoted:
        return item.entry
    return {"type": "ask" if item.kind == "question" else "step", "id": item.name, "text": item.text}


def _as_a_choice(entry: Event) -> str:
    text = wording(entry)
    return excerpt(text, 100) if entry["id"] == text else f"{entry['id']}  {excerpt(text, 70)}"


def _is_named(entry: Event, typed: str) -> bool:
    return typed.strip() in (entry["id"], wording(entry).strip())


def matching_entries(typed: str, entries: Sequence[Event]) -> list[Event]:
    """By id or exact text; failing that, by the start of an id or a part of the text. A secret matches its mask."""
    return _entries_matching(typed.strip(), entries) or _entries_matching(scrub(typed.strip())[0], entries)


def _entries_matching(typed: str, entries: Sequence[Event]) -> list[Event]:
    if not typed or (exact := [entry for entry in entries if _is_named(entry, typed)]):
        return exact if typed else []
    by_id = [entry for entry in entries if len(typed) >= 4 and entry["id"].upper().startswith(typed.upper())]
    return by_id or [entry for entry in entries if typed.casefold() in wording(entry).casefold()]
