"""The threads of this repository that have decided something, found by their cards alone."""

from threadline.sessions.context import Context
from threadline.store.cards import Card, key


def threads_that_decided(ctx: Context) -> dict[str, int]:
    """Each with how many rulings it has, the latest first. A dead-end tangent is of its parent's place."""
    wanted = [key("place", *ctx.place.key)] if ctx.place.can_hold_threads else []
    wanted += [key("repo", repo) for repo in ctx.place.repos]
    ctx.index.check_open()
    packed = ctx.index.packed_cards()
    cards = {name: Card(card) for mark in map(str.encode, wanted) for name, card in packed.items() if mark in card}
    for name, card in [
        (name, Card(card)) for name, card in packed.items() if b"dead-end" in card and name not in cards
    ]:
        if card.word == "dead-end" and not cards.keys().isdisjoint(card.named("parent")):
            cards[name] = card
    deciding = sorted(
        (name for name in cards if cards[name].rulings), key=lambda name: cards[name].rank[1], reverse=True
    )
    return {name: cards[name].rulings for name in deciding}
