"""Words a brief for a session's model, and remembers which rulings it has thereby been shown."""

from threadline.features.brief.agent_brief import agent_brief
from threadline.features.brief.briefing import Briefing
from threadline.features.recall.rulings import CORRECTION, Ruling, decided
from threadline.render.style import one_line
from threadline.sessions.context import Context

_RECOGNISED_BY = 30  # characters of its start and of its end, since a brief may have shortened it


def tell(ctx: Context, briefing: Briefing, *, at_a_start: bool = False) -> Briefing:
    """At a start the context is new, and the standing decisions follow the brief."""
    briefing.text, session = agent_brief(briefing), ctx.session
    threads = [each.thread for each in (briefing.derived, *briefing.ancestors) if each]
    rulings = [each for thread in threads for each in decided(thread)]
    rulings += [Ruling(thread, CORRECTION, text, "", {}) for thread in threads[:1] for _, text in thread.said]
    shown = [each.key for each in rulings if _is_in(briefing.text, each)]
    session.note_cited(shown)
    if at_a_start:
        from threadline.features.brief.standing import standing_decisions

        briefing.standing = standing_decisions(ctx, briefing.derived.thread if briefing.derived else None)
    return briefing


def _is_in(brief: str, ruling: Ruling) -> bool:
    return one_line(ruling.what[:_RECOGNISED_BY]) in brief and one_line(ruling.why[-_RECOGNISED_BY:]) in brief
