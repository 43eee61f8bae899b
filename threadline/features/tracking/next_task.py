"""On a default branch one session does several tasks. After a commit, an unrelated request begins the next."""

from threadline.sessions import attachment
from threadline.sessions.context import Context


def leave_if_another_task(ctx: Context, request: str) -> None:
    """Take the session off its thread, if this request has nothing to do with the work that it has committed."""
    session = ctx.session
    if ctx.place.kind != "default" or not ctx.attached or session.attachment.pinned or ctx.refusal():
        return
    thread = ctx.index.head(ctx.attached)
    captured = session.captured
    if thread is None or not session.attachment.working or not (thread.commits or captured.get("commits")):
        return
    from threadline.sessions import continuing

    unlogged = [*captured.get("files", ()), *captured.get("commits", ())]
    for turn in captured.get("turns", ()):
        unlogged += [*turn.get("said", ()), turn.get("words", "")]
    if continuing.is_another_task(request, [*continuing.told_of(thread), *unlogged]):
        attachment.leave_for_good(ctx)
