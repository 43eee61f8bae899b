"""Proposes what to do with a root's active threads. It writes to no log."""

from threadline.actions.call import Call
from threadline.actions.standing import check_git, standing_of
from threadline.model import reviewing
from threadline.model.tangents import Proposal


def review(call: Call) -> list[Proposal]:
    cards = call.index.check_all()
    active = call.index.heads(each for each, card in cards.items() if card.active)
    for thread in active:
        if cards[thread.id].unfinished:  # its branch may have been merged since anyone looked
            check_git(call, thread)
    return reviewing.proposals([standing_of(call, thread) for thread in active])
