"""Words a brief for a session's model, and remembers which threads and rulings it has thereby been shown."""

from threadline.features.brief.agent_brief import agent_brief
from threadline.features.brief.briefing import Briefing
from threadline.features.recall.rulings import CORRECTION, Ruling, decided
from threadline.render.style import one_line
from threadline.sessions.context import Context
from threadline.sessions.state import SessionState

_RECOGNISED_BY = 30  # characters of its start and of its end, since a brief may have shortened it


def tell(ctx: Context, briefing: Briefing, *, at_a_start: bool = False) -> Briefing:
    """At a start the context is new, and the standing decisions follow the brief."""
    briefing.text = agent_brief(briefing)
    work = briefing.derived.thread if briefing.derived and not briefing.is_only_a_row else None
    if work:
        ctx.session.known.note_brief(work.id)
        ctx.session.known.note_replies(reply["id"] for reply in work.new_replies)
    _note_rulings_shown(ctx.session, briefing)
    if at_a_start:
        from threadline.features.brief.standing import standing_decisions

        briefing.standing = standing_decisions(ctx, work)
    return briefing


def _note_rulings_shown(session: SessionState, briefing: Briefing) -> None:
    threads = [derived.thread for derived in (briefing.derived, *briefing.ancestors) if derived]
    rulings = [ruling for thread in threads for ruling in decided(thread)]
    rulings += [Ruling(thread, CORRECTION, text, "", {}) for thread in threads[:1] for _, text in thread.said]
    session.note_cited(ruling.key for ruling in rulings if _is_in(briefing.text, ruling))


def _is_in(brief: str, ruling: Ruling) -> bool:
    return one_line(ruling.what[:_RECOGNISED_BY]) in brief and one_line(ruling.why[-_RECOGNISED_BY:]) in brief
