"""The threads of this repository that have decided something."""

from threadline.sessions.context import Context


def threads_that_decided(ctx: Context, most_finished: int = -1) -> list[str]:
    """The latest first. With -1, however many finished ones there are."""
    return ctx.index.threads_with_rulings(_checkouts(ctx), list(ctx.place.repos), most_finished)


def count_rulings(ctx: Context) -> int:
    return ctx.index.count_rulings(_checkouts(ctx), list(ctx.place.repos))


def _checkouts(ctx: Context) -> list[str]:
    """Threads are found by their folder too, on any branch: a repository's name changes when it gets a remote."""
    return [ctx.place.key[0]] if ctx.place.can_hold_threads else []
