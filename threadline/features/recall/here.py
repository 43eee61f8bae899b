"""The threads of this repository that have decided something."""

from threadline.git.place import Place
from threadline.sessions.context import Context
from threadline.store.cards import Card
from threadline.text.strings import valid_unicode


def threads_that_decided(ctx: Context, most_finished: int = -1) -> dict[str, Card]:
    """The latest first. With -1, however many finished ones there are."""
    return ctx.index.threads_with_rulings(_checkouts(ctx.place), list(ctx.place.repos), most_finished)


def threads_that_reject(ctx: Context, most_finished: int) -> dict[str, Card]:
    """Those with a decision that names what it rejects."""
    return ctx.index.threads_with_rejections(_checkouts(ctx.place), list(ctx.place.repos), most_finished)


def threads_with_rules(ctx: Context) -> dict[str, Card]:
    return ctx.index.threads_of_rules(_checkouts(ctx.place), list(ctx.place.repos))


def count_rulings(ctx: Context) -> int:
    return ctx.index.count_rulings(_checkouts(ctx.place), list(ctx.place.repos))


def _checkouts(place: Place) -> list[str]:
    """Threads are found by their folder too, on any branch: a repository's name changes when it gets a remote."""
    if not place.can_hold_threads:
        return []
    return sorted({place.key[0], valid_unicode(place.clone)})
