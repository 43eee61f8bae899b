"""The `record` tool: every recording verb."""

from __future__ import annotations

from typing import cast

from threadline.features.links.link import link
from threadline.features.record import entries, view
from threadline.features.record.writing import Written
from threadline.mcp.schema import VERBS
from threadline.render.style import Style, clip
from threadline.sessions.context import Context, Locked
from threadline.text.errors import UsageError
from threadline.text.strings import excerpt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.events.schema import RemarkType


def record(ctx: Context, verb: str, text: str, **given: str) -> str:
    if verb not in VERBS:
        raise UsageError(f"{excerpt(verb, 40)!r} is not a verb; nothing was written", f"use one of {', '.join(VERBS)}")
    given = {name: value for name, value in given.items() if value}  # some models fill in every argument
    if stray := [name for name in given if name not in VERBS[verb]]:
        takes = ", ".join(("text", *VERBS[verb]))
        raise UsageError(f"{verb} takes no {' or '.join(stray)}; nothing was written", f"it takes {takes}")
    with Locked(ctx.caller) as locked:
        written = _write(locked, verb, text, given)
    return view.report(written, _did(written), Style())


def _write(ctx: Context, verb: str, text: str, given: dict[str, str]) -> Written:
    match verb:
        case "set":
            _require(given, "field", "set needs the field's name", "add field, such as next_action")
            return entries.set_field(ctx, given["field"], text)
        case "decide":
            _require(given, "why", "a decision needs its reason", "add why")
            return entries.decide(ctx, text, given["why"], given.get("replaces"))
        case "wait":
            _require(given, "kind", "a wait needs its kind", "add kind: human, pr, ci, time, thread or another word")
            return entries.wait(ctx, given["kind"], text, given.get("until"), given.get("ref"))
        case "resolve":
            return entries.resolve(ctx, text, given.get("why"))
        case "link":
            return link(ctx, text, **given)
    return entries.say(ctx, cast("RemarkType", verb), text)


def _require(given: dict[str, str], name: str, cause: str, mend: str) -> None:
    if not given.get(name, "").strip():
        raise UsageError(f"{cause}; nothing was written", mend)


def _did(written: Written) -> str:
    event = written.event
    if event["type"] == "set":
        return f"{event['field']} {'set' if event['value'].strip() else 'cleared'}"
    if event["type"] == "link":
        return f"linked {event['kind']} {clip(event['ref'], 200)}"
    if due := event.get("until"):
        return f"waiting until {due[:16].replace('T', ' ')} UTC"
    return {"decide": "decision recorded", "ask": "question recorded", "resolve": "resolved"}.get(
        event["type"], f"{event['type']} recorded"
    )
