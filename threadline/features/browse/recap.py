"""What was done, decided and left since some time, by repository, as text for a stand-up."""

from dataclasses import asdict, dataclass
from datetime import datetime
from itertools import groupby
from typing import Any

from threadline.events.event import is_understood
from threadline.events.schema import Fields
from threadline.features.browse.whereabouts import Where
from threadline.render import phrases
from threadline.render.style import clip, one_line
from threadline.sessions.context import Context
from threadline.sessions.derived_state import derived_state_of
from threadline.store import heads
from threadline.store.index import Index
from threadline.text import times
from threadline.text.answers import sentences
from threadline.text.strings import count
from threadline.threads import replay
from threadline.threads.open_item import OpenItem
from threadline.threads.open_items import open_items
from threadline.threads.states import DerivedState
from threadline.threads.thread import BY_A_MODEL

_LINE, _MOST = 200, 5
_FILES_NAMED = 3
_WORDS_IN_A_DONE = 3  # a sentence this short, such as "All done.", says nothing
_TOLD_IN_FULL = 10  # threads; the next ones get a line each
_TOLD = 25
_LINES_OF_A_KIND = 3


@dataclass
class Item:
    thread: str
    title: str
    repo: str
    branch: str
    outcome: str  # such as "closed" or "complete", when that happened in the period
    done: list[str]
    decided: list[str]
    left: list[str]


def recap(ctx: Context, since: str, *, here: bool = False, repo: str = "") -> list[Item]:
    """The threads in which something happened, the latest first."""
    items = []
    cards = ctx.index.all_threads()
    for thread_id in sorted(cards, key=lambda thread_id: cards[thread_id].last_active, reverse=True):
        head = ctx.index.head(thread_id) if cards[thread_id].word != "draft" else None
        if not head or head.latest < since or not Where(ctx.index, head).passes(ctx.place if here else None, repo):
            continue
        history = heads.history(ctx.root, thread_id)
        events = list(filter(is_understood, replay.standing_events(history)))
        derived = derived_state_of(ctx, replay.thread_from(thread_id, history))
        if item := _item(ctx.index, derived, events, since):
            items.append(item)
    return items


def _item(index: Index, derived: DerivedState, events: list[Any], since: str) -> Item | None:
    thread, where = derived.thread, Where(index, derived.thread)
    outcome = "complete" if derived.completed_at >= since else ""
    if thread.status != "active" and thread.status_event["ts"] >= since and not thread.holds_rules:
        outcome = ": ".join(filter(None, (thread.status, clip(thread.status_event.get("reason", ""), _LINE))))
    decided = [phrases.entry(entry, 2 * _LINE) for entry in thread.decisions.values() if entry["ts"] >= since]
    done = _done(events, since)
    was_active = (derived.last_activity or "") >= since
    is_idea = thread.opening.get("source") == "dive" and not (thread.sessions or "next_action" in thread.fields)
    if not (done or decided or outcome or (was_active and derived.listed and not is_idea)):
        return None
    left = _left(derived, since) if derived.listed else []
    return Item(
        thread.id, clip(thread.title, 100), one_line(where.repo), one_line(where.branch), outcome, done, decided, left
    )


def _done(events: list[Fields], since: str) -> list[str]:
    """The commits; failing those, a model's notes; or what the answer said of the last edits, and the files."""
    beats = [event for event in events if event["type"] in ("heartbeat", "detach")]
    in_the_period = [beat for beat in beats if beat["ts"] >= since]

    def first_seen(field: str) -> list[str]:
        before = {text for beat in beats if beat["ts"] < since for text in beat.get(field, ())}
        return list(dict.fromkeys(text for beat in in_the_period for text in beat.get(field, ()) if text not in before))

    subjects = (commit.partition(" ")[2] for commit in first_seen("commits"))
    notes = [event for event in events if event["type"] == "handoff" and event["ts"] >= since]
    done = list(dict.fromkeys(filter(None, subjects)))
    done = done or [BY_A_MODEL + text for note in notes for text in note.get("done", ())]
    done = done or _edits(in_the_period)
    if len(done) > _MOST:
        done[_MOST:] = [f"and {len(done) - _MOST} more"]
    return [clip(text, _LINE) for text in (*done, *(f"opened {url}" for url in first_seen("prs")))]


def _edits(beats: list[Fields]) -> list[str]:
    """How the answer after the last edit begins, and the files by their names alone."""
    files: dict[str, None] = {}
    answer = ""
    for beat in beats:
        # An earlier release took some of a command's operators, such as =, for files.
        edited = [path for path in beat.get("files", ()) if any(map(str.isalnum, path))]
        files |= dict.fromkeys(edited)
        if edited:
            answer = ""
        if beat.get("turn") == "answered" and not answer:
            answer = beat.get("last_words", "")
    if not files:
        return []
    names = ", ".join(path.rpartition("/")[2] for path in files)
    telling = [sentence for sentence in sentences(answer)[:3] if _says_what_was_done(sentence)]
    return [*telling[:1], f"edited {names if len(files) <= _FILES_NAMED else count(len(files), 'file')}"]


def _says_what_was_done(sentence: str) -> bool:
    """Not a heading, a question, or the start of a list."""
    return len(sentence.split()) > _WORDS_IN_A_DONE and ":" not in sentence and not sentence.endswith("?")


def _left(derived: DerivedState, since: str) -> list[str]:
    """All that was recorded as left, and what was only quoted in the period."""
    items = open_items(derived)

    def current(open_ones: list[OpenItem]) -> list[str]:
        return [phrases.item_text(item) for item in open_ones if not item.is_quoted or item.since >= since]

    left = ["; ".join(current(items.next_steps))]
    left += [phrases.item_text(step) for step in items.later_steps if not step.is_quoted]
    left += [f"blocked: {block.text}" for block in reversed(items.blocks)]
    for wait in reversed(items.waits):
        kind = wait.entry and wait.entry.get("kind")
        left.append(f"waiting for: {wait.text}" + (f" ({kind})" if kind and kind != "human" else ""))
    left += [f"open question: {question}" for question in current(items.questions)]
    return [clip(text, _LINE) for text in left if text]


def recap_text(items: list[Item], since: str) -> str:
    """Markdown of a bounded length, with no colour, no ids and no line cut to a width."""
    when = datetime.fromtimestamp(times.seconds(since)).strftime("%A %Y-%m-%d %H:%M").removesuffix(" 00:00")
    lines = [f"Since {when}" if items else f"Nothing since {when}."]
    for repo, own in groupby(_by_repository(items[:_TOLD]), lambda item: item.repo):
        lines += ["", repo or "Elsewhere"]
        for item in own:
            facts = "; ".join(filter(None, (item.branch, item.outcome)))
            lines.append(f"- {item.title}" + (f" ({facts})" if facts else ""))
            if item in items[:_TOLD_IN_FULL]:
                lines += _details(item)
    if len(items) > _TOLD:
        lines += ["", f"And {count(len(items) - _TOLD, 'earlier thread')}."]
    return "\n".join(lines)


def _details(item: Item) -> list[str]:
    lines = [f"  - Done: {text}" for text in item.done[: _MOST + _LINES_OF_A_KIND]]
    for name, texts in (("Decided", item.decided), ("Left", item.left)):
        lines += [f"  - {name}: {text}" for text in texts[:_LINES_OF_A_KIND]]
        if len(texts) > _LINES_OF_A_KIND:
            lines.append(f"  - {name}: and {len(texts) - _LINES_OF_A_KIND} more")
    return lines


def _by_repository(items: list[Item]) -> list[Item]:
    return sorted(items, key=lambda item: (not item.repo, item.repo.casefold()))


def recap_json(items: list[Item], since: str) -> dict[str, Any]:
    return {"since": since, "threads": list(map(asdict, _by_repository(items)))}
