"""What a command that wrote says about it."""

from __future__ import annotations

from typing import cast

from threadline.events.schema import Wait
from threadline.features.record.writing import Written
from threadline.render.phrases import item, typed
from threadline.render.style import Style, clip, one_line
from threadline.text.strings import count
from threadline.threads import waits
from threadline.threads.open_steps import open_steps


def secrets_notice(number: int) -> str:
    return f"{count(number, 'secret')} stored as [secret]"


def report(written: Written, did: str, style: Style) -> str:
    """Names the thread that was written to, and whatever else the writer should know."""
    kind, event_id = written.event["type"], written.event["id"]
    did += ", in a new thread" if written.started and kind != "open" else ""
    did += " (already recorded)" if written.retry else ""
    if written.status != "active" and kind != "status" and not written.is_among_rules:
        did += f" (the thread is {written.status})"
    did += style.paint(f" [{one_line(event_id)}]", "dim") if event_id else ""
    return "\n".join([f"{style.paint(one_line(written.thread), 'bold')}: {did}", *notices(written)])


def notices(written: Written) -> list[str]:
    found = [secrets_notice(written.secrets)] if written.secrets else []
    if written.password_dropped:
        found.append("The password or token in the address was left out")
    if written.lacks_an_answer:
        found.append(
            "The next session gets no answer. To give one: threadline undo; threadline resolve ITEM 'the answer'"
        )
    if offered := written.passed_over:
        session = typed(written.event["session"])
        command = f"threadline move --session {session} --thread {typed(written.thread)} --to {typed(offered)}"
        found.append(f"This looks like other work than {one_line(offered)}. If it is the same: {command}")
    return found


def _wait_recorded(written: Written) -> str:
    wait, thread = cast("Wait", written.event), written.head
    if due := wait.get("until", "")[:16].replace("T", " "):
        return f"waiting until {due} UTC"
    if thread and wait.get("kind") in ("pr", "ci") and not waits.is_on_github(thread, wait):
        return "wait recorded, but it names nothing on GitHub, so it will not end by itself"
    return "wait recorded"


def what_was_done(written: Written) -> str:
    event = written.event
    if event["type"] == "set":
        return f"{event['field']} {'set' if event['value'].strip() else 'cleared'}"
    if event["type"] == "link":
        return f"linked {event['kind']} {clip(event['ref'], 200)}"
    if event["type"] == "wait":
        return _wait_recorded(written)
    if event["type"] == "step":
        return "step added"
    if written.ended_a_step and written.head:
        is_answering = event.get("by") == "agent"  # so the request in hand is no news to it
        steps = [step for step in open_steps(written.head) if not (is_answering and step.is_a_request)]
        return f"ticked off; next: {item(steps[0], 200)}" if steps else "ticked off; no step is left"
    if event["type"] == "decide" and written.is_among_rules:
        return "rule recorded"
    done = {"decide": "decision recorded", "ask": "question recorded", "resolve": "resolved", "open": "started"}
    return done.get(event["type"], f"{event['type']} recorded")
