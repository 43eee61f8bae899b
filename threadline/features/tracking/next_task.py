"""On a default branch one session does several tasks. After a commit, an unrelated request begins the next."""

from threadline.git.place import Place
from threadline.sessions import attachment
from threadline.sessions.context import Context
from threadline.text import times
from threadline.threads.thread import Thread, place_key


def leave_if_another_task(ctx: Context, request: str, asked_at: str) -> None:
    """Take the session off its thread, if this request has nothing to do with the work that has been committed."""
    session = ctx.session
    if ctx.place.kind != "default" or not ctx.attached or session.attachment.pinned or ctx.refusal():
        return
    thread = ctx.index.head(ctx.attached)
    captured = session.captured
    if thread is None or not session.attachment.working:
        return
    if not (thread.commits or captured.get("commits") or _was_committed_by_hand(ctx.place, thread, asked_at)):
        return
    from threadline.sessions import continuing

    unlogged = [*captured.get("files", ()), *captured.get("commits", ())]
    for turn in captured.get("turns", ()):
        unlogged += [*turn.get("said", ()), turn.get("words", "")]
    if continuing.is_another_task(request, [*continuing.told_of(thread), *unlogged]):
        attachment.leave_for_good(ctx)


def _was_committed_by_hand(place: Place, thread: Thread, until: str) -> bool:
    """Whether the person had committed any of the thread's edits by this time."""
    from threadline.sessions import hand_commits

    facts = thread.git.get(place_key(*place.key), {})
    if facts.get("merged"):
        return True
    commits = hand_commits.commits_of_its_edits(thread, place, facts)
    return any(times.stamp(commit.time) <= until for commit in commits)
