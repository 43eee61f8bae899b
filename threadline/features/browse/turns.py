"""`show --turns`: what was said in a thread's sessions."""

from typing import Any

from threadline.events.event import position
from threadline.render import phrases
from threadline.render.style import Style, one_line
from threadline.sessions import lookup
from threadline.sessions.context import Context
from threadline.store import heads
from threadline.store.versions import thread_at
from threadline.text.known_clients import client_label
from threadline.threads import replay
from threadline.threads.said import Said, said_in_events
from threadline.threads.thread import Thread


def turns_of(ctx: Context, version: int | None = None) -> tuple[Thread, list[Said]]:
    thread_id = lookup.current(ctx)
    history = heads.history(ctx.root, thread_id)
    thread = replay.thread_from(thread_id, history) if version is None else thread_at(ctx.root, thread_id, version)
    return thread, said_in_events(
        [each for each in replay.standing_events(history) if version is None or position(each) <= thread.latest]
    )


def turns_text(thread: Thread, said: list[Said], style: Style) -> str:
    lines = []
    for before, each in zip([None, *said], said, strict=False):
        if not before or (before.session, before.by) != (each.session, "user") or each.by == "user":
            client = client_label(thread.sessions.get(each.session, {}).get("client", ""))
            lines += [
                "",
                style.paint(one_line(" · ".join(filter(None, (phrases.moment(each.ts), client, each.session)))), "dim"),
            ]
        lines.append(f"  {style.paint(f'{each.by:<6}', 'cyan')} {one_line(each.text)}")
    return "\n".join(
        [style.paint(f"▸ {one_line(thread.title)}", "bold"), *(lines or ["  Nothing that was said is kept."])]
    )


def turns_json(thread: Thread, said: list[Said]) -> dict[str, Any]:
    return {"thread": thread.id, "turns": [each._asdict() for each in said]}
