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
from threadline.text import times
from threadline.text.answers import sentences
from threadline.text.strings import count
from threadline.threads import replay
from threadline.threads.open_items import open_items
from threadline.threads.states import DerivedState
from threadline.threads.thread import BY_A_MODEL

_LINE, _MOST = 200, 5


@dataclass
class Item:
    thread: str
    title: str
    repo: str
    branch: str
    outcome: str  # such as "closed" or "merged", when that happened in the period
    done: list[str]
    decided: list[str]
    left: list[str]


def recap(ctx: Context, since: str, *, here: bool = False, repo: str = "") -> list[Item]:
    items = []
    for thread_id, card in sorted(ctx.index.all_threads().items(), key=lambda pair: pair[1].rank[1], reverse=True):
        head = ctx.index.head(thread_id) if card.word != "draft" else None
        if head and head.latest >= since and Where(ctx.index, head).passes(ctx.place if here else None, repo):
            history = heads.history(ctx.root, thread_id)
            events = [each for each in replay.standing_events(history) if each["ts"] >= since and is_understood(each)]
            item = _item(ctx, derived_state_of(ctx, replay.thread_from(thread_id, history)), events, since)
            items += [item] if item else []
    return sorted(items, key=lambda item: (not item.repo, item.repo.casefold()))


def _item(ctx: Context, derived: DerivedState, events: list[Any], since: str) -> Item | None:
    thread, where = derived.thread, Where(ctx.index, derived.thread)
    outcome = "merged" if derived.completed_at >= since else ""
    if thread.status != "active" and thread.status_event["ts"] >= since and not thread.holds_rules:
        outcome = ": ".join(filter(None, (thread.status, clip(thread.status_event.get("reason", ""), _LINE))))
    decided = [phrases.entry(each, 2 * _LINE) for each in thread.decisions.values() if each["ts"] >= since]
    done, was_active = _done(events), (derived.last_activity or "") >= since
    is_idea = thread.opening.get("source") == "dive" and not (thread.sessions or "next_action" in thread.fields)
    if not (done or decided or outcome or (was_active and derived.listed and not is_idea)):
        return None
    left = _left(derived) if derived.listed else []
    return Item(
        thread.id, clip(thread.title, 100), one_line(where.repo), one_line(where.branch), outcome, done, decided, left
    )


def _done(events: list[Fields]) -> list[str]:
    """The commits; failing those, a model's notes; or how the last answer begins, and the files."""
    beats = [each for each in events if each["type"] in ("heartbeat", "detach")]

    def all_of(name: str) -> list[str]:
        return list(dict.fromkeys(text for each in beats for text in each.get(name, ())))

    done = list(dict.fromkeys(filter(None, (commit.partition(" ")[2] for commit in all_of("commits")))))
    done = done or [BY_A_MODEL + text for each in events if each["type"] == "handoff" for text in each.get("done", ())]
    if not done and (files := all_of("files")):
        answers = [each["last_words"] for each in beats if each.get("turn") == "answered" and "last_words" in each]
        done = sentences(answers[-1])[:1] if answers else []
        done.append(f"edited {', '.join(files)}" if len(files) <= 3 else f"edited {count(len(files), 'file')}")
    done = [*done[:_MOST], *([f"and {len(done) - _MOST} more"] if done[_MOST:] else [])]
    return [clip(text, _LINE) for text in (*done, *(f"opened {url}" for url in all_of("prs")))]


def _left(derived: DerivedState) -> list[str]:
    items = open_items(derived)
    left = ["; ".join(map(phrases.item_text, items.next_steps))]
    left += [phrases.item_text(step) for step in items.later_steps if not step.is_quoted]
    left += [f"blocked: {block.text}" for block in reversed(items.blocks)]
    for wait in reversed(items.waits):
        kind = wait.entry and wait.entry.get("kind")
        left.append(f"waiting for: {wait.text}" + (f" ({kind})" if kind and kind != "human" else ""))
    left += [f"open question: {phrases.item_text(question)}" for question in items.questions]
    return [clip(text, _LINE) for text in left if text]


def recap_text(items: list[Item], since: str) -> str:
    """Markdown, with no colour, no ids and no line cut to a width."""
    when = datetime.fromtimestamp(times.seconds(since)).strftime("%A %Y-%m-%d %H:%M").removesuffix(" 00:00")
    lines = [f"Since {when}" if items else f"Nothing since {when}."]
    for repo, own in groupby(items, lambda item: item.repo):
        lines += ["", repo or "Elsewhere"]
        for item in own:
            facts = "; ".join(filter(None, (item.branch, item.outcome)))
            lines.append(f"- {item.title}" + (f" ({facts})" if facts else ""))
            parts = {"Done": item.done, "Decided": item.decided, "Left": item.left}
            lines += [f"  - {name}: {text}" for name, texts in parts.items() for text in texts]
    return "\n".join(lines)


def recap_json(items: list[Item], since: str) -> dict[str, Any]:
    return {"since": since, "threads": list(map(asdict, items))}
