"""What the dead-end guard tells the model: one line a decision."""

from threadline.events.event import Fields
from threadline.render import phrases
from threadline.render.style import clip
from threadline.text.quick_typing import Iterable
from threadline.threads.thread import Thread


def dead_end_lines(rulings: Iterable[tuple[Thread, Fields]]) -> str:
    return "\n".join(
        f"threadline: a record, not an order: {_ruling(thread, event)} ({event['ts'][:10]}, {phrases.typed(thread.id)})"
        for thread, event in rulings
    )


def _ruling(thread: Thread, event: Fields) -> str:
    if event["type"] == "decide":
        return f"decided earlier: {phrases.entry(event, 400)}"
    return f"{phrases.imported(event)}a dead end: {clip(thread.title, 120)}: {clip(event.get('reason', ''), 280)}"
