"""Words a brief for a session's model, and remembers which threads and rulings it has thereby been shown."""

from threadline.features.brief.agent_brief import agent_brief
from threadline.features.brief.briefing import Briefing
from threadline.features.brief.whole_reply import surely_told
from threadline.features.recall.rulings import CORRECTION, Ruling, decided
from threadline.render.style import one_line
from threadline.sessions.context import Context

_RECOGNISED_BY = 30  # characters of its start and of its end, since a brief may have shortened it


def tell(ctx: Context, briefing: Briefing, *, at_a_start: bool = False) -> Briefing:
    """At a start the context is new, and the standing decisions follow the brief."""
    briefing.text = agent_brief(briefing)
    work = briefing.derived.thread if briefing.derived and not briefing.is_only_a_row else None
    if work:
        ctx.session.known.note_brief(work.id)
        ctx.session.known.note_replies(reply["id"] for reply in work.new_replies)
    _note_rulings_shown(ctx, briefing)
    if at_a_start:
        from threadline.features.brief.standing import standing_decisions

        briefing.standing = standing_decisions(ctx, work)
    return briefing


def _note_rulings_shown(ctx: Context, briefing: Briefing) -> None:
    brief = surely_told(briefing, ctx.caller.client)
    threads = [derived.thread for derived in (briefing.derived, *briefing.ancestors) if derived]
    rulings = [ruling for thread in threads for ruling in decided(thread)]
    rulings += [Ruling(thread, CORRECTION, text, "", {}) for thread in threads[:1] for _, text in thread.said]
    ctx.session.note_cited(ruling.key for ruling in rulings if _is_in(brief, ruling))


def _is_in(brief: str, ruling: Ruling) -> bool:
    return one_line(ruling.what[:_RECOGNISED_BY]) in brief and one_line(ruling.why[-_RECOGNISED_BY:]) in brief
