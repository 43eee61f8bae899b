"""The threads of this repository that have decided something, found by their cards alone."""

from threadline.sessions.context import Context
from threadline.store.cards import Card, key


def threads_that_decided(ctx: Context) -> dict[str, int]:
    """Each with how many rulings it has, the latest first. A dead-end tangent is of its parent's place."""
    # By its folder too, on any branch: a repository's name changes when it gets a remote.
    in_a_folder = [key("place", ctx.place.key[0], "")[:-1]] if ctx.place.can_hold_threads else []
    marks = [*in_a_folder, *(key("repo", repo) for repo in ctx.place.repos)]
    ctx.index.check_open()
    packed = {name: card for mark in marks for name, card in ctx.index.packed_with(mark).items()}
    cards = {name: Card(card) for name, card in packed.items()}
    others = {name: Card(card) for name, card in ctx.index.packed_cards().items() if card.find(b"dead-end") >= 0}
    for name, card in others.items():
        if card.word == "dead-end" and not cards.keys().isdisjoint(card.named("parent")):
            cards[name] = card
    deciding = sorted(
        (name for name in cards if cards[name].rulings), key=lambda name: cards[name].rank[1], reverse=True
    )
    return {name: cards[name].rulings for name in deciding}
