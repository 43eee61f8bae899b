"""Where a session is, as its hooks see it, and so in which root."""

import os

from threadline.git.place import Place, as_seen_from, locate
from threadline.sessions import privacy_record, private_marks
from threadline.sessions.context import Context
from threadline.store.roots import Root


def locate_session(ctx: Context) -> Context:
    """Move the session to its place: that of the repository file it last edited, or else that of its folder."""
    where = ctx.session.where
    cwd = ctx.caller.cwd
    place = as_seen_from(where.started_in, ctx.cwd_place)
    last_edited = locate(where.edited_in) if where.edited_in else None
    if last_edited and last_edited.checkout:
        has_walked_in = cwd != where.cwd and place.checkout
        if not has_walked_in or ctx.root_of(place) is ctx.root_of(last_edited):  # in another root it starts afresh
            place = last_edited
    if place is not last_edited:
        where.edit_in("")
    where.walk_to(cwd, os.path.realpath(cwd))
    ctx = move_session(ctx, place)
    privacy_record.note_capture(ctx.session.id, ctx.root)
    return ctx


def move_session(ctx: Context, place: Place) -> Context:
    """Move the session to this place, and into its root, unless it must stay in the root that it is in."""
    return _move(ctx, place, _root_to_stay_in(ctx, place))


def take_into(ctx: Context, private_root: Root) -> Context:
    """Take the session into a private root that it has reached from outside, as by reading one of its files."""
    ctx = _move(ctx, ctx.place, private_root)
    if ctx.is_nowhere:
        ctx.session.where.note_guest(True)
    return ctx


def _move(ctx: Context, place: Place, root: Root | None) -> Context:
    ctx = ctx.go_to(place, root)
    if ctx.session.where.root != ctx.root.name:
        from threadline.sessions.attachment import enter_root

        enter_root(ctx)
    if not ctx.is_nowhere:
        ctx.session.where.note_guest(False)
    return ctx


def _root_to_stay_in(ctx: Context, place: Place) -> Root | None:
    """The session's root, if going to this place does not take it to the place's own."""
    session = ctx.session
    current = ctx.roots.by_name.get(session.where.root)
    places_root = ctx.root_of(place)
    if current is None or current is places_root:
        return None
    # The model may quote what it saw in a private root at any time, so there is no way back.
    if places_root.syncable and not current.syncable and private_marks.is_private(session.id):
        return current
    # Stepping out to a parent folder is not a visit to the default root.
    if session.thread and not place.checkout and places_root.is_default:
        return current
    return None
