"""The detached process that writes the waiting notes, one by one, and ends."""

import os
from contextlib import suppress

from threadline.features.notes import queue
from threadline.features.notes.summarize import NoNote, summarize
from threadline.features.notes.unnoted import unnoted_part
from threadline.sessions.caller import Caller
from threadline.sessions.context import enter
from threadline.store import heads, hook_errors
from threadline.system import files, paths
from threadline.system.locks import Busy, Lock


def main() -> None:
    os.chdir("/")  # it must not keep a worktree busy
    # Whoever holds the lock looks again after letting go, so a job that came meanwhile is not left.
    with suppress(Busy):
        while queue.waiting():
            with Lock(paths.local("notes", "worker.lock"), patience=0):
                for path in sorted(queue.waiting(), key=files.modified):
                    if job := queue.take(path):
                        _work_on(*job)


def _work_on(root: str, thread_id: str, session_id: str) -> None:
    try:
        ctx = enter(Caller("tool", "/", root=root))
        part = unnoted_part(thread_id, heads.history(ctx.root, thread_id), session_id)
        if ctx.root.notes and part and part.is_real_work:
            summarize(ctx, part)
    except NoNote:
        pass  # it is in the list of calls
    except Exception as error:
        hook_errors.record("notes", error)
