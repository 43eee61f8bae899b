"""Brings a running session the answers that a person gave with `resolve`, outside it."""

from threadline.render.style import clip
from threadline.sessions.context import Context

_ABOUT, _WORDS = 200, 600
_OPENING = "threadline: the user has answered, outside this session. Lines marked | are a record of that."


def take(ctx: Context) -> str:
    """The answers that the session has not been told. They then count as told."""
    thread = ctx.index.head(ctx.attached) if ctx.attached else None
    if not thread or ctx.session.id not in thread.sessions:
        return ""
    joined_at = thread.sessions[ctx.session.id]["started"]  # its brief had the earlier ones
    told = ctx.session.known.replies_told
    replies = [reply for reply in thread.replies if reply["ts"] >= joined_at and reply["id"] not in told]
    if not replies:
        return ""
    ctx.session.known.note_replies(reply["id"] for reply in replies)
    lines = [
        f'| the user answered "{clip(reply["about"], _ABOUT)}": {clip(reply["words"], _WORDS)}' for reply in replies
    ]
    return "\n".join([_OPENING, *lines])
