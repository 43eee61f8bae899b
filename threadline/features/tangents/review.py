"""Proposes what to do with a root's active threads. It writes to no log."""

from threadline.features.tangents import reviewing
from threadline.features.tangents.view import Proposal
from threadline.sessions.context import Context
from threadline.sessions.derived_state import check_git, derived_state_of


def review(ctx: Context) -> list[Proposal]:
    cards = ctx.index.check_all()
    active = ctx.index.heads(each for each, card in cards.items() if card.active)
    for thread in active:
        if cards[thread.id].unfinished:  # its branch may have been merged since anyone looked
            check_git(ctx, thread)
    return reviewing.proposals([derived_state_of(ctx, thread) for thread in active])
