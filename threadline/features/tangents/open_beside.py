"""Opens a fresh session on a thread, and leaves the caller's terminal as it is."""

import os
from typing import NamedTuple

from threadline.render.style import one_line
from threadline.services import launcher
from threadline.sessions.context import Context
from threadline.sessions.resume import launch_for
from threadline.text import names
from threadline.text.errors import ThreadlineError


class Opened(NamedTuple):
    through: str | None  # `launcher` or `tmux`; with neither, `command` is for the person to run
    command: str


def open_beside(ctx: Context, thread_id: str) -> Opened:
    launch = launch_for(ctx, thread_id, fresh=True)
    try:
        if ctx.roots.config.launcher.strip():
            launcher.through_launcher(ctx.roots.config.launcher, launch.command, launch.folder, thread_id)
            return Opened("launcher", launch.command)
        if os.environ.get("TMUX"):
            launch.program()  # without it, the window would close before anyone saw why
            launcher.in_tmux_window(launch.command, names.stem(thread_id))
            return Opened("tmux", launch.command)
    except ThreadlineError as error:
        raise ThreadlineError(f"no session was opened: {error.cause}", launch.command) from None
    return Opened(None, launch.command)


def opened_text(thread_id: str, through: str | None, command: str) -> str:
    if through is None:
        return f"There is no tmux here and no launcher is set. To open it, run:\n  {one_line(command)}"
    return f"Opened {one_line(thread_id)} {'in a new tmux window' if through == 'tmux' else 'through the launcher'}."
