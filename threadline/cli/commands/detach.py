from typing import Any

import click

from threadline.actions import lifecycle
from threadline.cli import options, output


@click.command("detach")
@options.thread_argument
@options.writing
def command(as_json: bool, **shared: Any) -> None:
    """Take this session off its thread.

    Its next entry or edit starts another. Outside a session, it unbinds this worktree and branch from the thread.

    \b
    Example:
      threadline detach
    """
    with options.call_from(shared) as call:
        written = lifecycle.detach(call)
    output.say_written(written, "detached" if call.session_id else "no longer bound to this place", as_json)
