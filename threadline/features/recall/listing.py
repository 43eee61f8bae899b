"""`search --decisions`: the reasons behind the standing decisions."""

from typing import Any

from threadline.features.recall.here import threads_that_decided
from threadline.features.recall.ranking import catch_up, related
from threadline.features.recall.rulings import CORRECTION, DEAD_END, Ruling, decided
from threadline.features.record.premises import doubt
from threadline.render import phrases
from threadline.render.style import one_line
from threadline.sessions.context import Context
from threadline.text.words import terms

MOST = 100


def decisions(ctx: Context, query: str) -> list[Ruling]:
    """This repository's, or outside one the root's: rules, then the latest. Words pick those that have them."""
    cards = ctx.index.all_threads()
    catch_up(ctx.index)
    if ctx.place.checkout:
        cards = threads_that_decided(ctx)
    ids = [thread_id for thread_id, card in cards.items() if card.rulings]
    found = [each for name in ids for each in reversed(decided(ctx.index.whole(name, partly=True)))]
    found.sort(key=lambda ruling: (ruling.is_a_rule, ruling.event["ts"]), reverse=True)
    if not (wanted := set(terms(query))):
        return found
    found = [each for each in found if wanted <= set(terms(f"{each.what} {each.why} {each.names}"))]
    return found or [each for each in related(ctx.index, query, ctx.place) if each.kind != CORRECTION]


def decisions_text(ctx: Context, found: list[Ruling], limit: int) -> str:
    lines = []
    for each in found[:limit]:
        what = (
            f"dead end: {each.what}" if each.kind == DEAD_END else each.event["what"] + phrases.rejects(each.event, 400)
        )
        if each.is_a_rule:
            what = f"rule: {what}"
        lines.append(doubt(each.thread, each.event, ctx.place) + phrases.imported(each.event) + one_line(what))
        why = one_line(each.event.get("why", each.why))
        lines.append(f"  why: {why}  ({each.event['ts'][:10]}, {phrases.typed(each.thread.id)})")
    lines += [f"{len(found) - limit:,} more: add some words, or --limit {len(found)}"] if found[limit:] else []
    return "\n".join(lines) or "No decision matches."


def decisions_json(ctx: Context, found: list[Ruling], limit: int) -> dict[str, Any]:
    listed = [
        {"what": each.what, "why": each.why, **each.event, "thread": each.thread.id}
        | {"rule": each.is_a_rule}
        | {"worth_another_look": bool(doubt(each.thread, each.event, ctx.place))}
        for each in found[:limit]
    ]
    return {"decisions": listed, "total": len(found)}
