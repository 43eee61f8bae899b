"""The threads of this repository that have decided something."""

from threadline.sessions.context import Context


def threads_that_decided(ctx: Context) -> dict[str, int]:
    """Each with how many rulings it has, the latest first."""
    # By its folder too, on any branch: a repository's name changes when it gets a remote.
    checkouts = [ctx.place.key[0]] if ctx.place.can_hold_threads else []
    return ctx.index.ruling_counts(checkouts, ctx.place.repos)
