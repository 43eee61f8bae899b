"""Opens a fresh session on a thread, and leaves the caller's terminal as it is."""

import os
from typing import NamedTuple

from threadline.actions.call import Call
from threadline.actions.resume import launch_for
from threadline.model import names
from threadline.model.errors import Failure
from threadline.outside import launcher


class Opened(NamedTuple):
    through: str | None  # `launcher` or `tmux`; with neither, `command` is for the person to run
    command: str


def open_beside(call: Call, thread_id: str) -> Opened:
    launch = launch_for(call, thread_id, fresh=True)
    try:
        if call.config.launcher.strip():
            launcher.through_launcher(call.config.launcher, launch.command, launch.folder, thread_id)
            return Opened("launcher", launch.command)
        if os.environ.get("TMUX"):
            launch.program()  # without it, the window would close before anyone saw why
            launcher.in_tmux_window(launch.command, names.stem(thread_id))
            return Opened("tmux", launch.command)
    except Failure as error:
        raise Failure(f"no session was opened: {error.cause}", launch.command) from None
    return Opened(None, launch.command)
